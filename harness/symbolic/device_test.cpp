#include "harness/symbolic/device.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>

#include "harness/base/error.h"
#include "harness/base/random.h"
#include "harness/emulator/testing.h"
#include "harness/terms/evaluate.h"

namespace assay::symbolic {
namespace {

using emulator::kernel_with;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint64_t kBufferBytes = 1024;
constexpr const char* kSharedWords = ".shared .align 4 .b8 words[256];";
// %r1 is the thread's word of the input.
constexpr const char* kLoadInput = "mad.wide.u32 %rd1, %i, 4, %b; ld.global.u32 %r1, [%rd1];";

struct Shape {
  std::uint32_t blocks = 1, threads = 1;
  bool lockstep = false;
};

// %a is the output, which starts as zeros, and %b the input.
symbolic::Run run_kernel(const std::string& ptx, Shape shape) {
  const auto device =
      make_symbolic_device({.info = {.free_bytes = 1 << 20}, .lockstep = shape.lockstep});
  const std::array<std::uint64_t, 4> buffers = {device->allocate(kBufferBytes, "out"),
                                                device->allocate(kBufferBytes, "in")};
  device->fill(buffers[0], 0, kBufferBytes, 0);
  device->bind(
      {.arguments = {{"out", Role::output, kBufferBytes}, {"in", Role::input, kBufferBytes}}},
      buffers);
  Launch launch{.kernel = device->kernel(device->load(ptx), "test").value().id,
                .grid = {shape.blocks},
                .block = {shape.threads},
                .parameters = Bytes(sizeof buffers)};
  std::memcpy(launch.parameters.data(), buffers.data(), sizeof buffers);
  try {
    device->launch(launch);
  } catch (const CannotRun&) {
    EXPECT_TRUE(device->result().stop);
  }
  return device->result();
}

// Why it stopped, and each condition that a proof must rule out.
std::string obstacles_of(const std::string& body, Shape shape) {
  const symbolic::Run run = run_kernel(kernel_with(kLoadInput + body, kSharedWords), shape);
  std::string text = run.stop ? run.stop->reason : "";
  for (const Obstacle& obstacle : run.forbidden) text += "for some inputs " + obstacle.reason;
  return text;
}

// Nothing if the kernel traps.
std::optional<Bytes> emulated(const std::string& ptx, Shape shape, const Bytes& input) {
  emulator::TestDevice device(ptx);
  const Address out = device.upload(Bytes(kBufferBytes));
  if (!device.launch({{shape.blocks}, {shape.threads}}, {out, device.upload(input)}))
    return std::nullopt;
  return device.read<std::uint8_t>(out, kBufferBytes);
}

std::optional<Bytes> evaluated(const Run& run, const Bytes& input) {
  terms::Graph graph;
  const terms::Loaded loaded = terms::load(run.program, graph);
  terms::Evaluator value_of(graph, input);
  for (const terms::Term condition : loaded.forbidden) {
    if (value_of(condition) != 0) return std::nullopt;
  }
  return terms::evaluate(run.program, input);
}

void expect_as_emulated(const std::string& ptx, Shape shape, int inputs = 6) {
  const symbolic::Run run = run_kernel(ptx, shape);
  ASSERT_FALSE(run.stop) << run.stop->reason << "\n" << ptx;
  for (int seed = 0; seed < inputs; ++seed) {
    Bytes input(kBufferBytes);
    Random(seed).fill(input);
    ASSERT_EQ(evaluated(run, input), emulated(ptx, shape, input)) << "input " << seed << "\n"
                                                                  << ptx;
  }
}

// Code on %r1 to %r4 with branches, loops, calls and addresses that all depend on the data. Each
// thread has 16 bytes of global, of shared and of local memory.
class RandomKernel {
 public:
  explicit RandomKernel(std::uint64_t seed) : random_(seed) {}

