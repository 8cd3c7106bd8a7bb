#include "reference/scan.h"

#include <numeric>

#include "harness/contracts/algorithms/algorithms.h"
#include "reference/words.h"

namespace assay {
namespace {

Bytes scan_item(const Item& item, reference::Trace*) {
  return reference::exclusive_scan(item.inputs.at("in"));
}

Bytes inclusive_scan_item(const Item& item) {
  std::vector words = reference::to_words<std::uint32_t>(item.inputs.at("in"));
  std::partial_sum(words.begin(), words.end(), words.begin());
  return reference::to_bytes(words);
}

}  // namespace

std::vector<Contract> scan_contracts() {
  return {{.name = "exclusive_scan",
           .summary = "Exclusive prefix sums of arrays of 32-bit words, which wrap",
           .arguments = {arg::output("length", 4, 4), arg::input("in", "length", 4, 4),
                         arg::count("batch"), arg::elements("length", {.min = 1})},
           .batch = "batch",
           .reference = builtin_reference(scan_item),
           // However short an array is, a plain kernel gives it a block.
           .cost = [](const Sizes& sizes) { return 6000 + 60 * double(sizes.at("length")); },
           .mistakes = {{"inclusive for exclusive: each sum includes its own element",
                         inclusive_scan_item}},
           .portable = {{{"scan.cpp"}, "exclusive_scan(in)"}}}};
}

}  // namespace assay
