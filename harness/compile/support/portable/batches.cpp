// The kernels of a volume run, which harness/worker/volume_call.cpp launches. They draw inputs, run
// the reference with a thread for each item, and compare outputs.
#include "heap.h"

namespace assay_support {

constexpr int kMostArguments = 24;
constexpr uint64_t kLocalHeapBytes = 512;

ASSAY_SHARED static uint64_t heaps[3][kBlockThreads];
ASSAY_DEVICE static uint64_t* trouble;  // the first word is for the heap, the second for the rest

ASSAY_DEVICE inline Heap read_heap() {
  const uint32_t thread = assay_thread();
  return {heaps[0][thread], heaps[1][thread], heaps[2][thread]};
}

ASSAY_DEVICE inline void write_heap(Heap heap) {
  const uint32_t thread = assay_thread();
  heaps[0][thread] = heap.top;
  heaps[1][thread] = heap.end;
  heaps[2][thread] = heap.last;
}

// A trap would take the code under test with it.
extern "C" ASSAY_DEVICE void assay_out_of_heap() {
  lower_to(trouble, 0);
  assay_exit();
}

extern "C" ASSAY_DEVICE void assay_give_up() {
  lower_to(trouble + 1, 0);
  assay_exit();
}

// Each argument is a base and a stride. With no `heap_bytes`, a small heap lies in local memory.
template <void call(const uint64_t*)>
ASSAY_DEVICE inline void for_each_item(const uint64_t* __restrict__ table, uint64_t items,
                                       uint64_t heap, uint64_t heap_bytes) {
  alignas(16) char local[kLocalHeapBytes];
  heap = heap_bytes == 0 ? reinterpret_cast<uint64_t>(local) : heap + grid_thread() * heap_bytes;
#pragma unroll 1
  for (uint64_t item = grid_thread(); item < items; item += grid_threads()) {
    write_heap({heap, heap + (heap_bytes == 0 ? kLocalHeapBytes : heap_bytes), 0});
    uint64_t arguments[kMostArguments];
#pragma unroll
    for (int i = 0; i < kMostArguments; ++i) arguments[i] = table[2 * i] + item * table[2 * i + 1];
    call(arguments);
  }
}

// One thread, once.
ASSAY_KERNEL void assay_start(uint64_t* trouble_words, uint64_t heap, uint64_t heap_bytes) {
  trouble = trouble_words;
  write_heap({heap, heap + heap_bytes, 0});
  assay_construct();
}

ASSAY_KERNEL void assay_reference(const uint64_t* __restrict__ table, uint64_t items, uint64_t heap,
                                  uint64_t heap_bytes) {
  for_each_item<assay_call_reference>(table, items, heap, heap_bytes);
}

ASSAY_KERNEL void assay_prepare(const uint64_t* __restrict__ table, uint64_t items, uint64_t heap,
                                uint64_t heap_bytes) {
  for_each_item<assay_call_prepare>(table, items, heap, heap_bytes);
}

// The same as distinct_word() in harness/base/random.h.
ASSAY_DEVICE inline uint64_t drawn_word(uint64_t number, uint32_t word, uint32_t bits) {
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  uint64_t x = (number + word * 0x9e3779b97f4a7c15) & mask;
  x = (x ^ x >> (bits / 2 - 2)) * (0xbf58476d1ce4e5b9 + 2 * uint64_t{word}) & mask;
  x = (x ^ x >> (bits / 2 - 1)) * 0x94d049bb133111eb & mask;
  return x ^ x >> bits / 2;
}

template <class Unit>
ASSAY_DEVICE inline void draw_units(uint64_t buffer, uint32_t items, uint32_t item_bytes,
                                    uint32_t offset, uint64_t first, uint32_t bits) {
  const uint32_t units = item_bytes / sizeof(Unit);
  for (uint32_t unit = grid_thread(); unit < items * units; unit += grid_threads()) {
    const uint32_t at = offset + unit % units * sizeof(Unit);
    reinterpret_cast<Unit*>(buffer)[unit] =
        Unit(drawn_word(first + unit / units, at / 8, bits) >> 8 * (at % 8));
  }
}

// An item's inputs are one run of bytes, of which this buffer has those from `offset`.
ASSAY_KERNEL void assay_draw(uint64_t buffer, uint64_t items, uint64_t item_bytes, uint64_t offset,
                             uint64_t first, uint64_t bits) {
  if ((item_bytes | offset) % 8 == 0)
    return draw_units<uint64_t>(buffer, items, item_bytes, offset, first, bits);
  if ((item_bytes | offset) % 4 == 0)
    return draw_units<uint32_t>(buffer, items, item_bytes, offset, first, bits);
  draw_units<uint8_t>(buffer, items, item_bytes, offset, first, bits);
}

// The rest of a search's inputs: its header with each of its nonces.
ASSAY_KERNEL void assay_headers(uint32_t* headers, const uint32_t* header, uint64_t nonces,
                                uint64_t first_nonce, uint64_t swaps) {
  constexpr uint32_t kWords = 20;
  for (uint32_t at = grid_thread(); at < nonces * kWords; at += grid_threads()) {
    const auto nonce = uint32_t(first_nonce + at / kWords);
    const uint32_t swapped =
        nonce << 24 | (nonce & 0xff00) << 8 | (nonce >> 8 & 0xff00) | nonce >> 24;
    headers[at] = at % kWords != kWords - 1 ? header[at % kWords] : swaps != 0 ? swapped : nonce;
  }
}

// Each nonce has eight words, of which the first counts how often the list has it. What is no nonce
// of this search spoils the first count.
ASSAY_KERNEL void assay_tally(uint32_t* tallies, const uint32_t* list, uint64_t nonces,
                              uint64_t first_nonce) {
  if (list[0] > nonces) {
    if (grid_thread() == 0) add_to(tallies, 2);
    return;
  }
  for (uint32_t at = grid_thread(); at < list[0]; at += grid_threads()) {
    const auto index = uint32_t(list[1 + at] - first_nonce);
    add_to(tallies + (index < nonces ? 8 * index : 0), index < nonces ? 1 : 2);
  }
}

// A hash meets the target if its top bit is clear.
ASSAY_KERNEL void assay_compare_winners(const uint32_t* tallies, const uint32_t* hashes,
                                        uint64_t nonces, uint64_t* first_difference) {
  for (uint64_t index = grid_thread(); index < nonces; index += grid_threads()) {
    if (tallies[8 * index] != 1 - (hashes[8 * index + 7] >> 31))
      return lower_to(first_difference, 32 * index);
  }
}

// As floats_agree() in harness/contracts/compare/floats.cpp.
template <class Word>
ASSAY_DEVICE inline bool floats_agree(Word a, Word b, uint64_t ulps) {
  constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  constexpr Word kInfinity = kSign - (Word{1} << (sizeof(Word) == 4 ? 23 : 52));
  const Word x = a & ~kSign, y = b & ~kSign;
  if (x > kInfinity || y > kInfinity) return x > kInfinity && y > kInfinity;
  return ulps != 0 && ((a ^ b) & kSign ? x + y : x > y ? x - y : y - x) <= ulps;
}

template <class Word, bool is_float>
ASSAY_DEVICE inline void compare_words(uint64_t actual, uint64_t expected, uint64_t begin,
                                       uint64_t end, uint64_t ulps, uint64_t* first_difference) {
  for (uint64_t at = begin + grid_thread() * sizeof(Word); at + sizeof(Word) <= end;
       at += grid_threads() * sizeof(Word)) {
    const Word a = *reinterpret_cast<Word*>(actual + at),
               b = *reinterpret_cast<Word*>(expected + at);
    if (a == b) continue;
    if constexpr (is_float) {
      if (floats_agree(a, b, ulps)) continue;
    }
    while (*reinterpret_cast<char*>(actual + at) == *reinterpret_cast<char*>(expected + at)) ++at;
    return lower_to(first_difference, at);
  }
}

// `float_bytes` is 4 or 8 for an output of floats, and otherwise 0.
ASSAY_KERNEL void assay_compare(uint64_t actual, uint64_t expected, uint64_t bytes,
                                uint64_t float_bytes, uint64_t ulps, uint64_t* first_difference) {
  if (float_bytes == 4)
    return compare_words<uint32_t, true>(actual, expected, 0, bytes, ulps, first_difference);
  if (float_bytes == 8)
    return compare_words<uint64_t, true>(actual, expected, 0, bytes, ulps, first_difference);
  compare_words<uint64_t, false>(actual, expected, 0, bytes, 0, first_difference);
  compare_words<uint8_t, false>(actual, expected, bytes / 8 * 8, bytes, 0, first_difference);
}

}  // namespace assay_support
