#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "harness/terms/term.h"

namespace assay::terms {

struct TooManyTerms : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// With its samples and its signature in the solver, a term must fit 4 GiB this many times.
constexpr std::uint32_t kDefaultTermBudget = 8'000'000;

// Builds bit vectors of 1 to 128 bits. Equal operations on equal operands give the same term,
// constants fold, and shifts, masks and sums of disjoint fields become concatenated slices. So a
// word that is stored as bytes and loaded again is the term that it was.
//
// Operands have the same width unless a comment says otherwise, and conditions have one bit; a
// wrong width throws std::logic_error. Any call may throw TooManyTerms.
class Graph {
 public:
  explicit Graph(std::uint32_t budget = kDefaultTermBudget);

  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  // The reference lasts until the next term is made.
  const Node& operator[](Term term) const { return nodes_[number_of(term)]; }
  unsigned width(Term term) const { return (*this)[term].width; }
  bool is_constant(Term term) const { return (*this)[term].op == Op::constant; }
  std::optional<Value> value_of(Term term) const {
    return is_constant(term) ? std::optional((*this)[term].max) : std::nullopt;
  }

  // Tags the terms made from now on. The number is the caller's own, and comes back in answers.
  void set_line(std::uint32_t line) { line_ = line; }

  Term constant(unsigned width, Value value);                // drops the bits above `width`
  Term input(std::uint64_t first_byte, unsigned bytes = 1);  // little-endian, up to 16 bytes
  Term unknown(unsigned width);                              // a new one at each call

  Term extract(Term x, unsigned low, unsigned width);
  Term concat(Term high, Term low);            // of any widths
  Term concat(std::span<const Term> pieces);   // the lowest first
  Term resize(Term x, unsigned width);         // truncates, or extends with zeros
  Term resize_signed(Term x, unsigned width);  // truncates, or extends with the sign

  Term bit_not(Term x);
  Term bit_and(Term a, Term b);
  Term bit_or(Term a, Term b);
  Term bit_xor(Term a, Term b);

  // For a carry, a borrow or a high half: resize the operands, operate, and extract.
  Term add(Term a, Term b);
  Term subtract(Term a, Term b);
  Term negate(Term x);
  Term multiply(Term a, Term b);
  Term divide(Term a, Term b);            // by 0: all ones
  Term remainder(Term a, Term b);         // by 0: a
  Term divide_signed(Term a, Term b);     // towards 0; by 0: 1 if a is negative, or else -1
  Term remainder_signed(Term a, Term b);  // has the sign of a; by 0: a

  // A count has any width. A shift by the width or more leaves only zeros, or the sign.
  Term shift_left(Term x, Term count);
  Term shift_right(Term x, Term count);
  Term shift_right_signed(Term x, Term count);

  Term population_count(Term x);  // these three have the width of x
  Term leading_zeros(Term x);
  Term reverse_bits(Term x);

  Term equal(Term a, Term b);
  Term less(Term a, Term b);
  Term less_signed(Term a, Term b);
  Term select(Term condition, Term if_true, Term if_false);

  // A table of 2^n cells of one width, for an index of n bits. It is only for `read`, which takes
  // constant time: keep a table for as long as its cells stay the same. One cell is its own table.
  Term table(std::span<const Term> cells);
  Term read(Term table, Term index);

  // The operation of `like`, which may be from another graph, on other operands. Not for `unknown`.
  Term rebuild(const Node& like, const Term* operands);

 private:
  struct Offsets {
    Term base;
    Value first;
    Value second;
  };

  Term intern(Node node);
  Term make(Op op, unsigned width, Term a, Term b = {}, Term c = {}, std::uint32_t detail = 0);
  void grow_slots();
  unsigned common_width(Term a, Term b) const;
  void order(Term& a, Term& b) const;
  unsigned table_depth(Term term) const;
  Term join_tables(Term lower, Term upper);
  Term with_index(Term term, Term index, Value value, unsigned depth);
  Term concat_tables(Term high, Term low);
  std::optional<Term> fuse(Term high, Term low);
  std::optional<Term> blend(Value from_a, Term a, Term b);
  std::optional<Term> merge_disjoint(Term a, Term b);
  std::pair<Term, Value> base_and_offset(Term x);
  std::optional<Offsets> offsets_of(Term a, Term b);
  Term sign_of(Term x);
  Term magnitude(Term x);
  Term shift(Op op, Term x, Term count);

  std::vector<Node> nodes_;
  std::vector<std::uint64_t> slots_;  // open addressing: half a hash, and a term's number plus 1
  std::uint32_t budget_;
  std::uint32_t line_ = 0;
  std::uint32_t unknowns_ = 0;
};

}  // namespace assay::terms
