#include "scan_gold.h"

#include "../scan.h"

void scanExclusiveHost(unsigned* dst, const unsigned* src, unsigned batchSize,
                       unsigned arrayLength) {
  const std::size_t words = std::size_t{batchSize} * arrayLength;
  if (words != 0) assay::reference::exclusive_scan({dst, words}, {src, words}, arrayLength);
}
