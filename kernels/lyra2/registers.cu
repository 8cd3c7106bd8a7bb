// Lyra2REv2 with four lanes a hash and the matrix in registers, 96 of them in each lane.
#include "lyra2.cuh"

using namespace kernels::lyra2;

// Registers have no addresses, so every loop is unrolled and a row that the state chose is
// selected from all four.
struct RegisterMatrix {
  static constexpr int kUnroll = 4;
  using Cell = FourLanes::Cell;

  Cell cells[REv2::kRows][REv2::kColumns]{};

  __device__ Cell load(unsigned row, int column) const {
    Cell cell{};
#pragma unroll
    for (unsigned r = 0; r < REv2::kRows; ++r) copy_if(r == row, cell, cells[r][column]);
    return cell;
  }

  __device__ void store(unsigned row, int column, const Cell& cell) {
#pragma unroll
    for (unsigned r = 0; r < REv2::kRows; ++r) copy_if(r == row, cells[r][column], cell);
  }

  // By masks: the compiler would turn a choice between rows back into an indexed access.
  __device__ static void copy_if(bool wanted, Cell& to, const Cell& from) {
    const uint64_t mask = wanted ? ~uint64_t{0} : 0;
    for (int i = 0; i < Cell::kSize; ++i) to[i] = (from[i] & mask) | (to[i] & ~mask);
  }
};

extern "C" void assay_lyra2_rev2(uint8_t* out, const uint8_t* in, size_t count) {
  hash_batch<REv2, FourLanes, RegisterMatrix>(out, in, count);
}
