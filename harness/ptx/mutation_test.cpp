#include "harness/ptx/mutation.h"

#include <gmock/gmock.h>

namespace assay::ptx {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// "kind: replacement" for each mutation of one instruction. Each mutant must parse.
std::vector<std::string> mutations_of(const std::string& instruction, bool lockstep = false) {
  const Module module = parse(
      ".version 8.0\n.target sm_90\n.shared .b32 tile[8];\n.entry k(.param .u64 in) {\n"
      ".reg .b32 %r<4>; .reg .b64 %rd; .reg .pred %p;\n" +
      instruction + "\nend: ret; }");
  std::vector<std::string> listed;
  for (const Mutation& mutation : list_mutations(module, lockstep)) {
    EXPECT_NE(parse(mutated_text(module, mutation)).text, module.text);
    EXPECT_THAT(kMutationKinds, testing::Contains(mutation.kind));
    listed.push_back(std::string(mutation.kind) + ": " + mutation.replacement);
  }
  return listed;
}

TEST(Mutation, ChangesConstantsOperatorsAndComparisons) {
  EXPECT_THAT(mutations_of("add.s32 \t%r1, %r2, -4;"),
              ElementsAre("constant: add.s32 %r1, %r2, -3;", "operator: sub.s32 %r1, %r2, -4;"));
  EXPECT_THAT(mutations_of("setp.lt.u32 %p, %r1, %r2;"),
              ElementsAre("comparison: setp.le.u32 %p, %r1, %r2;"));
  EXPECT_THAT(mutations_of("shf.l.wrap.b32 %r1, %r2, %r2, 7;"),
              ElementsAre("shift: shf.l.wrap.b32 %r1, %r2, %r2, 6;",
                          "operator: shf.r.wrap.b32 %r1, %r2, %r2, 7;"));
}

TEST(Mutation, MakesNoPlainIdentity) {
  EXPECT_THAT(mutations_of("shf.l.wrap.b32 %r1, %r2, %r2, 16;"),
              ElementsAre("shift: shf.l.wrap.b32 %r1, %r2, %r2, 17;"));
  EXPECT_THAT(mutations_of("add.s32 %r1, %r2, 0x80000000;"),
              ElementsAre("constant: add.s32 %r1, %r2, 2147483649;"));
  EXPECT_THAT(mutations_of("shf.l.wrap.b32 %r1, %r2, %r3, 16;"), testing::SizeIs(1));
  EXPECT_THAT(mutations_of("bfi.b32 %r1, %r2, %r3, 16, 16;"),
              ElementsAre("constant: bfi.b32 %r1, %r2, %r3, 17, 16;",
                          "constant: bfi.b32 %r1, %r2, %r3, 16, 15;"));
  EXPECT_THAT(mutations_of("or.b32 %r1, %r2, %r2;"), IsEmpty());
  EXPECT_THAT(mutations_of("bar.warp.sync -1;", true), IsEmpty());
}

TEST(Mutation, KnowsACountThatComesInARegister) {
  const std::string rotate = "shf.l.wrap.b32 %r1, %r2, %r2, %r3;";
  EXPECT_THAT(
      mutations_of("mov.u32 %r3, 16;" + rotate),
      ElementsAre("constant: mov.u32 %r3, 17;", "shift: shf.l.wrap.b32 %r1, %r2, %r2, 17;"));
  EXPECT_THAT(
      mutations_of("mov.u32 %r3, 16;" + rotate + "mov.u32 %r3, %r1;"),
      ElementsAre("constant: mov.u32 %r3, 17;", "operator: shf.r.wrap.b32 %r1, %r2, %r2, %r3;"));
}

TEST(Mutation, MovesAnAccessByItsOwnSize) {
  EXPECT_THAT(mutations_of("ld.global.v2.u32 {%r1, %r2}, [%rd+-16];"),
              ElementsAre("address: ld.global.v2.u32 {%r1, %r2}, [%rd+-8];"));
  EXPECT_THAT(mutations_of("st.shared.u32 [tile+4], %r1;"),
              ElementsAre("address: st.shared.u32 [tile+8], %r1;", "store: "));
  EXPECT_THAT(mutations_of("ld.param.u64 %rd, [in];"), IsEmpty());
}

TEST(Mutation, NegatesAndForgetsPredicates) {
  EXPECT_THAT(mutations_of("@!%p bra end;"), ElementsAre("predicate: @%p bra end;", "predicate: "));
  EXPECT_THAT(mutations_of("@%p mov.b32 %r1, %r2;"),
              ElementsAre("predicate: @!%p mov.b32 %r1, %r2;", "predicate: mov.b32 %r1, %r2;"));
  EXPECT_THAT(mutations_of("selp.b32 %r1, %r2, %r3, %p;"),
              ElementsAre("predicate: selp.b32 %r1, %r3, %r2, %p;"));
}

TEST(Mutation, TakesAwayOrdering) {
  EXPECT_THAT(mutations_of("bar.sync 0;"), ElementsAre("barrier: "));
  EXPECT_THAT(mutations_of("bar.warp.sync -1;"), ElementsAre("barrier: "));
  EXPECT_THAT(mutations_of("membar.gl;"), ElementsAre("fence: "));
  EXPECT_THAT(
      mutations_of("atom.global.add.u32 %r1, [%rd], %r1;"),
      testing::Contains(testing::EndsWith("ld.global.b32 %old, [%rd]; add.u32 %updated, %old, %r1; "
                                          "st.global.b32 [%rd], %updated; mov.b32 %r1, %old; }")));
}

}  // namespace
}  // namespace assay::ptx