  std::string text() {
    std::string body = R"(.local .align 8 .b8 own[16];
      mad.wide.u32 %rd1, %i, 16, %b; ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%rd1];
      mad.wide.u32 %rd10, %i, 64, %a; cvta.local.u64 %rd11, own;
      cvta.shared.u64 %rd12, words; mad.wide.u32 %rd12, %t, 16, %rd12;)";
    for (const char* word : {"%rd11", "%rd11+8", "%rd12", "%rd12+8"})
      body += fmt::format("st.v2.u32 [{}], {{{}, 5}};\n", word, any_register());
    body += statements(0) + "st.v4.u32 [%rd10+16], {%r1, %r2, %r3, %r4};\n";
    for (const int place : {0, 8}) {
      body += fmt::format(
          "ld.u64 %rd2, [%rd11+{0}]; st.u64 [%rd10+32+{0}], %rd2;"
          "ld.u64 %rd2, [%rd12+{0}]; st.u64 [%rd10+48+{0}], %rd2;\n",
          place);
    }
    return kernel_with(body, kSharedWords + std::string(R"(
      .func (.param .b32 result) swap(.param .b64 place, .param .b32 value) {
        .reg .pred %p; .reg .b32 %old, %new; .reg .b64 %at;
        ld.param.b64 %at, [place]; ld.param.b32 %new, [value]; ld.u32 %old, [%at];
        st.param.b32 [result], 7; setp.lt.u32 %p, %old, %new; @%p ret;
        st.u32 [%at], %new; st.param.b32 [result], %old; ret;
      })"));
  }

 private:
  std::string any_register() { return fmt::format("%r{}", 1 + random_.below(4)); }
  std::string new_label() { return fmt::format("L{}", ++labels_); }

  std::string test_of_data(int bits = 1) {
    const std::string source = any_register();
    return fmt::format("bfe.u32 %r5, {}, {}, {}; setp.eq.u32 %p1, %r5, 0;", source,
                       random_.below(28), bits);
  }

  // Into %rd2.
  std::string address(int bytes) {
    const std::string source = any_register();
    const std::uint64_t mask = random_.below(2) * (16 - bytes), base = 10 + random_.below(3);
    return fmt::format("and.b32 %r5, {}, {}; cvt.u64.u32 %rd2, %r5; add.u64 %rd2, %rd2, %rd{};",
                       source, mask, base);
  }

  std::string plain_statement() {
    const std::string a = any_register(), b = any_register();
    const int bytes = 1 << random_.below(3);
    switch (random_.below(8)) {
      case 0:
        return address(bytes) + fmt::format("st.u{} [%rd2], {};", 8 * bytes, a);
      case 1:
        return address(bytes) +
               fmt::format("ld.u{1} %r5, [%rd2]; xor.b32 {0}, {0}, %r5;", a, 8 * bytes);
      case 2:
        return address(4) + fmt::format(
                                "{{ .param .b64 x; .param .b32 y, z; st.param.b64 [x], %rd2;"
                                "st.param.b32 [y], {}; call (z), swap, (x, y);"
                                "ld.param.b32 {}, [z]; }}",
                                a, b);
      case 3:
        return fmt::format("red.add.u32 [%rd10+{}], {};", 4 * random_.below(4), a);
      case 4:
        return test_of_data() + fmt::format("@%p1 mov.u32 {}, 0x5a5a5a5a;", a);
      case 5:
        return test_of_data(4) + (random_.below(2) == 0 ? "@%p1 exit;" : "@%p1 trap;");
      default:
        return fmt::format("mad.lo.u32 {0}, {0}, 0x9e3779b1, {1}; shf.l.wrap.b32 {0}, {0}, {0}, 9;",
                           a, b);
    }
  }

  std::string statement(int depth) {
    const std::uint64_t kind = depth == 3 ? 9 : random_.below(10);
    if (kind > 3) return plain_statement();
    if (kind == 0 && !ways_out_.empty())
      return test_of_data() + "@%p1 bra " + ways_out_[random_.below(ways_out_.size())] + ";";
    const std::string first = new_label(), end = new_label(), source = any_register();
    ways_out_.push_back(end);
    const std::string inner = statements(depth + 1), other = statements(depth + 1);
    ways_out_.pop_back();
    if (kind != 1) {
      return test_of_data() +
             fmt::format("@%p1 bra {0};\n{2} bra {1};\n{0}: {3} {1}:", first, end, inner, other);
    }
    return fmt::format(
        "and.b32 %r{0}, {1}, 1; add.u32 %r{0}, %r{0}, 1;\n{2}: {3} sub.u32 %r{0}, %r{0}, 1;"
        "setp.eq.u32 %p2, %r{0}, 0; @!%p2 bra {2};\n{4}:",
        10 + depth, source, first, inner, end);
  }

