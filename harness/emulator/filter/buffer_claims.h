#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "harness/emulator/filter/warp_access.h"

namespace assay::emulator {

// Which parts of one global buffer the blocks of a launch have touched, and what it held before.
// A block claims bytes before it touches them, so host threads never race on them. Bytes are
// claimed by the cell, which is as wide as the narrowest access, and 32 cells make a line.
class BufferClaims {
 public:
  using CellMask = u32;

  // With no `cell_shift` the buffer is taken to be only read, and nothing is tracked.
  BufferClaims(Region& its_region, std::optional<unsigned> cell_shift, bool host_can_signal);
  BufferClaims(const BufferClaims&) = delete;
  BufferClaims& operator=(const BufferClaims&) = delete;
  ~BufferClaims();

  Region& region;
  const bool is_tracked;
  const unsigned shift;
  const bool may_signal_host;

  // Each throws Rerun if the cells are claimed in a way that conflicts. The first two are for cells
  // that this block has not claimed in that way; `own_reads` are those that it has read.
  void claim_reads(u64 line, CellMask cells);
  void claim_writes(u64 line, CellMask cells, CellMask own_reads);
  void claim_for_read_only_cache(u64 line, CellMask cells);
  void claim_for_atomics(u64 line, CellMask cells);
  // For atomics that no race checker hears.
  void require_atomic_size(u32 size);

  // Carries out the fills that were put off where an access goes, and saves what it may change.
  void prepare(const WarpAccess& access, bool changes) {
    if (changes || has_pending_fills_) prepare_chunks(access, changes ? saved : settled);
  }
  void roll_back();

 private:
  enum ChunkState : u8 { untouched, settled, saved };

  template <class Change>
  void claim(u64 line, CellMask cells, Change change);
  void prepare_chunks(const WarpAccess& access, ChunkState wanted);
  void prepare_chunk(u64 chunk, ChunkState wanted);
  void roll_back_claimed_cells(const Region::Snapshot& snapshot);

  const bool has_pending_fills_;
  // By line, two masks. A cell is in the low one alone if one block has read it, in the high one
  // alone if one has written it, and in both if nobody may write it any more.
  LazyArray<u64> lines_;
  LazyArray<CellMask> atomic_lines_;
  std::atomic<u32> atomic_size_ = 0;
  std::atomic<bool> has_atomics_ = false;
  LazyArray<u8> chunks_;
  std::array<std::mutex, 16> chunk_mutexes_;
  std::array<std::vector<Region::Snapshot>, 16> snapshots_;  // each under the mutex beside it
};

// The claims of one attempt at a launch.
class GlobalClaims {
 public:
  // What earlier attempts have learnt.
  struct Plan {
    std::map<u32, unsigned> cell_shifts;  // by the id of each buffer that is written
    bool notes_every_read = false;        // of shared memory
    unsigned attempts = 0;
  };

  // In a sampled launch, a store of an undefined value `may_forget` what was there.
  GlobalClaims(Plan& plan, std::span<const AddressRange> host_memory, bool may_forget)
      : plan_(plan), host_memory_(host_memory), may_forget_(may_forget) {
    ++plan.attempts;
  }

  const Plan& plan() const { return plan_; }
  // Throws Rerun if the buffer is not tracked closely enough for this access.
  BufferClaims& of(const WarpAccess& access, bool changes);
  void roll_back();

 private:
  Plan& plan_;
  std::span<const AddressRange> host_memory_;
  const bool may_forget_;
  std::mutex mutex_;
  std::map<const Region*, std::unique_ptr<BufferClaims>> buffers_;
};

}  // namespace assay::emulator
