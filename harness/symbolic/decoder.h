#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "harness/symbolic/code.h"

namespace assay::symbolic {

// What the instructions of one function refer to.
struct Scope {
  const LoadedModule& module;
  const ptx::Function& function;
  std::map<std::uint32_t, Operand> variables;  // its parameters and local ones
};

// Turns one instruction into an op. Every modifier must be taken, or the instruction is refused.
class Decoder {
 public:
  Decoder(const Scope& scope, const ptx::Instruction& instruction);

  [[noreturn]] void refuse() const;
  void require(bool holds) const;
  void finish() const { require(modifiers_.empty()); }

  bool take(std::string_view modifier);
  // The place in the list of the one that is there.
  std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> modifiers);
  unsigned choose(std::initializer_list<std::string_view> modifiers);
  void drop_starting_with(std::string_view start);
  // The first that is left.
  ptx::Type take_type();
  ptx::Type take_integer_type();

  std::size_t operand_count() const { return instruction_.operands.size(); }
  const ptx::Operand& operand(std::size_t index) const;
  Operand resolve(const ptx::Operand& given, unsigned bits) const;

  // These add to the op's operands.
  void read(const ptx::Operand& given, unsigned bits) { op.in.push_back(resolve(given, bits)); }
  void read_number(std::uint64_t number, unsigned bits);
  void read_address(std::size_t index);
  void write(const ptx::Operand& given, unsigned bits, bool is_signed = false);
  // Operand 0, which may be a pair whose second half is a predicate. Returns whether it is one.
  bool write_with_predicate(unsigned bits);
  Operand carry_flag() const;

  // Operand 0 is a function of all the others, which have these widths.
  void compute(unsigned bits, std::initializer_list<unsigned> widths, Meaning meaning);

  Op op;

 private:
  const Scope& scope_;
  const ptx::Instruction& instruction_;
  std::vector<std::string_view> modifiers_;
};

constexpr unsigned bits_of(ptx::Type type) {
  return type.of == ptx::Type::Class::predicate ? 1 : 8 * type.bytes;
}

Operand register_operand(const ptx::Function& function, std::uint32_t index);

using InstructionSet = std::map<std::string_view, void (*)(Decoder&)>;

const InstructionSet& instruction_set();

// Each is in the file of that name in instructions/.
void add_arithmetic(InstructionSet& set);
void add_bits(InstructionSet& set);
void add_moves(InstructionSet& set);
void add_accesses(InstructionSet& set);
void add_control(InstructionSet& set);
void add_warp(InstructionSet& set);

}  // namespace assay::symbolic
