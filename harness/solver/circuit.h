#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "harness/solver/query.h"

namespace assay::solver {

// A gate's number, or its negative for the gate's inverse.
using Literal = int;
constexpr Literal kTrue = 1;
constexpr Literal kFalse = -kTrue;

// Bits of terms as gates. Equal gates are shared, and constants fold.
class Circuit {
 public:
  using Word = std::vector<Literal>;  // the lowest bit first

  enum class Kind : std::uint8_t { variable, conjunction, parity, majority, choice };
  struct Gate {
    Kind kind = Kind::variable;
    std::array<Literal, 3> in{};
    bool operator==(const Gate&) const = default;
  };

  std::size_t size() const { return gates_.size(); }
  const Gate& gate(Literal literal) const { return gates_[literal < 0 ? -literal : literal]; }

  // Appends the word of a query's next node to those of the nodes before it.
  void add_node(const Query& query, std::vector<Word>& words);

  static Word constant(unsigned width, Value value);
  Literal equal(const Word& a, const Word& b);
  Literal less(const Word& a, const Word& b);

 private:
  struct GateHash {
    std::size_t operator()(const Gate& gate) const;
  };

  Literal share(const Gate& gate);
  Literal both(Literal a, Literal b);
  Literal parity(Literal a, Literal b);
  Literal majority(Literal a, Literal b, Literal c);
  Literal choice(Literal condition, Literal a, Literal b);

  Word sum(const Word& a, const Word& b, Literal carry);
  Word difference(const Word& a, Word b);
  Word product(Word a, Word b);
  Word division(const Word& a, const Word& b, bool wants_quotient);
  Word shifted(Word x, const Word& count, bool to_left);
  Word select(Literal condition, const Word& a, const Word& b);
  Word read(const Query& query, const std::vector<Word>& words, Term table, const Word& index);
  Word word_of(const Query& query, const std::vector<Word>& words);

  std::vector<Gate> gates_{2};
  std::unordered_map<Gate, Literal, GateHash> known_;
};

}  // namespace assay::solver
