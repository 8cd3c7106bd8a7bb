#include "harness/observers/clock.h"

#include <algorithm>

namespace assay::observers {

// A trie over the digits of a key, with a value at every level so that small keys are shallow.
struct ClockNode {
  static constexpr unsigned kFanOut = 4;
  std::shared_ptr<const LaneTimes> times;
  std::array<std::shared_ptr<const ClockNode>, kFanOut> children;
  bool operator==(const ClockNode&) const = default;
};

namespace {

using NodePointer = std::shared_ptr<const ClockNode>;
using TimesPointer = std::shared_ptr<const LaneTimes>;

// A block has a key for each warp, and one more for a time that holds for all of them.
constexpr unsigned kWholeBlock = 32;

std::uint64_t key_of(std::uint32_t block, unsigned warp) {
  return std::uint64_t{block} * (kWholeBlock + 1) + (kWholeBlock - warp);
}

Time time_at(const ClockNode* node, std::uint64_t key, unsigned lane) {
  for (; node != nullptr && key != 0; key = (key - 1) / ClockNode::kFanOut) {
    node = node->children[(key - 1) % ClockNode::kFanOut].get();
  }
  return node != nullptr && node->times ? (*node->times)[lane] : 0;
}

TimesPointer joined(const TimesPointer& a, const TimesPointer& b) {
  if (a == b || !b) return a;
  if (!a) return b;
  LaneTimes both = *a;
  raise(both, *b);
  if (both == *b) return b;
  return both == *a ? a : std::make_shared<const LaneTimes>(both);
}

// Hands back an operand wherever it can, so that later joins stop there at once.
NodePointer joined(const NodePointer& a, const NodePointer& b) {
  if (a == b || !b) return a;
  if (!a) return b;
  ClockNode both{joined(a->times, b->times)};
  for (unsigned i = 0; i < ClockNode::kFanOut; ++i) {
    both.children[i] = joined(a->children[i], b->children[i]);
  }
  if (both == *b) return b;
  return both == *a ? a : std::make_shared<const ClockNode>(std::move(both));
}

NodePointer advanced(const NodePointer& node, std::uint64_t key, const TimesPointer& times) {
  ClockNode copy = node ? *node : ClockNode{};
  if (key == 0) {
    copy.times = joined(times, copy.times);
  } else {
    NodePointer& child = copy.children[(key - 1) % ClockNode::kFanOut];
    child = advanced(child, (key - 1) / ClockNode::kFanOut, times);
  }
  return node && copy == *node ? node : std::make_shared<const ClockNode>(std::move(copy));
}

}  // namespace

bool Clock::covers(std::uint32_t block, unsigned warp, unsigned lane, Time time) const {
  return time < time_at(root_.get(), key_of(block, kWholeBlock), lane) ||
         time < time_at(root_.get(), key_of(block, warp), lane);
}

void Clock::advance_block(std::uint32_t block, Time time) {
  advance_lanes(block, kWholeBlock, times_for(kAllLanes, time));
}

void Clock::advance_lanes(std::uint32_t block, unsigned warp, const LaneTimes& times) {
  if (times == LaneTimes{}) return;
  root_ = advanced(root_, key_of(block, warp), std::make_shared<const LaneTimes>(times));
}

void Clock::join(const Clock& other) {
  if (other.root_ && other.root_ != root_) root_ = joined(root_, other.root_);
}

LaneTimes times_for(LaneMask lanes, Time time) {
  LaneTimes times;
  for (unsigned lane = 0; lane < kLanes; ++lane) times[lane] = has_lane(lanes, lane) ? time : 0;
  return times;
}

void raise(LaneTimes& times, const LaneTimes& other) {
  for (unsigned lane = 0; lane < kLanes; ++lane) times[lane] = std::max(times[lane], other[lane]);
}

}  // namespace assay::observers
