#include "harness/symbolic/block.h"

#include <fmt/core.h>

namespace assay::symbolic {

Block::Block(Machine& machine, LoadedModule& module, std::uint32_t kernel, const Launch& launch,
             Dim3 index, Accesses& accesses)
    : machine_(machine), module_(module), launch_(launch), index_(index), accesses_(accesses) {
  const Frame first(kernel, routine_of(module, kernel, machine.lines));
  for (unsigned thread = 0; thread < launch.block.volume(); ++thread)
    threads_.emplace_back(machine.graph, machine.memory, thread, first);
  machine.ordering.begin_block(threads_.size());
}

void Block::run() {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (unsigned warp = 0; warp < warps(); ++warp) {
      has_moved |= run_warp(warp);
      arrive_at_barrier(warp);
      has_moved |= release_barriers();
    }
  }
  for (const Thread& thread : threads_) {
    for (const Path& path : thread.paths) {
      if (thread.is_whole() || path.op().kind == Op::Kind::end) continue;
      machine_.line = path.op().line;
      throw Refusal("whether a thread reaches a barrier or a shuffle depends on the data");
    }
  }
  for (const Thread& thread : threads_) {
    if (thread.has_ended()) continue;
    machine_.line = thread.paths.front().op().line;
    throw Refusal("threads wait for each other at different barriers or shuffles");
  }
}

bool Block::run_warp(unsigned warp) {
  for (bool has_moved = false;; has_moved = true) {
    const Group group = furthest_behind(warp);
    if (group.empty()) {
      if (release_collectives(warp)) continue;
      return has_moved;
    }
    const Op::Kind first = group.front()->op().kind;
    run_basic_block(warp, group);
    for (Path* path : group) {
      Thread& thread = *path->thread;
      thread.join_paths();
      if (!thread.is_whole()) continue;
      const Path& whole = thread.paths.front();
      if (whole.stack.size() == 1 && whole.op().kind == Op::Kind::end) thread.paths.clear();
    }
    if (first == Op::Kind::collective) release_collectives(warp);
  }
}

Block::Group Block::furthest_behind(unsigned warp) {
  Group group;
  for (unsigned thread = warp * kLanes; thread < end_of(warp); ++thread) {
    for (Path& path : threads_[thread].paths) {
      if (path.waits) continue;
      const int order = group.empty() ? 0 : compare_places(path, *group.front());
      if (order < 0) group.clear();
      if (order <= 0) group.push_back(&path);
    }
  }
  return group;
}

void Block::run_basic_block(unsigned warp, const Group& group) {
  const std::vector<Op>& ops = group.front()->frame().routine->ops;
  if (machine_.progress != nullptr) machine_.progress->fetch_add(1, std::memory_order_relaxed);
  // Finding these paths costs more than a short loop that only some inputs never leave.
  constexpr std::uint64_t kCostOfPartedPaths = 2 * kLanes;
  if (!group.front()->thread->is_whole())
    machine_.instructions_left -= std::min(machine_.instructions_left, kCostOfPartedPaths);
  for (std::uint32_t index = group.front()->frame().next;; ++index) {
    const Op& op = ops[index];
    if (op.line != 0) machine_.graph.set_line(machine_.line = op.line);
    if (machine_.instructions_left < group.size())
      throw OutOfBudget("the code runs too many instructions");
    machine_.instructions_left -= group.size();
    if (machine_.lockstep && op.kind != Op::Kind::compute) {
      std::uint32_t together = 0;
      for (const Path* path : group)
        together |= path->thread->is_whole() ? 1U << path->thread->index() % kLanes : 0;
      machine_.ordering.synchronize_lanes(warp, together);
    }
    if (op.kind == Op::Kind::collective && !op.has_mask) return run_in_lockstep(warp, group);
    for (Path* path : group) {
      if (path->is_ruled_out) continue;
      path->frame().next = index;
      try {
        run_op(*path, op);
      } catch (const Refusal& refusal) {
        if (path->thread->is_whole()) throw;
        rule_out(*path, refusal.what());
      }
    }
    if (op.ends_block()) return;
  }
}

void Block::branch(Path& path, const Op& op, const Value& condition) {
  if (!op.target_in_loop || condition.is_known()) {
    if (Path* rest = path.thread->branch(path, condition, op.targets[0]))
      rest->frame().next = op.targets[1];
    return;
  }
  const unsigned inside = *op.target_in_loop;
  const Value goes_on = bound_loop(path, inside == 0 ? condition : ~condition);
  if (Path* leaving = path.thread->branch(path, goes_on, op.targets[inside])) {
    leaving->frame().next = op.targets[1 - inside];
    leaving->rare_turns = 0;
  }
}

