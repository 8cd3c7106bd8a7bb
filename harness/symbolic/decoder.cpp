#include "harness/symbolic/decoder.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::symbolic {
namespace {

// In the order of Special.
constexpr auto kSpecialNames = std::to_array<std::string_view>(
    {"%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%ctaid.x", "%ctaid.y",
     "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "%lanemask_eq", "%lanemask_lt",
     "%lanemask_le", "%lanemask_gt", "%lanemask_ge", "%dynamic_smem_size"});

Operand number_operand(std::uint64_t number, unsigned bits) {
  return {.kind = Operand::Kind::number, .bits = bits, .number = number};
}

}  // namespace

const InstructionSet& instruction_set() {
  static const InstructionSet set = [] {
    InstructionSet all;
    for (const auto add :
         {add_arithmetic, add_bits, add_moves, add_accesses, add_control, add_warp})
      add(all);
    return all;
  }();
  return set;
}

Operand register_operand(const ptx::Function& function, std::uint32_t index) {
  const unsigned bits = bits_of(function.registers[index].type);
  return {.kind = Operand::Kind::reg, .bits = bits, .register_bits = bits, .index = index};
}

Decoder::Decoder(const Scope& scope, const ptx::Instruction& instruction)
    : scope_(scope),
      instruction_(instruction),
      modifiers_(instruction.modifiers.begin(), instruction.modifiers.end()) {}

void Decoder::refuse() const {
  throw Refusal(fmt::format("a proof has no meaning for '{}'",
                            ptx::display_text(scope_.module.parsed, instruction_)));
}

void Decoder::require(bool holds) const {
  if (!holds) refuse();
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view& modifier : modifiers) {
    if (take(modifier)) return &modifier - modifiers.begin();
  }
  return std::nullopt;
}

unsigned Decoder::choose(std::initializer_list<std::string_view> modifiers) {
  if (const std::optional<unsigned> found = take_one_of(modifiers)) return *found;
  refuse();
}

void Decoder::drop_starting_with(std::string_view start) {
  std::erase_if(modifiers_, [&](std::string_view modifier) { return modifier.starts_with(start); });
}

ptx::Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<ptx::Type> type = ptx::type_named(modifier)) {
      take(modifier);
      return *type;
    }
  }
  refuse();
}

ptx::Type Decoder::take_integer_type() {
  const ptx::Type type = take_type();
  require(type.is_integer() && type.bytes <= 8);
  return type;
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  require(index < operand_count());
  return instruction_.operands[index];
}

Operand Decoder::resolve(const ptx::Operand& given, unsigned bits) const {
  using Given = ptx::Operand::Kind;
  require(!given.negated || (given.kind == Given::reg && bits == 1));
  switch (given.kind) {
    case Given::reg: {
      Operand reg = register_operand(scope_.function, given.index);
      require(given.name.empty());
      reg.bits = bits == 0 ? reg.bits : bits;
      reg.is_negated = given.negated;
      return reg;
    }
    case Given::integer:
      // Where a float is wanted, an integer stands for its value and not for its bits.
      require(std::ranges::none_of(instruction_.modifiers, [](const std::string& modifier) {
        return modifier == "f32" || modifier == "f64";
      }));
      return number_operand(bits == 1 ? std::uint64_t{given.value != 0} : given.value, bits);
    case Given::f32:
    case Given::f64:
      require(bits == (given.kind == Given::f32 ? 32 : 64));
      return number_operand(given.value, bits);
    case Given::function:
      return number_operand(function_address(given.index), bits);
    case Given::special: {
      const auto* found = std::ranges::find(kSpecialNames, given.name);
      require(found != kSpecialNames.end());
      return {.kind = Operand::Kind::special,
              .bits = bits,
              .index = static_cast<std::uint32_t>(found - kSpecialNames.begin())};
    }
    case Given::variable: {
      const auto own = scope_.variables.find(given.index);
      Operand address = own != scope_.variables.end()
                            ? own->second
                            : number_operand(scope_.module.addresses[given.index], bits);
      address.bits = bits;
      address.number += given.value;
      return address;
    }
    default:
      refuse();
  }
}

void Decoder::read_number(std::uint64_t number, unsigned bits) {
  op.in.push_back(number_operand(number, bits));
}

void Decoder::read_address(std::size_t index) {
  const ptx::Operand& address = operand(index);
  require(address.kind == ptx::Operand::Kind::address && address.elements.size() == 1);
  const ptx::Operand& base = address.elements[0];
  read(base, base.kind == ptx::Operand::Kind::reg ? 0 : 64);
  op.offset = address.value;
  if (base.kind == ptx::Operand::Kind::variable && op.space == ptx::Space::generic)
    op.space = scope_.module.parsed.variables[base.index].space;
}

void Decoder::write(const ptx::Operand& given, unsigned bits, bool is_signed) {
  const bool is_sink = given.kind == ptx::Operand::Kind::sink;
  require(is_sink || (given.kind == ptx::Operand::Kind::reg && !given.negated));
  op.out.push_back(is_sink ? Operand{.bits = bits} : resolve(given, bits));
  op.out.back().is_signed = is_signed;
}

bool Decoder::write_with_predicate(unsigned bits) {
  const bool is_pair = operand(0).kind == ptx::Operand::Kind::pair;
  write(is_pair ? operand(0).elements[0] : operand(0), bits);
  if (is_pair) write(operand(0).elements[1], 1);
  return is_pair;
}

Operand Decoder::carry_flag() const {
  return {.kind = Operand::Kind::reg,
          .bits = 1,
          .register_bits = 1,
          .index = static_cast<std::uint32_t>(scope_.function.registers.size())};
}

void Decoder::compute(unsigned bits, std::initializer_list<unsigned> widths, Meaning meaning) {
  require(operand_count() == widths.size() + 1);
  write(operand(0), bits);
  for (const unsigned& width : widths) read(operand(1 + (&width - widths.begin())), width);
  op.meaning = std::move(meaning);
}

}  // namespace assay::symbolic
