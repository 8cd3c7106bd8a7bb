#include <assay/contract.h>

#include <cstring>
#include <stdexcept>
#include <vector>

ASSAY_CONTRACT(divide) {
  contract.output<uint64_t>("out", "8");
  contract.input<uint64_t>("in", "5");
  contract.count("count");
}

static const std::vector<int> kShifts = {0, 1, 31, 32, 63, 64, 65, 96, 100, 127};

extern "C" void assay_divide(uint64_t* out, const uint64_t* in, size_t count) {
  if (count == 0) throw std::invalid_argument("no items");
  for (size_t i = 0; i < count; ++i, in += 5, out += 8) {
    unsigned __int128 a = 0, b = 0;
    std::memcpy(&a, in, sizeof a);
    std::memcpy(&b, in + 2, sizeof b);
    b >>= kShifts[in[4] % kShifts.size()];
    if (b + 1 <= 1) b = 3;
    const __int128 results[] = {__int128(a / b), __int128(a % b), __int128(a) / __int128(b),
                                __int128(a) % __int128(b)};
    std::memcpy(out, results, sizeof results);
  }
}
