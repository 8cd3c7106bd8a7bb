// The Lyra2 stage of four coins, over any sponge layout and any home for the matrix.
// A matrix has `load(row, column)`, `store(row, column, cell)` and `kUnroll` for its loops.
#pragma once

#include "../common/grid.cuh"
#include "sponge.cuh"

namespace kernels::lyra2 {

struct REv2 {
  static constexpr int kPasses = 1;
  static constexpr int kRows = 4;
  static constexpr int kColumns = 4;
  static constexpr bool kAbsorbsParameters = true;
  static constexpr bool kChoosesRowIndirectly = false;
};

struct REv3 : REv2 {
  static constexpr bool kChoosesRowIndirectly = true;
};

struct Z : REv2 {
  static constexpr int kPasses = 8;
  static constexpr int kRows = 8;
  static constexpr int kColumns = 8;
};

// The original steps over its second block, and the chain's history depends on that.
struct RE : Z {
  static constexpr int kPasses = 1;
  static constexpr bool kAbsorbsParameters = false;
};

template <class Coin, class Layout>
__device__ Sponge<Layout> absorb_input(const typename Layout::Item& input) {
  const Longs<8> iv{0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
  const Longs<8> parameters{kItemBytes,  kItemBytes,     kItemBytes, Coin::kPasses,
                            Coin::kRows, Coin::kColumns, 0x80,       uint64_t{1} << 56};
  Sponge<Layout> sponge{join(join(input, input), Layout::share(iv))};
#pragma unroll 1
  for (int block = 0; block < 2; ++block) {
    if (block == 1 && Coin::kAbsorbsParameters) sponge.absorb(Layout::share(parameters));
    sponge.permute();
  }
  return sponge;
}

// The earlier row that setting up `row` revisits: 0 1, then 0 3 2 1. That is all that 8 rows need.
__device__ inline unsigned revisited_row(unsigned row) { return row < 4 ? row - 2 : (8 - row) % 4; }

template <class Coin, class Layout, class Matrix>
__device__ __forceinline__ void set_up_first_row(Sponge<Layout>& sponge, Matrix& matrix) {
#pragma unroll Matrix::kUnroll
  for (int column = Coin::kColumns - 1; column >= 0; --column) {
    matrix.store(0, column, sponge.rate());
    Layout::round(sponge.state);
  }
}

template <class Coin, class Layout, class Matrix>
__device__ __forceinline__ void set_up_other_rows(Sponge<Layout>& sponge, Matrix& matrix) {
  static_assert(Coin::kRows <= 8, "see revisited_row");
  constexpr int kLast = Coin::kColumns - 1;
#pragma unroll Matrix::kUnroll
  for (int column = 0; column <= kLast; ++column) {
    const auto above = matrix.load(0, column);
    matrix.store(1, kLast - column, above ^ sponge.duplex(above));
  }
#pragma unroll Matrix::kUnroll
  for (unsigned row = 2; row < Coin::kRows; ++row) {
#pragma unroll Matrix::kUnroll
    for (int column = 0; column <= kLast; ++column) {
      const auto above = matrix.load(row - 1, column);
      const auto revisited = matrix.load(revisited_row(row), column);
      const auto rate = sponge.duplex(above + revisited);
      matrix.store(row, kLast - column, above ^ rate);
      matrix.store(revisited_row(row), column, revisited ^ Layout::rotated(rate));
    }
  }
}

template <class Coin, class Layout>
__device__ unsigned choose_row(const Sponge<Layout>& sponge, unsigned& instance) {
  if (Coin::kChoosesRowIndirectly) instance = Layout::word(sponge.state, instance) % 16;
  return Layout::word(sponge.state, instance) % Coin::kRows;
}

// After the `last` visit only one cell of column 0 is read, so the other columns are left alone.
template <class Coin, class Layout, class Matrix>
__device__ __forceinline__ void visit(Sponge<Layout>& sponge, Matrix& matrix, unsigned previous,
                                      unsigned row, unsigned other, bool last) {
#pragma unroll Matrix::kUnroll
  for (int column = 0; column < Coin::kColumns; ++column) {
    const auto chosen = matrix.load(other, column);
    const auto rate = sponge.duplex(matrix.load(previous, column) + chosen);
    if (last && column > 0) continue;
    matrix.store(other, column, chosen ^ Layout::rotated(rate));
    // Loaded only now, because `other` may equal `row`.
    matrix.store(row, column, matrix.load(row, column) ^ rate);
  }
}

// Ends by absorbing the first cell of the row that was chosen last.
template <class Coin, class Layout, class Matrix>
__device__ __forceinline__ void wander(Sponge<Layout>& sponge, Matrix& matrix) {
  constexpr int kVisits = Coin::kPasses * Coin::kRows;
  unsigned previous = Coin::kRows - 1;
  unsigned row = 0;
  unsigned other = 0;
  unsigned instance = 0;
#pragma unroll Matrix::kUnroll
  for (int visits = 0; visits < kVisits; ++visits) {
    other = choose_row<Coin>(sponge, instance);
    visit<Coin>(sponge, matrix, previous, row, other, visits == kVisits - 1);
    const bool forwards = visits / Coin::kRows % 2 == 0;
    previous = row;
    row = (row + (forwards ? Coin::kRows / 2 : Coin::kRows) - 1) % Coin::kRows;
  }
  sponge.absorb(matrix.load(other, 0));
}

// Spare lanes repeat the last item and write nothing, so that whole warps make every exchange.
template <class Coin, class Layout, class Matrix>
__device__ __forceinline__ void hash_item(uint8_t* out, const uint8_t* in, size_t count,
                                          Matrix& matrix) {
  if ((thread_index() - lane_index()) / Layout::kLanes >= count) return;
  const size_t item = thread_index() / Layout::kLanes;
  auto sponge = absorb_input<Coin, Layout>(Layout::read(in + min(item, count - 1) * kItemBytes));
  set_up_first_row<Coin>(sponge, matrix);
  set_up_other_rows<Coin>(sponge, matrix);
  wander<Coin>(sponge, matrix);
  sponge.permute();
  if (item < count) {
    Layout::write(out + item * kItemBytes, sponge.state.template slice<Layout::Item::kSize>(0));
  }
}

template <class Coin, class Layout, class Matrix>
__global__ void hash_items(uint8_t* out, const uint8_t* in, size_t count) {
  Matrix matrix;
  hash_item<Coin, Layout>(out, in, count, matrix);
}

// For a matrix that needs nothing from the host.
template <class Coin, class Layout, class Matrix, unsigned Threads = kDefaultThreads>
void hash_batch(uint8_t* out, const uint8_t* in, size_t count) {
  hash_items<Coin, Layout, Matrix>
      <<<grid_for(count, Threads / Layout::kLanes), Threads>>>(out, in, count);
  check_launch();
}

}  // namespace kernels::lyra2
