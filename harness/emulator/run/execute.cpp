#include <utility>

#include "harness/emulator/checkers/definedness.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {

inline bool RunningWarp::choose_split() {
  if (live == 0) return false;
  if (splits.size() != 1 || splits.front().lanes == 0) return choose_among_splits();
  current_ = 0;
  return split().state == WarpSplit::State::ready && split().watch.stuck_at != grid_->epoch;
}

bool RunningWarp::can_run() { return !held && choose_split(); }

u64 RunningWarp::run(u64 quantum) {
  u64 ran = 0;
  turn_over_ = false;
  while (ran < quantum && !turn_over_ && !held && choose_split()) ran += run_split(quantum - ran);
  return ran;
}

void RunningWarp::merge_splits() {
  for (std::size_t i = 0; i < splits.size(); ++i) {
    WarpSplit& kept = splits[i];
    for (std::size_t j = i + 1; j < splits.size() && kept.lanes != 0; ++j) {
      WarpSplit& other = splits[j];
      if (other.lanes == 0 || other.at != kept.at || other.state != kept.state) continue;
      kept.lanes |= std::exchange(other.lanes, 0);
      kept.gives_way &= other.gives_way;
      kept.watch.stuck_at = LoopWatch::kNever;
      if (kept.last_store != other.last_store) kept.last_store = {};
    }
  }
  std::erase_if(splits, [](const WarpSplit& split) { return split.lanes == 0; });
}

bool RunningWarp::choose_among_splits() {
  const auto is_stuck = [&](const WarpSplit& split) {
    return split.watch.stuck_at == grid_->epoch;
  };
  merge_splits();
  const auto goes_first = [&](const WarpSplit& a, const WarpSplit& b) {
    if (program_->ops[b.at.pc].only_exits) return false;
    if (program_->ops[a.at.pc].only_exits) return true;
    return a.gives_way != b.gives_way ? b.gives_way : runs_before(a.at, b.at);
  };
  WarpSplit* best = nullptr;
  for (WarpSplit& candidate : splits) {
    if (candidate.state != WarpSplit::State::ready) continue;
    if (is_stuck(candidate) && !grid_->lockstep) continue;
    if (best == nullptr || goes_first(candidate, *best)) best = &candidate;
  }
  if (best == nullptr || is_stuck(*best)) return false;
  if (best->gives_way && !program_->ops[best->at.pc].only_exits) {
    for (WarpSplit& other : splits) other.gives_way = false;
  }
  current_ = best - splits.data();
  return true;
}

u64 RunningWarp::run_split(u64 quantum) {
  const LaneMask present = split().lanes;
  const bool is_traced = grid_->wants.instructions;
  const auto announce = [&](const Op& op) {
    if (op.begins_instruction)
      grid_->announce(&Observer::executed, WarpEvent{block_id_, index_, present, op.instruction});
  };
  const bool is_watched = is_traced || (is_alone_ && grid_->attempt->runs_in_order);
  // Lanes that have ended do not mind being written to.
  const bool unmasked = present == live && !grid_->wants.registers;
  const Step* steps = program_->steps.data();
  Warp* const for_shortcuts = is_watched ? nullptr : this;
  at = split().at;
  if (grid_->lockstep && present != path_) announce_path();
  interrupted_ = false;
  for (u64 ran = 1;; ++ran) {
    if (const Step* first = steps + at.pc; unmasked && first->kernel != Step::stop) {
      const Step* end =
          first->kernel(registers.rows(), first, registers.tainted(), live, for_shortcuts);
      if (end->kernel != Step::stop && grid_->sampling) end = compute_sampled(end, for_shortcuts);
      const auto count = end - first;
      if (is_traced)
        std::ranges::for_each(std::span(program_->ops).subspan(at.pc, count), announce);
      at.pc += count;
      ran += count;
    }
    const Op& next = op();
    if (is_watched) [[unlikely]] {
      if (is_traced) {
        announce(next);
      } else if (next.is_far_from_signal) {
        split().at = at;
        end_turn();
        return ran - 1;
      }
    }
    lanes = next.guard ? guarded_lanes(next, present) : present;
    if (next.flow == Op::Flow::next) {
      if (lanes != 0) run_op(next);
      if (interrupted_) return ran;
      ++at.pc;
    } else if (next.skips_straight_code && is_alone_ && lanes != 0 && lanes != present) {
      ran += run_skipped_code(next, present & ~lanes);
      if (!unmasked) {
        split().at = at;
        return ran;
      }
    } else if (!(unmasked && ran < quantum && jump_together(next))) {
      follow_flow(next);
      return ran;
    }
  }
}

// The same as to split and meet again, which costs far more.
u64 RunningWarp::run_skipped_code(const Op& branch, LaneMask staying) {
  const Position stored_at = split().last_store;
  lanes = staying;
  for (at.pc = branch.otherwise; at.pc + 1 != branch.target; ++at.pc) run_op(op());
  ++at.pc;
  if (split().last_store != stored_at) split().last_store = {};
  return branch.target - branch.otherwise;
}

