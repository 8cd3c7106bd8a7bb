// Each method is held against direct evaluation: on every input at small widths, where the true
// answer is known, and on planted inputs at the widths of registers.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "harness/solver/clauses.h"
#include "harness/solver/compare.h"
#include "harness/solver/inputs.h"
#include "harness/solver/integers.h"
#include "harness/solver/sums.h"
#include "harness/solver/translation.h"
#include "harness/terms/random_terms.h"

namespace assay::solver {
namespace {

using Expression = terms::RandomTerms::Expression;

constexpr std::uint64_t kAmpleSteps = 1'000'000;

// ASSAY_TEST_FUZZ=N tries N times as many seeds.
std::uint64_t seeds(std::uint64_t usual) {
  const char* const factor = std::getenv("ASSAY_TEST_FUZZ");
  return usual * (factor != nullptr ? std::stoull(factor) : 1);
}

// Asks whether a random term can have a value: one that it takes, or one that it never does.
template <class Decide>
void expect_true_answers(std::uint64_t count, unsigned least_percent_decided, Decide decide) {
  std::uint64_t asked = 0;
  std::uint64_t decided = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    Graph graph;
    terms::RandomTerms source(graph, seed, terms::every_byte(), {1, 3, 4, 4, 8});
    Random random(seed);
    for (unsigned step = 0; step < 12; ++step) {
      const Expression x = source.next();
      const Value value = (x.values[random.below(256)] + random.below(2)) & terms::ones(x.width);
      const Term condition = graph.equal(x.term, graph.constant(x.width, value));
      if (graph.is_constant(condition)) continue;
      const Query query = *whole_query(graph, condition, 10000);
      const Outcome outcome = decide(query, Steps(kAmpleSteps));
      ++asked;
      if (!outcome.is_known()) continue;
      ++decided;
      ASSERT_EQ(outcome.differs(), std::ranges::count(x.values, value) > 0) << "seed " << seed;
      if (!outcome.differs()) continue;
      ASSERT_TRUE(x.values[input_from(graph, query, outcome.values, {0})[0]] == value);
    }
  }
  EXPECT_GE(100 * decided, least_percent_decided * asked);
}

TEST(Clauses, AgreeWithEveryInputAtSmallWidths) {
  expect_true_answers(seeds(200), 100, [](const Query& query, Steps steps) {
    return decide_by_clauses(query, steps);
  });
}

TEST(Integers, AgreeWithEveryInputAtSmallWidths) {
  expect_true_answers(seeds(25), 60, [](const Query& query, Steps steps) {
    return decide_by_integers(query, Steps(steps, 40'000));
  });
}

TEST(Clauses, ComputeEachOperationAtRegisterWidths) {
  for (std::uint64_t seed = 0; seed < seeds(25); ++seed) {
    Graph graph;
    terms::RandomTerms source(graph, seed, terms::edgy_inputs(seed, 1), {1, 32, 33, 64, 128});
    Term is_planted = graph.constant(1, 1);
    for (unsigned i = 0; i < source.inputs()[0].size(); ++i) {
      const Term byte = graph.constant(8, source.inputs()[0][i]);
      is_planted = graph.bit_and(is_planted, graph.equal(graph.input(i), byte));
    }
    for (unsigned step = 0; step < 6; ++step) {
      const Expression x = source.next();
      is_planted =
          graph.bit_and(is_planted, graph.equal(x.term, graph.constant(x.width, x.values[0])));
    }
    const Query query = *whole_query(graph, is_planted, 10000);
    ASSERT_TRUE(decide_by_clauses(query, Steps(10 * kAmpleSteps)).differs()) << "seed " << seed;
  }
}

// Gives the symbols their values, in order. A free one is solved from the node that it was made
// for.
void expect_true_polynomials(const Query& query, const Algebra& algebra,
                             const Translation& translation, const std::vector<Value>& nodes) {
  std::vector<Integer> symbols{1};
  const auto value_of = [&](const Polynomial& polynomial) {
    Integer total = 0;
    for (const auto& [symbol, coefficient] : polynomial) total += coefficient * symbols.at(symbol);
    return total;
  };
  const auto free_value = [&](std::uint32_t number) {
    std::uint32_t i = 0;
    while (!translation[Term{i}].polynomial.contains(number)) ++i;
    const Polynomial& slices = translation[Term{i}].polynomial;
    Integer value = integer_of(nodes[i]);
    if (slices.contains(number + 1)) value %= slices.at(number + 1);
    return Integer(value / slices.at(number));
  };
  while (symbols.size() < algebra.symbols().size()) {
    const Symbol& symbol = algebra.symbols()[symbols.size()];
    Integer value = 1;
    if (symbol.kind == Symbol::Kind::free) value = free_value(symbols.size());
    if (symbol.kind == Symbol::Kind::gated || symbol.kind == Symbol::Kind::whole_product) {
      value = value_of(symbol.factor) * value_of(symbol.operand);
    }
    if (symbol.kind == Symbol::Kind::quotient) {
      mpz_fdiv_q(value.get_mpz_t(), value_of(symbol.operand).get_mpz_t(),
                 symbol.divisor.get_mpz_t());
    }
    if (symbol.kind == Symbol::Kind::common_bits) value = symbol.high;
    for (const Polynomial& word : symbol.words) value &= value_of(word);
    for (const std::uint32_t factor : symbol.factors) value *= symbols[factor];
    ASSERT_TRUE(symbol.low <= value && value <= symbol.high);
    symbols.push_back(value);
  }
  for (const Bounded& fact : algebra.facts()) {
    ASSERT_TRUE(fact.low <= value_of(fact.polynomial) && value_of(fact.polynomial) <= fact.high);
  }
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (query.nodes[i].op == Op::table) continue;
    const Bounded& node = translation[Term{i}];
    const Integer value = integer_of(nodes[i]);
    ASSERT_TRUE(value_of(node.polynomial) == value && node.low <= value && value <= node.high);
  }
}

TEST(Algebra, GivesEachTermItsValueAndTrueBounds) {
  for (std::uint64_t seed = 0; seed < seeds(400); ++seed) {
    const std::vector<unsigned> kWidths[] = {{1, 2, 4, 4, 8}, {1, 32, 32, 33, 64, 128}};
    Graph graph;
    terms::RandomTerms source(graph, seed, terms::edgy_inputs(seed, 6), kWidths[seed % 2]);
    Term all = graph.constant(8, 0);
    for (unsigned step = 0; step < 12; ++step) {
      all = graph.bit_xor(all, graph.resize(source.next().term, 8));
    }
    const Query query = *make_query(graph, all, all, 10000);
    Steps steps(kAmpleSteps / 20);
    Algebra algebra(static_cast<Algebra::Form>(seed % 3), steps);
    try {
      const Translation translation(query, algebra);
      for (const Bytes& input : source.inputs()) {
        const std::vector<Value> nodes = values_of(query, variables_from(graph, query, input));
        ASSERT_NO_FATAL_FAILURE(expect_true_polynomials(query, algebra, translation, nodes))
            << "seed " << seed;
      }
    } catch (const AlgebraTooLarge&) {
      continue;
    }
  }
}

TEST(Sums, AreTheSameOnlyIfEqualOnEveryInput) {
  unsigned same = 0;
  for (std::uint64_t seed = 0; seed < seeds(300); ++seed) {
    Graph graph;
    Random random(seed);
    std::vector<Term> made;
    for (const unsigned low : {0, 2, 4}) made.push_back(graph.extract(graph.input(0), low, 2));
    made.push_back(graph.constant(2, 3));
    while (made.size() < 16) {
      constexpr Op kOps[] = {Op::add, Op::add, Op::subtract, Op::multiply, Op::bit_xor};
      const Term operands[] = {made[random.below(made.size())], made[random.below(made.size())]};
      made.push_back(graph.rebuild({.op = kOps[random.below(std::size(kOps))]}, operands));
    }
    Steps steps(kAmpleSteps);
    Sums sums(graph);
    for (std::uint32_t i = 0; i < graph.size(); ++i) sums.add_next(i < 8 + seed % 8);
    for (const Term left : made) {
      for (const Term right : made) {
        if (left <= right || !sums.are_same(left, right, steps)) continue;
        ++same;
        const Query query = *make_query(graph, left, right, 100);
        for (Value input = 0; input < 64; ++input) ASSERT_FALSE(refutes(query, {&input, 1}));
      }
    }
  }
  EXPECT_GT(same, 50);
}

// The kernel is the reference but for one input in 256, or none, which samples seldom show.
TEST(Compare, GivesTheTrueVerdictOnRandomPrograms) {
  for (std::uint64_t seed = 0; seed < seeds(150); ++seed) {
    Graph graph;
    terms::RandomTerms source(graph, seed, terms::every_byte(), {1, 4, 8, 8});
    std::vector<Expression> made;
    for (unsigned step = 0; step < 10; ++step) made.push_back(source.next());
    const Expression& x = made.back();
    const Expression& y = made[seed % 9];
    const Value rare = mix_bits(seed) & terms::ones(y.width);
    const Term is_rare = graph.equal(y.term, graph.constant(y.width, rare));
    const Term changed = graph.select(is_rare, graph.constant(x.width, seed), x.term);
    bool differs = false;
    for (unsigned i = 0; i < 256; ++i) {
      differs |= y.values[i] == rare && x.values[i] != (seed & terms::ones(x.width));
    }
    const solve::Answer answer =
        solver::compare({.kernel = save(graph, std::vector{graph.resize(changed, 8)}),
                         .reference = save(graph, std::vector{graph.resize(x.term, 8)}),
                         .input_bytes = 1});
    ASSERT_EQ(answer.verdict, differs ? solve::Verdict::differs : solve::Verdict::proved)
        << "seed " << seed;
    if (differs) {
      ASSERT_TRUE(y.values[answer.input.at(0)] == rare);
    }
  }
}

}  // namespace
}  // namespace assay::solver
