#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "harness/symbolic/code.h"

namespace assay::symbolic {

// Who has made some accesses to a byte, and when the last was made.
struct Stamp {
  // Two unordered writes or updates agree if they are of one kind, other than this.
  static constexpr std::uint16_t kLikeNoOther = 0;
  static constexpr std::uint16_t kPlainStore = 1;

  std::uint32_t block = 0;  // counted over all launches, from 1
  std::uint32_t warps = 0, lanes = 0;
  std::uint32_t time = 0;
  std::uint16_t kind = kLikeNoOther;  // or an Op::reduction
};

// Which accesses happen before which, by launches and barriers alone. A check sees the races of the
// inputs that it tries; this is what rules them out for the rest, so that one schedule speaks for
// all.
class Ordering {
 public:
  // For each warp, the time before which its accesses are over.
  using Clock = std::array<std::uint32_t, kLanes>;

  void begin_launch() { first_block_ = block_ + 1; }
  void begin_block(unsigned threads);

  void synchronize_lanes(unsigned warp, std::uint32_t lanes);
  void arrive(unsigned warp, Clock& barrier);
  void pass(unsigned warp, const Clock& barrier);

  // Changes with each block and each barrier.
  std::uint32_t time() const { return now_; }
  bool is_of_this_launch(const Stamp& stamp) const { return stamp.block >= first_block_; }
  // Whether all the accesses are over for this thread of the running block.
  bool precedes(const Stamp& stamp, unsigned thread) const;
  void add_access(Stamp& stamp, unsigned thread, std::uint16_t kind = Stamp::kLikeNoOther) const;

 private:
  struct WarpClocks {
    Clock warps{};
    std::array<Clock, kLanes> lanes{};  // for each lane, of the other lanes
  };

  std::uint32_t block_ = 0, first_block_ = 1, now_ = 0;
  unsigned threads_ = 0;
  std::vector<WarpClocks> clocks_;
};

}  // namespace assay::symbolic
