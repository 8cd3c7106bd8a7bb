#include "harness/compile/llvm_tools.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "harness/base/error.h"
#include "harness/base/process.h"

namespace assay {
namespace {

constexpr int kOldestLlvm = 14, kNewestLlvm = 30;

std::vector<std::string> names_of_clang() {
  if (const char* named = std::getenv("ASSAY_CLANG"); named != nullptr && *named != 0)
    return {named};
  std::vector<std::string> names = {"clang"};
  for (int release = kNewestLlvm; release >= kOldestLlvm; --release)
    names.push_back(fmt::format("clang-{}", release));
  return names;
}

}  // namespace

LlvmTools find_llvm_tools() {
  std::string lack = "there is no clang";
  for (const std::string& name : names_of_clang()) {
    const std::filesystem::path clang = find_program(name);
    if (clang.empty()) continue;
    // Debian links each release's programs into /usr/bin from a folder of their own.
    const std::filesystem::path real = std::filesystem::canonical(clang);
    const auto beside = [&](const char* tool) { return find_program(real.parent_path() / tool); };
    LlvmTools tools{clang, beside("llvm-link"), beside("opt"), beside("llc")};
    if (tools.link.empty() || tools.opt.empty() || tools.llc.empty()) {
      lack = fmt::format("{} has no llvm-link, opt and llc beside it", real.string());
      continue;
    }
    tools.identity = fmt::format("{} {} {}", real.string(), std::filesystem::file_size(real),
                                 std::filesystem::last_write_time(real).time_since_epoch().count());
    return tools;
  }
  throw CannotRun(fmt::format(
      "{}: install clang and LLVM, {} or later (apt-get install clang llvm), or set ASSAY_CLANG",
      lack, kOldestLlvm));
}

}  // namespace assay
