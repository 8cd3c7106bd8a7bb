// A warp scans a tile of the buffer, wherever its arrays start and end.
#pragma once

#include "../common/grid.cuh"
#include "warp_scan.cuh"

namespace kernels::scan {

struct Arrays {
  uint32_t* out;
  const uint32_t* in;
  size_t words;
  size_t length;
};

template <int Rows>
class Tile {
 public:
  static constexpr unsigned kWords = Rows * kWarpSize;

  // Scans the tile as if nothing came before it.
  __device__ Tile(const Arrays& arrays, size_t index)
      : arrays_(arrays), first_(index * kWords), position_(first_ % arrays.length) {
    // An array longer than the tile starts in it once at most.
    const unsigned period = min(arrays.length, size_t{kWords});
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const unsigned i = offset(row);
      const uint32_t value = first_ + i < arrays.words ? arrays.in[first_ + i] : 0;
      const unsigned reach = i < continued() ? kWords : (i - continued()) % period;
      uint32_t sum = inclusive_sum(value, reach);
      if (reach > lane_index()) sum += open_sum_;
      sums_[row] = sum - value;
      open_sum_ = from_last_lane(sum);
    }
  }

  // The sum of the tile's words that belong to its last array.
  __device__ uint32_t open_sum() const { return open_sum_; }

  __device__ bool continues_an_array() const { return position_ != 0; }
  __device__ bool starts_an_array() const { return continued() < kWords; }

  // `carry` is the sum of the earlier words of the array that the tile continues.
  __device__ void write(uint32_t carry) const {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const unsigned i = offset(row);
      if (first_ + i >= arrays_.words) return;
      arrays_.out[first_ + i] = sums_[row] + (i < continued() ? carry : 0);
    }
  }

 private:
  __device__ static unsigned offset(int row) { return row * kWarpSize + lane_index(); }

  // How many of the tile's words belong to an array that began before it.
  __device__ unsigned continued() const {
    return continues_an_array() ? min(arrays_.length - position_, size_t{kWords}) : 0;
  }

  Arrays arrays_;
  size_t first_;
  size_t position_;  // Of the tile's first word in its array.
  uint32_t open_sum_ = 0;
  Words<Rows> sums_;
};

}  // namespace kernels::scan
