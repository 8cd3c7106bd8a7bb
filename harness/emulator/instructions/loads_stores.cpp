#include <cstring>

#include "harness/emulator/checkers/bounds.h"
#include "harness/emulator/decode/builder.h"
#include "harness/emulator/filter/filtered_access.h"
#include "harness/emulator/filter/shared_words.h"
#include "harness/emulator/instructions/conversions.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/integer_types.h"
#include "harness/emulator/memory/local_rows.h"
#include "harness/emulator/run/grid.h"

// The first input of a load or store is its base address, and the rest are what it stores. Its
// mode is an Access and its immediate the offset.
namespace assay::emulator {
namespace transfers {
namespace {

// Turns each lane's words into a row for each word, and back.
template <unsigned Words>
[[gnu::always_inline]] inline void to_rows(const u8* __restrict bytes, Row* __restrict rows) {
  std::array<u32, std::size_t{kLanes} * Words> words;
  std::memcpy(words.data(), bytes, sizeof words);
  for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 8
    for (unsigned word = 0; word < Words; ++word) rows[word][lane] = words[lane * Words + word];
  }
}

template <unsigned Words>
[[gnu::always_inline]] inline void from_rows(const Row* __restrict rows, u8* __restrict bytes) {
  std::array<u32, std::size_t{kLanes} * Words> words;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 8
    for (unsigned word = 0; word < Words; ++word) words[lane * Words + word] = rows[word][lane];
  }
  std::memcpy(bytes, words.data(), sizeof words);
}

// By the logarithm of the number of words.
const std::array kToRows = {Clones<to_rows<1>>::up_to_avx2(), Clones<to_rows<2>>::up_to_avx2(),
                            Clones<to_rows<4>>::up_to_avx2(), &Clones<to_rows<8>>::baseline};
const std::array kFromRows = {Clones<from_rows<1>>::up_to_avx2(),
                              Clones<from_rows<2>>::up_to_avx2(),
                              Clones<from_rows<4>>::up_to_avx2(), &Clones<from_rows<8>>::baseline};

using WordRows = std::array<Row, kMaxAccessBytes / 4>;

// For an op that has_whole_outputs().
void write_outputs(RunningWarp& warp, const Op& op, const Row* words) {
  for (const Reg out : op.out) {
    warp.write_row(out.row, *words++);
    if (out.wide()) warp.write_row(out.row + 1, *words++);
    warp.registers.tainted()[out.row] &= ~warp.lanes;
  }
}

// After write_outputs, for the packet's tainted lanes.
void write_undefined_outputs(RowFile& registers, const Op& op, const Packet& packet,
                             unsigned size) {
  WordRows words;
  kToRows[std::countr_zero(size / 4)](packet.undefined.data(), words.data());
  unsigned word = 0;
  for (const Reg out : op.out) {
    for (u32 half = 0; half < (out.wide() ? 2U : 1U); ++half, ++word) {
      copy_lanes(registers.undefined()[out.row + half], words[word], packet.tainted);
      // The origin is that of the first word that has undefined bits.
      const LaneMask fresh = packet.tainted & true_lanes(words[word]) & ~registers.tainted(out.row);
      for (const unsigned lane : EachLane(fresh))
        registers.origins(out.row)[lane] = packet.origins[lane][word];
      registers.tainted()[out.row] |= fresh;
    }
  }
}

// After read_inputs, for the lanes that it returned.
void read_undefined_inputs(RowFile& registers, const Op& op, LaneMask lanes, Packet& packet,
                           unsigned size) {
  WordRows words;
  unsigned word = 0;
  for (const Reg in : std::span(op.in).subspan(1)) {
    const LaneMask tainted = registers.tainted(in.row) & lanes;
    for (u32 half = 0; half < (in.wide() ? 2U : 1U); ++half, ++word) {
      words[word].fill(0);
      if (tainted == 0) continue;
      copy_lanes(words[word], registers.undefined()[in.row + half], tainted);
      packet.tainted |= true_lanes(words[word]);
      for (const unsigned lane : EachLane(tainted))
        packet.origins[lane][word] = registers.origins(in.row)[lane];
    }
  }
  kFromRows[std::countr_zero(size / 4)](words.data(), packet.undefined.data());
}

// Returns the lanes in which an input may be undefined.
[[gnu::noinline]] LaneMask read_inputs(const Warp& warp, const Op& op, Row* words) {
  LaneMask tainted = 0;
  for (const Reg in : std::span(op.in).subspan(1)) {
    *words++ = warp.registers.rows()[in.row];
    if (in.wide()) *words++ = warp.registers.rows()[in.row + 1];
    tainted |= warp.registers.tainted(in.row);
  }
  return tainted & warp.lanes;
}

Value extended(Value value, unsigned bits, bool is_signed) {
  if (!is_signed) return value;
  return {static_cast<u64>(sign_extend(value.bits, bits)),
          static_cast<u64>(sign_extend(value.undefined, bits)), value.origin};
}

template <class Element>
void write_narrow_outputs(RunningWarp& warp, const Op& op, const Packet& packet, unsigned size) {
  for (std::size_t i = 0; i < op.out.size(); ++i) {
    PerLane<Element> elements;
    if (op.out.size() == 1) {
      std::memcpy(elements.data(), packet.bytes.data(), sizeof elements);
    } else {
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        std::memcpy(&elements[lane], &packet.bytes[lane * size + i * sizeof(Element)],
                    sizeof(Element));
      }
    }
    Row low, high;
    for (unsigned lane = 0; lane < kLanes; ++lane)
      low[lane] = static_cast<u32>(s64{elements[lane]});
    warp.write_row(op.out[i].row, low);
    warp.registers.tainted()[op.out[i].row] &= ~warp.lanes;
    if (!op.out[i].wide()) continue;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      high[lane] = std::is_signed_v<Element> ? 0 - (low[lane] >> 31) : 0;
    }
    warp.write_row(op.out[i].row + 1, high);
  }
}

