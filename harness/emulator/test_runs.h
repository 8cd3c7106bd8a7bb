#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "harness/emulator/testing.h"

// What the tests of the core have in common.
namespace assay::emulator::core_test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::uint32_t>;

inline constexpr int kLockstep = 62;
inline constexpr int kIndependent = 70;

struct Trial {
  unsigned threads = 32, blocks = 1;
  int capability = 90;
  std::string declarations;
  CallSettings settings;
  std::uint32_t dynamic_shared_bytes = 0;
  std::string kernel = "test";
};

struct Emulated {
  bool finished = false;
  Words out;
  std::vector<Kind> kinds;
  std::string text;  // of every finding, those of undefined outputs too
  bool computed_undefined = false;
};

// Runs a body of kernel_with(). %a is "out", a word for each thread. %b is "zeros" and %c is
// "fresh", with 256 bytes each; nothing has written the second.
inline Emulated emulate(const std::string& body, const Trial& setup = {}) {
  TestDevice test(kernel_with(body, setup.declarations, setup.kernel), setup.capability);
  test.device().begin_call(setup.settings);
  const std::size_t count = std::size_t{setup.threads} * setup.blocks;
  const Address out = test.allocate(4 * count, "out");
  Emulated result;
  result.finished =
      test.launch({{setup.blocks}, {setup.threads}, setup.dynamic_shared_bytes, setup.kernel},
                  {out, test.upload(Words(64), "zeros"), test.allocate(256, "fresh")});
  result.out = test.read<std::uint32_t>(out, count);
  result.kinds = test.kinds();
  std::vector<Finding> findings = test.findings();
  for (const UndefinedBytes& bytes : test.device().undefined_bytes({out, out + 4 * count})) {
    result.computed_undefined |= bytes.computed;
    findings.push_back(bytes.finding);
  }
  for (const Finding& finding : findings) {
    result.text += finding.message + "\n" + finding.advice + "\n";
    for (const std::string& detail : finding.details) result.text += detail + "\n";
  }
  return result;
}

inline Words for_each_thread(unsigned count, const std::function<std::uint32_t(unsigned)>& value) {
  Words words(count);
  for (unsigned i = 0; i < count; ++i) words[i] = value(i);
  return words;
}

inline void PrintTo(const Emulated& run, std::ostream* out) { *out << run.text; }

inline testing::Matcher<Emulated> Reports(Kind kind, const std::string& text) {
  return AllOf(testing::Field(&Emulated::kinds, ElementsAre(kind)),
               testing::Field(&Emulated::text, HasSubstr(text)));
}

inline testing::Matcher<Emulated> IsQuiet() {
  return AllOf(testing::Field(&Emulated::kinds, IsEmpty()),
               testing::Field(&Emulated::computed_undefined, false));
}

inline testing::Matcher<Emulated> Gives(const testing::Matcher<const Words&>& out) {
  return AllOf(IsQuiet(), testing::Field(&Emulated::out, out));
}

}  // namespace assay::emulator::core_test
