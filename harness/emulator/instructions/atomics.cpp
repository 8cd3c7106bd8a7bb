#include "harness/emulator/access.h"
#include "harness/emulator/decode/builder.h"
#include "harness/emulator/filter/filtered_access.h"
#include "harness/emulator/instructions/conversions.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/integer_types.h"
#include "harness/emulator/instructions/taint_rules.h"
#include "harness/emulator/run/block.h"

// The inputs are the base address, then each element of b, then each of c.
namespace assay::emulator {
namespace atomics {
namespace {

template <class Change>
void run_atomic(Warp& warp, const Op& op, Change change) {
  if (op.may_signal && running(warp).pause()) return;
  const auto access = std::bit_cast<Access>(op.mode);
  const unsigned bytes = op.in[1].bits / 8;
  Addresses addresses;
  Packet before;
  update(warp, access, compute_addresses(warp, op.in[0], op.immediate, addresses), addresses,
         before, [&](unsigned lane, ptx::Space space, Packet& after) {
           std::array<Value, 8> values;
           const std::span elements(values.data(), access.size / bytes);
           for (unsigned i = 0; i < elements.size(); ++i) {
             elements[i] = before.get(access.size, lane, i * bytes, bytes);
           }
           if (!change(elements, lane, space)) return false;
           for (unsigned i = 0; i < elements.size(); ++i) {
             after.set(access.size, lane, i * bytes, bytes, elements[i]);
           }
           return true;
         });
  for (const unsigned lane : EachLane(warp.lanes)) {
    for (unsigned i = 0; i < op.out.size(); ++i) {
      warp.set(op.out[i], lane, before.get(access.size, lane, i * bytes, bytes));
    }
  }
}

void run_update(Warp& warp, const Op& op) {
  if (running(warp).block().filter && update_at_once(running(warp), op)) return;
  run_atomic(warp, op, [&](std::span<Value> elements, unsigned lane, ptx::Space space) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      Value& old = elements[i];
      const Value b = warp.get(op.in[1 + i], lane);
      const TaintRule::Lane both{
          {old.bits, b.bits}, {old.undefined, b.undefined}, 0, op.in[1].bits};
      const u64 undefined = (old.undefined | b.undefined) == 0 ? 0
                            : op.taint.rule != nullptr         ? op.taint.rule(both)
                                                               : ~u64{0};
      old = {op.update(old.bits, b.bits, 0, space), undefined,
             old.undefined != 0 ? old.origin : b.origin};
    }
    return true;
  });
}

void run_exchange(Warp& warp, const Op& op) {
  run_atomic(warp, op, [&](std::span<Value> elements, unsigned lane, ptx::Space /*space*/) {
    for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = warp.get(op.in[1 + i], lane);
    return true;
  });
}

void run_compare_and_swap(Warp& warp, const Op& op) {
  run_atomic(warp, op, [&](std::span<Value> elements, unsigned lane, ptx::Space /*space*/) {
    bool equal = true, surely_different = false;
    Value doubt;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const Value old = elements[i];
      const Value key = warp.get(op.in[1 + i], lane);
      const u64 undefined = old.undefined | key.undefined;
      equal &= old.bits == key.bits;
      surely_different |= ((old.bits ^ key.bits) & ~undefined) != 0;
      // Padding beside a narrow value is compared with itself, having been loaded from there.
      const bool is_padding =
          old.undefined == key.undefined && undefined != low_bits(op.in[1].bits);
      if (undefined != 0 && !is_padding) doubt = old.undefined != 0 ? old : key;
    }
    if (doubt.undefined != 0 && !surely_different) {
      warp.report_undefined(lane, doubt.origin, Use::branch);
    }
    for (std::size_t i = 0; equal && i < elements.size(); ++i) {
      elements[i] = warp.get(op.in[1 + elements.size() + i], lane);
    }
    return equal;
  });
}

