#include <assay/gtest.h>
#include <gmock/gmock.h>

#include "reference/blake2s.h"

TEST(Scan, IsRightOnHopper) {
  EXPECT_THAT(assay::check("scan.cu", {"--cc", "90", "--depth", "quick", "-I", "include", "-D",
                                       "FIRST_SUM=0"}),
              assay::Passes());
}

// One test for each case of a vector file. The reference stands in for the project's own code.
using Blake2s = testing::TestWithParam<assay::TestVector>;

TEST_P(Blake2s, GivesTheKnownAnswer) {
  EXPECT_EQ(assay::reference::blake2s(GetParam().bytes("in")), GetParam().bytes("out"));
}

INSTANTIATE_TEST_SUITE_P(Rfc, Blake2s, testing::ValuesIn(assay::vectors_in("blake2s.json")));
