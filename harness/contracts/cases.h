#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/contracts/contract.h"
#include "harness/model/case.h"

namespace assay {

enum class Depth { quick, standard, deep };

// Where the cases will run, which sets their budget and their largest sizes.
enum class Target { emulator, emulator_debug_build, gpu };

// One --only option: SIZE=SET.
struct SizeFilter {
  std::string text;                  // as the user wrote it
  std::vector<std::string> factors;  // the sizes whose product must lie in the set
};

// Throws UsageError.
SizeFilter parse_size_filter(std::string_view text);

struct CaseRequest {
  Depth depth = Depth::standard;
  Target target = Target::emulator;
  std::uint64_t seed = 1;
  std::vector<SizeFilter> only;  // each names sizes of the contract; they intersect
  // One-item cases from vector files. Those that the filters allow are run, batched as they need.
  std::vector<Case> known_answers;
  std::uint64_t gpu_threads = 0;     // how many threads the card holds at once
  std::uint64_t gpu_free_bytes = 0;  // buffers and a plain kernel's scratch stay well below this
};

// Small cases come first. Empty if the filters leave nothing.
std::vector<Case> generate_cases(const Contract& contract, const CaseRequest& request);

Call make_call(const Contract& contract, const Case& test_case);

}  // namespace assay
