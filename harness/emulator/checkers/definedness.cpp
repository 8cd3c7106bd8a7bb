#include "harness/emulator/checkers/definedness.h"

#include <fmt/format.h>

#include <set>

#include "harness/emulator/checkers/tile_padding.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

constexpr auto kUseNames = std::to_array<std::string_view>(
    {"an address", "a branch", "a member mask", "a barrier's operand", "what it prints"});
constexpr u32 kMovedResultRow = 8;

// Runs the op's own kernel on the undefined bits of the inputs that it moves.
void move_undefined_bits(RowFile& registers, const Op& op, std::array<Row, 10>& rows) {
  const Step step{.kernel = op.kernel, .out = kMovedResultRow, .in = {0, 2, 4, 6}, .mode = op.mode};
  for (std::size_t i = 0; i < op.in.size(); ++i) {
    const Reg in = op.in[i];
    for (u32 half = 0; half < (in.wide() ? 2U : 1U); ++half) {
      Row& row = rows[2 * i + half];
      if ((op.taint.moved >> i & 1) == 0) {
        row = registers.rows()[in.row + half];
        continue;
      }
      row.fill(0);
      const LaneMask tainted = registers.tainted(in.row);
      if (tainted != 0) copy_lanes(row, registers.undefined()[in.row + half], tainted);
    }
  }
  std::array<LaneMask, 10> untainted{};
  step.run_alone(rows.data(), untainted.data());
}

// A result that is narrower than its register is extended, and so are its undefined bits.
u64 extend_undefined(const Op& op, u64 undefined) {
  undefined &= low_bits(op.result_bits);
  const bool sign_is_undefined = op.signed_result && undefined >> (op.result_bits - 1) != 0;
  return sign_is_undefined ? undefined | ~low_bits(op.result_bits) : undefined;
}

void undefine(Warp& warp, Reg reg, Origin origin) {
  const u64 poison = running(warp).machine().settings.poison * u64{0x0101010101010101};
  RowFile& registers = warp.registers;
  registers.fill(reg, warp.lanes, poison & low_bits(reg.bits));
  registers.tainted()[reg.row] |= warp.lanes;
  Row bits;
  bits.fill(static_cast<u32>(low_bits(reg.bits)));
  copy_lanes(registers.undefined()[reg.row], bits, warp.lanes);
  if (reg.wide()) copy_lanes(registers.undefined()[reg.row + 1], bits, warp.lanes);
  if (warp.lanes == kAllLanes) return registers.origins(reg.row).fill(origin);
  for (const unsigned lane : EachLane(warp.lanes)) registers.origins(reg.row)[lane] = origin;
}

}  // namespace

LaneMask propagate_undefined(RunningWarp& warp, const Op& op, LaneMask tainted) {
  RowFile& registers = warp.registers;
  // Most of what a sampled launch reads was never computed, so it tracks whole lanes alone.
  if (warp.grid().sampling) {
    registers.undefine_every_bit(op.out[0]);
    return tainted;
  }
  std::array<Row, 10> moved;
  if (op.taint.moved != 0) move_undefined_bits(registers, op, moved);
  const Reg out = op.out[0];
  const Reg result{kScratchRow, out.bits};
  LaneMask still_tainted = 0;
  for (const unsigned lane : EachLane(tainted)) {
    TaintRule::Lane inputs{.mode = op.mode, .width = op.in[0].bits};
    unsigned undefined_inputs = 0;
    Origin origin = 0;
    for (std::size_t i = op.in.size(); i-- > 0;) {
      const Value value = registers.get(op.in[i], lane);
      inputs.bits[i] = value.bits;
      inputs.undefined[i] = value.undefined;
      if (value.undefined == 0) continue;
      undefined_inputs |= 1U << i;
      origin = value.origin;
    }
    u64 undefined = 0;
    if ((undefined_inputs & ~op.taint.moved) != 0) {
      undefined = extend_undefined(op, op.taint.rule ? op.taint.rule(inputs) : ~u64{0});
    } else if (undefined_inputs != 0) {
      undefined = RowFile::join(&moved[kMovedResultRow], out, lane);
    }
    if (const Value guard = registers.get(op.guard, lane); guard.undefined != 0) {
      const Value before = registers.get(out, lane);
      undefined |= before.undefined | (before.bits ^ registers.bits(result, lane));
      origin = guard.origin;
      if ((guard.bits != 0) == op.guard_negated) registers.set(result, lane, {before.bits});
    }
    undefined &= low_bits(out.bits);
    if (undefined == 0) continue;
    registers.set_undefined(out, lane, undefined, origin);
    still_tainted |= lane_bit(lane);
  }
  return still_tainted;
}

