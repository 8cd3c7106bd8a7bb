#include "harness/solver/residue.h"

#include <map>
#include <vector>

namespace assay::solver {

// Large quotients are put in normal form, which shows a Montgomery reduction's division to be
// exact. Carries stay as they are.
Polynomial residue_of(const Polynomial& x, const Integer& modulus, const Algebra& algebra,
                      Steps steps) try {
  Algebra normal(Algebra::Form::normal, steps);
  std::vector<Bounded> images{Bounded::constant(1)};
  std::map<std::uint32_t, std::uint32_t> origins{{0, 0}};
  const auto image_of = [&](const Polynomial& polynomial) {
    Bounded image;
    for (const auto& [symbol, coefficient] : polynomial) {
      normal.charge(images[symbol].polynomial.size());
      image = std::move(image) + images[symbol] * coefficient;
    }
    return image;
  };
  while (images.size() < algebra.symbols().size()) {
    const Symbol& symbol = algebra.symbols()[images.size()];
    Bounded image = Bounded::constant(1);
    if (symbol.kind == Symbol::Kind::product) {
      for (const std::uint32_t factor : symbol.factors)
        image = normal.product(image, images[factor]);
    } else if (symbol.kind == Symbol::Kind::whole_product) {
      image = normal.product(image_of(symbol.operand), image_of(symbol.factor));
    } else if (symbol.kind == Symbol::Kind::quotient && !is_carry(symbol.low, symbol.high)) {
      image = normal.quotient(image_of(symbol.operand), symbol.divisor);
    } else {
      image = normal.variable(symbol.low, symbol.high);
      origins[image.polynomial.begin()->first] = images.size();
    }
    images.push_back(std::move(image));
  }

  Polynomial residue;
  for (const auto& [symbol, coefficient] : reduced(image_of(x).polynomial, modulus)) {
    if (!origins.contains(symbol)) return reduced(x, modulus);
    residue[origins[symbol]] = coefficient;
  }
  return residue;
} catch (const AlgebraTooLarge&) {
  return reduced(x, modulus);
}

}  // namespace assay::solver
