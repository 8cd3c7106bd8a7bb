// Lyra2REv2, tuned for the H100. One thread a hash needs no exchanges, but then one warp's matrices
// fill a block's shared memory. Over half of the rounds use no matrix, so a block's warps take
// turns: while one has the matrices, another finishes its last hashes and starts its next.
#include "lyra2.cuh"

using namespace kernels;
using namespace kernels::lyra2;

constexpr int kWarps = 2;
constexpr int kTurnsPerBlock = 48;

using Layout = OneThread;

// A lane's words lie in its own banks, whichever row it chose.
struct SharedMatrix {
  static constexpr int kUnroll = 1;
  static constexpr int kPairs = Layout::Cell::kSize / 2;

  __device__ static ulonglong2& pair(unsigned row, int column, int index) {
    __shared__ ulonglong2 pairs[REv2::kRows][REv2::kColumns][kPairs][kWarpSize];
    return pairs[row][column][index][lane_index()];
  }

  __device__ static Layout::Cell load(unsigned row, int column) {
    Layout::Cell cell;
#pragma unroll
    for (int i = 0; i < kPairs; ++i) {
      const ulonglong2 words = pair(row, column, i);
      cell.set_slice(2 * i, Longs<2>{words.x, words.y});
    }
    return cell;
  }

  __device__ static void store(unsigned row, int column, const Layout::Cell& cell) {
#pragma unroll
    for (int i = 0; i < kPairs; ++i) pair(row, column, i) = {cell[2 * i], cell[2 * i + 1]};
  }
};

__global__ void __launch_bounds__(kWarps* kWarpSize, 4)
    hash_in_turns(uint8_t* out, const uint8_t* in, size_t count) {
  const auto item = [](int turn) {
    return (block_index() * kTurnsPerBlock + turn) * kWarpSize + lane_index();
  };
  const auto is_mine = [&](int turn) {
    return turn >= 0 && turn < kTurnsPerBlock &&
           turn % kWarps == static_cast<int>(warp_in_block()) && item(turn) < count;
  };
  Sponge<Layout> sponge{};
  SharedMatrix matrix;
#pragma unroll 1
  for (int turn = -1; turn <= kTurnsPerBlock; ++turn) {
    if (is_mine(turn - 1)) {
      sponge.permute();
      Layout::write(out + item(turn - 1) * kItemBytes, sponge.state.slice<4>(0));
    }
    if (is_mine(turn + 1)) {
      sponge = absorb_input<REv2, Layout>(Layout::read(in + item(turn + 1) * kItemBytes));
    }
    if (is_mine(turn)) {
      set_up<REv2>(sponge, matrix);
      wander<REv2>(sponge, matrix);
    }
    __syncthreads();
  }
}

extern "C" void assay_lyra2_rev2(uint8_t* out, const uint8_t* in, size_t count) {
  hash_in_turns<<<grid_for(count, kTurnsPerBlock * kWarpSize), kWarps * kWarpSize>>>(out, in,
                                                                                     count);
  check_launch();
}
