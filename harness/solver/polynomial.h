#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <exception>
#include <map>
#include <utility>
#include <vector>

#include "harness/solver/steps.h"
#include "harness/terms/term.h"

namespace assay::solver {

using Integer = mpz_class;

Integer integer_of(terms::Value value);
terms::Value low_bits_of(const Integer& integer);
inline Integer power_of_two(unsigned exponent) { return Integer(1) << exponent; }
// The residue that is nearest to 0.
Integer least_residue(const Integer& x, const Integer& modulus);

// A coefficient, never 0, for each of some symbols. Symbol 0 is the number 1.
using Polynomial = std::map<std::uint32_t, Integer>;

// A polynomial, and bounds on it that may be tighter than its symbols' bounds imply.
struct Bounded {
  Polynomial polynomial;
  Integer low;
  Integer high;

  static Bounded constant(const Integer& value);
  bool is_constant() const { return polynomial.size() == polynomial.count(0); }
};

Bounded operator+(Bounded a, const Bounded& b);
Bounded operator*(Bounded a, const Integer& factor);
inline Bounded operator-(Bounded a, const Bounded& b) { return std::move(a) + b * -1; }

// Whether a range has so few values that they can be tried in turn.
inline bool is_carry(const Integer& low, const Integer& high) { return high - low <= 7; }

// Each coefficient's least residue.
Polynomial reduced(const Polynomial& polynomial, const Integer& modulus);

struct Symbol {
  enum class Kind : std::uint8_t { free, quotient, gated, product, whole_product, common_bits };
  Kind kind = Kind::free;
  Integer low;
  Integer high;
  // A quotient is floor(operand / divisor). A gated symbol and a whole product are operand times
  // `factor`, which for the first is 0 or 1.
  Polynomial operand;
  Integer divisor;
  Polynomial factor;
  std::vector<std::uint32_t> factors;  // of a product, in order
  std::vector<Polynomial> words;       // common bits are the and of these and `high`
};

struct AlgebraTooLarge : std::exception {};

// Integer polynomials in which a carry is a quotient. Throws AlgebraTooLarge when its steps run
// out.
class Algebra {
 public:
  enum class Form : std::uint8_t {
    // The carries of two programs cancel, even if these add in different orders or in limbs of
    // different sizes.
    normal,
    // Carries keep the small ranges that a solver needs.
    as_written,
    // Likewise, and a product of sums is one symbol, which spares a solver their large weights.
    whole_products,
  };

  Algebra(Form form, Steps& steps);

  const std::vector<Symbol>& symbols() const { return symbols_; }
  // Bounds that were met on the way, and that the forms of quotients no longer show.
  const std::vector<Bounded>& facts() const { return facts_; }

  Bounded variable(const Integer& low, const Integer& high);
  Bounded product(const Bounded& a, const Bounded& b);
  Bounded quotient(const Bounded& x, const Integer& divisor);  // rounds down
  Bounded remainder(const Bounded& x, const Integer& divisor);
  Bounded gated(const Bounded& gate, const Bounded& x);  // the gate is 0 or 1
  Bounded common_bits(std::vector<Polynomial> words, const Integer& mask);
  void note(const Bounded& fact) { facts_.push_back(fact); }
  void charge(std::size_t coefficients);

 private:
  Bounded add_symbol(Symbol symbol);
  Bounded bounded(Polynomial polynomial) const;
  std::uint32_t product_symbol(std::uint32_t a, std::uint32_t b);
  Bounded divide_as_written(const Bounded& x, const Integer& divisor);
  Bounded divide(const Polynomial& x, const Integer& divisor);
  Bounded divide_reduced(Polynomial x, Integer divisor);
  std::uint32_t inner_quotient(const Polynomial& x) const;

  Form form_;
  Steps* steps_;
  std::vector<Symbol> symbols_;
  std::vector<Bounded> facts_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> products_;
  std::map<std::pair<Integer, Polynomial>, Bounded> quotients_;
  std::map<std::pair<Polynomial, Polynomial>, Bounded> gated_;
  std::map<std::pair<Polynomial, Polynomial>, Bounded> whole_products_;
};

}  // namespace assay::solver
