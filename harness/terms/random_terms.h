#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "harness/base/bytes.h"
#include "harness/base/random.h"
#include "harness/terms/graph.h"

namespace assay::terms {

// For tests: random expressions, each with its values on some inputs. The values are worked out
// here, with nothing of the graph's, so that they can judge its rules.
class RandomTerms {
 public:
  struct Expression {
    Term term;
    unsigned width;
    std::vector<Value> values;  // one for each input
  };

  RandomTerms(Graph& graph, std::uint64_t seed, std::vector<Bytes> inputs,
              std::vector<unsigned> widths)
      : graph_(&graph), random_(seed), inputs_(std::move(inputs)), widths_(std::move(widths)) {}

  const std::vector<Bytes>& inputs() const { return inputs_; }

  // Its operands are mostly recent expressions, as the rules need them to be.
  Expression next() { return made_.emplace_back(operation(any_width())); }

 private:
  using Signed = __int128;
  static constexpr unsigned kKinds = 27;

  unsigned any_width() { return widths_[random_.below(widths_.size())]; }

  Expression define(Term term, unsigned width, const std::function<Value(std::size_t)>& value) {
    Expression expression{term, width, {}};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      expression.values.push_back(value(i) & ones(width));
    }
    return expression;
  }

  Expression leaf(unsigned width) {
    if (random_.below(2) == 0) {
      const unsigned bytes = 1 + random_.below(std::min<std::size_t>(16, inputs_[0].size()));
      const std::size_t first = random_.below(inputs_[0].size() - bytes + 1);
      return define(graph_->resize(graph_->input(first, bytes), width), width, [&](std::size_t i) {
        Value word = 0;
        for (unsigned j = 0; j < bytes; ++j) word |= Value{inputs_[i][first + j]} << 8 * j;
        return word;
      });
    }
    const Value noise = Value{random_.next()} << 64 | random_.next();
    const unsigned bit = random_.below(width);
    const Value kinds[] = {0, 1, ~Value{0}, Value{1} << bit, ones(bit), ~ones(bit), bit, noise};
    const Value value = kinds[random_.below(std::size(kinds))];
    return define(graph_->constant(width, value), width, [&](std::size_t) { return value; });
  }

  Expression operand(unsigned width) {
    if (made_.empty() || random_.below(4) == 0) return leaf(width);
    const Expression& old = made_[made_.size() - 1 - random_.below(std::min(made_.size(), 6UL))];
    if (graph_->is_constant(old.term)) return leaf(width);
    return define(graph_->resize(old.term, width), width,
                  [&](std::size_t i) { return old.values[i]; });
  }

  Expression neighbour(const Expression& x) {
    const Value step =
        random_.below(2) == 0 ? random_.below(4) : Value{1} << random_.below(x.width);
    return define(graph_->add(x.term, graph_->constant(x.width, step)), x.width,
                  [&](std::size_t i) { return x.values[i] + step; });
  }

  Expression table_read(unsigned width) {
    const Expression index = operand(1 + random_.below(3));
    std::vector<Expression> cells;
    std::vector<Term> low;
    std::vector<Term> high;
    for (unsigned i = 0; i >> index.width == 0; ++i) {
      const Term cell = cells.emplace_back(operand(width)).term;
      low.push_back(graph_->extract(cell, 0, (width + 1) / 2));
      if (width > 1) high.push_back(graph_->extract(cell, (width + 1) / 2, width / 2));
    }
    Term term = graph_->read(graph_->table(low), index.term);
    if (width > 1) term = graph_->concat(graph_->read(graph_->table(high), index.term), term);
    const auto chosen = [&](std::size_t i) { return cells[index.values[i]].values[i]; };
    if (random_.below(2) == 0) return define(term, width, chosen);
    const Value place = random_.below(cells.size());
    const Term is_there = graph_->equal(index.term, graph_->constant(index.width, place));
    const Term updated = graph_->subtract(term, cells[0].term);
    return define(graph_->select(is_there, updated, term), width, [&](std::size_t i) {
      return chosen(i) - (index.values[i] == place ? cells[0].values[i] : 0);
    });
  }

