#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/device/device.h"
#include "harness/ptx/module.h"
#include "harness/symbolic/value.h"

// PTX as the symbolic device runs it.
namespace assay::symbolic {

// Code that has no meaning here. The message is a clause, such as "the kernel traps".
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr unsigned kLanes = 32;

// Generic addresses. A process maps nothing here, so host code that follows one faults.
inline constexpr Address kSharedWindow = 0x2f00'0000'0000;
inline constexpr Address kLocalWindow = 0x2f10'0000'0000;
inline constexpr Address kKernelParameters = 0x2f20'0000'0000;
inline constexpr Address kFunctionWindow = 0x2f30'0000'0000;
inline constexpr Address kFirstGlobal = 0x3000'0000'0000;
// A local address is a frame's depth from 1, this bit for its parameters, and an offset.
inline constexpr unsigned kFrameBits = 24;
inline constexpr std::uint64_t kInParameters = 1 << 23;

constexpr bool in_window(Address address, Address window) { return (address ^ window) >> 32 == 0; }

enum class Special : std::uint8_t {
  thread_x,
  thread_y,
  thread_z,
  threads_x,
  threads_y,
  threads_z,
  block_x,
  block_y,
  block_z,
  blocks_x,
  blocks_y,
  blocks_z,
  lane,
  lanes_equal,
  lanes_less,
  lanes_at_most,
  lanes_greater,
  lanes_at_least,
  dynamic_shared_bytes
};

struct Operand {
  enum class Kind : std::uint8_t {
    sink,
    reg,
    number,
    special,
    in_frame  // the local address of a variable of the running call
  };
  Kind kind = Kind::sink;
  bool is_negated = false;
  bool is_signed = false;  // a result, as it is extended to its register
  unsigned bits = 0;       // as the instruction sees it
  unsigned register_bits = 0;
  std::uint32_t index = 0;  // a register's, a Special, or the size of a variable
  std::uint64_t number = 0;
};

using Operands = const Value*;
// Several results come side by side, the first lowest.
using Meaning = std::function<Value(Operands)>;

// The lanes that run one warp-wide instruction together.
struct Collective {
  terms::Graph* graph = nullptr;
  std::uint32_t lanes = 0;
  std::array<std::array<Value, 3>, kLanes> in;
};
using CollectiveMeaning = std::function<Value(const Collective&, unsigned lane)>;

struct Op {
  enum class Kind : std::uint8_t {
    compute,
    load,     // in: the address
    store,    // in: the address, then the values
    atomic,   // in: the address, then operands; `meaning` has the old value in the address's place
    texture,  // in: the handle and the index
    refuse,
    // The rest end a basic block.
    jump,
    branch,  // to targets[0] if in[0], or else to targets[1]
    jump_table,
    call,  // in: the function, then its arguments
    finish,
    exit,
    // These start one too, since a thread waits there until its paths have joined.
    collective,  // in: the mask, then operands
    barrier,     // in: its number, a count of threads, and a predicate
    end          // of a routine
  };
  enum class Barrier : std::uint8_t { wait, arrive, count, all, any };

  Kind kind = Kind::compute;
  std::uint32_t line = 0;  // in Lines
  std::vector<Operand> in, out;
  Meaning meaning;
  CollectiveMeaning collective_meaning;  // empty for __syncwarp
  std::vector<std::uint32_t> targets;
  std::optional<unsigned> target_in_loop;  // for a branch that is a loop's only way out
  ptx::Space space = ptx::Space::generic;
  std::uint64_t offset = 0;
  bool is_read_only = false;  // through a cache that does not see this launch's stores
  bool may_poll = false;
  // Equal for atomics whose order does not matter. 0 if it does, or if the result is used.
  std::uint16_t reduction = 0;
  bool has_mask = false;
  Barrier barrier = Barrier::wait;
  std::string refusal;

  bool ends_block() const { return kind >= Kind::jump; }
  bool waits() const { return kind >= Kind::collective; }
};

// A function. Its ops are in an order in which lanes and paths that part meet again if the one that
// is furthest behind always runs. The last is the only `end`, and all that end a block have
// targets.
struct Routine {
  std::vector<Op> ops;
  std::vector<Operand> parameters, results;
  std::uint32_t registers = 0;
  std::uint32_t lasting_registers = 0;  // the first so many; the others are dead between blocks
  std::uint64_t local_bytes = 0, parameter_bytes = 0;
};

// Numbers the source lines, for the graph's tags. 0 is an unknown line.
class Lines {
 public:
  std::uint32_t number_of(const ptx::SourceLine& source);
  const std::vector<ptx::SourceLine>& all() const { return all_; }

 private:
  std::vector<ptx::SourceLine> all_{1};
  std::map<std::pair<std::string, int>, std::uint32_t> numbers_;
};

struct LoadedModule {
  ptx::Module parsed;
  // By variable: generic for global and constant ones, and within its window for a shared one.
  std::vector<Address> addresses;
  std::map<std::uint32_t, Routine> routines;  // by function, once it has been called
};

constexpr Address function_address(std::uint32_t index) {
  return kFunctionWindow + 16 * Address{index};
}

std::vector<KernelInfo::Parameter> parameters_of(const ptx::Module& module,
                                                 const ptx::Function& kernel);

// An instruction that has no meaning becomes an op that refuses, so it matters only if it is run.
const Routine& routine_of(LoadedModule& module, std::uint32_t function, Lines& lines);

}  // namespace assay::symbolic
