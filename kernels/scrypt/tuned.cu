// The scrypt core, tuned for the H100. Storing every entry is bound by memory and a lookup gap by
// arithmetic, so some warps do each. Warps stay resident and take hashes as they become free.
#include "../romix/balanced.cuh"
#include "core.cuh"

using namespace kernels;

constexpr unsigned kWarpsPerBlock = 4;
constexpr int kResidentBlocks = 4;
constexpr int kUnroll = 4;
constexpr int kPeriod = 0;
constexpr int kBlocksWithGapInFive = 1;

using Team = romix::Tiled<romix::Core<romix::BalancedSalsa<kPeriod>, scrypt::kRounds, kUnroll>, 1>;
using Counter = unsigned long long;

struct Pads {
  uint4* pieces;
  size_t warps;
  unsigned hashes_per_warp;
};

__global__ void __launch_bounds__(kWarpsPerBlock* kWarpSize, kResidentBlocks)
    mix_hashes(romix::Batch batch, Pads pads, Counter* hashes_taken) {
  const size_t warp = thread_index() / kWarpSize;
  if (warp >= pads.warps) return;
  uint4* pieces = pads.pieces + warp * pads.hashes_per_warp * batch.n * Team::kEntryPieces;
  const bool with_gap = static_cast<int>(block_index() % 5) < kBlocksWithGapInFive;
  while (true) {
    const uint64_t taken = lane_index() == 0 ? atomicAdd(hashes_taken, pads.hashes_per_warp) : 0;
    const size_t first = read_lane(taken, 0);
    if (first >= batch.count) return;
    const unsigned hashes = min(batch.count - first, size_t{pads.hashes_per_warp});
    const romix::WarpPad pad{pieces, hashes, min(lane_index(), hashes - 1), lane_index() >= hashes};
    const size_t word = (first + pad.hash) * scrypt::kItemWords;
    Team::State x = Team::read(batch.in + word);
    x = with_gap ? romix::run_both_phases<Team, 2>(x, pad, batch.n)
                 : romix::run_both_phases<Team, 1>(x, pad, batch.n);
    if (!pad.spare) Team::write(batch.out + word, x);
  }
}

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  static Scratch scratch;
  static Scratch counter;
  counter.reserve(sizeof(Counter));
  const size_t wanted = count < kWarpSize ? count : divide_up(count, kWarpSize) * kWarpSize;
  const size_t room = scratch.reserve_some(wanted, romix::scratchpad_bytes_per_hash<Team>(n));
  const unsigned hashes_per_warp = min(room, size_t{kWarpSize});
  const Pads pads{scratch.as<uint4>(), room / hashes_per_warp, hashes_per_warp};
  check(cudaMemsetAsync(counter.as<Counter>(), 0, sizeof(Counter)), "clearing the count of hashes");
  mix_hashes<<<grid_for(pads.warps, kWarpsPerBlock), kWarpsPerBlock * kWarpSize,
               kWarpsPerBlock * Team::kSharedBytesPerWarp>>>(
      {out, in, count, static_cast<uint32_t>(n)}, pads, counter.as<Counter>());
  check_launch();
}
