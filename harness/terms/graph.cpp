// Storing terms, with the bounds that hold for each.
#include "harness/terms/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/base/random.h"

namespace assay::terms {
namespace {

std::uint32_t hash_of(const Node& node) {
  const auto pair = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  const std::uint64_t kind = static_cast<unsigned>(node.op) << 8 | node.width;
  if (node.op == Op::constant) {
    return mix_bits(mix_bits(static_cast<std::uint64_t>(node.max >> 64) + kind) +
                    static_cast<std::uint64_t>(node.max));
  }
  const auto& [a, b, c] = node.operands;
  return mix_bits(mix_bits(pair(number_of(a), number_of(b))) +
                  pair(node.detail ^ number_of(c), kind));
}

bool same_node(const Node& a, const Node& b) {
  return a.op == b.op && a.width == b.width && a.detail == b.detail && a.max == b.max &&
         std::equal(a.operands, a.operands + 3, b.operands);
}

void set_bounds(Node& node, const Node& a, const Node& b, const Node& c) {
  const Value all = ones(node.width);
  Value max = all;
  Value mask = all;
  switch (node.op) {
    case Op::extract:
      max = a.max >> node.detail;
      mask = a.mask >> node.detail;
      break;
    case Op::concat:
      max = a.max << node.detail | b.max;
      mask = a.mask << node.detail | b.mask;
      break;
    case Op::bit_and:
      max = std::min(a.max, b.max);
      mask = a.mask & b.mask;
      break;
    case Op::bit_or:
    case Op::bit_xor:
      mask = a.mask | b.mask;
      break;
    case Op::add:
      if (__builtin_add_overflow(a.max, b.max, &max)) max = all;
      [[fallthrough]];
    case Op::subtract:
      mask = ~ones(trailing_zeros(a.mask | b.mask));
      break;
    case Op::multiply:
      if (__builtin_mul_overflow(a.max, b.max, &max)) max = all;
      mask = ~ones(trailing_zeros(a.mask) + trailing_zeros(b.mask));
      break;
    case Op::divide:
      if (b.op == Op::constant && b.max != 0) max = a.max / b.max;
      break;
    case Op::remainder:
      max = b.op == Op::constant && b.max != 0 ? std::min(a.max, b.max - 1) : a.max;
      break;
    case Op::shift_right:
      max = a.max;
      break;
    case Op::select:
      max = std::max(b.max, c.max);
      mask = b.mask | c.mask;
      break;
    case Op::table:
      max = std::max(a.max, b.max);
      mask = a.mask | b.mask;
      break;
    case Op::read:
      max = a.max;
      mask = a.mask;
      break;
    default:
      break;
  }
  node.mask = mask & all & ones(bit_length(max));
  node.max = std::min(max, node.mask);
}

void require_width(unsigned width) {
  if (width == 0 || width > kMaxWidth) {
    throw std::logic_error(fmt::format("a term cannot have {} bits", width));
  }
}

}  // namespace

Graph::Graph(std::uint32_t budget) : slots_(1024), budget_(budget) { constant(1, 0); }

Term Graph::intern(Node node) {
  const std::uint64_t hash = hash_of(node);
  const std::size_t last = slots_.size() - 1;
  std::size_t at = hash & last;
  for (; slots_[at] != 0; at = (at + 1) & last) {
    const std::uint32_t number = static_cast<std::uint32_t>(slots_[at]) - 1;
    if (slots_[at] >> 32 == hash && same_node(nodes_[number], node)) return Term{number};
  }
  if (size() >= budget_) throw TooManyTerms(fmt::format("it takes more than {} terms", budget_));
  node.line = line_;
  nodes_.push_back(node);
  slots_[at] = hash << 32 | size();
  if (2 * nodes_.size() > slots_.size()) grow_slots();
  return Term{size() - 1};
}

void Graph::grow_slots() {
  const auto old = std::exchange(slots_, std::vector<std::uint64_t>(2 * slots_.size()));
  const std::size_t last = slots_.size() - 1;
  for (const std::uint64_t slot : old) {
    if (slot == 0) continue;
    std::size_t at = slot >> 32 & last;
    while (slots_[at] != 0) at = (at + 1) & last;
    slots_[at] = slot;
  }
}

Term Graph::make(Op op, unsigned width, Term a, Term b, Term c, std::uint32_t detail) {
  require_width(width);
  const Graph& graph = *this;
  const bool has_value = op != Op::table;
  if (has_value && operand_count(op) > 0 && is_constant(a) && is_constant(b) && is_constant(c)) {
    return constant(width, apply(op, width, detail, graph[a].max, graph[b].max, graph[c].max));
  }
  Node node{
      .operands = {a, b, c}, .detail = detail, .op = op, .width = static_cast<std::uint8_t>(width)};
  set_bounds(node, graph[a], graph[b], graph[c]);
  return has_value && node.max == 0 ? constant(width, 0) : intern(node);
}

Term Graph::constant(unsigned width, Value value) {
  require_width(width);
  value &= ones(width);
  return intern({.max = value, .mask = value, .width = static_cast<std::uint8_t>(width)});
}

Term Graph::input(std::uint64_t first_byte, unsigned bytes) {
  require_width(8 * bytes);
  if (first_byte / 8 >= UINT32_MAX - 2) throw TooManyTerms("the input is too large");
  const unsigned offset = first_byte % 8;
  const unsigned here = std::min(bytes, 8 - offset);
  const Term low = extract(make(Op::input, 64, {}, {}, {}, first_byte / 8), 8 * offset, 8 * here);
  return here == bytes ? low : concat(input(first_byte + here, bytes - here), low);
}

Term Graph::unknown(unsigned width) { return make(Op::unknown, width, {}, {}, {}, unknowns_++); }

unsigned Graph::common_width(Term a, Term b) const {
  if (width(a) != width(b)) {
    throw std::logic_error(fmt::format("operands of {} and {} bits", width(a), width(b)));
  }
  return width(a);
}

Term Graph::rebuild(const Node& like, const Term* operands) {
  const Term a = operand_count(like.op) > 0 ? operands[0] : Term{};
  const Term b = operand_count(like.op) > 1 ? operands[1] : Term{};
  switch (like.op) {
    case Op::constant:
      return constant(like.width, like.max);
    case Op::input:
      return input(std::uint64_t{8} * like.detail, 8);
    case Op::extract:
      return extract(a, like.detail, like.width);
    case Op::concat:
      return concat(a, b);
    case Op::bit_and:
      return bit_and(a, b);
    case Op::bit_or:
      return bit_or(a, b);
    case Op::bit_xor:
      return bit_xor(a, b);
    case Op::add:
      return add(a, b);
    case Op::subtract:
      return subtract(a, b);
    case Op::multiply:
      return multiply(a, b);
    case Op::divide:
      return divide(a, b);
    case Op::remainder:
      return remainder(a, b);
    case Op::shift_left:
      return shift_left(a, b);
    case Op::shift_right:
      return shift_right(a, b);
    case Op::equal:
      return equal(a, b);
    case Op::less:
      return less(a, b);
    case Op::select:
      return select(a, b, operands[2]);
    case Op::table:
      return join_tables(a, b);
    case Op::read:
      return read(a, b);
    default:
      throw std::logic_error("this term cannot be rebuilt");
  }
}

}  // namespace assay::terms
