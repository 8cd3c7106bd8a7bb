#include "scan.h"

#include "require.h"

namespace assay::reference {

void exclusive_scan(std::span<std::uint32_t> out, std::span<const std::uint32_t> in,
                    std::size_t length) {
  require_at_least("length", length, 1);
  if (in.size() % length != 0) reject("the input's size", in.size(), "a multiple of length");
  require_range("the output's size", out.size(), in.size(), in.size());
  for (std::size_t start = 0; start < in.size(); start += length) {
    std::uint32_t sum = 0;
    for (std::size_t i = start; i < start + length; ++i) {
      const std::uint32_t element = in[i];
      out[i] = sum;
      sum += element;
    }
  }
}

Bytes exclusive_scan(ByteView array) {
  std::vector words = to_words<std::uint32_t>(array);
  exclusive_scan(words, words, words.size());
  return to_bytes(words);
}

}  // namespace assay::reference