// Terms seldom show by themselves that a loop has ended. Unless few bits decide it, it runs a
// little longer than for the sample, and the solver must show that to be enough.
Value Block::bound_loop(Path& path, const Value& goes_on) {
  constexpr unsigned kMostRareTurns = 3, kMostTurnsOfFewBits = 256;
  const Value happens = path.thread->condition_of(path) & goes_on;
  if (happens.is_known()) return happens;
  if (machine_.sample && (*machine_.sample)(happens.term()) != 0) return goes_on;
  const bool has_few_bits = table_of_comparison(machine_.graph, goes_on.term()).has_value();
  if (++path.rare_turns <= (has_few_bits ? kMostTurnsOfFewBits : kMostRareTurns)) return goes_on;
  machine_.forbid(happens,
                  "a loop whose count depends on the data runs longer than a proof follows");
  return {1, 0};
}

// No input may take this path, though only the solver can tell.
void Block::rule_out(Path& path, const std::string& reason) {
  machine_.forbid(path.thread->condition_of(path), reason);
  path.is_ruled_out = true;
}

void Block::run_op(Path& path, const Op& op) {
  if (op.kind == Op::Kind::call) return call(path, op);
  if (!op.waits()) {
    for (std::size_t i = 0; i < op.in.size(); ++i) in_[i] = read(path, op.in[i]);
  }
  const std::span in = std::span(in_).first(op.in.size());
  const std::span out = std::span(out_).first(op.out.size());
  switch (op.kind) {
    case Op::Kind::compute:
      if (op.meaning) write_all(path, op, op.meaning(in.data()));
      return;
    case Op::Kind::load:
    case Op::Kind::texture:
      op.kind == Op::Kind::load ? accesses_.load(path, op, in[0], out)
                                : accesses_.fetch_texel(path, op, in, out);
      for (std::size_t i = 0; i < out.size(); ++i) write(path, op.out[i], out[i]);
      return;
    case Op::Kind::store:
      return accesses_.store(path, op, in);
    case Op::Kind::atomic:
      return write_all(path, op, accesses_.update(path, op, in));
    case Op::Kind::refuse:
      throw Refusal(op.refusal);
    case Op::Kind::branch:
      return branch(path, op, machine_.followed(in[0]));
    case Op::Kind::jump_table: {
      const Value index = machine_.followed(in[0]), last = index.like(op.targets.size() - 1);
      machine_.forbid(path.thread->condition_of(path) & less(last, index),
                      "a jump leaves its table");
      for (std::size_t i = 0; i + 1 < op.targets.size(); ++i) {
        if (path.thread->branch(path, equal(index, index.like(i)), op.targets[i]) == nullptr)
          return;
      }
      path.frame().next = op.targets.back();
      return;
    }
    case Op::Kind::exit:
      path.stack.erase(path.stack.begin() + 1, path.stack.end());
      path.frame().next = path.frame().routine->ops.size() - 1;
      return;
    case Op::Kind::end:
      if (path.stack.size() > 1) return return_to_caller(path);
      [[fallthrough]];
    case Op::Kind::collective:
    case Op::Kind::barrier:
      path.waits = true;
      return;
    default:
      path.frame().next = op.targets[0];
  }
}

Value Block::read(Path& path, const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::reg: {
      Value& held = path.frame().registers[operand.index];
      if (!held.is_set()) held = {machine_.graph, machine_.graph.unknown(operand.register_bits)};
      if (operand.is_negated) return ~held;
      return held.width() == operand.bits ? held : resize(held, operand.bits);
    }
    case Operand::Kind::special:
      return {operand.bits, special(path.thread->index(), static_cast<Special>(operand.index))};
    case Operand::Kind::in_frame:
      return {operand.bits, (path.stack.size() << kFrameBits) + operand.number};
    default:
      return {operand.bits, operand.number};
  }
}

std::uint64_t Block::known(Path& path, const Operand& operand, const char* what) {
  const Value value = machine_.followed(read(path, operand));
  if (!value.is_known()) throw Refusal(fmt::format("{} depends on the data", what));
  return value.number();
}

void Block::write(Path& path, const Operand& operand, const Value& value) {
  if (operand.kind != Operand::Kind::reg) return;
  path.frame().registers[operand.index] = resize(value, operand.register_bits, operand.is_signed);
}

void Block::write_all(Path& path, const Op& op, const Value& results) {
  unsigned low = 0;
  for (const Operand& operand : op.out) {
    if (operand.kind == Operand::Kind::reg) write(path, operand, slice(results, low, operand.bits));
    low += operand.bits;
  }
}

std::uint64_t Block::special(unsigned thread, Special which) const {
  const Dim3 &block = launch_.block, &grid = launch_.grid;
  const std::uint32_t lane = thread % kLanes, own = 1U << lane, lower = own - 1;
  // In the order of Special.
  const std::array<std::uint32_t, 19> values = {thread % block.x,
                                                thread / block.x % block.y,
                                                thread / block.x / block.y,
                                                block.x,
                                                block.y,
                                                block.z,
                                                index_.x,
                                                index_.y,
                                                index_.z,
                                                grid.x,
                                                grid.y,
                                                grid.z,
                                                lane,
                                                own,
                                                lower,
                                                lower | own,
                                                ~(lower | own),
                                                ~lower,
                                                launch_.dynamic_shared_bytes};
  return values.at(static_cast<std::size_t>(which));
}

}  // namespace assay::symbolic