void undefine_register(Warp& warp, const Op& op) {
  undefine(warp, op.out[0],
           warp.new_origin("a variable that this thread had not set",
                           "Give the variable a value on every path, in every thread."));
}

void undefine_carry_flag(Warp& warp, const Op& op) {
  undefine(warp, op.out[0],
           warp.new_origin("a carry flag that no instruction had set",
                           "Start the chain with add.cc, sub.cc or mad.cc, in the same asm "
                           "statement as the instructions that use the carry."));
}

void Warp::check_defined(Reg reg, Use use) {
  for (const unsigned lane : EachLane(registers.tainted(reg.row) & lanes)) {
    const Value value = get(reg, lane);
    if (value.undefined != 0) report_undefined(lane, value.origin, use);
  }
  // One report is enough: what follows from this use is not a further fault.
  if (!running(*this).grid().sampling) registers.tainted()[reg.row] &= ~lanes;
}

void Warp::report_undefined(unsigned lane, Origin origin, Use use) {
  RunningWarp& self = running(*this);
  if (self.grid().sampling) {
    if (use == Use::address || use == Use::output) return;
    return self.abandon_block();
  }
  if (use == Use::branch && is_look_back_padding(self, origin)) return;
  const auto use_index = static_cast<std::size_t>(use);
  if (self.grid().is_repeat(Kind::undefined_value, self.instruction_at(self.at), use_index)) return;
  Finding found = finding(
      Kind::undefined_value,
      fmt::format("an undefined value decides {} in {}", kUseNames[use_index], describe(lane)), "");
  self.machine().origins.explain(origin, self.machine().modules, found);
  report(std::move(found));
}

std::vector<UndefinedBytes> find_undefined_bytes(const Machine& machine, Region& region, u64 offset,
                                                 u64 count) {
  std::vector<UndefinedBytes> runs;
  std::optional<InstructionId> last_store;
  std::set<InstructionId> explained;
  const auto add = [&](u64 at, u64 length, const UndefinedStore* store) {
    const auto instruction = store ? std::optional(store->instruction) : std::nullopt;
    if (!runs.empty() && runs.back().range.end == region.start + at && instruction == last_store) {
      runs.back().range.end += length;
      return;
    }
    last_store = instruction;
    runs.push_back({{region.start + at, region.start + at + length}, store != nullptr});
    if (store == nullptr || !explained.insert(store->instruction).second) return;
    runs.back().finding = machine.modules.finding(
        store->instruction, Kind::undefined_value,
        fmt::format("thread {} of block {} stores an undefined value at {}+{}", store->thread,
                    store->block, region.buffer.name, at),
        "");
    machine.origins.explain(store->origin, machine.modules, runs.back().finding);
  };
  region.settle(offset, count);
  const u64 end = offset + count;
  for (u64 at = offset; (at += region.run_length(at, end - at, true)) < end;) {
    const u64 stop = at + region.run_length(at, end - at, false);
    if (!region.has_undefined_stores()) add(at, stop - at, nullptr);
    for (; at < stop && region.has_undefined_stores(); ++at)
      add(at, 1, region.inspect(at, 0).store);
    at = stop;
  }
  return runs;
}

}  // namespace assay::emulator