[[gnu::noinline]] void load_lane_by_lane(RunningWarp& warp, const Op& op) {
  const auto access = std::bit_cast<Access>(op.mode);
  Addresses addresses;
  Packet packet;
  load(warp, access, compute_addresses(warp, op.in[0], op.immediate, addresses), addresses, packet);
  const unsigned bytes = op.result_bits / 8;
  if (has_whole_outputs(op)) return write_whole_outputs(warp, op, packet, access.size);
  if (bytes == 1) {
    (op.signed_result ? write_narrow_outputs<s8> : write_narrow_outputs<u8>)(warp, op, packet,
                                                                             access.size);
  } else if (bytes == 2) {
    (op.signed_result ? write_narrow_outputs<s16> : write_narrow_outputs<u16>)(warp, op, packet,
                                                                               access.size);
  } else {
    (op.signed_result ? write_narrow_outputs<s32> : write_narrow_outputs<u32>)(warp, op, packet,
                                                                               access.size);
  }
  for (const unsigned lane : EachLane(packet.tainted)) {
    for (unsigned i = 0; i < op.out.size(); ++i) {
      const Value value = packet.get(access.size, lane, i * bytes, bytes);
      warp.set(op.out[i], lane, extended(value, op.result_bits, op.signed_result));
    }
  }
}

[[gnu::noinline]] void store_lane_by_lane(RunningWarp& warp, const Op& op) {
  const auto access = std::bit_cast<Access>(op.mode);
  const unsigned bytes = op.in[1].bits / 8;
  Packet packet;
  if (bytes >= 4) {
    WordRows words;
    const LaneMask tainted = read_inputs(warp, op, words.data());
    kFromRows[std::countr_zero(access.size / 4U)](words.data(), packet.bytes.data());
    if (tainted != 0) read_undefined_inputs(warp.registers, op, tainted, packet, access.size);
  } else {
    for (const unsigned lane : EachLane(warp.lanes)) {
      for (unsigned i = 0; i + 1 < op.in.size(); ++i) {
        packet.set(access.size, lane, i * bytes, bytes, warp.get(op.in[i + 1], lane));
      }
    }
  }
  Addresses addresses;
  store(warp, access, compute_addresses(warp, op.in[0], op.immediate, addresses), addresses,
        packet);
}