  std::string statements(int depth) {
    std::string text;
    for (std::uint64_t left = depth == 0 ? 6 : 1 + random_.below(2); left > 0; --left)
      text += statement(depth) + "\n";
    return text;
  }

  Random random_;
  int labels_ = 0;
  std::vector<std::string> ways_out_;
};

TEST(Paths, GiveWhatTheEmulatorDoesForRandomKernels) {
  for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed)
    expect_as_emulated(RandomKernel(seed).text(), {.threads = 2}, 12);
}

TEST(Paths, FollowALoopOnlyALittlePastTheSample) {
  const std::string subtracts =
      "AGAIN: sub.u32 %r1, %r1, 1000; setp.ge.u32 %p1, %r1, 0xfffff000;"
      "@%p1 bra AGAIN; st.global.u32 [%slot], %r1;";
  EXPECT_THAT(obstacles_of(subtracts, {}), AllOf(HasSubstr("for some inputs"), HasSubstr("loop")));
  expect_as_emulated(kernel_with(kLoadInput + subtracts), {});
}

TEST(Addresses, MustBeInBoundsAndFew) {
  const auto load_at = [](const char* mask) {
    return fmt::format("and.b32 %r2, %r1, {}; mad.wide.u32 %rd2, %r2, 4, %b; ld.u32 %r3, [%rd2];",
                       mask);
  };
  EXPECT_THAT(obstacles_of(load_at("255"), {}), IsEmpty());
  EXPECT_EQ(obstacles_of(load_at("511"), {}), "for some inputs an access is out of bounds");
  EXPECT_THAT(obstacles_of(load_at("0xffffff"), {}), HasSubstr("too many bits"));
}

TEST(Addresses, SeeAStoreBetweenTwoLookUps) {
  const std::string look_up =
      "and.b32 %r2, %r1, 3; mad.wide.u32 %rd2, %r2, 4, %a; ld.u32 %r3, [%rd2];";
  expect_as_emulated(kernel_with(kLoadInput + look_up + "st.v4.u32 [%a], {1, 2, 3, 4};" + look_up +
                                 "st.u32 [%a+512], %r3;"),
                     {});
}

// Each thread stores its word, and after `between` loads that of the thread whose number differs
// so.
std::string exchange(const std::string& between, int difference) {
  return fmt::format(
      "mov.u32 %r2, words; mad.lo.u32 %r3, %t, 4, %r2; st.shared.u32 [%r3], %r1; {}"
      "xor.b32 %r3, %t, {}; mad.lo.u32 %r3, %r3, 4, %r2; ld.shared.u32 %r4, [%r3];"
      "st.global.u32 [%slot], %r4;",
      between, difference);
}

TEST(Schedules, MayNotMatter) {
  const auto races = HasSubstr("no barrier between them");
  const Shape two_warps{.threads = 64}, old{.threads = 64, .lockstep = true};
  expect_as_emulated(kernel_with(kLoadInput + exchange("bar.sync 0;", 33), kSharedWords), {2, 64});
  EXPECT_THAT(obstacles_of(exchange("bar.warp.sync -1;", 1), two_warps), IsEmpty());
  EXPECT_THAT(obstacles_of(exchange("bar.warp.sync -1;", 33), two_warps), races);
  EXPECT_THAT(obstacles_of(exchange("", 1), two_warps), races);
  EXPECT_THAT(obstacles_of(exchange("", 1), old), IsEmpty());
  EXPECT_THAT(obstacles_of(exchange("", 33), old), races);
  const std::string halves = "and.b32 %r5, %t, 16; shl.b32 %r5, 0xffff, %r5; bar.warp.sync %r5;";
  EXPECT_THAT(obstacles_of(exchange(halves, 1), two_warps), IsEmpty());
  EXPECT_THAT(obstacles_of(exchange(halves, 16), two_warps), races);
  // Both warps read a word, and after a barrier the first writes it.
  const std::string reuse = "ld.shared.u32 %r2, [words]; bar.sync 0;";
  EXPECT_THAT(obstacles_of(reuse + exchange("", 0), two_warps), IsEmpty());
  // The second warp waits for the first, and not the other way round.
  const std::string one_way =
      "setp.lt.u32 %p1, %t, 32; @%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64;";
  EXPECT_THAT(obstacles_of(exchange(one_way + "@%p1 exit;", 32), two_warps), IsEmpty());
  EXPECT_THAT(obstacles_of(exchange(one_way, 32), two_warps), races);
}

