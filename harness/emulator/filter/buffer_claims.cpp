#include "harness/emulator/filter/buffer_claims.h"

#include <algorithm>

#include "harness/emulator/filter/rerun.h"

namespace assay::emulator {
namespace {

// A kernel with many buffers must not start again for each of them.
constexpr unsigned kMostHopefulAttempts = 8;

constexpr u64 both_masks(u32 read, u32 written) { return read | u64{written} << 32; }

}  // namespace

BufferClaims::BufferClaims(Region& its_region, std::optional<unsigned> cell_shift,
                           bool host_can_signal)
    : region(its_region),
      is_tracked(cell_shift.has_value()),
      shift(cell_shift.value_or(0)),
      may_signal_host(host_can_signal),
      has_pending_fills_(region.has_pending_fills()),
      lines_(is_tracked ? (region.buffer.size >> shift) / 32 + 1 : 0),
      atomic_lines_(is_tracked ? (region.buffer.size >> shift) / 32 + 1 : 0),
      chunks_(region.buffer.size / Region::kChunkBytes + 1) {
  if (is_tracked) region.forget_digest();
  region.share_among_threads(true);
}

BufferClaims::~BufferClaims() { region.share_among_threads(false); }

template <class Change>
void BufferClaims::claim(u64 line, CellMask cells, Change change) {
  const std::atomic_ref masks(lines_[line]);
  // A first load would map the page as zero, and the store then fault on it again.
  for (u64 old = 0;;) {
    const u64 wanted = change(static_cast<CellMask>(old), static_cast<CellMask>(old >> 32));
    if (wanted == old || masks.compare_exchange_weak(old, wanted)) break;
  }
  if (has_atomics_ && (std::atomic_ref(atomic_lines_[line]) & cells) != 0) throw Rerun::another_way;
}

void BufferClaims::claim_reads(u64 line, CellMask cells) {
  claim(line, cells, [&](CellMask read, CellMask written) {
    if ((written & ~read & cells) != 0) throw Rerun::another_way;
    return both_masks(read | cells, written | (read & cells));
  });
}

void BufferClaims::claim_writes(u64 line, CellMask cells, CellMask own_reads) {
  claim(line, cells, [&](CellMask read, CellMask written) {
    if (((written | (read & ~own_reads)) & cells) != 0) throw Rerun::another_way;
    return both_masks(read & ~cells, written | cells);
  });
}

void BufferClaims::claim_for_read_only_cache(u64 line, CellMask cells) {
  claim(line, cells, [&](CellMask read, CellMask written) {
    if ((written & ~read & cells) != 0) throw Rerun::another_way;
    return both_masks(read | cells, written | cells);
  });
}

// Each side makes its claim and then looks at the other's, so one of them sees both.
void BufferClaims::claim_for_atomics(u64 line, CellMask cells) {
  if (!has_atomics_) has_atomics_ = true;
  const std::atomic_ref claimed(atomic_lines_[line]);
  if ((claimed & cells) != cells) claimed |= cells;
  if ((std::atomic_ref(lines_[line]) & both_masks(cells, cells)) != 0) throw Rerun::another_way;
}

void BufferClaims::require_atomic_size(u32 size) {
  u32 known = atomic_size_;
  if (known == 0 && atomic_size_.compare_exchange_strong(known, size)) return;
  if (known != size) throw Rerun::another_way;
}

void BufferClaims::prepare_chunks(const WarpAccess& access, ChunkState wanted) {
  const auto reach = [&](u64 offset) {
    const u64 chunk = offset / Region::kChunkBytes;
    if (std::atomic_ref(chunks_[chunk]).load(std::memory_order_acquire) < wanted)
      prepare_chunk(chunk, wanted);
  };
  if (access.contiguous) {
    reach(access.base + access.offsets[0]);
    return reach(access.end - 1);
  }
  for (const u32 offset : access.offsets) reach(access.base + offset);
}

void BufferClaims::prepare_chunk(u64 chunk, ChunkState wanted) {
  const std::size_t stripe = chunk % chunk_mutexes_.size();
  const std::lock_guard lock(chunk_mutexes_[stripe]);
  const std::atomic_ref state(chunks_[chunk]);
  if (state >= wanted) return;
  if (wanted == saved) snapshots_[stripe].push_back(region.save_chunk(chunk));
  region.settle(chunk * Region::kChunkBytes, 1);
  state = wanted;
}

// The host may be writing the bytes beside them.
void BufferClaims::roll_back_claimed_cells(const Region::Snapshot& snapshot) {
  for (u64 at = 0; at < snapshot.size; at += u64{1} << shift) {
    const u64 cell = (snapshot.offset + at) >> shift, masks = lines_[cell / 32];
    if (!has_lane(static_cast<CellMask>(masks >> 32 & ~masks), cell % 32)) continue;
    std::memcpy(region.data() + snapshot.offset + at, &snapshot.bytes[at], u64{1} << shift);
  }
}

void BufferClaims::roll_back() {
  region.share_among_threads(false);
  for (const std::vector<Region::Snapshot>& stripe : snapshots_) {
    for (const Region::Snapshot& snapshot : stripe) {
      region.on_host ? roll_back_claimed_cells(snapshot) : region.restore(snapshot);
    }
  }
}

BufferClaims& GlobalClaims::of(const WarpAccess& access, bool changes) {
  Region& region = *access.region;
  const unsigned shift = std::countr_zero(access.size);
  const std::lock_guard lock(mutex_);
  const auto planned = plan_.cell_shifts.find(region.buffer.id);
  const bool is_planned = planned != plan_.cell_shifts.end();
  std::unique_ptr<BufferClaims>& claims = buffers_[&region];
  if (!claims) {
    std::optional<unsigned> cell_shift;
    if (changes || is_planned) cell_shift = std::min(shift, is_planned ? planned->second : shift);
    if (plan_.attempts > kMostHopefulAttempts) cell_shift = 0;
    const bool may_signal_host = std::ranges::any_of(host_memory_, [&](AddressRange range) {
      return range.begin < region.start + region.buffer.size && region.start < range.end;
    });
    claims = std::make_unique<BufferClaims>(region, cell_shift, may_signal_host || region.on_host);
    if (may_forget_ && claims->is_tracked) region.let_threads_forget();
  }
  if (claims->is_tracked ? shift >= claims->shift : !changes) return *claims;
  plan_.cell_shifts[region.buffer.id] = std::min(shift, is_planned ? planned->second : shift);
  throw Rerun::same_way;
}

void GlobalClaims::roll_back() {
  for (const auto& [region, claims] : buffers_) {
    if (claims) claims->roll_back();
  }
}

}  // namespace assay::emulator