  Expression operation(unsigned w) {
    Graph& g = *graph_;
    const unsigned kind = random_.below(kKinds);
    if (kind == 0) return table_read(w);
    const Expression a = operand(w);
    const Expression b = random_.below(4) == 0 ? neighbour(a) : operand(w);
    const Expression c = operand(1);
    const Expression n = operand(any_width());
    const unsigned cut = random_.below(w);
    const auto sign = [&](Value x) { return static_cast<Signed>(x << (128 - w)) >> (128 - w); };
    const auto both = [&](Term term, const std::function<Value(Value, Value)>& f) {
      return define(term, g.width(term),
                    [&](std::size_t i) { return f(a.values[i], b.values[i]); });
    };
    const auto counted = [&](Term term, const std::function<Value(Value, unsigned)>& f) {
      return define(term, w, [&](std::size_t i) {
        return f(a.values[i], static_cast<unsigned>(std::min<Value>(n.values[i], w)));
      });
    };
    const Term x = a.term;
    const Term y = b.term;
    // clang-format off
    switch (kind) {
      case 1: return both(g.bit_and(x, y), [](Value p, Value q) { return p & q; });
      case 2: return both(g.bit_or(x, y), [](Value p, Value q) { return p | q; });
      case 3: return both(g.bit_xor(x, y), [](Value p, Value q) { return p ^ q; });
      case 4: return both(g.bit_not(x), [](Value p, Value) { return ~p; });
      case 5: return both(g.subtract(x, y), [](Value p, Value q) { return p - q; });
      case 6: return both(g.multiply(x, y), [](Value p, Value q) { return p * q; });
      case 7: return both(g.divide(x, y), [](Value p, Value q) { return q == 0 ? ~q : p / q; });
      case 8: return both(g.remainder(x, y), [](Value p, Value q) { return q == 0 ? p : p % q; });
      case 9: return both(g.divide_signed(x, y), [&](Value p, Value q) -> Value {
        return q == 0 ? (sign(p) < 0 ? 1 : -1) : sign(q) == -1 ? -p : sign(p) / sign(q); });
      case 10: return both(g.remainder_signed(x, y), [&](Value p, Value q) -> Value {
        return q == 0 ? p : sign(q) == -1 ? 0 : sign(p) % sign(q); });
      case 11: return both(g.equal(x, y), [](Value p, Value q) { return p == q; });
      case 12: return both(g.less(x, y), [](Value p, Value q) { return p < q; });
      case 13: return both(g.less_signed(x, y), [&](Value p, Value q) { return sign(p) < sign(q); });
      case 14: return counted(g.shift_left(x, n.term), [&](Value p, unsigned k) { return k == w ? 0 : p << k; });
      case 15: return counted(g.shift_right(x, n.term), [&](Value p, unsigned k) { return k == w ? 0 : p >> k; });
      case 16: return counted(g.shift_right_signed(x, n.term), [&](Value p, unsigned k) { return sign(p) >> std::min(k, w - 1); });
      case 17: return both(g.extract(x, cut, 1 + random_.below(w - cut)), [&](Value p, Value) { return p >> cut; });
      case 18: return both(g.resize_signed(x, any_width()), [&](Value p, Value) { return sign(p); });
      case 19: return both(g.population_count(x), [](Value p, Value) { return count_ones(p); });
      case 20: return both(g.leading_zeros(x), [&](Value p, Value) { return w - bit_length(p); });
      case 21: return both(g.reverse_bits(x), [&](Value p, Value) {
        Value reversed = 0;
        for (unsigned bit = 0; bit < w; ++bit) reversed = reversed << 1 | (p >> bit & 1);
        return reversed; });
      case 22: if (cut == 0) break;
        return both(g.concat(g.extract(x, cut, w - cut), g.extract(y, 0, cut)),
                    [&](Value p, Value q) { return (p & ~ones(cut)) | (q & ones(cut)); });
      case 23: return define(g.select(c.term, x, y), w, [&](std::size_t i) {
        return (c.values[i] != 0 ? a : b).values[i]; });
      default: break;
    }
    // clang-format on
    return both(g.add(x, y), [](Value p, Value q) { return p + q; });
  }

  Graph* graph_;
  Random random_;
  std::vector<Bytes> inputs_;
  std::vector<unsigned> widths_;
  std::vector<Expression> made_;
};

// Every input of one byte.
inline std::vector<Bytes> every_byte() {
  std::vector<Bytes> inputs;
  for (unsigned byte = 0; byte < 256; ++byte) inputs.push_back({static_cast<std::uint8_t>(byte)});
  return inputs;
}

// Inputs of 24 bytes, with runs of zeros and of ones in most.
inline std::vector<Bytes> edgy_inputs(std::uint64_t seed, unsigned count) {
  Random random(seed);
  std::vector<Bytes> inputs(count, Bytes(24));
  for (Bytes& input : inputs) {
    random.fill(input);
    for (unsigned runs = random.below(4); runs > 0; --runs) {
      const std::size_t first = random.below(input.size());
      std::fill_n(&input[first], 1 + random.below(input.size() - first), 255 * random.below(2));
    }
  }
  return inputs;
}

}  // namespace assay::terms
