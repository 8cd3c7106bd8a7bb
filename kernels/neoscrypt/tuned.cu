// NeoScrypt, tuned for the H100: one thread a hash, so that no time goes on exchanges, with
// entries staged through shared memory and the arithmetic balanced between two units.
#include "../fastkdf/word_ring.cuh"
#include "../romix/balanced.cuh"
#include "../romix/tile.cuh"
#include "neoscrypt.cuh"

using namespace kernels;

constexpr unsigned kWarpsPerBlock = 4;
constexpr int kResidentBlocks = 3;
constexpr int kUnroll = 2;
constexpr int kChaChaPeriod = 0;
constexpr int kSalsaPeriod = 0;

template <class Cipher>
using Team = romix::Tiled<romix::Core<Cipher, neoscrypt::kRounds, kUnroll>, neoscrypt::kR>;

template <class Team>
__global__ void __launch_bounds__(kWarpsPerBlock* kWarpSize, kResidentBlocks)
    mix_keys(romix::Batch batch, romix::OneAllocation scratchpad) {
  const romix::Seat<Team> seat;
  if (seat.is_beyond(batch.count)) return;
  const romix::WarpPad pad = seat.pad(scratchpad, batch.count, neoscrypt::kN);
  const size_t word = seat.first_word(pad);
  const auto x = romix::run_both_phases<Team>(Team::read(batch.in + word), pad, neoscrypt::kN);
  if (!pad.spare) Team::write(batch.out + word, x);
}

struct Tuned {
  using Ring = fastkdf::WordRing;
  static constexpr int kScratchpads = 1;

  template <class Cipher>
  static void queue(const romix::Batch& batch, romix::OneAllocation scratchpad) {
    constexpr unsigned kThreads = kWarpsPerBlock * kWarpSize;
    mix_keys<Team<Cipher>>
        <<<grid_for(batch.count, kThreads), kThreads,
           kWarpsPerBlock * Team<Cipher>::kSharedBytesPerWarp>>>(batch, scratchpad);
  }

  static void mix(const neoscrypt::Work& work) {
    queue<romix::BalancedChaCha<kChaChaPeriod>>(work.chacha_batch(), work.scratchpad(0));
    queue<romix::BalancedSalsa<kSalsaPeriod>>(work.salsa_batch(), work.scratchpad(0));
  }
};

extern "C" void assay_neoscrypt(uint8_t* out, const uint8_t* in, size_t count) {
  static Scratch scratch;
  neoscrypt::hash_headers<Tuned>(scratch, DigestArray{out}, HeaderArray{in}, count);
}
