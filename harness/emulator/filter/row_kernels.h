#pragma once

#include <cstring>

#include "harness/emulator/lanes.h"

// The loops over a warp's addresses that every filtered access runs.
namespace assay::emulator {

struct Spread {
  static constexpr u32 kOutside = 1;    // or misaligned
  static constexpr u32 kIrregular = 2;  // not all 32 lanes, side by side
  u32 greatest;
  u32 flaws;
};

struct RowKernels {
  // Adds `shift` to each lane's address, in 64 bits if there is a `high` row. The sums must fit in
  // 32. Lanes that take no part are given that of the first which does.
  Spread (*find_offsets)(const Row* low, const Row* high, u64 shift, LaneMask lanes, u32 size,
                         Row* offsets);
  void (*gather_words)(const u8* data, const Row* offsets, Row* out);
  // Both of those for all 32 lanes and addresses of 32 bits, if every offset is aligned and none is
  // beyond `last`. `out` may be `addresses`.
  bool (*load_words)(const u8* data, const Row* addresses, u32 shift, u32 last, Row* offsets,
                     Row* out);
  void (*copy)(const void* from, void* to);
  // Between four words at each of 32 offsets, and four rows.
  void (*gather_quads)(const u8* data, const Row* offsets, Row* const* out);
  void (*scatter_quads)(u8* data, const Row* offsets, const Row* const* in);
};

// The quickest that vector_unit() allows.
RowKernels row_kernels();
inline const RowKernels kRowKernels = row_kernels();

template <class Element>
void gather_row(const u8* __restrict data, const Row* __restrict offsets, Row* __restrict out) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    Element element;
    std::memcpy(&element, data + (*offsets)[lane], sizeof element);
    (*out)[lane] = static_cast<u32>(s64{element});
  }
}

}  // namespace assay::emulator
