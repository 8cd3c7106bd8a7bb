#include "harness/solver/polynomial.h"

#include <algorithm>
#include <tuple>

namespace assay::solver {
namespace {

Integer floor_of(const Integer& x, const Integer& divisor) {
  Integer quotient;
  mpz_fdiv_q(quotient.get_mpz_t(), x.get_mpz_t(), divisor.get_mpz_t());
  return quotient;
}

void add_to(Polynomial& polynomial, std::uint32_t symbol, const Integer& coefficient) {
  if ((polynomial[symbol] += coefficient) == 0) polynomial.erase(symbol);
}

std::pair<Integer, Integer> bounds_of_product(const Integer& a_low, const Integer& a_high,
                                              const Integer& b_low, const Integer& b_high) {
  return std::minmax<Integer>({a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high});
}

}  // namespace

Integer integer_of(terms::Value value) {
  return (Integer(static_cast<std::uint64_t>(value >> 64)) << 64) +
         static_cast<std::uint64_t>(value);
}

terms::Value low_bits_of(const Integer& integer) {
  return terms::Value{Integer(integer >> 64).get_ui()} << 64 | integer.get_ui();
}

Integer least_residue(const Integer& x, const Integer& modulus) {
  return x - floor_of(x + (modulus - 1) / 2, modulus) * modulus;
}

Bounded Bounded::constant(const Integer& value) {
  return {value == 0 ? Polynomial{} : Polynomial{{0, value}}, value, value};
}

Bounded operator+(Bounded a, const Bounded& b) {
  for (const auto& [symbol, coefficient] : b.polynomial) add_to(a.polynomial, symbol, coefficient);
  a.low += b.low;
  a.high += b.high;
  return a;
}

Bounded operator*(Bounded a, const Integer& factor) {
  if (factor == 0) return Bounded::constant(0);
  for (auto& [symbol, coefficient] : a.polynomial) coefficient *= factor;
  a.low *= factor;
  a.high *= factor;
  if (factor < 0) std::swap(a.low, a.high);
  return a;
}

Polynomial reduced(const Polynomial& polynomial, const Integer& modulus) {
  Polynomial rest;
  for (const auto& [symbol, coefficient] : polynomial) {
    add_to(rest, symbol, least_residue(coefficient, modulus));
  }
  return rest;
}

Algebra::Algebra(Form form, Steps& steps)
    : form_(form), steps_(&steps), symbols_{{.low = 1, .high = 1}} {}

void Algebra::charge(std::size_t coefficients) {
  steps_->spend(1 + coefficients);
  if (steps_->left() == 0) throw AlgebraTooLarge();
}

Bounded Algebra::add_symbol(Symbol symbol) {
  const Symbol& added = symbols_.emplace_back(std::move(symbol));
  return {{{symbols_.size() - 1, 1}}, added.low, added.high};
}

Bounded Algebra::bounded(Polynomial polynomial) const {
  Bounded result{std::move(polynomial)};
  for (const auto& [number, coefficient] : result.polynomial) {
    const Symbol& symbol = symbols_[number];
    result.low += coefficient * (coefficient > 0 ? symbol.low : symbol.high);
    result.high += coefficient * (coefficient > 0 ? symbol.high : symbol.low);
  }
  return result;
}

Bounded Algebra::variable(const Integer& low, const Integer& high) {
  return add_symbol({.low = low, .high = high});
}

Bounded Algebra::common_bits(std::vector<Polynomial> words, const Integer& mask) {
  return add_symbol(
      {.kind = Symbol::Kind::common_bits, .low = 0, .high = mask, .words = std::move(words)});
}

std::uint32_t Algebra::product_symbol(std::uint32_t a, std::uint32_t b) {
  constexpr std::size_t kMaxDegree = 32;
  if (a == 0 || b == 0) return a + b;
  Symbol symbol{.kind = Symbol::Kind::product};
  for (const std::uint32_t number : {a, b}) {
    const std::vector<std::uint32_t>& factors = symbols_[number].factors;
    symbol.factors.insert(symbol.factors.end(), factors.begin(), factors.end());
    if (factors.empty()) symbol.factors.push_back(number);
  }
  if (symbol.factors.size() > kMaxDegree) throw AlgebraTooLarge();
  std::ranges::sort(symbol.factors);
  const auto [place, is_new] = products_.try_emplace(symbol.factors, symbols_.size());
  if (is_new) {
    std::tie(symbol.low, symbol.high) =
        bounds_of_product(symbols_[a].low, symbols_[a].high, symbols_[b].low, symbols_[b].high);
    add_symbol(std::move(symbol));
  }
  return place->second;
}

Bounded Algebra::product(const Bounded& a, const Bounded& b) {
  if (form_ == Form::whole_products && !a.is_constant() && !b.is_constant()) {
    const auto [place, is_new] =
        whole_products_.try_emplace(std::minmax(a.polynomial, b.polynomial));
    if (!is_new) return place->second;
    const auto [low, high] = bounds_of_product(a.low, a.high, b.low, b.high);
    return place->second =
               add_symbol({Symbol::Kind::whole_product, low, high, a.polynomial, 0, b.polynomial});
  }
  charge(2 * a.polynomial.size() * b.polynomial.size());
  Bounded result;
  for (const auto& [x, x_coefficient] : a.polynomial) {
    for (const auto& [y, y_coefficient] : b.polynomial) {
      add_to(result.polynomial, product_symbol(x, y), x_coefficient * y_coefficient);
    }
  }
  std::tie(result.low, result.high) = bounds_of_product(a.low, a.high, b.low, b.high);
  if (!a.is_constant() && !b.is_constant()) note(result);
  return result;
}

// The quotient with the greatest divisor among those that are added or subtracted once, if only
// one has that divisor. Otherwise 0.
std::uint32_t Algebra::inner_quotient(const Polynomial& x) const {
  std::uint32_t chosen = 0;
  Integer greatest = 0;
  for (const auto& [number, coefficient] : x) {
    const Symbol& symbol = symbols_[number];
    if (symbol.kind != Symbol::Kind::quotient || abs(coefficient) != 1) continue;
    if (symbol.divisor >= greatest) chosen = symbol.divisor == greatest ? 0 : number;
    greatest = std::max(greatest, symbol.divisor);
  }
  return chosen;
}

// Terms that the divisor divides come out. So do multiples of it, if what is left is then a carry.
Bounded Algebra::divide_as_written(const Bounded& x, const Integer& divisor) {
  charge(2 * x.polynomial.size());
  Bounded rest = bounded(reduced(x.polynomial, divisor));
  if (!is_carry(rest.low / divisor, rest.high / divisor)) {
    Polynomial kept = x.polynomial;
    // A carry must not become the difference of two large quotients.
    const bool is_small = is_carry(x.low / divisor, x.high / divisor);
    std::erase_if(kept, [&](const auto& term) {
      const Symbol& symbol = symbols_[term.first];
      return term.second % divisor == 0 && (!is_small || is_carry(symbol.low, symbol.high));
    });
    rest = bounded(std::move(kept));
  }
  Polynomial multiples = (x - rest).polynomial;
  for (auto& [symbol, coefficient] : multiples) coefficient /= divisor;
  const Bounded whole = bounded(std::move(multiples));
  const Integer low =
      std::max<Integer>(floor_of(rest.low, divisor), floor_of(x.low, divisor) - whole.high);
  const Integer high =
      std::min<Integer>(floor_of(rest.high, divisor), floor_of(x.high, divisor) - whole.low);
  if (low == high) return whole + Bounded::constant(low);
  const auto [place, is_new] = quotients_.try_emplace({divisor, rest.polynomial});
  if (is_new)
    place->second = add_symbol({Symbol::Kind::quotient, low, high, rest.polynomial, divisor});
  return whole + place->second;
}

// Whole multiples of the divisor come out of the quotient.
Bounded Algebra::divide(const Polynomial& x, const Integer& divisor) {
  charge(2 * x.size());
  Polynomial whole;
  Polynomial rest;
  for (const auto& [symbol, coefficient] : x) {
    const Integer residue = symbol == 0 ? coefficient - floor_of(coefficient, divisor) * divisor
                                        : least_residue(coefficient, divisor);
    add_to(rest, symbol, residue);
    add_to(whole, symbol, (coefficient - residue) / divisor);
  }
  std::pair key(divisor, std::move(rest));
  auto known = quotients_.find(key);
  if (known == quotients_.end()) {
    Bounded quotient = divide_reduced(key.second, divisor);
    known = quotients_.emplace(std::move(key), std::move(quotient)).first;
  }
  return bounded(std::move(whole)) + known->second;
}

Bounded Algebra::divide_reduced(Polynomial x, Integer divisor) {
  const Bounded range = bounded(x);
  const Integer low = floor_of(range.low, divisor);
  const Integer high = floor_of(range.high, divisor);
  if (low == high) return Bounded::constant(low);

  Integer common = divisor;
  for (const auto& [symbol, coefficient] : x) {
    if (symbol != 0) common = gcd(common, coefficient);
  }
  if (common != 1) {
    for (auto& [symbol, coefficient] : x) coefficient = floor_of(coefficient, common);
    return divide(x, divisor / common);
  }

  // floor((m + floor(l / a)) / b) = floor((a m + l) / (a b))
  if (const std::uint32_t number = inner_quotient(x); number != 0) {
    const Symbol inner = symbols_[number];
    Bounded dividend{inner.operand};
    if (x[number] < 0) dividend = Bounded::constant(inner.divisor - 1) - dividend;
    x.erase(number);
    return divide((Bounded{x} * inner.divisor + dividend).polynomial, inner.divisor * divisor);
  }

  // floor(-l / d) = -floor((l + d - 1) / d). Half of the divisor is its own negative.
  const auto first = std::ranges::find_if(
      x, [&](const auto& term) { return term.first != 0 && 2 * term.second != divisor; });
  if (first != x.end() && first->second < 0) {
    return divide((Bounded::constant(divisor - 1) - range).polynomial, divisor) * -1;
  }
  return add_symbol({Symbol::Kind::quotient, low, high, std::move(x), std::move(divisor)});
}

Bounded Algebra::quotient(const Bounded& x, const Integer& divisor) {
  const Integer low = floor_of(x.low, divisor);
  const Integer high = floor_of(x.high, divisor);
  if (low == high) return Bounded::constant(low);
  Bounded result =
      form_ == Form::normal ? divide(x.polynomial, divisor) : divide_as_written(x, divisor);
  result.low = std::max(result.low, low);
  result.high = std::min(result.high, high);
  note(result);
  return result;
}

Bounded Algebra::remainder(const Bounded& x, const Integer& divisor) {
  Bounded result = x - quotient(x, divisor) * divisor;
  result.low = std::max<Integer>(result.low, 0);
  result.high = std::min<Integer>(result.high, divisor - 1);
  return result;
}

Bounded Algebra::gated(const Bounded& gate, const Bounded& x) {
  if (gate.is_constant() || x.is_constant()) {
    return product(gate, x.is_constant() ? bounded(x.polynomial) : x);
  }
  const auto [place, is_new] = gated_.try_emplace({gate.polynomial, x.polynomial});
  if (is_new) {
    place->second = add_symbol({.kind = Symbol::Kind::gated,
                                .low = std::min<Integer>(x.low, 0),
                                .high = std::max<Integer>(x.high, 0),
                                .operand = x.polynomial,
                                .factor = gate.polynomial});
  }
  return place->second;
}

}  // namespace assay::solver