bool is_filtered(const RunningWarp& warp, const Op& op) {
  return warp.block().filter && std::bit_cast<Access>(op.mode).space != ptx::Space::local;
}

void run_load(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  if (op.may_signal && warp.pause()) return;
  if (!is_filtered(warp, op) || !load_at_once(warp, op)) load_lane_by_lane(warp, op);
}

void run_store(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  if (op.may_signal && warp.pause()) return;
  if (!is_filtered(warp, op) || !store_at_once(warp, op)) store_lane_by_lane(warp, op);
}

// A load of parameters or constants from one fixed address.
void run_fixed_load(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  const auto access = std::bit_cast<Access>(op.mode);
  const Region* region = warp.grid().region_at(op.immediate, warp.at.pc);
  if (region == nullptr || !region->holds(op.immediate, access.size) ||
      region->buffer.space != access.space ||
      region->run_length(op.immediate - region->start, access.size, true) != access.size) {
    return run_load(warp, op);
  }
  const u8* bytes = region->data() + (op.immediate - region->start);
  for (const Reg out : op.out) {
    Value value;
    std::memcpy(&value.bits, bytes, op.result_bits / 8);
    bytes += op.result_bits / 8;
    warp.registers.fill(out, warp.lanes, extended(value, op.result_bits, op.signed_result).bits);
  }
}

// Takes what loads and stores have in common. `element` gets the type of one element.
Access take_access(Decoder& d, ptx::Type& element) {
  Access access{.space = take_space(d)};
  if (const auto order = take_order(d)) {
    access.order = *order;
    access.scope = take_scope(d).value_or(Scope::system);
    d.take("mmio");
  } else if (d.take("volatile")) {
    access.order = Order::is_volatile;
  } else if (d.take_one_of({"cg", "cv"})) {
    access.order = Order::cached_globally;
  }
  d.take("weak");
  d.take_one_of({"ca", "cs", "lu", "wb", "wt"});
  d.take_all_starting_with("L1::");
  d.take_all_starting_with("L2::");
  const auto vector = d.take_one_of({"v2", "v4", "v8"});
  element = d.take_type();
  const unsigned size = element.bytes << (vector ? *vector + 1 : 0);
  if (size > kMaxAccessBytes || bits_of(element) == 1) d.refuse();
  access.size = static_cast<u8>(size);
  return access;
}

Op transfer_op(Decoder& d, Access& access, const ptx::Operand& address) {
  const AddressOperand place = d.address(address, access.space);
  const ptx::Operand& base = address.elements.front();
  if (access.space == ptx::Space::param && base.kind == ptx::Operand::Kind::variable) {
    access.space = d.builder().locate(base.index).first;
  }
  return {.in = {place.base},
          .mode = std::bit_cast<u32>(access),
          .immediate = place.offset,
          .is_weak_transfer = access.order == Order::weak,
          .may_signal = may_signal(access)};
}

// Each warp has the kernel's parameters in rows, so that straight code runs on through their loads.
bool move_parameters(Decoder& d, const Op& load, Access access, ptx::Type element) {
  ProgramBuilder& builder = d.builder().parent;
  const auto& parameters = builder.program.info.parameters;
  u64 offset = load.immediate - kParameterStart;
  if (access.space != ptx::Space::param || parameters.empty() || element.bytes > 8 ||
      offset > kMaxSegmentBytes ||
      offset + access.size > parameters.back().offset + parameters.back().size)
    return false;
  for (const Reg out : load.out) {
    d.move(out, builder.parameter(static_cast<u32>(offset), element, out.bits));
    offset += element.bytes;
  }
  return true;
}

