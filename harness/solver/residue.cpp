#include "harness/solver/residue.h"

#include <map>
#include <optional>
#include <utility>

namespace assay::solver {
namespace {

// Writes the symbols of one algebra in another, with products multiplied out.
class Expansion {
 public:
  // Either each step is taken modulo p, or large quotients are put in normal form, which shows a
  // Montgomery reduction's division to be exact. Carries stay as they are.
  Expansion(const Algebra& source, Integer modulus, bool opens_quotients, Steps& steps)
      : source_(&source),
        modulus_(std::move(modulus)),
        opens_quotients_(opens_quotients),
        target_(Algebra::Form::normal, steps) {}

  // Empty unless all but carries drop out.
  std::optional<Polynomial> carries_of(const Polynomial& x) try {
    Polynomial residue;
    for (const auto& [symbol, coefficient] : reduced(image_of(x).polynomial, modulus_)) {
      if (!carries_.contains(symbol)) return std::nullopt;
      residue[carries_[symbol]] = coefficient;
    }
    return residue;
  } catch (const AlgebraTooLarge&) {
    return std::nullopt;
  }

 private:
  Bounded image_of(const Polynomial& x) {
    Bounded image;
    for (const auto& [symbol, coefficient] : opens_quotients_ ? x : reduced(x, modulus_)) {
      if (!images_.contains(symbol)) images_.emplace(symbol, expand(symbol));
      target_.charge(images_[symbol].polynomial.size());
      image = std::move(image) + images_[symbol] * coefficient;
    }
    if (!opens_quotients_) image.polynomial = reduced(image.polynomial, modulus_);
    return image;
  }

  Bounded expand(std::uint32_t number) {
    const Symbol& symbol = source_->symbols()[number];
    if (symbol.kind == Symbol::Kind::whole_product) {
      const Bounded operand = image_of(symbol.operand);
      return target_.product(operand, image_of(symbol.factor));
    }
    const bool is_small = is_carry(symbol.low, symbol.high);
    if (symbol.kind == Symbol::Kind::quotient && opens_quotients_ && !is_small) {
      return target_.quotient(image_of(symbol.operand), symbol.divisor);
    }
    Bounded variable = target_.variable(symbol.low, symbol.high);
    if (is_small || symbol.kind == Symbol::Kind::gated) {
      carries_[variable.polynomial.begin()->first] = number;
    }
    return variable;
  }

  const Algebra* source_;
  Integer modulus_;
  bool opens_quotients_;
  Algebra target_;
  std::map<std::uint32_t, Bounded> images_{{0, Bounded::constant(1)}};
  std::map<std::uint32_t, std::uint32_t> carries_{{0, 0}};  // their numbers in the source
};

}  // namespace

Polynomial residue_of(const Polynomial& x, const Integer& modulus, const Algebra& algebra,
                      Steps steps) {
  for (const bool opens_quotients : {false, true}) {
    Steps share(steps, steps.left() / 2);
    if (auto carries = Expansion(algebra, modulus, opens_quotients, share).carries_of(x)) {
      return *carries;
    }
  }
  return reduced(x, modulus);
}

}  // namespace assay::solver
