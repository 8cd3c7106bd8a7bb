#include "harness/emulator/filter/filtered_access.h"

#include <cstring>

#include "harness/emulator/filter/row_kernels.h"
#include "harness/emulator/run/grid.h"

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

[[gnu::always_inline]] inline bool is_defined(const WarpAccess& access) {
  Region& region = *access.region;
  if (region.is_defined_below(access.end)) return true;
  if (access.contiguous) {
    const u64 bytes = u64{kLanes} * access.size;
    return region.run_length(access.end - bytes, bytes, true) == bytes;
  }
  const Region::Bitmap defined = region.bitmap();
  bool all = true;
  for (const u32 offset : access.offsets) all &= defined.test(access.base + offset, access.size);
  return all;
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

}  // namespace
}  // namespace filtered

bool load_at_once(RunningWarp& warp, const Op& op) {
  using namespace filtered;
  const auto form = std::bit_cast<Access>(op.mode);
  BlockFilter& filter = *warp.block().filter;
  WarpAccess access;
  if (!locate(warp, op, form, access) || filter.lets_through(*access.region, form)) return false;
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

bool load_shared_word(RunningWarp& warp, const Op& op) {
  const u32 base = op.in[0].row, out = op.out[0].row;
  if (warp.lanes != kAllLanes || warp.registers.tainted(base) != 0) return false;
  Row* rows = warp.registers.rows();
  Block& block = warp.block();
  const u32 array = segment_of(static_cast<u32>(rows[base][0] + op.immediate));
  if (array >= block.shared.size()) return false;
  const Region& region = *block.shared[array];
  SharedFilter& filter = block.filter->shared(array);
  const Horizon horizon = block.filter->time().horizon(warp.index());
  Row* offsets = filter.room_for_read(horizon);
  if (offsets == nullptr || region.defined_prefix() < 4 || region.start % 4 != 0) return false;
  const u32 flaws = kRowKernels.load_words(
      region.data(), rows + base, static_cast<u32>(op.immediate - region.start),
      static_cast<u32>(region.defined_prefix() - 4), offsets, rows + out);
  if ((flaws & Spread::kOutside) != 0) return false;
  filter.note_read(horizon, flaws == 0);
  warp.registers.tainted()[out] = 0;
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
  filter.admit(access, form, warp.index());
  warp.split().last_store = warp.at;
  ++warp.grid().epoch;
  Region& region = *access.region;
  u8* data = region.data() + access.base;
  const unsigned bytes = values.front().bits / 8;
  for (const Reg in : values) {
    const Row* rows = warp.registers.rows() + in.row;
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
  if (region.is_defined_below(access.end)) return true;
  if (access.contiguous) {
    region.mark_defined(access.base + access.offsets[0], u64{kLanes} * access.size);
    return true;
  }
  const Region::Bitmap defined = region.bitmap();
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
    warp.block().filter->admit(access, form, warp.index());
  }
}

}  // namespace assay::emulator