bool decode_ld(Decoder& d) {
  ptx::Type type;
  Access access = take_access(d, type);
  access.non_coherent = d.take("nc") || d.instruction().opcode == "ldu";
  if (access.non_coherent) access.order = Order::weak;
  Op op = transfer_op(d, access, d.operand(1));
  const bool is_read_only =
      access.space == ptx::Space::param || access.space == ptx::Space::constant;
  const bool is_fixed = is_read_only && op.in[0].row == 0 && op.immediate % access.size == 0;
  op.run = is_fixed ? run_fixed_load : run_load;
  op.out = destination_elements(d, d.operand(0), bits_of(type));
  op.result_bits = static_cast<u8>(std::min(bits_of(type), 64U));
  op.signed_result = type.is_signed();
  if (access.space == ptx::Space::shared && op.is_weak_transfer && access.size == 4 &&
      type.bytes == 4 && !op.out[0].wide())
    op.shortcut = shared_word_load();
  if (!is_fixed || !move_parameters(d, op, access, type)) d.emit(with_local_rows(op));
  return op.out.size() * op.result_bits / 8 == access.size;
}

bool decode_st(Decoder& d) {
  ptx::Type type;
  Access access = take_access(d, type);
  Op op = transfer_op(d, access, d.operand(0));
  op.run = run_store;
  for (const Reg in : source_elements(d, d.operand(1), bits_of(type))) op.in.push_back(in);
  d.emit(with_local_rows(op));
  return (op.in.size() - 1) * op.in[1].bits / 8 == access.size;
}

}  // namespace
}  // namespace transfers

void write_whole_outputs(Warp& warp, const Op& op, const Packet& packet, unsigned size) {
  using namespace transfers;
  WordRows words;
  kToRows[std::countr_zero(size / 4)](packet.bytes.data(), words.data());
  write_outputs(running(warp), op, words.data());
  if (packet.tainted != 0) write_undefined_outputs(warp.registers, op, packet, size);
}

Op local_transfer(AddressOperand place, Reg reg, bool stores) {
  const Access access{.space = ptx::Space::local, .size = static_cast<u8>(reg.bits / 8)};
  Op op{.run = stores ? transfers::run_store : transfers::run_load,
        .in = {place.base},
        .mode = std::bit_cast<u32>(access),
        .immediate = place.offset,
        .result_bits = static_cast<u8>(reg.bits)};
  stores ? op.in.push_back(reg) : op.out.push_back(reg);
  return with_local_rows(op);
}

ptx::Space take_space(Decoder& decoder) {
  if (decoder.take("global")) return ptx::Space::global;
  if (decoder.take_one_of({"shared", "shared::cta"})) return ptx::Space::shared;
  if (decoder.take_one_of({"param", "param::entry", "param::func"})) return ptx::Space::param;
  if (decoder.take("local")) return ptx::Space::local;
  return decoder.take("const") ? ptx::Space::constant : ptx::Space::generic;
}

std::optional<Order> take_order(Decoder& decoder) {
  constexpr std::array kOrders = {Order::relaxed, Order::acquire, Order::release,
                                  Order::acquire_release};
  const auto index = decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel"});
  return index ? std::optional(kOrders[*index]) : std::nullopt;
}

std::optional<Scope> take_scope(Decoder& decoder) {
  const auto index = decoder.take_one_of({"cta", "gpu", "sys"});
  return index ? std::optional(static_cast<Scope>(*index)) : std::nullopt;
}

void add_memory_family(InstructionSet& set) {
  set.add("ld", transfers::decode_ld);
  set.add("ldu", transfers::decode_ld);
  set.add("st", transfers::decode_st);
}

}  // namespace assay::emulator
