#include <fmt/format.h>

#include "harness/emulator/checkers/hangs.h"
#include "harness/emulator/checkers/stack.h"
#include "harness/emulator/lanewise.h"
#include "harness/emulator/run/collectives.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

u32 frame_register_value(const Context& context) { return 2 * context.depth << kSegmentBits; }

template <VectorUnit Unit>
[[gnu::always_inline]] inline void copy_parameters(RunningWarp& warp, LaneMask lanes,
                                                   std::span<const ParameterSlot> to,
                                                   const Context& to_frame,
                                                   std::span<const ParameterSlot> from,
                                                   const Context& from_frame) {
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i].operand || from[i].operand) continue;
    for (u32 word = 0; word < to[i].words; ++word) {
      warp.local.copy<Unit>(to_frame.first_word + to[i].word + word,
                            from_frame.first_word + from[i].word + word, lanes, warp.live);
    }
  }
}

const auto kCopyParameters = best_clone([](auto unit) { return &copy_parameters<unit()>; });

void pass_registers(RunningWarp& warp, LaneMask lanes, const Op& call, const Context& callee) {
  const std::vector<ParameterSlot>& arguments =
      warp.program().calls[call.mode].signature.parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].operand) continue;
    const u32 first = callee.first_word + callee.routine->signature.parameters[i].word;
    for (const unsigned lane : EachLane(lanes)) {
      const Value value = warp.get(call.in[*arguments[i].operand], lane);
      for (u32 word = 0; word < arguments[i].words; ++word) {
        warp.local.set(first + word, lane,
                       {value.bits >> 32 * word, value.undefined >> 32 * word, value.origin});
      }
    }
  }
}

void return_registers(RunningWarp& warp, const Op& call, const Context& callee) {
  const std::vector<ParameterSlot>& results = warp.program().calls[call.mode].signature.results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].operand) continue;
    const u32 first = callee.first_word + callee.routine->signature.results[i].word;
    for (const unsigned lane : EachLane(warp.lanes)) {
      Value value;
      for (u32 word = 0; word < results[i].words; ++word) {
        const Value part = warp.local.written(first + word, lane)
                               ? warp.local.get(first + word, lane)
                               : Value{0, low_bits(32)};
        value.bits |= part.bits << 32 * word;
        value.undefined |= part.undefined << 32 * word;
        if (part.undefined != 0) value.origin = part.origin;
      }
      warp.set(call.out[*results[i].operand], lane, value);
    }
  }
}

}  // namespace

void RunningWarp::send(LaneMask leaving, Position to) {
  if (leaving == 0) return;
  if (leaving == split().lanes) {
    split().at = to;
    return;
  }
  WarpSplit parted = split();
  parted.lanes = leaving;
  parted.at = to;
  split().lanes &= ~leaving;
  splits.push_back(parted);
}

void RunningWarp::follow_flow(const Op& op) {
  if (block_->abandoned) return;
  send(split().lanes & ~lanes, {at.context, op.otherwise});
  if (lanes == 0) return;
  switch (op.flow) {
    case Op::Flow::loop:
      watch_lap(*this);
      [[fallthrough]];
    case Op::Flow::jump:
      split().at.pc = op.target;
      break;
    case Op::Flow::table:
      return jump_by_table(op);
    case Op::Flow::call:
      return call(op);
    default:
      // The mode tells exit from ret.
      return op.mode != 0 || at.context->parent == nullptr ? exit_lanes() : return_to_caller();
  }
}

void RunningWarp::jump_by_table(const Op& op) {
  require_defined(op.in[0], Use::branch);
  const std::vector<u32>& table = program_->jump_tables[op.mode];
  const Row& choices = registers.rows()[op.in[0].row];
  for (LaneMask left = lanes; left != 0 && !block_->abandoned;) {
    const u32 choice = choices[first_lane(left)];
    if (choice >= table.size()) {
      fail(finding(Kind::crash,
                   fmt::format("{} takes entry {} of a table of {} branches",
                               describe(first_lane(left)), choice, table.size()),
                   "Give the switch a case for every value that can reach it."));
    }
    const LaneMask same = left & lanes_equal_to(choices, choice);
    send(same, {at.context, table[choice]});
    left &= ~same;
  }
}

