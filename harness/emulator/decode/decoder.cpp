#include "harness/emulator/decoder.h"

#include <cstdlib>

#include "harness/emulator/decode/builder.h"
#include "harness/emulator/decode/special_registers.h"
#include "harness/emulator/instructions/conversions.h"
#include "harness/emulator/memory/layout.h"
#include "harness/emulator/run/collectives.h"

namespace assay::emulator {
namespace {

constexpr std::size_t kMaxModifiers = 64;

bool negate_predicate(bool value) { return !value; }
u64 offset_from_frame(u32 frame, u32 offset) { return frame + offset; }

u64 literal_bits(const ptx::Operand& literal, unsigned bits) {
  if (literal.kind == ptx::Operand::Kind::f64 && bits == 32) {
    return std::bit_cast<u32>(static_cast<float>(std::bit_cast<double>(literal.value)));
  }
  // ptxas does not widen a 0f literal for an .f64 instruction: it takes the bits as they are.
  return bits == 1 ? u64{literal.value != 0} : literal.value;
}

Reg variable_address(Decoder& decoder, const ptx::Operand& variable, unsigned bits) {
  const AddressOperand place = decoder.builder().locate(variable.index).second;
  const u64 offset = place.offset + variable.value;
  if (bits < 64 && place.offset >> 32 != 0) decoder.refuse("this address needs 64 bits");
  if (place.base.row == 0) return decoder.constant(offset, bits);
  return decoder.computed(lanewise<offset_from_frame>(), {place.base, decoder.constant(offset)})
      .low(bits);
}

VectorUnit widest_vector_unit() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
      !__builtin_cpu_supports("fma")) {
    return VectorUnit::baseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return has_avx512 ? VectorUnit::avx512 : VectorUnit::avx2;
#else
  return VectorUnit::baseline;
#endif
}

}  // namespace

VectorUnit vector_unit() {
  static const VectorUnit unit = [] {
    const char* variable = std::getenv("ASSAY_VECTOR_UNIT");
    const std::string_view asked = variable == nullptr ? "" : variable;
    return std::min(widest_vector_unit(), asked == "baseline" ? VectorUnit::baseline
                                          : asked == "avx2"   ? VectorUnit::avx2
                                                              : VectorUnit::avx512);
  }();
  return unit;
}

Decoder::Decoder(FunctionBuilder& builder, const ptx::Instruction& instruction)
    : builder_(builder), instruction_(instruction) {
  if (instruction.modifiers.size() >= kMaxModifiers) refuse();
}

const ptx::Module& Decoder::module() const { return builder_.parent.module; }

void Decoder::refuse(std::string_view reason) const { throw UnsupportedError{std::string(reason)}; }

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::find(instruction_.modifiers, modifier) != instruction_.modifiers.end();
}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  if (auto* considered = builder_.parent.modifiers_considered) {
    for (const std::string_view modifier : modifiers) considered->emplace(modifier);
  }
  for (std::size_t i = 0; i < instruction_.modifiers.size(); ++i) {
    if ((taken_ >> i & 1) != 0) continue;
    const auto* found = std::ranges::find(modifiers, instruction_.modifiers[i]);
    if (found == modifiers.end()) continue;
    taken_ |= u64{1} << i;
    return static_cast<unsigned>(found - modifiers.begin());
  }
  return std::nullopt;
}

ptx::Type Decoder::take_type() {
  for (std::size_t i = 0; i < instruction_.modifiers.size(); ++i) {
    if ((taken_ >> i & 1) != 0) continue;
    if (const auto type = ptx::type_named(instruction_.modifiers[i])) {
      taken_ |= u64{1} << i;
      return *type;
    }
  }
  refuse();
}

void Decoder::take_all_starting_with(std::string_view prefix) {
  for (std::size_t i = 0; i < instruction_.modifiers.size(); ++i) {
    if (instruction_.modifiers[i].starts_with(prefix)) taken_ |= u64{1} << i;
  }
}

bool Decoder::all_taken() const { return taken_ == low_bits(instruction_.modifiers.size()); }

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) refuse("an operand is missing");
  return instruction_.operands[index];
}

