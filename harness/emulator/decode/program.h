#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/emulator/op.h"

namespace assay::emulator {

// Rows that every program has.
inline constexpr u32 kScratchRow = 2;  // and the next
// What to add to a local address of the kernel's frame to reach the running function's.
inline constexpr Reg kFrameRegister{4, 32};
inline constexpr u32 kFixedRows = 5;

// Special registers that are set when a warp starts. Each of the first four is x, y, then z.
enum class Special : u8 {
  thread = 0,
  block_size = 3,
  block = 6,
  grid_size = 9,
  lane = 12,
  warp,
  lanes_equal,
  lanes_less,
  lanes_less_equal,
  lanes_greater,
  lanes_greater_equal,
  multiprocessor,
  dynamic_shared_bytes,
  total_shared_bytes,
  workspace_high,  // the address of what the driver keeps for grid.sync(), or 0
  workspace_low,
  seed,  // of approximate results; PTX has no name for it
};

inline constexpr u32 kMultiprocessors = 4;
// What any function that calls another keeps on its stack, in order to return.
inline constexpr u32 kReturnBytes = 12;

// Words of a frame that hold a parameter or a result.
struct ParameterSlot {
  u32 word = 0, words = 0;
  // A caller may use a register instead: its place among the call's inputs or outputs.
  std::optional<u32> operand;
};

struct Signature {
  std::vector<ParameterSlot> parameters, results;
  bool matches(const Signature& other) const;
};

struct LocalVariable {
  std::string name;
  u32 frame_offset = 0, bytes = 0;  // among the function's locals
  u32 address = 0;                  // from the start of their segment
};

// A decoded function. Its frame holds its parameters and those of its calls, then its locals.
struct Routine {
  u32 function = 0;  // in the module
  u32 entry = 0;     // in Program::ops
  Signature signature;
  u32 parameter_bytes = 0, local_bytes = 0;
  u32 stack_bytes = 0;  // the least that its frame takes on a GPU
  std::vector<LocalVariable> locals;
  std::vector<Reg> registers;  // those that live from one block of code to another
  std::vector<u32> callees;    // the routines that it calls by name

  u32 parameter_words() const { return (parameter_bytes + 3) / 4; }
  u32 frame_words() const { return parameter_words() + (local_bytes + 3) / 4; }
};

struct CallSite {
  Signature signature;
  std::optional<u32> routine;  // none if the call is through a pointer
};

// A value among the kernel's parameters, which a row holds all through a launch.
struct ParameterRow {
  Reg reg;
  u32 offset = 0, bytes = 0;
  bool is_signed = false;
};

struct Unsupported {
  u32 instruction = 0;  // in the module
  u32 routine = 0;
  std::string reason;
};

// A kernel with everything that it can call. Each routine's code is laid out so that running the
// lanes with the lowest position first brings lanes together again as early as can be.
struct Program {
  std::string name, symbol;             // as the source has it, and mangled
  InstructionId first_instruction = 0;  // of the kernel
  std::vector<Op> ops;
  std::vector<Step> steps;        // one for each op; that of a guarded op stops
  std::vector<Routine> routines;  // the kernel is the first
  std::map<u32, u32> routine_of_function;
  std::vector<CallSite> calls;
  std::vector<std::vector<u32>> jump_tables;
  std::vector<Unsupported> unsupported;

  u32 rows = kFixedRows;
  std::vector<std::pair<Reg, u64>> constants;
  std::vector<std::pair<Reg, Special>> specials;
  std::vector<ParameterRow> parameters;

  KernelInfo info;
  std::vector<Buffer> shared_arrays;  // the dynamic one is first, and gets its size at launch
  std::optional<u32> reserved_array;  // the driver's own, which starts as zero
  u32 shared_bytes = 0;
  bool uses_clusters = false;
  bool is_recursive = false;  // by direct calls
  ptx::Tags tags;             // of the kernel

  // The ops that can follow the one that ends a block, within its routine.
  std::vector<u32> successors(const Op& op) const;
  // The first unsupported instruction in code that the kernel reaches through direct calls.
  const Unsupported* first_unsupported() const;
};

u32 shared_address(const Buffer& array);

// `addresses` has one for each of the module's variables, 0 unless it is global or constant.
Program build_program(const ptx::Module& module, InstructionId first_instruction,
                      std::span<const Address> addresses, u32 kernel);

}  // namespace assay::emulator
