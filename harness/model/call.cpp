#include "harness/model/call.h"

#include <cstring>

namespace assay {

Bytes expand(const CallArgument& input, std::uint64_t seed) {
  if (input.data.size() == input.value) return input.data;
  const std::uint64_t size = input.item_bytes;
  const std::uint64_t pool = input.data.size() / size;
  Bytes bytes = large_bytes(input.value);
  for (std::uint64_t item = 0; item < input.value / size; ++item) {
    std::memcpy(&bytes[item * size], &input.data[pool_item(seed, pool, item) * size], size);
  }
  return bytes;
}

}  // namespace assay