Reg Decoder::source(const ptx::Operand& operand, unsigned bits) {
  using enum ptx::Operand::Kind;
  if (bits > 64 || (operand.negated && bits != 1)) refuse();
  switch (operand.kind) {
    case reg: {
      const Reg found = builder_.declared_register(operand.index);
      if (!operand.name.empty() || found.bits < bits) refuse("an operand has the wrong type");
      return operand.negated ? computed(lanewise<negate_predicate>(), {found}) : found.low(bits);
    }
    case special: {
      const Reg found = special_register(*this, operand.name);
      return found.bits < bits ? computed(conversion(32, false, 64), {found}) : found.low(bits);
    }
    case integer:
    case f32:
    case f64:
      return constant(literal_bits(operand, bits), bits);
    case variable:
      return variable_address(*this, operand, bits);
    case function:
      if (bits != 64) refuse("this address needs 64 bits");
      return constant(function_address(operand.index), bits);
    default:
      refuse("it cannot read '" + std::string(module().text_of(operand.text)) + "'");
  }
}

std::optional<u64> Decoder::known_value(const ptx::Operand& operand) const {
  if (operand.kind == ptx::Operand::Kind::integer) return operand.value;
  return operand.kind == ptx::Operand::Kind::reg ? builder_.only_value(operand.index)
                                                 : std::nullopt;
}

Reg Decoder::destination(const ptx::Operand& operand, unsigned sink_bits) {
  if (operand.kind == ptx::Operand::Kind::sink) return temporary(sink_bits);
  if (operand.kind != ptx::Operand::Kind::reg || !operand.name.empty() || operand.negated) {
    refuse("it cannot write '" + std::string(module().text_of(operand.text)) + "'");
  }
  return builder_.declared_register(operand.index);
}

AddressOperand Decoder::address(const ptx::Operand& operand, ptx::Space space) {
  if (operand.kind != ptx::Operand::Kind::address || operand.elements.size() != 1) {
    refuse("an address is expected");
  }
  const ptx::Operand& base = operand.elements.front();
  if (base.kind == ptx::Operand::Kind::variable) {
    auto [home, place] = builder_.locate(base.index);
    place.offset += operand.value;
    if (space == ptx::Space::generic) place.offset += window_of(home);
    return place;
  }
  const bool is_register = base.kind == ptx::Operand::Kind::reg;
  return {source(base, is_register ? builder_.declared_register(base.index).bits : 64),
          operand.value};
}

Reg Decoder::constant(u64 value, unsigned bits) { return builder_.parent.constant(value, bits); }

Reg Decoder::temporary(unsigned bits) { return builder_.new_register({}, bits); }

void Decoder::compute(const Computation& f, Reg out, const Inputs& in, TaintRule taint, u32 mode) {
  if (out.wide() != (f.result_bits == 64) || (out.bits == 1) != (f.result_bits == 1)) {
    if (out.bits < f.result_bits || f.result_bits == 1) refuse("an operand has the wrong type");
    const Reg narrow = computed(f, in, taint, mode);
    return compute(conversion(f.result_bits, f.signed_result, 64), out, {narrow}, {.moved = 1});
  }
  Op op{.out = {out}, .mode = mode, .kernel = f.kernel, .taint = taint};
  op.result_bits = static_cast<u8>(f.result_bits);
  op.signed_result = f.signed_result;
  for (const unsigned bits : f.input_bits) {
    if (bits == 0) continue;
    const Reg input = in[op.in.size()];
    if (!input || (bits == 64 && !input.wide())) refuse("an operand has the wrong type");
    op.in.push_back(input.low(bits));
  }
  emit(op);
}

void Decoder::compute(const Computation& f, TaintRule taint, u32 mode) {
  Inputs in;
  for (const unsigned bits : f.input_bits) {
    if (bits != 0) in.push_back(source(in.size() + 1, bits));
  }
  if (operand_count() != in.size() + 1) refuse("it has too many operands");
  compute(f, destination(operand(0), f.result_bits), in, taint, mode);
}

Reg Decoder::computed(const Computation& f, const Inputs& in, TaintRule taint, u32 mode) {
  const Reg result = temporary(f.result_bits);
  compute(f, result, in, taint, mode);
  return result;
}

void Decoder::move(Reg out, Reg in) {
  compute(conversion(in.bits, false, out.bits), out, {in}, {.moved = 1});
}

void Decoder::emit(Op op) { builder_.emit(op); }

void Decoder::collective(CollectiveFunction f, const Outputs& out, const Inputs& in,
                         Reg member_mask, u32 mode) {
  emit(collective_op(f, out, in, member_mask, mode));
}

}  // namespace assay::emulator
