#include <gmock/gmock.h>

#include "harness/compile/entry_points.h"
#include "harness/compile/ptx_text.h"

namespace assay {
namespace {

TEST(EntryPoints, AreDefinitionsOfHostFunctionsAndNothingElse) {
  const std::vector<EntryPoint> found = find_entry_points(R"(
    // void assay_comment() {}
    const char* text = "void assay_string() {}";
    extern "C" void assay_declared(int);
    __global__ void assay_kernel() {}
    static void assay_helper() { assay_called(1); }
    extern "C" void assay_blake2s(unsigned char* out, void (*unused)(int)) noexcept {}
    extern "C" { void assay_sha256() {} })");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].algorithm, "blake2s");
  EXPECT_TRUE(found[0].is_extern_c);
  EXPECT_EQ(found[1].algorithm, "sha256");
}

TEST(PtxText, GivesASourcePathTheOldestTargetThatAssembles) {
  EXPECT_EQ(source_path_target(20, 75), 60);
  EXPECT_EQ(source_path_target(61, 75), 61);
  EXPECT_EQ(source_path_target(35, 50), 50);
  EXPECT_EQ(with_target("\n.target sm_75, debug\n", 60), "\n.target sm_60, debug\n");
}

TEST(PtxText, PutsTheAssemblersErrorOnItsSourceLine) {
  EXPECT_EQ(with_source_lines("ptxas a.ptx, line 2; error   : no",
                              "\t.loc\t1 41 3\nbad;\n\t.file\t1 \"/my/k.cu\"\n"),
            "/my/k.cu:41: error: no");
}

}  // namespace
}  // namespace assay
