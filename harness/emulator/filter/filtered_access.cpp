#include "harness/emulator/filter/filtered_access.h"

#include <cstring>

#include "harness/emulator/filter/row_kernels.h"
#include "harness/emulator/run/grid.h"
#include "harness/emulator/sampling/sample_recorder.h"

namespace assay::emulator {
namespace filtered {
namespace {

[[gnu::always_inline]] inline bool locate(RunningWarp& warp, const Op& op, Access form,
                                          WarpAccess& access) {
  const Reg reg = op.in[0];
  const LaneMask lanes = warp.lanes;
  if ((warp.registers.tainted(reg.row) & lanes) != 0) return false;
  const Row* rows = warp.registers.rows() + reg.row;
  const bool is_short = form.space == ptx::Space::shared;
  if (!is_short && (!reg.wide() || form.space == ptx::Space::param)) return false;
  const unsigned lane = first_lane(lanes);
  const Address address = is_short ? kSharedWindow + static_cast<u32>(rows[0][lane] + op.immediate)
                                   : (rows[0][lane] | u64{rows[1][lane]} << 32) + op.immediate;
  Region* region = nullptr;
  if (in_window(address, kSharedWindow)) {
    const u32 index = segment_of(static_cast<u32>(address));
    if (index < warp.block().shared.size()) region = warp.block().shared[index].get();
  } else if (!in_window(address, kLocalWindow) && !in_window(address, kParameterWindow)) {
    region = warp.grid().region_at(address, warp.at.pc);
  }
  if (region == nullptr || (region->start & (form.size - 1)) != 0) return false;
  const ptx::Space home = region->buffer.space;
  if (home == ptx::Space::constant ? access.kind != WarpAccess::Kind::read
                                   : form.space != home && form.space != ptx::Space::generic)
    return false;
  access.base = (address - region->start) & (0 - WarpAccess::kWindow);
  const Spread spread = kRowKernels.find_offsets(rows, is_short ? nullptr : rows + 1,
                                                 op.immediate - region->start - access.base, lanes,
                                                 form.size, &access.offsets);
  access.region = region;
  access.end = access.base + spread.greatest + form.size;
  access.lanes = lanes;
  access.size = form.size;
  access.contiguous = spread.flaws == 0;
  return (spread.flaws & Spread::kOutside) == 0 && access.base < region->buffer.size &&
         access.end <= region->buffer.size;
}

template <class Bits>
bool are_defined(Region::Bitmap defined, const WarpAccess& access) {
  auto all = static_cast<Bits>(~0U);
#pragma GCC unroll 8
  for (const u32 offset : access.offsets)
    all &= defined.bits_at<Bits>(access.base + offset).load(std::memory_order_relaxed);
  return all == static_cast<Bits>(~0U);
}

template <class Bits>
void define(Region::Bitmap defined, const WarpAccess& access) {
  defined.bias += access.base;
#pragma GCC unroll 8
  for (const u32 offset : access.offsets)
    defined.bits_at<Bits>(offset).store(static_cast<Bits>(~0U), std::memory_order_relaxed);
}

// The rows of registers that are whole words, in the order of those words in memory.
std::array<Row*, kMaxAccessBytes / 4> rows_of(RowFile& registers, std::span<const Reg> regs) {
  std::array<Row*, kMaxAccessBytes / 4> rows;
  std::size_t count = 0;
  for (const Reg reg : regs) {
    rows[count++] = registers.rows() + reg.row;
    if (reg.wide()) rows[count++] = registers.rows() + reg.row + 1;
  }
  return rows;
}

[[gnu::always_inline]] inline bool is_defined(const WarpAccess& access) {
  Region& region = *access.region;
  if (region.is_defined_below(access.end)) return true;
  if (access.contiguous) {
    const u64 bytes = u64{kLanes} * access.size;
    return region.run_length(access.end - bytes, bytes, true) == bytes;
  }
  const Region::Bitmap defined = region.bitmap();
  if (access.size == 16) return are_defined<u16>(defined, access);
  if (access.size == 8) return are_defined<u8>(defined, access);
  bool all = true;
  for (const u32 offset : access.offsets) all &= defined.test(access.base + offset, access.size);
  return all;
}

[[gnu::always_inline]] inline void record_sample(RunningWarp& warp, const WarpAccess& access,
                                                 Access form) {
  if (SampleRecorder* sample = warp.grid().sample)
    sample->add(access, form.order, warp.event(access.lanes).instruction, warp.block().id.index);
}

auto gather_for(unsigned bytes, bool is_signed) {
  if (bytes >= 4) return kRowKernels.gather_words;
  if (bytes == 1) return is_signed ? &gather_row<s8> : &gather_row<u8>;
  return is_signed ? &gather_row<s16> : &gather_row<u16>;
}

template <class Element>
void scatter_row(u8* data, const WarpAccess& access, const Row& values) {
  for (const unsigned lane : EachLane(access.lanes)) {
    const auto element = static_cast<Element>(values[lane]);
    std::memcpy(data + access.offsets[lane], &element, sizeof element);
  }
}

[[gnu::always_inline]] inline void scatter(RowFile& registers, std::span<const Reg> values,
                                           const WarpAccess& access) {
  u8* data = access.region->data() + access.base;
  const unsigned bytes = values.front().bits / 8;
  if (access.size >= 16 && bytes >= 4 && access.lanes == kAllLanes) {
    const auto rows = rows_of(registers, values);
    for (u32 at = 0; at < access.size; at += 16)
      kRowKernels.scatter_quads(data + at, &access.offsets, &rows[at / 4]);
    return;
  }
  for (const Reg in : values) {
    const Row* rows = registers.rows() + in.row;
    if (access.contiguous && access.size == 4 && bytes == 4) {
      kRowKernels.copy(rows, data + access.offsets[0]);
    } else {
      (bytes >= 4   ? scatter_row<u32>
       : bytes == 2 ? scatter_row<u16>
                    : scatter_row<u8>)(data, access, rows[0]);
    }
    if (bytes == 8) scatter_row<u32>(data + 4, access, rows[1]);
    data += bytes;
  }
}

}  // namespace
}  // namespace filtered

bool load_at_once(RunningWarp& warp, const Op& op) {
  using namespace filtered;
  const auto form = std::bit_cast<Access>(op.mode);
  BlockFilter& filter = *warp.block().filter;
  WarpAccess access;
  if (!locate(warp, op, form, access) || filter.lets_through(*access.region, form)) return false;
  record_sample(warp, access, form);
  filter.admit(access, form, warp.index());
  if (!is_defined(access)) return false;
  if (form.order != Order::weak && access.region->buffer.space != ptx::Space::constant)
    warp.polled(access.region->start + access.base + access.offsets[first_lane(access.lanes)]);
  const u8* data = access.region->data() + access.base;
  const unsigned bytes = op.result_bits / 8;
  const bool is_masked = warp.lanes != warp.live;
  if (const Reg out = op.out[0]; access.size == 4 && bytes == 4 && !is_masked && !out.wide()) {
    Row* row = warp.registers.rows() + out.row;
    access.contiguous ? kRowKernels.copy(data + access.offsets[0], row)
                      : kRowKernels.gather_words(data, &access.offsets, row);
    warp.registers.tainted()[out.row] = 0;
    return true;
  }
  if (access.size >= 16 && !is_masked && has_whole_outputs(op)) {
    const auto rows = rows_of(warp.registers, op.out);
    for (u32 at = 0; at < access.size; at += 16)
      kRowKernels.gather_quads(data + at, &access.offsets, &rows[at / 4]);
    for (const Reg out : op.out) warp.registers.tainted()[out.row] = 0;
    return true;
  }
  const auto gather = gather_for(bytes, op.signed_result);
  for (const Reg out : op.out) {
    std::array<Row, 2> loaded;
    Row* rows = is_masked ? loaded.data() : warp.registers.rows() + out.row;
    gather(data, &access.offsets, rows);
    if (bytes == 8) {
      gather(data + 4, &access.offsets, rows + 1);
    } else if (out.wide()) {
      const u32 extends = op.signed_result ? 1 : 0;
      for (unsigned lane = 0; lane < kLanes; ++lane)
        rows[1][lane] = 0 - (rows[0][lane] >> 31 & extends);
    }
    if (is_masked) warp.write_row(out.row, rows[0]);
    if (is_masked && out.wide()) warp.write_row(out.row + 1, rows[1]);
    warp.registers.tainted()[out.row] &= ~warp.lanes;
    data += bytes;
  }
  return true;
}

bool store_at_once(RunningWarp& warp, const Op& op) {
  using namespace filtered;
  const auto form = std::bit_cast<Access>(op.mode);
  BlockFilter& filter = *warp.block().filter;
  const auto values = std::span(op.in).subspan(1);
  for (const Reg in : values) {
    if ((warp.registers.tainted(in.row) & warp.lanes) != 0) return false;
  }
  WarpAccess access;
  access.kind = WarpAccess::Kind::write;
  if (!locate(warp, op, form, access) || filter.lets_through(*access.region, form)) return false;
  record_sample(warp, access, form);
  filter.admit(access, form, warp.index());
  warp.split().last_store = warp.at;
  ++warp.grid().epoch;
  Region& region = *access.region;
  scatter(warp.registers, values, access);
  if (region.is_defined_below(access.end)) return true;
  if (access.contiguous) {
    region.mark_defined(access.base + access.offsets[0], u64{kLanes} * access.size);
    return true;
  }
  const Region::Bitmap defined = region.bitmap();
  if (access.size == 16 || access.size == 8) {
    (access.size == 16 ? define<u16> : define<u8>)(defined, access);
    return true;
  }
  for (const unsigned lane : EachLane(access.lanes)) {
    defined.set(access.base + access.offsets[lane], access.size);
  }
  return true;
}

bool update_at_once(RunningWarp& warp, const Op& op) {
  using namespace filtered;
  const auto form = std::bit_cast<Access>(op.mode);
  BlockFilter& filter = *warp.block().filter;
  const Reg value = op.in[1];
  if (op.in.size() != 2 || value.bits < 32 || (warp.registers.tainted(value.row) & warp.lanes) != 0)
    return false;
  WarpAccess access;
  access.kind = WarpAccess::Kind::atomic;
  if (!locate(warp, op, form, access) || filter.lets_through(*access.region, form)) return false;
  const bool is_deferred = access.region->buffer.space == ptx::Space::global;
  if (is_deferred && !op.discards_result) return false;
  record_sample(warp, access, form);
  is_deferred ? filter.admit_deferred(access, form) : filter.admit(access, form, warp.index());
  if (!is_defined(access)) return false;
  const Row* values = warp.registers.rows() + value.row;
  warp.split().last_store = warp.at;
  if (is_deferred) {
    Attempt& attempt = *warp.grid().attempt;
    attempt.atomics->add(attempt.batch, {access, {values[0], values[value.wide()]}, op.update});
    return true;
  }
  if (!form.reduction) warp.polled(access.region->start + access.offsets[first_lane(access.lanes)]);
  std::array<Row, 2> found;
  if (apply_atomic(access, op.update, values, found.data())) ++warp.grid().epoch;
  if (op.discards_result) return true;
  const Reg out = op.out[0];
  if (out.wide() && !value.wide()) found[1].fill(0);
  warp.write_row(out.row, found[0]);
  if (out.wide()) warp.write_row(out.row + 1, found[1]);
  warp.registers.tainted()[out.row] &= ~warp.lanes;
  return true;
}

void admit(RunningWarp& warp, Access form, AccessKind kind, const Target& target) {
  const ptx::Space home = target.region->buffer.space;
  if (home == ptx::Space::param || home == ptx::Space::local) return;
  WarpAccess access;
  access.region = target.region;
  access.size = form.size;
  for (LaneMask left = target.lanes; left != 0; left &= ~access.lanes) {
    const u64 first = target.offsets[first_lane(left)];
    access.base = first & (0 - WarpAccess::kWindow);
    access.offsets.fill(static_cast<u32>(first - access.base));
    access.lanes = 0;
    access.end = 0;
    access.kind = static_cast<WarpAccess::Kind>(kind);
    for (const unsigned lane : EachLane(left)) {
      const u64 offset = target.offsets[lane] - access.base;
      if (offset >= WarpAccess::kWindow) continue;
      access.offsets[lane] = static_cast<u32>(offset);
      access.lanes |= lane_bit(lane);
      access.end = std::max(access.end, target.offsets[lane] + form.size);
    }
    if (home == ptx::Space::shared && (target.region->start & (form.size - 1)) != 0)
      throw Rerun::another_way;
    filtered::record_sample(warp, access, form);
    warp.block().filter->admit(access, form, warp.index());
  }
}

}  // namespace assay::emulator
