#include "harness/emulator/test_runs.h"

namespace assay::emulator::core_test {
namespace {

const std::string kLockedIncrement = R"(
  LOCK: atom.global.cas.b32 %r1, [%b], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra LOCK;
  ld.global.u32 %r2, [%b+4]; st.global.u32 [%slot], %r2; add.u32 %r2, %r2, 1;
  st.global.u32 [%b+4], %r2; atom.global.exch.b32 %r1, [%b], 0;)";

// Each block waits until the counter is its turn, counting its tries so that it never looks stuck.
std::string take_turns(const std::string& turn) {
  return "mov.u32 %r3, 0; mov.u32 %r4, %nctaid.x;" + turn + R"(;
    WAIT: add.u32 %r3, %r3, 1; ld.volatile.global.u32 %r1, [%b]; setp.ne.u32 %p1, %r1, %r2;
    @%p1 bra WAIT; red.global.add.u32 [%b], 1; st.global.u32 [%slot], 1;)";
}

TEST(Hangs, ASpinThatCanChangeNothingIsReportedWithNoBudget) {
  EXPECT_THAT(emulate("SPIN: bra SPIN;"), Reports(Kind::hang, "nothing can ever end"));
  EXPECT_THAT(
      emulate("SPIN: ld.volatile.global.u32 %r1, [%b]; setp.eq.u32 %p1, %r1, 0; @%p1 bra SPIN;",
              {128, 1000}),
      Reports(Kind::hang, "nothing can ever end"));
}

TEST(Hangs, ALoopThatKeepsChangingRunsToTheBudget) {
  const auto count_to = [](const std::string& limit) {
    return emulate("mov.u32 %r1, 0; LOOP: add.u32 %r1, %r1, 2; setp.ne.u32 %p1, %r1, " + limit +
                       "; @%p1 bra LOOP; st.global.u32 [%slot], %r1;",
                   {.settings = {.hang_budget = 200000}});
  };
  EXPECT_THAT(count_to("40000"), Gives(Each(40000U)));
  EXPECT_THAT(count_to("40001"), Reports(Kind::hang, "no thread has ended"));
}

TEST(Hangs, ALoopThatCountsInLocalMemoryIsNotStuck) {
  EXPECT_THAT(emulate(R"(.local .b32 count; st.local.u32 [count], 0;
    LOOP: ld.local.u32 %r1, [count]; add.u32 %r1, %r1, 1; st.local.u32 [count], %r1;
    setp.lt.u32 %p1, %r1, 20000; @%p1 bra LOOP;)"),
              IsQuiet());
}

TEST(Hangs, ALoopThatItsCallerRunsAgainAndAgainIsNotStuck) {
  EXPECT_THAT(
      emulate("mov.u32 %r1, 0; LOOP: call same; add.u32 %r1, %r1, 1;"
              "setp.lt.u32 %p1, %r1, 20000; @%p1 bra LOOP;",
              {.declarations = ".func same { .reg .b32 %n; .reg .pred %p; mov.u32 %n, 0; AGAIN:"
                               "add.u32 %n, %n, 1; setp.lt.u32 %p, %n, 2; @%p bra AGAIN; }"}),
      IsQuiet());
}

TEST(Waiting, BlocksMayWaitForEarlierOnesAndForLaterOnesThatFit) {
  EXPECT_THAT(emulate(take_turns("mov.u32 %r2, %i"), {1, 300}), Gives(Each(1U)));
  EXPECT_THAT(emulate(take_turns("sub.u32 %r2, %r4, %i; sub.u32 %r2, %r2, 1"), {1, 40}),
              Gives(Each(1U)));
}

TEST(Waiting, LanesOfOneWarpMayContendForALockOnlyFrom70) {
  Emulated run = emulate(kLockedIncrement, {40, 2, kIndependent});
  std::ranges::sort(run.out);
  EXPECT_THAT(run, Gives(for_each_thread(80, [](unsigned i) { return i; })));
  EXPECT_THAT(emulate(kLockedIncrement, {32, 1, kLockstep}), Reports(Kind::hang, "Below 7.0"));
}

TEST(Waiting, ASampledBlockMayWaitForOneThatNeverRuns) {
  EXPECT_THAT(emulate(take_turns("mov.u32 %r2, %i"), {1, 100, 90, "", {.sample_blocks = true}}),
              IsQuiet());
}

}  // namespace
}  // namespace assay::emulator::core_test
