// A table is a balanced tree of terms, so tables that differ in few cells share the rest.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "harness/terms/evaluate.h"
#include "harness/terms/graph.h"

namespace assay::terms {

unsigned Graph::table_depth(Term term) const {
  return (*this)[term].op == Op::table ? (*this)[term].detail : 0;
}

Term Graph::join_tables(Term lower, Term upper) {
  if (table_depth(lower) != table_depth(upper)) throw std::logic_error("a table is unbalanced");
  return make(Op::table, common_width(lower, upper), lower, upper, {}, table_depth(lower) + 1);
}

Term Graph::table(std::span<const Term> cells) {
  if (!std::has_single_bit(cells.size())) throw std::logic_error("a table needs 2^n cells");
  if (cells.size() == 1) return cells[0];
  const Term lower = table(cells.first(cells.size() / 2));
  return join_tables(lower, table(cells.last(cells.size() / 2)));
}

Term Graph::concat_tables(Term high, Term low) {
  if (table_depth(low) == 0) return concat(high, low);
  const Node h = (*this)[high];
  const Node l = (*this)[low];
  const Term lower = concat_tables(h.operands[0], l.operands[0]);
  return join_tables(lower, concat_tables(h.operands[1], l.operands[1]));
}

// The term where an index has a value: nearby reads at that index become cells.
Term Graph::with_index(Term term, Term index, Value value, unsigned depth) {
  const Node node = (*this)[term];
  if (node.op == Op::read && node.operands[1] == index) {
    return cell_of(*this, node.operands[0], value);
  }
  if (depth == 0 || node.op < Op::extract || node.op > Op::subtract) return term;
  Term operands[3] = {};
  for (unsigned i = 0; i < operand_count(node.op); ++i) {
    operands[i] = with_index(node.operands[i], index, value, depth - 1);
  }
  return std::equal(operands, operands + 3, node.operands) ? term : rebuild(node, operands);
}

Term Graph::read(Term table, Term index) {
  const unsigned depth = table_depth(table);
  if (depth == 0) return table;
  if (width(index) != depth) throw std::logic_error("an index does not fit its table");
  if (const auto known = value_of(index)) return cell_of(*this, table, *known);
  const auto [lower, upper, unused] = (*this)[table].operands;
  if (depth == 1) return select(index, upper, lower);
  if (lower == upper) return read(lower, extract(index, 0, depth - 1));
  return make(Op::read, width(table), table, index);
}

}  // namespace assay::terms
