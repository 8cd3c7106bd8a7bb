// Lyra2's sponge, held by one thread or by four lanes.
#pragma once

#include "../common/bits.cuh"
#include "../common/lanes.cuh"
#include "../common/memory.cuh"

namespace kernels::lyra2 {

template <int N>
using Longs = Words<N, uint64_t>;

constexpr int kItemBytes = 32;

// BLAKE2b's G without message words.
template <class Rotates = PlainRotates>
__device__ inline void mix(uint64_t& a, uint64_t& b, uint64_t& c, uint64_t& d) {
  a += b;
  d = Rotates::right(d ^ a, 32);
  c += d;
  b = Rotates::right(b ^ c, 24);
  a += b;
  d = Rotates::right(d ^ a, 16);
  c += d;
  b = Rotates::right(b ^ c, 63);
}

// A layout says which of the 16 words a thread holds. `share(words)` is the thread's part of words
// that every thread knows.
template <class Rotates>
struct OneThreadWith {
  static constexpr unsigned kLanes = 1;
  using State = Longs<16>;
  using Cell = Longs<12>;
  using Item = Longs<4>;

  template <int N>
  __device__ static Longs<N> share(const Longs<N>& words) {
    return words;
  }

  __device__ static Item read(const uint8_t* item) {
    const Words<8> halves = load_words<8>(item, ReadOnlyReads{});
    Item words;
    for (int i = 0; i < 4; ++i) words[i] = join_halves(halves[2 * i], halves[2 * i + 1]);
    return words;
  }

  __device__ static void write(uint8_t* item, const Item& words) {
    Words<8> halves;
    for (int i = 0; i < 4; ++i) {
      halves.set_slice(2 * i, Words<2>{low_half(words[i]), high_half(words[i])});
    }
    store_words(item, halves);
  }

  __device__ static void round(State& s) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int skew = i / 4;  // Four columns, then four diagonals.
      mix<Rotates>(s[i % 4], s[4 + (i + skew) % 4], s[8 + (i + 2 * skew) % 4],
                   s[12 + (i + 3 * skew) % 4]);
    }
  }

  // Moves each word up one place.
  __device__ static Cell rotated(const Cell& cell) {
    return join(cell.slice<1>(11), cell.slice<11>(0));
  }

  // The low half of word `index`, selected so that the state stays in registers.
  __device__ static uint32_t word(const State& s, unsigned index) {
    uint32_t chosen = 0;
#pragma unroll
    for (unsigned i = 0; i < 16; ++i) chosen = index == i ? low_half(s[i]) : chosen;
    return chosen;
  }
};

using OneThread = OneThreadWith<PlainRotates>;

// Lane l holds words l, 4 + l, 8 + l and 12 + l.
struct FourLanes {
  static constexpr unsigned kLanes = kQuadSize;
  using State = Longs<4>;
  using Cell = Longs<3>;
  using Item = Longs<1>;

  template <int N>
  __device__ static Longs<N / 4> share(const Longs<N>& words) {
    Longs<N / 4> mine{};
#pragma unroll
    for (unsigned i = 0; i < N; ++i) mine[i / 4] = lane_in_quad() == i % 4 ? words[i] : mine[i / 4];
    return mine;
  }

  __device__ static Item read(const uint8_t* item) {
    return {load_read_only(reinterpret_cast<const uint64_t*>(item) + lane_in_quad())};
  }

  __device__ static void write(uint8_t* item, const Item& words) {
    reinterpret_cast<uint64_t*>(item)[lane_in_quad()] = words[0];
  }

  __device__ static void round(State& s) {
    mix(s[0], s[1], s[2], s[3]);
    skew_quad(s, 1);
    mix(s[0], s[1], s[2], s[3]);
    skew_quad(s, -1);
  }

  __device__ static Cell rotated(const Cell& cell) {
    const Cell left{read_quad_neighbour(cell[0], -1), read_quad_neighbour(cell[1], -1),
                    read_quad_neighbour(cell[2], -1)};
    return lane_in_quad() == 0 ? Cell{left[2], left[0], left[1]} : left;
  }

  __device__ static uint32_t word(const State& s, unsigned index) {
    uint32_t chosen = 0;
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) chosen = index / 4 == i ? low_half(s[i]) : chosen;
    return read_lane<kQuadSize>(chosen, index);
  }
};

template <class Layout>
struct Sponge {
  using Cell = typename Layout::Cell;

  typename Layout::State state;

  __device__ Cell rate() const { return state.template slice<Cell::kSize>(0); }

  template <int N>
  __device__ void absorb(const Longs<N>& words) {
    state.set_slice(0, state.template slice<N>(0) ^ words);
  }

  // Absorbs a cell, makes one round and gives the new rate.
  __device__ Cell duplex(const Cell& cell) {
    absorb(cell);
    Layout::round(state);
    return rate();
  }

  __device__ void permute() {
#pragma unroll 1
    for (int round = 0; round < 12; ++round) Layout::round(state);
  }
};

}  // namespace kernels::lyra2
