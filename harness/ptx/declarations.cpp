#include <algorithm>
#include <bit>

#include "harness/ptx/constants.h"
#include "harness/ptx/parser.h"

namespace assay::ptx {
namespace {

constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 40;
constexpr std::uint64_t kMaxInitialBytes = std::uint64_t{1} << 28;
constexpr std::size_t kMaxDimensions = 16;

std::optional<Space> space_named(std::string_view directive) {
  if (directive == ".global" || directive == ".tex") return Space::global;
  if (directive == ".shared") return Space::shared;
  if (directive == ".local") return Space::local;
  if (directive == ".const") return Space::constant;
  if (directive == ".param") return Space::param;
  return std::nullopt;
}

std::uint64_t initial_bits(const Operand& literal, Type type) {
  if (type.of != Type::Class::real) return literal.value;
  if (literal.kind == (type.bytes == 4 ? Operand::Kind::f32 : Operand::Kind::f64)) {
    return literal.value;
  }
  const double value = literal.kind == Operand::Kind::f64 ? std::bit_cast<double>(literal.value)
                       : literal.kind == Operand::Kind::f32
                           ? std::bit_cast<float>(static_cast<std::uint32_t>(literal.value))
                           : static_cast<double>(static_cast<std::int64_t>(literal.value));
  return type.bytes == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                         : std::bit_cast<std::uint64_t>(value);
}

}  // namespace

bool Parser::at_declaration() const { return lexer_.at(".reg") || space_named(lexer_.peek().text); }

Parser::Declaration Parser::parse_declaration() {
  if (!at_declaration()) lexer_.fail("a state space");
  Declaration declaration;
  Variable& variable = declaration.variable;
  declaration.is_register = lexer_.at(".reg");
  variable.space = space_named(lexer_.next().text).value_or(Space::generic);
  bool has_type = false;
  bool describes_pointee = false;
  while (lexer_.peek().text.starts_with('.')) {
    if (lexer_.accept(".align")) {
      const std::uint32_t alignment = parse_count(lexer_);
      if (!std::has_single_bit(alignment)) lexer_.fail("an alignment that is a power of two");
      if (!describes_pointee) variable.alignment = alignment;
    } else if (lexer_.accept(".attribute")) {
      skip_group("(", ")");
    } else if (lexer_.at(".v2") || lexer_.at(".v4")) {
      declaration.components = lexer_.next().text[2] - '0';
    } else if (lexer_.accept(".ptr")) {
      describes_pointee = true;
      if (space_named(lexer_.peek().text)) lexer_.next();
    } else if (const auto type = type_named(lexer_.peek().text.substr(1))) {
      variable.type = *type;
      has_type = true;
      lexer_.next();
    } else {
      lexer_.fail("a type");
    }
  }
  if (!has_type) lexer_.fail("a type");
  variable.bytes = variable.type.bytes * std::max(declaration.components, 1U);
  variable.alignment = std::max(variable.alignment, static_cast<std::uint32_t>(variable.bytes));
  return declaration;
}

void Parser::parse_declarations(bool is_extern) {
  Declaration declaration = parse_declaration();
  declaration.variable.is_extern = is_extern;
  do {
    parse_declarator(declaration);
  } while (lexer_.accept(","));
  lexer_.expect(";");
}

std::string_view Parser::parse_declarator(const Declaration& declaration) {
  const std::string_view name = lexer_.expect(Token::Kind::word, "a name").text;
  Variable variable = declaration.variable;
  if (declaration.is_register) {
    if (declaration.components != 0) {
      scopes_.declare_vector(name, variable.type, declaration.components);
    } else if (lexer_.accept("<")) {
      scopes_.declare_registers(name, variable.type, parse_count(lexer_));
      lexer_.expect(">");
    } else {
      scopes_.declare_registers(name, variable.type, std::nullopt);
    }
    return name;
  }

  std::vector<std::uint64_t> extents;
  while (extents.size() < kMaxDimensions && lexer_.accept("[")) {
    extents.push_back(lexer_.at("]") ? 0 : parse_integer(lexer_));
    lexer_.expect("]");
  }
  if (declaration.components != 0) extents.push_back(declaration.components);
  // The bytes that each level of braces spans, the innermost first.
  std::vector<std::uint64_t> strides;
  variable.bytes = variable.type.bytes;
  std::ranges::reverse(extents);
  for (const std::uint64_t extent : extents) {
    if (variable.bytes != 0 && extent > kMaxVariableBytes / variable.bytes) {
      lexer_.fail("a smaller array");
    }
    strides.push_back(variable.bytes *= extent);
  }

  // A forward declaration and its definition are one variable, which may hold its own address.
  auto index = static_cast<std::uint32_t>(module_.variables.size());
  const Operand earlier = function_ ? Operand{} : scopes_.resolve(name, nullptr);
  if (earlier.kind == Operand::Kind::variable) {
    index = earlier.index;
    if (variable.is_extern) return name;
  } else {
    module_.variables.emplace_back();
  }
  scopes_.declare_variable(name, index);
  if (function_) function_->variables.push_back(index);
  variable.name = name;
  if (lexer_.accept("=")) {
    std::uint64_t offset = 0;
    parse_initialiser(variable, std::move(strides), offset);
    if (variable.bytes == 0) variable.bytes = offset;
    if (offset > variable.bytes) lexer_.fail("no more values than " + variable.name + " holds");
  }
  module_.variables[index] = std::move(variable);
  return name;
}

void Parser::parse_initialiser(Variable& variable, std::vector<std::uint64_t> strides,
                               std::uint64_t& offset) {
  if (!lexer_.at("{")) {
    parse_initial_value(variable, offset);
    offset += variable.type.bytes;
    return;
  }
  if (strides.empty()) lexer_.fail("a value");
  lexer_.next();
  const std::uint64_t end = offset + strides.back();
  strides.pop_back();
  if (!lexer_.at("}")) {
    do {
      parse_initialiser(variable, strides, offset);
    } while (lexer_.accept(","));
  }
  lexer_.expect("}");
  offset = std::max(offset, end);
}

void Parser::parse_initial_value(Variable& variable, std::uint64_t offset) {
  const std::uint8_t bytes = variable.type.bytes;
  if (bytes > 8 || offset > kMaxInitialBytes) lexer_.fail("a smaller initialiser");
  if (!at_constant(lexer_)) {
    variable.relocations.push_back({offset, bytes, 0, parse_initial_address()});
    return;
  }
  std::uint64_t bits = initial_bits(parse_constant(lexer_), variable.type);
  // 0xFF00(name) is one byte of an address.
  if (lexer_.accept("(")) {
    const auto shift = static_cast<std::uint8_t>(std::countr_zero(bits) % 64);
    if (at_constant(lexer_)) {
      bits = (parse_integer(lexer_) & bits) >> shift;
    } else {
      variable.relocations.push_back({offset, 1, shift, parse_initial_address()});
      bits = 0;
    }
    lexer_.expect(")");
  }
  variable.initial.resize(offset + bytes);
  for (unsigned i = 0; i < bytes; ++i) {
    variable.initial[offset + i] = static_cast<std::uint8_t>(bits >> (8 * i));
  }
}

Operand Parser::parse_initial_address() {
  const bool is_generic = lexer_.accept("generic");
  if (is_generic) lexer_.expect("(");
  Operand target = scopes_.resolve(lexer_.peek().text, nullptr);
  if (target.kind != Operand::Kind::variable && target.kind != Operand::Kind::function) {
    lexer_.fail("a number, a variable or a function");
  }
  target.text = lexer_.next().range;
  if (is_generic) lexer_.expect(")");
  if (lexer_.at("+") || lexer_.at("-")) target.value = parse_integer(lexer_);
  return target;
}

}  // namespace assay::ptx
