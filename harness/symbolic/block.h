#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "harness/symbolic/accesses.h"
#include "harness/symbolic/machine.h"
#include "harness/symbolic/thread.h"

namespace assay::symbolic {

// One block of a launch. Its warps run in turn up to a barrier, and within a warp the paths that
// are furthest behind run together.
class Block {
 public:
  Block(Machine& machine, LoadedModule& module, std::uint32_t kernel, const Launch& launch,
        Dim3 index, Accesses& accesses);

  // Throws Refusal, OutOfBudget or TooManyTerms.
  void run();

 private:
  using Group = std::vector<Path*>;

  struct Barrier {
    std::uint32_t arrived = 0, waiting = 0;  // warps
    std::uint64_t threads = 0;               // that it waits for; 0 for all
    Ordering::Clock clock{};
  };

  // In block.cpp.
  bool run_warp(unsigned warp);
  Group furthest_behind(unsigned warp);
  void run_basic_block(unsigned warp, const Group& group);
  void run_op(Path& path, const Op& op);
  void branch(Path& path, const Op& op, const Value& condition);
  Value bound_loop(Path& path, const Value& goes_on);
  void rule_out(Path& path, const std::string& reason);
  Value read(Path& path, const Operand& operand);
  void write(Path& path, const Operand& operand, const Value& value);
  void write_all(Path& path, const Op& op, const Value& results);
  std::uint64_t special(unsigned thread, Special which) const;
  std::uint64_t known(Path& path, const Operand& operand, const char* what);

  // In calls.cpp.
  void call(Path& path, const Op& op);
  bool call_built_in(Path& path, const Op& op, const ptx::Function& callee);
  void return_to_caller(Path& path);
  std::vector<Cell> take_passed(Path& path, const Operand& from);
  void give_passed(Path& path, const Operand& to, std::vector<Cell> cells);

  // In barriers.cpp.
  std::uint32_t live_lanes(unsigned warp) const;
  Path* waiting_path(unsigned thread, Op::Kind kind);
  void run_in_lockstep(unsigned warp, const Group& group);
  void run_collective(const Group& group);
  bool release_collectives(unsigned warp);
  void arrive_at_barrier(unsigned warp);
  bool release_barriers();
  void release_barrier(const Barrier& barrier);

  unsigned warps() const { return (threads_.size() + kLanes - 1) / kLanes; }
  unsigned end_of(unsigned warp) const {
    return std::min<std::size_t>((warp + 1) * kLanes, threads_.size());
  }

  Machine& machine_;
  LoadedModule& module_;
  const Launch& launch_;
  const Dim3 index_;
  Accesses& accesses_;
  std::deque<Thread> threads_;
  std::map<std::uint64_t, Barrier> barriers_;
  std::uint32_t warps_at_barriers_ = 0;
  std::array<Value, 5> in_;  // the running op's operands
  std::array<Value, 4> out_;
};

}  // namespace assay::symbolic
