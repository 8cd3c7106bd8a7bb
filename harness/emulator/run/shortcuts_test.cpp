#include <fmt/core.h>

#include "harness/base/random.h"
#include "harness/emulator/test_runs.h"

namespace assay::emulator::shortcuts_test {
namespace {

// With it, each op runs by its handler.
class EveryInstruction : public Observer {
 public:
  Wants wants() const override { return {.instructions = true}; }
};

struct Result {
  std::vector<std::uint32_t> out;
  std::vector<Kind> kinds;
  bool has_undefined_output = false;

  bool is_quiet() const { return kinds.empty() && !has_undefined_output; }
  bool operator==(const Result&) const = default;
};

Result result_of(const std::string& ptx, unsigned threads, bool is_sampled,
                 std::vector<Observer*> observers) {
  TestDevice test(ptx, 90, std::move(observers), {1, 0});
  test.device().begin_call({.sample_blocks = is_sampled, .poisons_undetermined = true});
  const std::uint64_t bytes = std::uint64_t{4} * threads;
  const Address out = test.allocate(bytes);
  test.launch({.block = {threads}}, {out});
  Result result{test.read<std::uint32_t>(out, threads), test.kinds(),
                !test.device().undefined_bytes({out, out + bytes}).empty()};
  std::ranges::sort(result.kinds);
  if (!result.kinds.empty()) result.out.clear();
  return result;
}

// `draw` gives a kernel that leaves its result in %r1. Some must have a fault, and some none.
void expect_what_handlers_give(std::string (*draw)(Random&), const std::string& declarations,
                               std::initializer_list<unsigned> block_sizes) {
  constexpr unsigned kKernels = 300;
  unsigned quiet = 0;
  for (unsigned seed = 0; seed < kKernels; ++seed) {
    Random random(seed);
    const std::string ptx = kernel_with(draw(random) + "st.global.u32 [%slot], %r1;", declarations);
    const unsigned threads = random.pick(block_sizes);
    const bool is_sampled = random.below(4) == 0;
    EveryInstruction tracer;
    const Result expected = result_of(ptx, threads, is_sampled, {&tracer});
    ASSERT_TRUE(result_of(ptx, threads, is_sampled, {}) == expected) << ptx;
    quiet += expected.is_quiet() ? 1 : 0;
  }
  EXPECT_GT(quiet, kKernels / 5);
  EXPECT_LT(quiet, kKernels * 9 / 10);
}

// The tile has 256 words that are written, and then 8 that are not.
std::string reads_of_a_tile(Random& random) {
  const auto set_base = [&](int base) {
    return fmt::format("{} mad.lo.u32 %r{}, %r2, 4, %r3;",
                       random.pick<const char*>({"and.b32 %r2, %t, 31;", "shr.u32 %r2, %t, 5;",
                                                 "and.b32 %r2, %t, 15;", "mov.u32 %r2, 31;"}),
                       base);
  };
  std::string body = R"(mov.u32 %r3, tile; mad.lo.u32 %r2, %t, 4, %r3; mul.lo.u32 %r1, %t, 77;
    st.shared.u32 [%r2], %r1; bar.sync 0;)" +
                     set_base(4) + set_base(5);
  // The filter overlooks reads after the first hundred or so.
  if (random.below(2) == 0) {
    body += R"(mov.u32 %r9, 0; LAP: ld.shared.u32 %r6, [tile]; add.u32 %r9, %r9, 1;
      setp.lt.u32 %p1, %r9, 200; @%p1 bra LAP;)";
  }
  const std::uint64_t odd_one = random.below(80);
  for (std::uint64_t i = 0; i < 60; ++i) {
    const int base = random.pick({4, 5});
    if (random.below(8) == 0) body += set_base(base);
    // An undefined value that decides nothing.
    if (random.below(8) == 0) body += "add.u32 %r7, %r8, 1;";
    const int offset = i == odd_one ? random.pick({-4, 2, 896, 900, 904, 992, 996, 1028, 1056})
                                    : 4 * static_cast<int>(random.below(225));
    body += fmt::format("ld.shared.u32 %r6, [%r{}+{}]; mad.lo.u32 %r1, %r1, 3, %r6;", base, offset);
  }
  return body;
}

TEST(Shortcuts, ReadATileAsHandlersDo) {
  expect_what_handlers_give(reads_of_a_tile, ".shared .align 4 .b8 tile[1056];", {256});
}

// The frame has 7 words that are written, and then one that is not.
std::string uses_of_a_frame(Random& random) {
  std::string body = R"(.local .align 8 .b8 frame[32]; mov.u64 %rd1, frame; mov.u32 %r1, %t;
    cvta.local.u64 %rd2, %rd1; and.b32 %r2, %t, 1; mad.wide.u32 %rd3, %r2, 8, %rd2;
    st.u64 [%rd2], %slot; st.u64 [%rd2+8], 5; st.local.v2.u32 [%rd1+16], {%t, %size};
    st.u32 [%rd2+24], %t;)";
  for (int i = 0; i < 8; ++i) {
    const int base = random.pick({1, 2, 3});
    const bool is_wide = random.below(2) == 0;
    const int offset =
        random.below(8) == 0 ? random.pick({-8, 2, 4, 20, 24, 28, 32}) : random.pick({0, 8});
    const std::string type = fmt::format("{}.u{}", base == 1 ? ".local" : "", is_wide ? 64 : 32);
    const std::string address = fmt::format("[%rd{}+{}]", base, offset);
    const char* value = is_wide ? "%rd4" : "%r3";
    body += "not.b32 %r3, %r1; mov.b64 %rd4, {%r1, %r3};";
    body += random.below(2) == 0 ? fmt::format("st{} {}, {};", type, address, value)
                                 : fmt::format("ld{} {}, {};", type, value, address);
    body += R"({ .param .b32 low; .param .b64 both; .param .b32 sum;
      st.param.b32 [low], %r3; st.param.b64 [both], %rd4; call (sum), mix, (low, both);
      ld.param.b32 %r1, [sum]; })";
  }
  return body;
}

TEST(Shortcuts, UseAFrameAsHandlersDo) {
  expect_what_handlers_give(uses_of_a_frame, R"(
    .func (.param .b32 sum) mix(.param .b32 low, .param .b64 both) {
      .reg .b32 %x, %y, %z; .reg .b64 %w;
      ld.param.b32 %x, [low]; ld.param.b64 %w, [both]; mov.b64 {%y, %z}, %w;
      mad.lo.u32 %x, %x, 3, %y; mad.lo.u32 %x, %x, 5, %z; st.param.b32 [sum], %x; ret; })",
                            {5, 32, 48});
}

TEST(Shortcuts, KeepAFunctionWithinItsParameters) {
  using namespace core_test;
  const auto use_at = [](int offset) {
    return emulate(
        "{ .param .b32 x; st.param.b32 [x], %t; call use, (x); }",
        {.declarations = fmt::format(".func use(.param .b32 x) {{ .reg .b32 %x;"
                                     "ld.param.b32 %x, [x]; st.param.b32 [x+{}], %x; ret; }}",
                                     offset)});
  };
  EXPECT_THAT(use_at(0), IsQuiet());
  EXPECT_THAT(use_at(4), Reports(Kind::out_of_bounds, "+4"));
}

}  // namespace
}  // namespace assay::emulator::shortcuts_test
