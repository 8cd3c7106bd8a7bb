// NeoScrypt, tuned for the H100: one thread a hash, so that no time goes on exchanges, with
// entries staged through shared memory and both phases of a mix in one launch.
#include "../fastkdf/word_ring.cuh"
#include "../romix/tile.cuh"
#include "neoscrypt.cuh"

using namespace kernels;

constexpr unsigned kWarpsPerBlock = 4;
constexpr int kResidentBlocks = 3;

template <class Cipher>
using Team = romix::Tiled<romix::Core<Cipher, neoscrypt::kRounds>, neoscrypt::kR>;

template <class Team>
__global__ void __launch_bounds__(kWarpsPerBlock* kWarpSize, kResidentBlocks)
    mix_keys(romix::Batch batch, romix::OneAllocation scratchpad) {
  const romix::Seat<Team> seat;
  if (seat.is_beyond(batch.count)) return;
  const romix::WarpPad pad = seat.pad(scratchpad, batch.count, neoscrypt::kN);
  const size_t word = seat.first_word(pad);
  constexpr romix::Steps kAll{0, neoscrypt::kN};
  auto x = romix::run_steps(Team::read(batch.in + word), pad, kAll, romix::Fill<Team>{});
  x = romix::run_steps(x, pad, kAll, romix::Revisit<Team>{neoscrypt::kN, {}});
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
    queue<romix::ChaCha>(work.chacha_batch(), work.scratchpad(0));
    queue<romix::Salsa>(work.salsa_batch(), work.scratchpad(0));
  }
};

extern "C" void assay_neoscrypt(uint8_t* out, const uint8_t* in, size_t count) {
  static Scratch scratch;
  neoscrypt::hash_headers<Tuned>(scratch, DigestArray{out}, HeaderArray{in}, count);
}
