#include "harness/solver/circuit.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace assay::solver {

std::size_t Circuit::GateHash::operator()(const Gate& gate) const {
  std::uint64_t hash = static_cast<std::uint64_t>(gate.kind);
  for (const Literal literal : gate.in) hash = hash * 0x9e3779b97f4a7c15 + literal;
  return mix_bits(hash);
}

Literal Circuit::share(const Gate& gate) {
  const auto [place, is_new] = known_.try_emplace(gate, static_cast<Literal>(gates_.size()));
  if (is_new) gates_.push_back(gate);
  return place->second;
}

Literal Circuit::both(Literal a, Literal b) {
  if (a == kFalse || b == kFalse || a == -b) return kFalse;
  if (a == kTrue || a == b) return b;
  if (b == kTrue) return a;
  return share({Kind::conjunction, {std::min(a, b), std::max(a, b)}});
}

Literal Circuit::parity(Literal a, Literal b) {
  const int sign = (a < 0) == (b < 0) ? 1 : -1;
  const Literal low = std::min(std::abs(a), std::abs(b));
  const Literal high = std::max(std::abs(a), std::abs(b));
  if (low == high) return sign * kFalse;
  return sign * (low == kTrue ? -high : share({Kind::parity, {low, high}}));
}

Literal Circuit::majority(Literal a, Literal b, Literal c) {
  std::array in{a, b, c};
  std::ranges::sort(in, {}, [](Literal x) { return std::abs(x); });
  const auto [x, y, z] = in;
  if (x < 0) return -majority(-x, -y, -z);
  if (x == y || y == z) return y;
  if (x == -y) return z;
  if (y == -z) return x;
  return x == kTrue ? -both(-y, -z) : share({Kind::majority, in});
}

Literal Circuit::choice(Literal condition, Literal a, Literal b) {
  if (condition < 0) return choice(-condition, b, a);
  if (condition == kTrue || a == b) return a;
  if (a < 0) return -choice(condition, -a, -b);
  if (a == kTrue) return -both(-condition, -b);
  if (b == kTrue) return -both(condition, -a);
  if (b == kFalse) return both(condition, a);
  return share({Kind::choice, {condition, a, b}});
}

Circuit::Word Circuit::constant(unsigned width, Value value) {
  Word word(width);
  for (unsigned i = 0; i < width; ++i) word[i] = (value >> i & 1) != 0 ? kTrue : kFalse;
  return word;
}

Literal Circuit::equal(const Word& a, const Word& b) {
  Literal all = kTrue;
  for (std::size_t i = 0; i < a.size(); ++i) all = both(all, -parity(a[i], b[i]));
  return all;
}

Literal Circuit::less(const Word& a, const Word& b) {
  Literal borrow = kFalse;
  for (std::size_t i = 0; i < a.size(); ++i) borrow = majority(-a[i], b[i], borrow);
  return borrow;
}

Circuit::Word Circuit::sum(const Word& a, const Word& b, Literal carry) {
  Word word(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    word[i] = parity(parity(a[i], b[i]), carry);
    carry = majority(a[i], b[i], carry);
  }
  return word;
}

Circuit::Word Circuit::difference(const Word& a, Word b) {
  for (Literal& bit : b) bit = -bit;
  return sum(a, b, kTrue);
}

Circuit::Word Circuit::product(Word a, Word b) {
  Word total(a.size(), kFalse);
  const bool by_constant = std::ranges::all_of(b, [](Literal x) { return std::abs(x) == kTrue; });
  for (std::size_t i = 0; i < b.size(); ++i) {
    if (b[i] == kFalse) continue;
    Word row(a.size(), kFalse);
    for (std::size_t j = i; j < a.size(); ++j) row[j] = both(a[j - i], b[i]);
    if (by_constant && i + 1 < b.size() && b[i + 1] == kTrue) {
      // A run of ones is a power of two less one: two rows, however long it is.
      total = difference(total, row);
      std::size_t end = i;
      for (; end < b.size() && b[end] == kTrue; ++end) b[end] = kFalse;
      if (end < b.size()) b[end] = kTrue;
    } else {
      total = sum(total, row, kFalse);
    }
  }
  return total;
}