bool RunningWarp::park() {
  if (!is_alone_ || lanes != live || splits.size() != 1 || !departures.empty() ||
      !grid_->observers.empty())
    return false;
  split().at = at;
  return held = is_parked = interrupted_ = true;
}

bool RunningWarp::pause() {
  if (!is_alone_ || grid_->attempt->atomics != nullptr) return false;
  has_signalled = grid_->attempt->runs_in_order;
  if (has_signalled) return false;
  split().at = at;
  ++grid_->paused_warps;
  return held = is_paused = interrupted_ = true;
}

void RunningWarp::pass_barrier() {
  held = is_parked = false;
  splits.front().go_on();
}

bool RunningWarp::jump_together(const Op& op) {
  if (turn_over_ || (lanes != 0 && lanes != live)) return false;
  if (lanes == 0) {
    at.pc = op.otherwise;
    return true;
  }
  // A lap that needs a closer look is left to follow_flow().
  const bool is_plain =
      op.flow == Op::Flow::jump || (op.flow == Op::Flow::loop && poll_signature == 0 &&
                                    split().watch.count_quiet_lap(grid_->epoch));
  if (is_plain) at.pc = op.target;
  return is_plain;
}

inline void RunningWarp::run_op(const Op& op) {
  if (op.kernel != nullptr) {
    compute_masked(op);
  } else {
    op.run(*this, op);
  }
  if (grid_->wants.registers && !interrupted_) announce_registers(op, lanes);
}

LaneMask RunningWarp::guarded_lanes(const Op& op, LaneMask present) {
  const LaneMask holds = true_lanes(registers.rows()[op.guard.row]);
  const LaneMask chosen = present & (op.guard_negated ? ~holds : holds);
  const LaneMask unsure = registers.tainted(op.guard.row) & present;
  if (unsure == 0) return chosen;
  // Guarded arithmetic is a selection: it decides a value, and nothing else.
  if (op.kernel != nullptr) return chosen | unsure;
  lanes = present;
  require_defined(op.guard, Use::branch);
  return block_->abandoned ? 0 : chosen;
}

void RunningWarp::compute_masked(const Op& op) {
  const Reg out = op.out[0];
  Row* rows = registers.rows();
  Step step = program_->steps[at.pc];
  LaneMask tainted = registers.tainted(op.guard.row);
  for (const u32 row : step.in) tainted |= registers.tainted(row);
  tainted &= lanes;
  step.out = kScratchRow;
  step.kernel = op.kernel;
  step.run_alone(rows, registers.tainted());
  if (tainted != 0) tainted = propagate_undefined(*this, op, tainted);
  write_row(out.row, rows[kScratchRow]);
  if (out.wide()) write_row(out.row + 1, rows[kScratchRow + 1]);
  registers.tainted()[out.row] = (registers.tainted(out.row) & ~lanes) | tainted;
}

// Most of a sampled launch computes on undefined values, so there straight code runs on past them.
const Step* RunningWarp::compute_sampled(const Step* step, Warp* for_shortcuts) {
  LaneMask* tainted = registers.tainted();
  for (;;) {
    const Step* end = step->kernel(registers.rows(), step, registers.unread_masks(), 0, nullptr);
    if (end == step) return end;
    for (const Op& op :
         std::span(program_->ops).subspan(step - program_->steps.data(), end - step)) {
      LaneMask inputs = 0;
      for (const u32 row : step->in) inputs |= tainted[row];
      tainted[step++->out] = inputs & live;
      if ((inputs & live) != 0) registers.undefine_every_bit(op.out[0]);
    }
    if (end->kernel == Step::stop) return end;
    step = end->kernel(registers.rows(), end, tainted, live, for_shortcuts);
  }
}

void RunningWarp::announce_registers(const Op& op, LaneMask written) {
  for (const unsigned i : EachLane(op.visible_outputs)) {
    PerLane<u32> narrow;
    PerLane<u64> wide;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      narrow[lane] = static_cast<u32>(wide[lane] = bits(op.out[i], lane));
    }
    const bool is_wide = op.out[i].wide();
    grid_->announce(&Observer::wrote_register,
                    RegisterEvent{{block_id_, index_, written, op.instruction},
                                  is_wide ? nullptr : narrow.data(),
                                  is_wide ? wide.data() : nullptr});
  }
}

void RunningWarp::suspend(WarpSplit::State state) {
  send(split().lanes & ~lanes, {at.context, at.pc + 1});
  split().at = at;
  split().state = state;
  interrupted_ = true;
}

void RunningWarp::resume(LaneMask waiting) {
  for (std::size_t i = 0, count = splits.size(); i < count; ++i) {
    if (splits[i].state == WarpSplit::State::ready || (splits[i].lanes & waiting) == 0) continue;
    if (splits[i].lanes == (splits[i].lanes & waiting)) {
      splits[i].go_on();
      continue;
    }
    const WarpSplit resumed{.lanes = splits[i].lanes & waiting,
                            .at = {splits[i].at.context, splits[i].at.pc + 1}};
    splits[i].lanes &= ~waiting;
    splits.push_back(resumed);
  }
}

}  // namespace assay::emulator
