#include "scan.h"

#include "../common/scratch.cuh"
#include "../scan/sample.cuh"
#include "require.cuh"

using kernels::compat::require;
using namespace kernels::scan::sample;

const unsigned MAX_BATCH_ELEMENTS = 1U << 26;
const unsigned MIN_SHORT_ARRAY_SIZE = kThreadWords;
const unsigned MAX_SHORT_ARRAY_SIZE = kTileWords;
const unsigned MIN_LARGE_ARRAY_SIZE = 2 * kTileWords;
const unsigned MAX_LARGE_ARRAY_SIZE = kThreads * kTileWords;

namespace {

kernels::Scratch tile_totals;

void require_sizes(const char* call, size_t batch, unsigned length, unsigned shortest,
                   unsigned longest) {
  require(length >= shortest && length <= longest && (length & (length - 1)) == 0, call,
          "arrayLength is %u, but must be a power of two from %u to %u", length, shortest, longest);
  require(batch > 0, call, "batchSize is 0, but must be at least 1");
  require(batch * length <= MAX_BATCH_ELEMENTS, call,
          "batchSize * arrayLength is %zu, but must be at most %u", batch * length,
          MAX_BATCH_ELEMENTS);
}

void require_buffers(const char* call, const unsigned* dst, const unsigned* src, size_t words) {
  const auto to = reinterpret_cast<uintptr_t>(dst);
  const auto from = reinterpret_cast<uintptr_t>(src);
  require(dst != nullptr && src != nullptr, call, "dst and src must not be null");
  require((to | from) % sizeof(uint4) == 0, call, "dst and src must be aligned to 16 bytes");
  const size_t distance = to > from ? to - from : from - to;
  require(distance == 0 || distance >= words * sizeof *dst, call,
          "dst and src must be equal or not overlap");
}

}  // namespace

void initScan() { tile_totals.reserve(MAX_BATCH_ELEMENTS / kTileWords * sizeof(uint32_t)); }

void closeScan() { tile_totals.release(); }

size_t scanExclusiveShort(unsigned* dst, const unsigned* src, unsigned batchSize,
                          unsigned arrayLength) {
  const size_t words = size_t{batchSize} * arrayLength;
  require_sizes(__func__, batchSize, arrayLength, MIN_SHORT_ARRAY_SIZE, MAX_SHORT_ARRAY_SIZE);
  require(words % kTileWords == 0, __func__,
          "batchSize * arrayLength is %zu, but must be a multiple of %u", words, kTileWords);
  require_buffers(__func__, dst, src, words);
  scan_short(dst, src, batchSize, arrayLength);
  return kThreads;
}

size_t scanExclusiveLarge(unsigned* dst, const unsigned* src, unsigned batchSize,
                          unsigned arrayLength) {
  require_sizes(__func__, batchSize, arrayLength, MIN_LARGE_ARRAY_SIZE, MAX_LARGE_ARRAY_SIZE);
  require_buffers(__func__, dst, src, size_t{batchSize} * arrayLength);
  require(tile_totals.as<void>() != nullptr, __func__, "call initScan first");
  scan_large(dst, src, batchSize, arrayLength, tile_totals.as<uint32_t>());
  return kThreads;
}
