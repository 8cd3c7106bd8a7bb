#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/terms/choices.h"
#include "harness/terms/evaluate.h"
#include "harness/terms/graph.h"
#include "harness/terms/program.h"
#include "harness/terms/random_terms.h"

namespace assay::terms {
namespace {

using testing::ElementsAre;

void expect_direct_values(std::uint64_t seed, const std::vector<Bytes>& inputs,
                          const std::vector<unsigned>& widths) {
  Graph graph;
  RandomTerms source(graph, seed, inputs, widths);
  std::vector<Evaluator> values;
  values.reserve(inputs.size());
  for (const Bytes& input : inputs) values.emplace_back(graph, input);
  for (unsigned step = 0; step < 30; ++step) {
    const auto [term, width, expected] = source.next();
    ASSERT_EQ(graph.width(term), width);
    const auto choices = width <= 64 ? choices_of(graph, term, 5) : std::nullopt;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bool holds = values[i](term) == expected[i] && expected[i] <= graph[term].max &&
                         (expected[i] & ~graph[term].mask) == 0 &&
                         (!choices || choices->values.at(values[i](choices->index)) == expected[i]);
      if (!holds) FAIL() << "seed " << seed << ", step " << step << ", input " << to_hex(inputs[i]);
    }
  }
}

TEST(Graph, KeepsValuesBoundsAndChoicesTrueForEveryInputAtSmallWidths) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    expect_direct_values(seed, every_byte(), {1, 2, 3, 4, 4, 8});
  }
}

TEST(Graph, KeepsValuesBoundsAndChoicesTrueAtRegisterWidths) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    expect_direct_values(seed, edgy_inputs(seed, 8), {1, 8, 32, 32, 33, 64, 128});
  }
}

TEST(Graph, GivesARotationOneFormHoweverItIsWritten) {
  Graph graph;
  const Term x = graph.add(graph.input(0, 4), graph.input(4, 4));
  const Term right = graph.shift_right(x, graph.constant(32, 7));
  const Term left = graph.multiply(x, graph.constant(32, 1 << 25));
  const Term funnel = graph.extract(graph.concat(x, x), 7, 32);
  EXPECT_EQ(graph.bit_or(left, right), funnel);
  EXPECT_EQ(graph.add(right, left), funnel);
  EXPECT_NE(graph.extract(graph.concat(x, x), 8, 32), funnel);
}

TEST(Graph, RejoinsAWordWhoseBytesWereChosenOneByOne) {
  Graph graph;
  const Term condition = graph.extract(graph.input(9), 0, 1);
  const Term a = graph.input(0, 4);
  const Term b = graph.input(4, 4);
  std::vector<Term> bytes;
  for (unsigned low = 0; low < 32; low += 8) {
    bytes.push_back(graph.select(condition, graph.extract(a, low, 8), graph.extract(b, low, 8)));
  }
  EXPECT_EQ(graph.concat(bytes), graph.select(condition, a, b));
}

TEST(Graph, RefusesWrongWidthsAndStopsAtItsBudget) {
  Graph graph(20);
  EXPECT_THROW(graph.add(graph.input(0), graph.input(0, 2)), std::logic_error);
  EXPECT_THROW(graph.extract(graph.input(0), 4, 5), std::logic_error);
  EXPECT_THROW(for (unsigned i = 0; i < 20; ++i) graph.unknown(8), TooManyTerms);
}

TEST(Choices, ListsOnlyTheRowsThatARemainderCanChoose) {
  Graph graph;
  const Term row = graph.remainder(graph.input(0, 8), graph.constant(64, 3));
  const Term offset = graph.multiply(row, graph.constant(64, 96));
  const auto choices = choices_of(graph, graph.add(offset, graph.constant(64, 1000)));
  ASSERT_TRUE(choices);
  EXPECT_THAT(choices->values, ElementsAre(1000, 1096, 1192, 1192));
  EXPECT_FALSE(choices_of(graph, graph.input(0, 2)));
}

TEST(Program, ComputesWhatItsGraphDid) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Graph graph;
    RandomTerms source(graph, seed, edgy_inputs(seed, 1), {1, 8, 32, 128});
    std::vector<Term> outputs;
    Bytes expected;
    for (unsigned step = 0; step < 20; ++step) {
      const auto expression = source.next();
      outputs.push_back(graph.resize(expression.term, 8));
      expected.push_back(expression.values[0]);
    }
    const auto program = unpack<Program>(pack(save(graph, outputs)));
    ASSERT_EQ(evaluate(program, source.inputs()[0]), expected) << "seed " << seed;
  }
}

TEST(Program, NeverSharesAnUnknownTermWithAnother) {
  Graph graph;
  const Program program = save(graph, std::vector{graph.unknown(8)});
  EXPECT_NE(load(program, graph).outputs, load(program, graph).outputs);
}

}  // namespace
}  // namespace assay::terms
