#include "harness/ptx/constants.h"

#include <bit>
#include <charconv>
#include <limits>

namespace assay::ptx {
namespace {

constexpr int kMaxExpressionDepth = 64;

Operand literal_of(Operand::Kind kind, std::uint64_t value) {
  Operand operand;
  operand.kind = kind;
  operand.value = value;
  return operand;
}

template <class T, class... Base>
std::optional<T> whole_number(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<Operand> read_literal(std::string_view text) {
  const auto digits = [](Operand::Kind kind, std::string_view part, int base) {
    const auto value = whole_number<std::uint64_t>(part, base);
    return value ? std::optional(literal_of(kind, *value)) : std::nullopt;
  };
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 32 : 0;
  if (prefix == 'f' && text.size() == 10) return digits(Operand::Kind::f32, text.substr(2), 16);
  if (prefix == 'd' && text.size() == 18) return digits(Operand::Kind::f64, text.substr(2), 16);
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    const auto value = whole_number<double>(text);
    if (!value) return std::nullopt;
    return literal_of(Operand::Kind::f64, std::bit_cast<std::uint64_t>(*value));
  }
  if (text.ends_with('U')) text.remove_suffix(1);
  if (prefix == 'x') return digits(Operand::Kind::integer, text.substr(2), 16);
  if (prefix == 'b') return digits(Operand::Kind::integer, text.substr(2), 2);
  return digits(Operand::Kind::integer, text, text.starts_with('0') ? 8 : 10);
}

Operand parse_literal(Lexer& lexer) {
  if (lexer.accept("WARP_SZ")) return literal_of(Operand::Kind::integer, 32);
  const auto literal =
      lexer.peek().kind == Token::Kind::number ? read_literal(lexer.peek().text) : std::nullopt;
  if (!literal) lexer.fail("a number");
  lexer.next();
  return *literal;
}

int precedence_of(std::string_view symbol) {
  if (symbol == "*" || symbol == "/" || symbol == "%") return 6;
  if (symbol == "+" || symbol == "-") return 5;
  if (symbol == "<<" || symbol == ">>") return 4;
  return symbol == "&" ? 3 : symbol == "^" ? 2 : symbol == "|" ? 1 : 0;
}

std::uint64_t apply_operator(const Lexer& lexer, char symbol, std::uint64_t a, std::uint64_t b) {
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if ((symbol == '/' || symbol == '%') && b == 0) lexer.fail("a divisor other than 0");
  switch (symbol) {
    case '*':
      return a * b;
    case '/':
      return signed_b == -1 ? 0 - a : signed_a / signed_b;
    case '%':
      return a % b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '<':
      return a << (b & 63);
    case '>':
      return signed_a >> (b & 63);
    case '&':
      return a & b;
    case '^':
      return a ^ b;
    default:
      return a | b;
  }
}

Operand parse_binary(Lexer& lexer, int lowest, int depth);

Operand parse_unary(Lexer& lexer, int depth) {
  if (depth > kMaxExpressionDepth) lexer.fail("a simpler expression");
  if (lexer.accept("(")) {
    Operand inner = parse_binary(lexer, 1, depth + 1);
    lexer.expect(")");
    return inner;
  }
  if (!lexer.at("-") && !lexer.at("+") && !lexer.at("~") && !lexer.at("!")) {
    return parse_literal(lexer);
  }
  const char symbol = lexer.next().text[0];
  Operand operand = parse_unary(lexer, depth + 1);
  if (symbol == '+') return operand;
  if (operand.kind == Operand::Kind::integer) {
    operand.value = symbol == '-'   ? 0 - operand.value
                    : symbol == '~' ? ~operand.value
                                    : std::uint64_t{operand.value == 0};
  } else if (symbol == '-') {
    operand.value ^= std::uint64_t{1} << (operand.kind == Operand::Kind::f32 ? 31 : 63);
  } else {
    lexer.fail("an integer");
  }
  return operand;
}

Operand parse_binary(Lexer& lexer, int lowest, int depth) {
  Operand left = parse_unary(lexer, depth);
  for (int level = 0; (level = precedence_of(lexer.peek().text)) >= lowest;) {
    const char symbol = lexer.next().text[0];
    const Operand right = parse_binary(lexer, level + 1, depth + 1);
    if (left.kind != Operand::Kind::integer || right.kind != Operand::Kind::integer) {
      lexer.fail("an expression of integers");
    }
    left.value = apply_operator(lexer, symbol, left.value, right.value);
  }
  return left;
}

}  // namespace

bool at_constant(const Lexer& lexer) {
  return lexer.peek().kind == Token::Kind::number || lexer.at("-") || lexer.at("+") ||
         lexer.at("~") || lexer.at("!") || lexer.at("(") || lexer.at("WARP_SZ");
}

Operand parse_constant(Lexer& lexer) { return parse_binary(lexer, 1, 0); }

std::uint64_t parse_integer(Lexer& lexer) {
  const Operand constant = parse_constant(lexer);
  if (constant.kind != Operand::Kind::integer) lexer.fail("an integer");
  return constant.value;
}

std::uint32_t parse_count(Lexer& lexer) {
  const Operand literal = parse_literal(lexer);
  if (literal.kind != Operand::Kind::integer ||
      literal.value > std::numeric_limits<std::int32_t>::max()) {
    lexer.fail("an integer below 2^31");
  }
  return static_cast<std::uint32_t>(literal.value);
}

}  // namespace assay::ptx