void emit_atomic(Decoder& d, Op op, unsigned bits, unsigned value_operands) {
  const bool is_reduction = d.instruction().opcode == "red";
  const auto vector = d.take_one_of({"v2", "v4", "v8"});
  const unsigned size = bits / 8 << (vector ? *vector + 1 : 0);
  const Access access{.space = take_space(d),
                      .size = static_cast<u8>(size),
                      .order = take_order(d).value_or(Order::relaxed),
                      .scope = take_scope(d).value_or(Scope::device),
                      .reduction = is_reduction};
  d.take("L2::cache_hint");
  const std::size_t first = is_reduction ? 0 : 1;
  const AddressOperand place = d.address(d.operand(first), access.space);
  op.in = {place.base};
  for (unsigned i = 1; i <= value_operands; ++i) {
    const Inputs elements = source_elements(d, d.operand(first + i), bits);
    if (size < 2 || size > 16 || (vector && value_operands > 1) ||
        elements.size() * elements[0].bits != 8 * size) {
      d.refuse();
    }
    for (const Reg in : elements) op.in.push_back(in);
  }
  if (!is_reduction && d.operand(0).kind != ptx::Operand::Kind::sink) {
    op.out = destination_elements(d, d.operand(0), bits);
    if (op.out.size() * value_operands != op.in.size() - 1) d.refuse();
  }
  const ptx::Operand& result = d.operand(0);
  op.discards_result = op.out.size() == 0 || (result.kind == ptx::Operand::Kind::reg &&
                                              d.builder().is_named_once(result.index));
  op.may_signal = may_signal(access);
  op.mode = std::bit_cast<u32>(access);
  op.immediate = place.offset;
  d.emit(op);
}

enum Name : u8 { add, bit_and, bit_or, bit_xor, increment, decrement, min, max, exchange, swap };

template <Name Does, class T = u64>
u64 apply(u64 old, u64 b, u64 /*c*/, ptx::Space /*space*/) {
  switch (Does) {
    case add:
      return old + b;
    case bit_and:
      return old & b;
    case bit_or:
      return old | b;
    case bit_xor:
      return old ^ b;
    case increment:
      return old >= b ? 0 : old + 1;
    case decrement:
      return old == 0 || old > b ? b : old - 1;
    default:
      return (static_cast<T>(old) < static_cast<T>(b)) == (Does == min) ? old : b;
  }
}

template <Name Does>
AtomicUpdate extreme_of(ptx::Type type) {
  return !type.is_signed() ? apply<Does> : type.bytes == 4 ? apply<Does, s32> : apply<Does, s64>;
}

bool decode(Decoder& d) {
  const auto name =
      d.take_one_of({"add", "and", "or", "xor", "inc", "dec", "min", "max", "exch", "cas"});
  const ptx::Type type = d.take_type();
  if (!name || !type.is_integer()) return false;
  if (*name >= exchange) {
    emit_atomic(d, {.run = name == swap ? run_compare_and_swap : run_exchange}, bits_of(type),
                name == swap ? 2 : 1);
    return true;
  }
  const std::array<AtomicUpdate, exchange> updates = {
      apply<add>,       apply<bit_and>,   apply<bit_or>,         apply<bit_xor>,
      apply<increment>, apply<decrement>, extreme_of<min>(type), extreme_of<max>(type)};
  constexpr std::array<TaintRule::Rule, exchange> kRules = {taint::through_sum, taint::through_and,
                                                            taint::through_or, taint::through_xor};
  emit_atomic(d, {.run = run_update, .taint = {.rule = kRules[*name]}, .update = updates[*name]},
              bits_of(type), 1);
  return type.bytes == 4 || type.bytes == 8;
}

}  // namespace
}  // namespace atomics

void decode_atomic(Decoder& decoder, AtomicUpdate update, unsigned bits) {
  atomics::emit_atomic(decoder, {.run = atomics::run_update, .update = update}, bits, 1);
}

void add_atomic_family(InstructionSet& set) {
  set.add("atom", atomics::decode);
  set.add("red", atomics::decode);
}

}  // namespace assay::emulator
