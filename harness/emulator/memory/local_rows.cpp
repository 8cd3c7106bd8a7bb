#include "harness/emulator/memory/local_rows.h"

#include <utility>

#include "harness/emulator/access.h"
#include "harness/emulator/lanewise.h"
#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {
namespace local_rows {
namespace {

constexpr u32 kNoWord = ~u32{0};

[[gnu::always_inline]] inline u32 word_at(const Context& context, u32 address, u32 size) {
  const FramePart* part = find_frame_part(context, address);
  if (part == nullptr || (address & (size - 1)) != 0) return kNoWord;
  const u32 offset = address - part->start;
  if (u64{offset} + size > part->bytes) return kNoWord;
  return part->first_word + (part->start % 4 + offset) / 4;
}

[[gnu::always_inline]] inline u32 first_word(const RunningWarp& warp, const Op& op, Access access) {
  const bool is_generic = access.space == ptx::Space::generic;
  const Reg base = op.in[0];
  const Address first = warp.bits(base, first_lane(warp.lanes));
  const Address address = first + op.immediate;
  if (is_generic && !in_window(address, kLocalWindow)) return kNoWord;
  // Lanes that run together have the same in each fixed row.
  if (base.row >= kFixedRows) {
    const Row* rows = warp.registers.rows() + base.row;
    LaneMask same =
        lanes_equal_to(rows[0], static_cast<u32>(first)) & ~warp.registers.tainted(base.row);
    if (is_generic && base.wide()) same &= lanes_equal_to(rows[1], static_cast<u32>(first >> 32));
    if ((warp.lanes & ~same) != 0) return kNoWord;
  }
  return word_at(*warp.at.context, static_cast<u32>(address), access.size);
}

[[gnu::always_inline]] inline void load(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  const auto access = std::bit_cast<Access>(op.mode);
  u32 word = first_word(warp, op, access);
  if (word == kNoWord) return op.fallback(warp, op);
  for (u32 i = 0; i < access.size / 4U; ++i) {
    if (!warp.local.defined(word + i, warp.lanes)) return op.fallback(warp, op);
  }
  for (const Reg out : op.out) {
    warp.write_row(out.row, warp.local.row(word++));
    if (out.wide()) warp.write_row(out.row + 1, warp.local.row(word++));
    warp.registers.tainted()[out.row] &= ~warp.lanes;
  }
}

[[gnu::always_inline]] inline void store(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  u32 word = first_word(warp, op, std::bit_cast<Access>(op.mode));
  if (word == kNoWord) return op.fallback(warp, op);
  const auto values = std::span(op.in).subspan(1);
  for (const Reg in : values) {
    if ((warp.registers.tainted(in.row) & warp.lanes) != 0) return op.fallback(warp, op);
  }
  const LaneMask lanes = warp.lanes_to_write();
  for (const Reg in : values) {
    const Row* rows = warp.registers.rows() + in.row;
    warp.local.set_row(word++, rows[0], lanes);
    if (in.wide()) warp.local.set_row(word++, rows[1], lanes);
  }
}

// What a shortcut's address is.
enum class Base : u8 { parameter, local, generic };

template <Base Kind>
[[gnu::always_inline]] inline u32 word_of(const Row* rows, const Step& step, LaneMask live,
                                          const Context& context, u32 size) {
  if constexpr (Kind == Base::parameter) {
    const u32 offset = step.in[2] - segment_start(1);
    return offset + size <= context.parameters.bytes ? context.first_word + offset / 4 : kNoWord;
  }
  const Row* base = rows + step.in[0];
  constexpr unsigned kHigh = Kind == Base::generic ? 1 : 0;
  const u32 low = base[0][first_lane(live)], high = base[kHigh][first_lane(live)];
  const Address address = (low | u64{high} << 32) + step.immediate();
  if (Kind == Base::generic && !in_window(address, kLocalWindow)) return kNoWord;
  u32 differs = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const u32 counts = (live & kLaneBits[lane]) != 0 ? ~u32{0} : 0;
    differs |= ((base[0][lane] ^ low) | (base[kHigh][lane] ^ high)) & counts;
  }
  return differs == 0 ? word_at(context, static_cast<u32>(address), size) : kNoWord;
}

template <VectorUnit Unit, Base Kind, u32 Words, bool Stores>
[[gnu::always_inline]] inline const Step* shortcut(Row* rows, const Step* step, LaneMask* tainted,
                                                   LaneMask live, Warp* warp) {
  if (warp == nullptr || ((tainted[step->in[0]] | tainted[step->in[1]]) & live) != 0) return step;
  LocalMemory& local = running(*warp).local;
  const u32 word = word_of<Kind>(rows, *step, live, *running(*warp).at.context, 4 * Words);
  if (word == kNoWord) return step;
  if constexpr (Stores) {
    for (u32 i = 0; i < Words; ++i) local.set_row<Unit>(word + i, rows[step->in[1] + i], kAllLanes);
  } else {
    if (!local.defined(word, live) || !local.defined(word + Words - 1, live)) return step;
    for (u32 i = 0; i < Words; ++i) copy_row<Unit>(rows[step->out + i], &local.row(word + i));
    tainted[step->out] = 0;
  }
  return step[1].kernel(rows, step + 1, tainted, live, warp);
}

template <Base Kind, u32 Words>
Step::Kernel shortcut_for(bool stores) {
  return stores ? best_clone([](auto unit) { return &shortcut<unit(), Kind, Words, true>; })
                : best_clone([](auto unit) { return &shortcut<unit(), Kind, Words, false>; });
}

template <Base Kind>
Step::Kernel shortcut_for(bool stores, bool is_wide) {
  return is_wide ? shortcut_for<Kind, 2>(stores) : shortcut_for<Kind, 1>(stores);
}

Step::Kernel shortcut_for(const Op& op, Access access, bool stores) {
  const Reg base = op.in[0], value = stores ? op.in[1] : op.out[0];
  if (8 * access.size != value.bits) return nullptr;
  if (access.space == ptx::Space::generic)
    return base.wide() ? shortcut_for<Base::generic>(stores, value.wide()) : nullptr;
  const bool is_parameter = base.row == kFrameRegister.row && op.immediate % access.size == 0 &&
                            op.immediate - segment_start(1) < kMaxSegmentBytes;
  return is_parameter ? shortcut_for<Base::parameter>(stores, value.wide())
                      : shortcut_for<Base::local>(stores, value.wide());
}

}  // namespace
}  // namespace local_rows

Op with_local_rows(Op op) {
  const auto access = std::bit_cast<Access>(op.mode);
  const bool stores = op.out.size() == 0;
  if ((access.space != ptx::Space::local && access.space != ptx::Space::generic) ||
      !(stores ? op.in[1].bits >= 32 : has_whole_outputs(op)))
    return op;
  op.fallback = std::exchange(op.run, stores ? Clones<local_rows::store>::up_to_avx2()
                                             : Clones<local_rows::load>::up_to_avx2());
  op.shortcut = local_rows::shortcut_for(op, access, stores);
  return op;
}

}  // namespace assay::emulator
