// All four coins with one thread a hash and the matrix in local memory.
#include "lyra2.cuh"

using namespace kernels::lyra2;

template <class Coin>
struct LocalMatrix {
  static constexpr int kUnroll = 1;
  using Cell = OneThread::Cell;

  Cell cells[Coin::kRows][Coin::kColumns];

  __device__ Cell load(unsigned row, int column) const { return cells[row][column]; }
  __device__ void store(unsigned row, int column, const Cell& cell) { cells[row][column] = cell; }
};

template <class Coin>
void hash_coin(uint8_t* out, const uint8_t* in, size_t count) {
  hash_batch<Coin, OneThread, LocalMatrix<Coin>>(out, in, count);
}

extern "C" void assay_lyra2_re(uint8_t* out, const uint8_t* in, size_t count) {
  hash_coin<RE>(out, in, count);
}

extern "C" void assay_lyra2_rev2(uint8_t* out, const uint8_t* in, size_t count) {
  hash_coin<REv2>(out, in, count);
}

extern "C" void assay_lyra2_rev3(uint8_t* out, const uint8_t* in, size_t count) {
  hash_coin<REv3>(out, in, count);
}

extern "C" void assay_lyra2_z(uint8_t* out, const uint8_t* in, size_t count) {
  hash_coin<Z>(out, in, count);
}
