#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <stdexcept>

#include "harness/emulator/lanes.h"

// An instruction is decoded once, into one or more ops that each work on 32 lanes.
namespace assay::emulator {

class Warp;
struct Op;

// A register, temporary, constant or special register, seen as so many bits.
struct Reg {
  u32 row : 25 = 0;  // row 0 always holds zero
  u32 bits : 7 = 0;  // 1, 8, 16, 32 or 64; 0 if there is no register

  explicit operator bool() const { return bits != 0; }
  bool wide() const { return bits == 64; }
  // The low bits alone.
  Reg low(unsigned count) const { return {row, std::min<u32>(bits, count) & 127U}; }
};

template <std::size_t Capacity>
class RegList {
 public:
  RegList() = default;
  RegList(std::initializer_list<Reg> regs) : RegList(std::span(regs.begin(), regs.size())) {}
  explicit RegList(std::span<const Reg> regs) {
    for (const Reg reg : regs) push_back(reg);
  }

  void push_back(Reg reg) { regs_.at(size_++) = reg; }
  std::size_t size() const { return size_; }
  // Past the end there is no register.
  Reg operator[](std::size_t i) const { return regs_[i]; }
  Reg* begin() { return regs_.data(); }
  Reg* end() { return regs_.data() + size_; }
  const Reg* begin() const { return regs_.data(); }
  const Reg* end() const { return regs_.data() + size_; }

 private:
  std::array<Reg, Capacity> regs_{};
  u32 size_ = 0;
};

using Inputs = RegList<10>;
using Outputs = RegList<8>;

// The compact form of an op that computes one register from at most four, lane by lane, or that has
// a shortcut.
struct Step {
  // Computes all 32 lanes and jumps to the next step's kernel, which processors predict far better
  // than calls from one loop. Returns the first step that has no work of this kind, or whose inputs
  // are tainted in the `live` lanes. With no `warp`, a shortcut is no such work.
  using Kernel = const Step* (*)(Row* rows, const Step* step, LaneMask* tainted, LaneMask live,
                                 Warp* warp);
  static const Step* stop(Row* /*rows*/, const Step* step, LaneMask* /*tainted*/, LaneMask /*live*/,
                          Warp* /*warp*/) {
    return step;
  }

  // Runs this step alone, whatever is tainted.
  void run_alone(Row* rows, LaneMask* tainted) const {
    const std::array<Step, 2> steps = {*this, Step{}};
    kernel(rows, steps.data(), tainted, 0, nullptr);
  }

  u64 immediate() const { return in[2] | u64{in[3]} << 32; }  // of a shortcut

  Kernel kernel = stop;
  u32 out = 0;
  std::array<u32, 4> in{};
  u32 mode = 0;
};

// Which bits of a computed result are undefined, when some bits of its inputs are. By default, all.
struct TaintRule {
  struct Lane {
    std::array<u64, 4> bits, undefined;  // of each input
    u32 mode;
    unsigned width;  // of the first input, in bits
  };
  using Rule = u64 (*)(const Lane& lane);

  // Bit i is set if the op only moves, copies or drops the bits of input i, as a shift does with
  // its first. That is exact in lanes whose other inputs are defined.
  u8 moved = 0;
  // For the other lanes.
  Rule rule = nullptr;
};

// The lanes of a warp-wide operation, once all have arrived, perhaps at different instructions.
struct WarpCollective {
  LaneMask lanes = 0;
  u32 mode = 0;
  std::array<PerLane<Value>, 3> in;   // garbage for lanes that take no part
  std::array<PerLane<Value>, 2> out;  // to be set for `lanes`
  u32 poison = 0;
  Origin absent = 0;  // for a value taken from a lane that takes no part
};

// Works on the lanes in Warp::lanes, of which there is at least one.
using Handler = void (*)(Warp& warp, const Op& op);
// What an atomic leaves in memory. `c` is always 0.
using AtomicUpdate = u64 (*)(u64 old, u64 b, u64 c, ptx::Space space);
using CollectiveFunction = void (*)(WarpCollective& collective);

struct Op {
  // How an op ends a run of straight code.
  enum class Flow : u8 { next, jump, table, loop, call, leave };

  Handler run = nullptr;
  // A handler touches no registers but these, and reads its inputs before it writes an output,
  // since they may share rows. It writes every output, in every one of its lanes.
  Outputs out;
  Inputs in;
  u32 mode = 0;  // these two are the handler's own
  u64 immediate = 0;

  // The rest is set by the decoder.
  Reg guard;
  bool guard_negated = false;
  Flow flow = Flow::next;
  bool signed_result = false;
  u8 result_bits = 0;
  u8 visible_outputs = 0;  // bit i: out[i] is a register of the PTX, and no predicate
  bool begins_instruction : 1 = false;
  bool in_toolkit : 1 = false;  // no line of its inlining is in a user's file
  bool only_exits : 1 = false;
  bool ignores_mask_in_lockstep : 1 = false;
  bool is_weak_transfer : 1 = false;     // a load or store that no wait can be made of
  bool skips_straight_code : 1 = false;  // a guarded jump past ops that neither wait nor branch
  bool may_signal : 1 = false;           // an atomic or volatile access, perhaps to global memory
  bool is_far_from_signal : 1 = false;
  bool relays_acquire : 1 = false;
  bool discards_result : 1 = false;  // an atomic whose old value nothing reads
  InstructionId instruction = 0;
  u32 target = 0, otherwise = 0;  // where a jump goes if its guard holds, and if not
  Step::Kernel kernel = nullptr;  // instead of `run`
  // Does the usual case of `run` within straight code, or else stops there with nothing changed.
  // Its step has the first output, two inputs and the immediate.
  Step::Kernel shortcut = nullptr;
  TaintRule taint;
  CollectiveFunction collective = nullptr;
  AtomicUpdate update = nullptr;
  Handler fallback = nullptr;  // if `run` knows only the usual case
};

}  // namespace assay::emulator
