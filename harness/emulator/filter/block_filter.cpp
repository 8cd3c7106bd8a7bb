#include "harness/emulator/filter/block_filter.h"

namespace assay::emulator {

BlockFilter::BlockFilter(Attempt& attempt, std::span<const Buffer> shared_arrays,
                         u32 warps_in_lockstep)
    : attempt_(attempt), time_(warps_in_lockstep), global_(attempt.claims) {
  for (const Buffer& array : shared_arrays)
    shared_.emplace_back(array.size, attempt.claims.plan().notes_every_read);
}

void BlockFilter::begin_block() {
  global_.begin_block();
  pass_barrier();
}

void BlockFilter::pass_barrier() {
  for (SharedFilter& array : shared_) array.pass_barrier();
  if (time_.pass_barrier()) return;
  for (SharedFilter& array : shared_) array.clear_stamps();
  global_.clear_stamps();
}

void BlockFilter::admit_global(WarpAccess& access, Access form, u32 warp) {
  const Region& region = *access.region;
  // Cells are counted from the buffer's start.
  if ((region.start & (access.size - 1)) != 0) throw Rerun::another_way;
  if (region.buffer.space == ptx::Space::constant) return void(global_.claims_of(access, false));
  if (attempt_.footprint != nullptr) attempt_.footprint->add(access);
  const bool is_heard = lets_through(region, form);
  if (form.order != Order::weak &&
      global_.claims_of(access, is_heard || access.kind != WarpAccess::Kind::read).may_signal_host)
    throw Rerun::another_way;
  if (form.order > Order::cached_globally) {
    if (!attempt_.runs_in_order) throw Rerun::another_way;
    access.kind = WarpAccess::Kind::atomic;
  } else if (form.non_coherent) {
    access.kind = WarpAccess::Kind::read_only_cache;
  }
  global_.admit(access, time_.horizon_for(access, warp));
}

void BlockFilter::admit_deferred(const WarpAccess& access, Access form) {
  BufferClaims& buffer = global_.claims_of(access, true);
  if (buffer.may_signal_host || form.order != Order::relaxed || form.scope == Scope::block)
    throw Rerun::another_way;
  buffer.require_atomic_size(access.size);
  if (attempt_.footprint != nullptr) attempt_.footprint->add(access);
  global_.admit(access, time_.horizon(0));
}

}  // namespace assay::emulator
