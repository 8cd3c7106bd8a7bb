#pragma once

#include <any>
#include <list>
#include <string>
#include <string_view>

#include "harness/emulator/memory/row_file.h"
#include "harness/emulator/op.h"
#include "harness/model/finding.h"

namespace assay::emulator {

// What an undefined value must not decide.
enum class Use : u8 { address, branch, member_mask, barrier, output };

// A warp, as the handler of an op sees it. The scheduler's side is run/running_warp.h.
class Warp {
 public:
  LaneMask lanes = 0;  // those that run the present op
  RowFile registers;

  u64 bits(Reg reg, unsigned lane) const { return registers.bits(reg, lane); }
  Value get(Reg reg, unsigned lane) const { return registers.get(reg, lane); }
  void set(Reg reg, unsigned lane, const Value& value) { registers.set(reg, lane, value); }

  // Reports the running lanes in which `reg` is undefined.
  void require_defined(Reg reg, Use use) {
    if ((registers.tainted(reg.row) & lanes) != 0) check_defined(reg, use);
  }
  void report_undefined(unsigned lane, Origin origin, Use use);
  // For a value that the present op leaves undefined: "a cp.async that nothing has waited for".
  Origin new_origin(std::string_view description, std::string_view advice);

  u32 thread_index(unsigned lane) const;  // in its block
  // "thread 5 of block 2"
  std::string describe(unsigned lane) const;
  // An error at the present op's source line, with the instruction among its details.
  Finding finding(Kind kind, std::string message, std::string advice) const;
  void report(Finding finding);
  // Reports, and ends the launch with DeviceLost.
  [[noreturn]] void fail(Finding finding);

  // The running lanes are waiting in a loop of the kernel's own, so others should get a turn.
  // Volatile, relaxed and atomic reads say this by themselves.
  void polled(Address address);
  // Something changed, outside registers and memory, that may end such a loop.
  void changed_state();

  void print(std::string_view text);
  // Null if there is no such texture object.
  const Texture* texture(u64 handle) const;

  // A family's own state for this warp, made on first use and dropped when the warp ends.
  template <class T>
  T& state() {
    return find_state<T>(states_);
  }
  // The same for the warp's block.
  template <class T>
  T& block_state() {
    return find_state<T>(block_states());
  }

 protected:
  Warp() = default;
  std::list<std::any> states_;

 private:
  template <class T>
  static T& find_state(std::list<std::any>& states) {
    for (std::any& state : states) {
      if (T* found = std::any_cast<T>(&state)) return *found;
    }
    return states.emplace_back().emplace<T>();
  }

  std::list<std::any>& block_states();
  void check_defined(Reg reg, Use use);
};

}  // namespace assay::emulator
