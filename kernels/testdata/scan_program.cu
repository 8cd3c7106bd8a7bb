// Uses the scan sample's calls as existing code does, and compares with the host's scan.
//   scan_program                          every legal length
//   scan_program CALL BATCH LENGTH [TWIST]  one call; TWIST is in-place, overlap, offset or closed
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "../../reference/compat/scan_gold.h"
#include "../compat/scan.h"

// Illegal sizes must be refused before any of the buffers is touched.
constexpr size_t kMostWords = 1 << 20;

static bool scans_right(bool large, unsigned batch, unsigned length,
                        const std::string& twist = "") {
  const size_t words = max(min(size_t{batch} * length, kMostWords), size_t{1});
  std::vector<unsigned> input(words);
  for (size_t i = 0; i < words; ++i) input[i] = (i + 1) * 2654435761U;
  const size_t bytes = words * sizeof(unsigned);
  unsigned* src = nullptr;
  unsigned* spare = nullptr;
  cudaMalloc(&src, bytes);
  cudaMalloc(&spare, bytes);
  cudaMemcpy(src, input.data(), bytes, cudaMemcpyHostToDevice);

  unsigned* dst = spare;
  if (twist == "in-place") dst = src;
  if (twist == "overlap") dst = src + 4;
  if (twist == "offset") dst = spare + 1;
  if (twist == "closed") closeScan();
  const size_t threads = (large ? scanExclusiveLarge : scanExclusiveShort)(dst, src, batch, length);

  std::vector<unsigned> actual(words);
  std::vector<unsigned> expected(words);
  cudaMemcpy(actual.data(), dst, bytes, cudaMemcpyDeviceToHost);
  scanExclusiveHost(expected.data(), input.data(), batch, length);
  cudaFree(src);
  cudaFree(spare);
  const bool right = threads == 256 && actual == expected;
  std::printf("%u x %u: %s\n", batch, length, right ? "right" : "WRONG");
  return right;
}

static bool scans_every_length() {
  std::printf("limits %u %u %u %u %u\n", MAX_BATCH_ELEMENTS, MIN_SHORT_ARRAY_SIZE,
              MAX_SHORT_ARRAY_SIZE, MIN_LARGE_ARRAY_SIZE, MAX_LARGE_ARRAY_SIZE);
  bool right = true;
  for (unsigned length = MIN_SHORT_ARRAY_SIZE; length <= MAX_SHORT_ARRAY_SIZE; length *= 2) {
    right &= scans_right(false, 3 * MAX_SHORT_ARRAY_SIZE / length, length);
  }
  for (unsigned length = MIN_LARGE_ARRAY_SIZE; length <= MAX_LARGE_ARRAY_SIZE; length *= 2) {
    right &= scans_right(true, length < 65536 ? 3 : 1, length);
  }
  right &= scans_right(false, 2, 512, "in-place");
  right &= scans_right(true, 2, 4096, "in-place");
  return right;
}

int main(int argc, char** argv) {
  initScan();
  const bool right =
      argc < 4 ? scans_every_length()
               : scans_right(std::string(argv[1]) == "large", std::strtoul(argv[2], nullptr, 10),
                             std::strtoul(argv[3], nullptr, 10), argc > 4 ? argv[4] : "");
  closeScan();
  return right ? 0 : 1;
}