TEST(Schedules, MayNotMatterForAnyInput) {
  const std::string rarely = "setp.eq.u32 %p1, %r1, 12345; @%p1 ";
  EXPECT_THAT(obstacles_of(rarely + "st.global.u32 [%slot], 1;", {2, 2}), IsEmpty());
  EXPECT_THAT(obstacles_of(rarely + "st.global.u32 [%a], %t;", {1, 2}), HasSubstr("two threads"));
  EXPECT_THAT(obstacles_of(rarely + "exit; bar.sync 0;", {1, 2}), HasSubstr("depends on the data"));
  EXPECT_EQ(obstacles_of(rarely + "trap; bar.sync 0;", {1, 1}), "for some inputs the code traps");
}

TEST(Schedules, MatterWhereOneBlockLooksUpWhatAnotherStores) {
  const std::string body =
      "setp.eq.u32 %p1, %i, 0; @%p1 st.global.u32 [%a], 1;"
      "and.b32 %r2, %r1, 3; mad.wide.u32 %rd2, %r2, 4, %a; ld.u32 %r3, [%rd2];";
  EXPECT_THAT(run_kernel(kernel_with(kLoadInput + body), {1, 1}).forbidden, IsEmpty());
  EXPECT_THAT(run_kernel(kernel_with(kLoadInput + body), {2, 1}).forbidden, testing::SizeIs(1));
}

TEST(Schedules, DoNotMatterToEqualStoresOrToSums) {
  const Shape many{2, 64};
  EXPECT_THAT(obstacles_of("st.global.u32 [%a], 1;", many), IsEmpty());
  EXPECT_THAT(obstacles_of("st.global.u32 [%a], %i;", many), HasSubstr("two threads"));
  const std::string counts =
      "and.b32 %r2, %r1, 3; mad.wide.u32 %rd2, %r2, 4, %a;"
      "setp.lt.s32 %p1, %r1, 0; @%p1 atom.global.add.u32 %r3, [%rd2], 1;";
  expect_as_emulated(kernel_with(kLoadInput + counts), many);
  const std::string takes_turn = "atom.global.add.u32 %r3, [%a], 1; st.global.u32 [%slot+4], %r3;";
  EXPECT_THAT(obstacles_of(takes_turn, many), HasSubstr("two threads"));
  EXPECT_THAT(obstacles_of("red.global.add.u32 [%a], %r1; red.global.max.u32 [%a], %r1;", many),
              HasSubstr("two threads"));
}

TEST(Refusals, NameWhatHasNoMeaning) {
  EXPECT_THAT(obstacles_of("cvt.rn.f32.u32 %r2, %r1;", {}),
              HasSubstr("no meaning for 'cvt.rn.f32"));
  EXPECT_THAT(obstacles_of("activemask.b32 %r2;", {}), HasSubstr("schedule"));
  EXPECT_THAT(obstacles_of("st.global.u32 [%b], 0;", {}), HasSubstr("writes to in"));
  EXPECT_THAT(
      obstacles_of("POLL: ld.volatile.u32 %r2, [%a]; setp.eq.u32 %p1, %r2, 0; @%p1 bra POLL;", {}),
      HasSubstr("polls"));
}

TEST(UndefinedBytes, MayBeAnything) {
  const symbolic::Run run = run_kernel(
      kernel_with("ld.shared.u32 %r1, [words]; st.global.u32 [%a], %r1;", kSharedWords), {});
  EXPECT_NE(terms::evaluate(run.program, {}, 1), terms::evaluate(run.program, {}, 2));
}

}  // namespace
}  // namespace assay::symbolic