// Long division. The running remainder stays below the divisor, so it has no more bits than that.
Circuit::Word Circuit::division(const Word& a, const Word& b, bool wants_quotient) {
  Word divisor = b;
  const bool is_never_zero = std::ranges::count(b, kTrue) > 0;
  while (is_never_zero && divisor.back() == kFalse) divisor.pop_back();
  divisor.push_back(kFalse);
  Word rest(divisor.size(), kFalse);
  Word quotient(a.size());
  for (std::size_t i = a.size(); i-- > 0;) {
    rest.pop_back();
    rest.insert(rest.begin(), a[i]);
    quotient[i] = -less(rest, divisor);
    if (quotient[i] != kFalse) rest = select(quotient[i], difference(rest, divisor), rest);
  }
  rest.pop_back();
  rest.resize(a.size(), kFalse);
  return wants_quotient ? quotient : rest;
}

Circuit::Word Circuit::shifted(Word x, const Word& count, bool to_left) {
  if (to_left) std::ranges::reverse(x);
  for (std::size_t i = 0; i < count.size(); ++i) {
    Word moved(x.size(), kFalse);
    if (i < 7 && (1U << i) < x.size()) std::copy(x.begin() + (1 << i), x.end(), moved.begin());
    x = select(count[i], moved, x);
  }
  if (to_left) std::ranges::reverse(x);
  return x;
}

Circuit::Word Circuit::select(Literal condition, const Word& a, const Word& b) {
  Word word(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) word[i] = choice(condition, a[i], b[i]);
  return word;
}

Circuit::Word Circuit::read(const Query& query, const std::vector<Word>& words, Term table,
                            const Word& index) {
  const Node& node = query[table];
  if (node.op != Op::table) return words[number_of(table)];
  const Word lower = read(query, words, node.operands[0], index);
  return select(index[node.detail - 1], read(query, words, node.operands[1], index), lower);
}

Circuit::Word Circuit::word_of(const Query& query, const std::vector<Word>& words) {
  const Node& node = query.nodes[words.size()];
  const auto in = [&](unsigned i) -> const Word& { return words[number_of(node.operands[i])]; };
  const auto each_bit = [&](const auto& bit) {
    Word word(node.width);
    for (unsigned i = 0; i < node.width; ++i) word[i] = bit(i);
    return word;
  };
  switch (node.op) {
    case Op::constant:
      return constant(node.width, node.max);
    case Op::input:
    case Op::unknown:
      return each_bit([&](unsigned) {
        gates_.emplace_back();
        return static_cast<Literal>(gates_.size() - 1);
      });
    case Op::extract:
      return each_bit([&](unsigned i) { return in(0)[node.detail + i]; });
    case Op::concat:
      return each_bit(
          [&](unsigned i) { return i < node.detail ? in(1)[i] : in(0)[i - node.detail]; });
    case Op::bit_and:
      return each_bit([&](unsigned i) { return both(in(0)[i], in(1)[i]); });
    case Op::bit_or:
      return each_bit([&](unsigned i) { return -both(-in(0)[i], -in(1)[i]); });
    case Op::bit_xor:
      return each_bit([&](unsigned i) { return parity(in(0)[i], in(1)[i]); });
    case Op::add:
      return sum(in(0), in(1), kFalse);
    case Op::subtract:
      return difference(in(0), in(1));
    case Op::multiply:
      return product(in(0), in(1));
    case Op::divide:
      return division(in(0), in(1), true);
    case Op::remainder:
      return division(in(0), in(1), false);
    case Op::shift_left:
      return shifted(in(0), in(1), true);
    case Op::shift_right:
      return shifted(in(0), in(1), false);
    case Op::equal:
      return {equal(in(0), in(1))};
    case Op::less:
      return {less(in(0), in(1))};
    case Op::select:
      return select(in(0)[0], in(1), in(2));
    case Op::read:
      return read(query, words, node.operands[0], in(1));
    case Op::table:
      break;
  }
  return {};
}

void Circuit::add_node(const Query& query, std::vector<Word>& words) {
  const Value mask = query.nodes[words.size()].mask;
  Word word = word_of(query, words);
  for (std::size_t i = 0; i < word.size(); ++i) {
    if ((mask >> i & 1) == 0) word[i] = kFalse;
  }
  words.push_back(std::move(word));
}

}  // namespace assay::solver
