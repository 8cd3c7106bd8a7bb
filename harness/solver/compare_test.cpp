// Each kind of proof, on a correct program and on the same with a fault that samples do not show.
#include "harness/solver/compare.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "harness/solver/testing.h"

namespace assay::solver {
namespace {

using solve::Verdict;
using testing::HasSubstr;

using Words = std::vector<Word>;
using Side = std::function<Words(Graph&)>;

terms::Program program_of(const Side& side) {
  Graph graph;
  std::vector<Term> bytes;
  for (const Word word : side(graph)) {
    for (unsigned low = 0; low < word.width(); low += 8) bytes.push_back(word.slice(low, 8).term);
  }
  return save(graph, bytes);
}

// Checks that an input, if one comes back, does make the two differ.
solve::Answer answer_for(const Side& kernel, const Side& reference, unsigned input_bytes,
                         unsigned effort = 100) {
  const solve::Comparison both{program_of(kernel), program_of(reference), {}, input_bytes, effort};
  solve::Answer answer = solver::compare(both);
  if (answer.verdict == Verdict::differs) {
    EXPECT_NE(evaluate(both.kernel, answer.input), evaluate(both.reference, answer.input));
  }
  return answer;
}

Word whole_sum(Word a, Word b) { return a + b; }

constexpr unsigned kCarryLine = 7;

Word sum_of_halves(Word a, Word b, bool is_faulty) {
  a.graph->set_line(kCarryLine);
  const Word low = a.slice(0, 32) + b.slice(0, 32);
  const Word carry = is_faulty ? ~(a.slice(0, 32) < low) : low < a.slice(0, 32);
  const Word sum = join(a.slice(32, 32) + carry.to(32) + b.slice(32, 32), low);
  a.graph->set_line(0);
  return sum;
}

// A hash of additions, rotations and xors. `add` makes one sum of each round.
Side hash_with(const std::function<Word(Word, Word, unsigned round)>& add) {
  return [=](Graph& graph) {
    Words v = input_words(graph, 4, 64);
    for (unsigned round = 0; round < 60; ++round) {
      const Word sum = add(v[0] * 0x9e3779b97f4a7c15, v[1] ^ v[2].rotated(23), round);
      v = {v[1] + sum.rotated(41), v[2] ^ sum, v[3] + v[0] + mix_bits(round + 1), sum};
    }
    return v;
  };
}

const Side kHash = hash_with([](Word a, Word b, unsigned) { return whole_sum(a, b); });

Side hash_with_fault_in(unsigned faulty) {
  return hash_with([=](Word a, Word b, unsigned at) { return sum_of_halves(a, b, at == faulty); });
}

TEST(Compare, ProvesAHashInHalvesWithFewDistinctQueries) {
  const solve::Answer answer = answer_for(hash_with_fault_in(60), kHash, 32);
  EXPECT_EQ(answer.verdict, Verdict::proved);
  EXPECT_GE(answer.queries, 60);
  EXPECT_LE(answer.distinct_queries, 12);
}

TEST(Compare, FindsAnInputForAWrongCarryNearTheStart) {
  EXPECT_EQ(answer_for(hash_with_fault_in(1), kHash, 32).verdict, Verdict::differs);
}

TEST(Compare, LocatesAWrongCarryThatNoInputIsFoundFor) {
  const solve::Answer answer = answer_for(hash_with_fault_in(50), kHash, 32, 3);
  EXPECT_EQ(answer.verdict, Verdict::not_proved);
  EXPECT_THAT(answer.reason, HasSubstr("no input was found"));
  ASSERT_TRUE(answer.difference);
  EXPECT_EQ(answer.difference->kernel_line, kCarryLine);
  EXPECT_NE(answer.difference->kernel_value, answer.difference->reference_value);
}

TEST(Compare, ProvesNothingWithoutSteps) {
  EXPECT_EQ(answer_for(hash_with_fault_in(60), kHash, 32, 0).verdict, Verdict::not_proved);
}

TEST(Compare, SeesThroughBitwiseFunctionsThatAreSpreadOverASum) {
  constexpr std::uint64_t kConstant = 0x243f6a8885a308d3;
  const Side reference = [](Graph& graph) {
    const Words x = input_words(graph, 5, 64);
    const Word choice = (x[0] & x[1]) ^ (~x[0] & kConstant);
    return Words{x[3] + (x[4] + choice) + ((x[0] & x[1]) ^ (x[0] & x[2]) ^ (x[1] & x[2]))};
  };
  const Side kernel = [](Graph& graph) {
    const Words x = input_words(graph, 5, 64);
    return Words{(x[0] & x[1]) * 2 + x[3] + (x[2] & (x[0] ^ x[1])) + x[4] + (~x[0] & kConstant)};
  };
  const solve::Answer answer = answer_for(kernel, reference, 40);
  EXPECT_EQ(answer.verdict, Verdict::proved);
  EXPECT_LT(answer.steps, 5000);
}

constexpr std::uint64_t kGoldilocks = 0xffffffff00000001;

// It may leave p in its result.
Word goldilocks_product(Word x, Word y, bool mends_borrow = true) {
  const Word low = x * y;
  const Word high = (x.to(128) * y.to(128)).slice(64, 64);
  const Word top = high.slice(32, 32).to(64);
  const Word a = mends_borrow ? choose(low < top, low - top - 0xffffffff, low - top) : low - top;
  const Word sum = a + high.slice(0, 32).to(64) * 0xffffffff;
  return choose(sum < a, sum + 0xffffffff, sum);
}

Word canonical(Word x) { return choose(x < kGoldilocks, x, x - kGoldilocks); }

// Against x y^n by division.
Verdict verdict_on_power(unsigned n, const std::function<Word(Word, Word)>& kernel,
                         unsigned effort = 100) {
  const Side reference = [=](Graph& graph) {
    Words in = input_words(graph, 2, 64);
    for (unsigned i = 0; i < n; ++i) in[0] = (in[0].to(128) * in[1].to(128) % kGoldilocks).to(64);
    return Words{in[0]};
  };
  const Side ours = [&](Graph& graph) {
    const Words in = input_words(graph, 2, 64);
    return Words{kernel(in[0], in[1])};
  };
  return answer_for(ours, reference, 16, effort).verdict;
}

TEST(Compare, ProvesAGoldilocksProductOnlyWithEachCorrection) {
  EXPECT_EQ(verdict_on_power(1, [](Word x, Word y) { return canonical(goldilocks_product(x, y)); }),
            Verdict::proved);
  EXPECT_EQ(verdict_on_power(
                1, [](Word x, Word y) { return canonical(goldilocks_product(x, y, false)); }),
            Verdict::differs);
  EXPECT_EQ(verdict_on_power(1, [](Word x, Word y) { return goldilocks_product(x, y); }),
            Verdict::differs);
}

TEST(Compare, FollowsValuesThatAreReducedOnlyAtTheEnd) {
  const auto power = [](Word x, Word y) {
    for (unsigned i = 0; i < 5; ++i) x = goldilocks_product(x, y);
    return x;
  };
  EXPECT_EQ(verdict_on_power(5, [&](Word x, Word y) { return canonical(power(x, y)); }),
            Verdict::proved);
  const auto keeps_one_value = [&](Word x, Word y) {
    const Word result = power(x, y);
    return choose(result == kGoldilocks + 0x12345, result, canonical(result));
  };
  EXPECT_NE(verdict_on_power(5, keeps_one_value, 20), Verdict::proved);
}

TEST(Compare, ProvesAMontgomeryProductOnlyForReducedOperands) {
  constexpr std::uint32_t kPrime = 0x78000001;
  const Side kernel = [](Graph& graph) {
    const Words in = input_words(graph, 2, 32);
    const Word high = (in[0].to(64) * in[1].to(64)).slice(32, 32);
    const Word correction = ((in[0] * 0x88000001 * in[1]).to(64) * kPrime).slice(32, 32);
    return Words{choose(high < correction, high - correction + kPrime, high - correction)};
  };
  const Side reference = [](Graph& graph) {
    const Words in = input_words(graph, 2, 32);
    Word x = in[0].to(64) * in[1].to(64) % kPrime;
    for (unsigned bit = 0; bit < 32; ++bit) x = (x + x % 2 * kPrime).slice(1, 63).to(64);
    return Words{x.to(32)};
  };
  solve::Comparison comparison{program_of(kernel), program_of(reference), {}, 8};
  EXPECT_EQ(solver::compare(comparison).verdict, Verdict::differs);
  comparison.prepare = program_of([](Graph& graph) {
    const Words in = input_words(graph, 2, 32);
    return Words{in[0] % kPrime, in[1] % kPrime};
  });
  EXPECT_EQ(solver::compare(comparison).verdict, Verdict::proved);
}

// A schoolbook product of 256-bit numbers, in limbs of `bits`.
Side product_in_limbs(unsigned bits, bool by_columns, bool loses_a_carry = false) {
  return [=](Graph& graph) {
    const unsigned n = 256 / bits;
    const Words in = input_words(graph, 2 * n, bits);
    const auto product = [&](unsigned i, unsigned j) {
      return in[i].to(2 * bits) * in[n + j].to(2 * bits);
    };
    Words out(2 * n, in[0].constant(0));
    Word column = out[0].to(128);
    for (unsigned k = 0; by_columns && k < 2 * n; ++k) {
      for (unsigned i = k < n ? 0 : k - n + 1; i <= k && i < n; ++i) {
        column = column + product(i, k - i).to(128);
      }
      out[k] = column.to(bits);
      column = column.slice(bits, 128 - bits).to(128);
      if (loses_a_carry && k == 1) {
        column = choose(~(out[k] < 0xffffffff), column - 1, column);
      }
    }
    for (unsigned i = 0; !by_columns && i < n; ++i) {
      for (unsigned j = 0; j < n; ++j) {
        const Word sum = product(i, j) + out[i + j].to(2 * bits) + out[i + n].to(2 * bits);
        out[i + j] = sum.to(bits);
        out[i + n] = sum.slice(bits, bits);
      }
    }
    return out;
  };
}

TEST(Compare, CancelsTheCarriesOfLongProducts) {
  const Side columns = product_in_limbs(32, true);
  EXPECT_EQ(answer_for(columns, product_in_limbs(32, false), 64).verdict, Verdict::proved);
  EXPECT_EQ(answer_for(columns, product_in_limbs(64, false), 64).verdict, Verdict::proved);
  const Side faulty = product_in_limbs(32, true, true);
  EXPECT_EQ(answer_for(faulty, product_in_limbs(32, false), 64, 5).verdict, Verdict::differs);
}

Side running_sum(unsigned length) {
  return [=](Graph& graph) {
    Words sums = input_words(graph, length, 32);
    for (unsigned i = 1; i < length; ++i) sums[i] = sums[i - 1] + sums[i];
    return sums;
  };
}

// Each tile is scanned by doubling, and then takes the sum of those before it.
Side tiled_scan(unsigned length, bool skips_a_value = false) {
  return [=](Graph& graph) {
    constexpr unsigned kTile = 1024;
    Words sums = input_words(graph, length, 32);
    if (skips_a_value) sums[5] = choose(sums[5] == 0x12345678, sums[5].constant(0), sums[5]);
    for (unsigned distance = 1; distance < kTile; distance *= 2) {
      for (unsigned i = length; i-- > 0;) {
        if (i % kTile >= distance) sums[i] = sums[i] + sums[i - distance];
      }
    }
    for (unsigned i = kTile; i < length; ++i) sums[i] = sums[i] + sums[i / kTile * kTile - 1];
    return sums;
  };
}

TEST(Compare, ProvesAScanInFewerStepsThanItHasElements) {
  const solve::Answer answer = answer_for(tiled_scan(4096), running_sum(4096), 16384);
  EXPECT_EQ(answer.verdict, Verdict::proved);
  EXPECT_LT(answer.steps, 4096);
  EXPECT_EQ(answer_for(tiled_scan(16, true), running_sum(16), 64).verdict, Verdict::differs);
}

TEST(Compare, ReadsATableAsASelectionOfItsCells) {
  const auto by_selection = [](unsigned cells) -> Side {
    return [=](Graph& graph) {
      const Words in = input_words(graph, 33, 32);
      Word chosen = in[0];
      for (unsigned i = 1; i < cells; ++i) chosen = choose(in[32].to(5) == i, in[i], chosen);
      return Words{chosen};
    };
  };
  const Side by_table = [](Graph& graph) {
    std::vector<Term> cells;
    for (const Word word : input_words(graph, 32, 32)) cells.push_back(word.term);
    return Words{{&graph, graph.read(graph.table(cells), graph.extract(graph.input(128), 0, 5))}};
  };
  EXPECT_EQ(answer_for(by_selection(32), by_table, 132).verdict, Verdict::proved);
  EXPECT_EQ(answer_for(by_selection(31), by_table, 132).verdict, Verdict::differs);
}

TEST(Compare, TriesEachIndexWhereRowsAreRecomputedRatherThanStored) {
  const auto next_row = [](Word x) {
    for (unsigned round = 0; round < 400; ++round) x = (x + x.rotated(7)) ^ (x + round).rotated(13);
    return x;
  };
  const auto with_gap = [&](unsigned gap, bool is_faulty = false) -> Side {
    return [=](Graph& graph) {
      const Words in = input_words(graph, 2, 32);
      Words rows{in[0]};
      while (rows.size() < 8) rows.push_back(next_row(rows.back()));
      std::vector<Term> cells;
      for (unsigned i = 0; i < 8; ++i) cells.push_back(rows[i / gap * gap].term);
      const Word index = (rows.back() + in[1]).to(3);
      const Word stored{&graph, graph.read(graph.table(cells), index.term)};
      const Word start = is_faulty ? choose(in[1] == 0x13572468, in[0], stored) : stored;
      return Words{choose(index % gap == 0, stored, next_row(start))};
    };
  };
  EXPECT_EQ(answer_for(with_gap(2), with_gap(1), 8).verdict, Verdict::proved);
  EXPECT_NE(answer_for(with_gap(2, true), with_gap(1), 8, 5).verdict, Verdict::proved);
}

TEST(Compare, NeverTakesUndefinedBytesForEqual) {
  const Side undefined = [](Graph& graph) { return Words{{&graph, graph.unknown(8)}}; };
  const solve::Comparison both{program_of(undefined), program_of(undefined)};
  EXPECT_NE(solver::compare(both).verdict, Verdict::proved);
}

TEST(Compare, FindsAnInputThatMeetsAForbiddenCondition) {
  Graph graph;
  const Word x = input_words(graph, 1, 32)[0];
  const auto answer_if = [&](Word condition) {
    return solve::compare({save(graph, {}, std::vector{condition.term}), {}, {}, 4});
  };
  EXPECT_EQ(answer_if(x * 3 == 0x30000003).input, (Bytes{1, 0, 0, 0x10}));
  EXPECT_EQ(answer_if(x + x == 1).verdict, Verdict::proved);
}

}  // namespace
}  // namespace assay::solver
