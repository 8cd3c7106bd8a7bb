#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "harness/solve/solve.h"
#include "harness/solver/testing.h"
#include "harness/terms/evaluate.h"

namespace assay::solver {
namespace {

class Goals : public testing::Test {
 protected:
  Word mixed(Word x) {
    x = (x + 0x7f4a7c15) * 0x85ebca6b;
    x = (x ^ x.slice(13, x.width() - 13).to(x.width())) * 0xc2b2ae35;
    return x ^ x.slice(16, x.width() - 16).to(x.width());
  }

  void solve() { solved_ = solve::solve_goals({save_all(graph_), Bytes(16, 0x5a)}); }

  bool takes(Word word, Value value) const {
    return std::ranges::any_of(solved_.inputs, [&](const Bytes& input) {
      return terms::Evaluator(graph_, input)(word.term) == value;
    });
  }

  Graph graph_;
  std::vector<Word> in_ = input_words(graph_, 4, 32);
  solve::SolvedInputs solved_;
};

TEST_F(Goals, MakeAHashMeetTheConstantThatItIsTestedAgainst) {
  const Word hash = mixed(in_[1]);
  static_cast<void>(hash == 0xdeadbeef);
  solve();
  EXPECT_TRUE(takes(hash, 0xdeadbeef));
  EXPECT_EQ(solved_.met, solved_.goals);
  EXPECT_EQ(solved_.inputs.at(0)[0], 0x5a);
}

TEST_F(Goals, MakeAComparisonTieACarryWrapAndACountReachTheWidth) {
  const Word difference = mixed(in_[0]) - in_[1];
  static_cast<void>(mixed(in_[0]) < in_[1]);
  const Word sum = mixed(in_[2]).to(33) + in_[3].to(33);
  sum.slice(32, 1);
  const Word count = mixed(in_[3]);
  graph_.shift_left(in_[0].term, count.term);
  solve();
  EXPECT_TRUE(takes(difference, 0));
  EXPECT_TRUE(takes(sum, Value{1} << 32));
  EXPECT_TRUE(takes(sum, 0xffffffff));
  EXPECT_TRUE(takes(count, 0));
  EXPECT_TRUE(takes(count, 32));
}

TEST_F(Goals, AreCountedIfImpossibleAndLeftOutIfFarFromTheInput) {
  static_cast<void>(in_[0] + in_[0] == 1);
  Word far = in_[1];
  for (unsigned round = 0; round < 50; ++round) far = mixed(far);
  static_cast<void>(far == 1);
  solve();
  EXPECT_EQ(solved_.goals, 1);
  EXPECT_EQ(solved_.impossible, 1);
  EXPECT_THAT(solved_.inputs, testing::IsEmpty());
}

}  // namespace
}  // namespace assay::solver
