#include "harness/emulator/filter/row_kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "harness/emulator/lanewise.h"

namespace assay::emulator {
namespace rows {
namespace {

Spread find_offsets(const Row* low, const Row* high, u64 shift, LaneMask lanes, u32 size,
                    Row* offsets) {
  const u32 first = (*low)[first_lane(lanes)] + static_cast<u32>(shift);
  Spread spread{first, lanes == kAllLanes ? 0 : Spread::kIrregular};
  offsets->fill(first);
  for (const unsigned lane : EachLane(lanes)) {
    const u64 sum = ((*low)[lane] | (high != nullptr ? u64{(*high)[lane]} << 32 : 0)) + shift;
    const u32 offset = (*offsets)[lane] = static_cast<u32>(sum);
    spread.greatest = std::max(spread.greatest, offset);
    if ((high != nullptr && sum != offset) || (offset & (size - 1)) != 0)
      spread.flaws |= Spread::kOutside;
    if (offset != u64{first} + lane * size) spread.flaws |= Spread::kIrregular;
  }
  return spread;
}

bool load_words(const u8* data, const Row* addresses, u32 shift, u32 last, Row* offsets, Row* out) {
  const Spread spread = find_offsets(addresses, nullptr, shift, kAllLanes, 4, offsets);
  if (spread.greatest > last || (spread.flaws & Spread::kOutside) != 0) return false;
  gather_row<u32>(data, offsets, out);
  return true;
}

void copy(const void* from, void* to) { std::memcpy(to, from, sizeof(Row)); }

void gather_quads(const u8* data, const Row* offsets, Row* const* out) {
  for (std::size_t word = 0; word < 4; ++word) gather_row<u32>(data + 4 * word, offsets, out[word]);
}

void scatter_quads(u8* data, const Row* offsets, const Row* const* in) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    for (std::size_t word = 0; word < 4; ++word)
      std::memcpy(data + (*offsets)[lane] + 4 * word, &(*in[word])[lane], 4);
  }
}

#if defined(__x86_64__)
constexpr Eight kRamp = {0, 1, 2, 3, 4, 5, 6, 7};

// Compilers reduce a vector far more slowly than one test of it takes.
[[ASSAY_AVX2, gnu::always_inline]] inline bool is_zero(const Eight& words) {
  const auto bits = reinterpret_cast<__m256i>(words);
  return _mm256_testz_si256(bits, bits) != 0;
}

const Eight* eights_of(const Row* row) { return reinterpret_cast<const Eight*>(row); }

[[ASSAY_AVX2]] Spread find_offsets_avx2(const Row* low, const Row* high, u64 shift, LaneMask lanes,
                                        u32 size, Row* offsets) {
  const auto shift_low = static_cast<u32>(shift), shift_high = static_cast<u32>(shift >> 32);
  const u32 first = (*low)[first_lane(lanes)] + shift_low;
  Eight greatest{}, outside{}, irregular{}, expected = kRamp * size + first;
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i, expected += 8 * size) {
    Eight offset = eights_of(low)[i] + shift_low, top{};
    if (high != nullptr)
      top = eights_of(high)[i] + shift_high - reinterpret_cast<Eight>(offset < shift_low);
    if (lanes != kAllLanes) {
      const auto is_idle = reinterpret_cast<Eight>((eights_of(&kLaneBits)[i] & lanes) == 0);
      offset = (offset & ~is_idle) | (first & is_idle);
      top &= ~is_idle;
    }
    reinterpret_cast<Eight*>(offsets)[i] = offset;
    outside |= top | (offset & (size - 1));
    irregular |= offset ^ expected;
    greatest = greatest > offset ? greatest : offset;
  }
  const u32 flaws = is_zero(outside) ? 0 : Spread::kOutside, last = first + (kLanes - 1) * size;
  if (is_zero(irregular) && last > first) return {last, flaws};
  Eight other = __builtin_shufflevector(greatest, greatest, 4, 5, 6, 7, 0, 1, 2, 3);
  greatest = greatest > other ? greatest : other;
  other = __builtin_shufflevector(greatest, greatest, 2, 3, 0, 1, 6, 7, 4, 5);
  greatest = greatest > other ? greatest : other;
  return {std::max(greatest[0], greatest[1]), flaws | Spread::kIrregular};
}