void RunningWarp::call(const Op& op) {
  const CallSite& site = program_->calls[op.mode];
  if (!site.routine) require_defined(op.in[0], Use::branch);
  for (LaneMask left = lanes; left != 0 && !block_->abandoned;) {
    LaneMask same = left;
    const Routine* callee = site.routine ? &program_->routines[*site.routine] : nullptr;
    const Address address = bits(op.in[0], first_lane(left));
    if (!site.routine) {
      for (const unsigned lane : EachLane(left)) {
        if (bits(op.in[0], lane) != address) same &= ~lane_bit(lane);
      }
      const auto function = static_cast<u32>((address - kFunctionWindow) / 16);
      const auto found = program_->routine_of_function.find(function);
      if (found != program_->routine_of_function.end() && function_address(function) == address &&
          found->second != 0) {
        callee = &program_->routines[found->second];
      }
    }
    if (callee == nullptr || !callee->signature.matches(site.signature)) {
      fail(finding(
          Kind::crash,
          fmt::format("{} calls {}", describe(first_lane(left)),
                      callee == nullptr ? fmt::format("{:#x}, which is no device function", address)
                                        : "a function with other parameters than it passes"),
          "A function pointer, or an object with virtual functions, must be made on the "
          "device and called with its own type."));
    }
    enter(op, *callee, same);
    left &= ~same;
  }
}

void RunningWarp::enter(const Op& op, const Routine& callee, LaneMask callers) {
  Context* frame = grid_->calls.enter(at, callee);
  check_stack(*this, *frame, first_lane(callers));
  local.open_frame(frame->first_word, callee.frame_words(), callers);
  kCopyParameters(*this, callers, callee.signature.parameters, *frame,
                  program_->calls[op.mode].signature.parameters, *at.context);
  if (op.in.size() > 1) pass_registers(*this, callers, op, *frame);
  if (frame->reenters) {
    for (const unsigned lane : EachLane(callers)) {
      for (const Reg reg : callee.registers) saved_registers_[lane].push_back(get(reg, lane));
    }
  }
  registers.fill(kFrameRegister, callers == live ? kAllLanes : callers,
                 frame_register_value(*frame));
  send(callers, {frame, callee.entry});
}

void RunningWarp::return_to_caller() {
  const Context& frame = *at.context;
  const Op& call_op = program_->ops[frame.call];
  kCopyParameters(*this, lanes, program_->calls[call_op.mode].signature.results, *frame.parent,
                  frame.routine->signature.results, frame);
  if (frame.reenters) {
    const std::vector<Reg>& own = frame.routine->registers;
    for (const unsigned lane : EachLane(lanes)) {
      std::vector<Value>& saved = saved_registers_[lane];
      const std::size_t first = saved.size() - own.size();
      for (std::size_t i = 0; i < own.size(); ++i) set(own[i], lane, saved[first + i]);
      saved.resize(first);
    }
  }
  if (call_op.out.size() != 0) return_registers(*this, call_op, frame);
  registers.fill(kFrameRegister, lanes_to_write(), frame_register_value(*frame.parent));
  split().at = {frame.parent, call_op.otherwise};
}

void RunningWarp::announce_path() {
  path_ = split().lanes;
  // Lanes on their way out touch nothing.
  if (block_->filter && !op().only_exits) {
    const bool is_whole = path_ == (live | block_->exited[index_]);
    block_->filter->time().follow_path(index_, is_whole ? kAllLanes : path_);
  }
  grid_->announce(&Observer::path_changed, event(path_));
}

void RunningWarp::exit_lanes() {
  grid_->announce(&Observer::exited, event(lanes));
  if (split().last_store.context != nullptr) departures.push_back({lanes, split().last_store});
  split().lanes = 0;
  live &= ~lanes;
  block_->exited[index_] |= lanes;
  if (live == 0) --block_->live_warps;
  grid_->note_exit();
  complete_collectives(*this);
  release_barriers(*block_);
}

}  // namespace assay::emulator