// In a tile, eight lanes mostly read one word, or eight side by side.
[[ASSAY_AVX2, gnu::always_inline]] inline void gather_words_avx2(const u8* data, const Row* offsets,
                                                                 Row* out) {
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) {
    const u32* at = &(*offsets)[8 * i];
    const auto word = [&](unsigned lane) {
      u32 value;
      std::memcpy(&value, data + at[lane], sizeof value);
      return value;
    };
    const Eight steps = eights_of(offsets)[i] - at[0];
    Eight words;
    if (is_zero(steps)) {
      words = Eight{} + word(0);
    } else if (is_zero(steps ^ kRamp * 4)) {
      std::memcpy(&words, data + at[0], sizeof words);
    } else {
      words = Eight{word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)};
    }
    reinterpret_cast<Eight*>(out)[i] = words;
  }
}

[[ASSAY_AVX2]] bool load_words_avx2(const u8* data, const Row* addresses, u32 shift, u32 last,
                                    Row* offsets, Row* out) {
  Eight greatest{}, bits{};
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) {
    const Eight offset = reinterpret_cast<Eight*>(offsets)[i] = eights_of(addresses)[i] + shift;
    greatest = greatest > offset ? greatest : offset;
    bits |= offset;
  }
  if (!is_zero(reinterpret_cast<Eight>(greatest > last) | (bits & 3))) return false;
  gather_words_avx2(data, offsets, out);
  return true;
}

[[ASSAY_AVX2]] void copy_avx2(const void* from, void* to) {
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) {
    _mm256_storeu_si256(static_cast<__m256i_u*>(to) + i,
                        _mm256_loadu_si256(static_cast<const __m256i_u*>(from) + i));
  }
}

// Of the four by four words in each half.
[[ASSAY_AVX2, gnu::always_inline]] inline void transpose(__m256i* words) {
  const __m256i a = _mm256_unpacklo_epi32(words[0], words[1]);
  const __m256i b = _mm256_unpackhi_epi32(words[0], words[1]);
  const __m256i c = _mm256_unpacklo_epi32(words[2], words[3]);
  const __m256i d = _mm256_unpackhi_epi32(words[2], words[3]);
  words[0] = _mm256_unpacklo_epi64(a, c);
  words[1] = _mm256_unpackhi_epi64(a, c);
  words[2] = _mm256_unpacklo_epi64(b, d);
  words[3] = _mm256_unpackhi_epi64(b, d);
}

[[ASSAY_AVX2]] void gather_quads_avx2(const u8* data, const Row* offsets, Row* const* out) {
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    const auto quad = [&](unsigned i) {
      return reinterpret_cast<const __m128i_u*>(data + (*offsets)[lane + i]);
    };
    __m256i words[4];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) words[i] = _mm256_loadu2_m128i(quad(i + 4), quad(i));
    transpose(words);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) reinterpret_cast<__m256i*>(out[i])[lane / 8] = words[i];
  }
}

[[ASSAY_AVX2]] void scatter_quads_avx2(u8* data, const Row* offsets, const Row* const* in) {
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    const auto quad = [&](unsigned i) {
      return reinterpret_cast<__m128i_u*>(data + (*offsets)[lane + i]);
    };
    __m256i words[4];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) words[i] = reinterpret_cast<const __m256i*>(in[i])[lane / 8];
    transpose(words);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) _mm256_storeu2_m128i(quad(i + 4), quad(i), words[i]);
  }
}
#endif

}  // namespace
}  // namespace rows

RowKernels row_kernels() {
#if defined(__x86_64__)
  if (vector_unit() != VectorUnit::baseline)
    return {rows::find_offsets_avx2, rows::gather_words_avx2, rows::load_words_avx2,
            rows::copy_avx2,         rows::gather_quads_avx2, rows::scatter_quads_avx2};
#endif
  return {rows::find_offsets, gather_row<u32>,    rows::load_words,
          rows::copy,         rows::gather_quads, rows::scatter_quads};
}

}  // namespace assay::emulator
