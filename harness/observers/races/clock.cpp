#include "harness/observers/races/clock.h"

#include <algorithm>
#include <utility>

namespace assay::observers {

// A trie over the digits of block and warp, highest first, so that blocks that run at about the
// same time share a path. A block's node holds a time for all its warps, and a leaf one warp's.
struct ClockNode {
  static constexpr unsigned kDigitBits = 2;
  static constexpr unsigned kFanOut = 1U << kDigitBits;
  unsigned level = 0;  // digits below it
  std::shared_ptr<const LaneTimes> times;
  std::array<std::shared_ptr<const ClockNode>, kFanOut> children;
};

namespace {

using NodePointer = std::shared_ptr<const ClockNode>;
using TimesPointer = std::shared_ptr<const LaneTimes>;

constexpr unsigned kBlockLevel = 3;

std::uint64_t key_of(std::uint32_t block, unsigned warp) {
  return std::uint64_t{block} << (kBlockLevel * ClockNode::kDigitBits) | warp;
}

bool fits(std::uint64_t key, unsigned level) { return key >> (level * ClockNode::kDigitBits) == 0; }

unsigned digit_of(std::uint64_t key, unsigned level) {
  return (key >> (level * ClockNode::kDigitBits)) % ClockNode::kFanOut;
}

NodePointer lifted(NodePointer node, unsigned level) {
  while (node->level < level) {
    node = std::make_shared<const ClockNode>(ClockNode{node->level + 1, nullptr, {node}});
  }
  return node;
}

bool includes(const LaneTimes* a, const LaneTimes* b) {
  if (a == b || b == nullptr) return true;
  if (a == nullptr) return false;
  unsigned later = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) later += (*b)[lane] > (*a)[lane] ? 1 : 0;
  return later == 0;
}

bool includes(const ClockNode* a, const ClockNode* b) {
  if (a == b || b == nullptr) return true;
  if (a == nullptr || !includes(a->times.get(), b->times.get())) return false;
  for (unsigned i = ClockNode::kFanOut; i-- > 0;) {
    if (!includes(a->children[i].get(), b->children[i].get())) return false;
  }
  return true;
}

TimesPointer joined(const TimesPointer& a, const TimesPointer& b) {
  if (includes(b.get(), a.get())) return b;
  if (includes(a.get(), b.get())) return a;
  LaneTimes both = *a;
  raise(both, *b);
  return std::make_shared<const LaneTimes>(both);
}

// Hands back an operand wherever it can, so that later joins stop there at once.
NodePointer joined(const NodePointer& a, const NodePointer& b) {
  if (includes(b.get(), a.get())) return b;
  if (includes(a.get(), b.get())) return a;
  auto both = std::make_shared<ClockNode>(ClockNode{a->level, joined(a->times, b->times)});
  for (unsigned i = 0; i < ClockNode::kFanOut; ++i) {
    both->children[i] = joined(a->children[i], b->children[i]);
  }
  return both;
}

// Copies the path from `node` down to the level `target`, and raises the times there.
NodePointer advanced(const ClockNode* node, unsigned level, std::uint64_t key, unsigned target,
                     const TimesPointer& times) {
  auto copy = std::make_shared<ClockNode>(node != nullptr ? *node : ClockNode{level});
  if (level == target) {
    copy->times = joined(times, copy->times);
  } else {
    NodePointer& child = copy->children[digit_of(key, level - 1)];
    child = advanced(child.get(), level - 1, key, target, times);
  }
  return copy;
}

void advance(NodePointer& root, std::uint64_t key, unsigned target, const LaneTimes& times) {
  if (times == LaneTimes{}) return;
  unsigned level = root ? root->level : kBlockLevel;
  while (!fits(key, level)) ++level;
  if (root) root = lifted(root, level);
  root = advanced(root.get(), level, key, target, std::make_shared<const LaneTimes>(times));
}

}  // namespace

bool Clock::covers(std::uint32_t block, unsigned warp, unsigned lane, Time time) const {
  if (time < latest_.time && block == latest_.block && warp == latest_.warp && lane == latest_.lane)
    return true;
  const std::uint64_t key = key_of(block, warp);
  if (!root_ || !fits(key, root_->level)) return false;
  for (const ClockNode* node = root_.get(); node != nullptr;
       node = node->children[digit_of(key, node->level - 1)].get()) {
    if (node->times && time < (*node->times)[lane]) return true;
    if (node->level == 0) break;
  }
  return false;
}

void Clock::advance_block(std::uint32_t block, Time time) {
  advance(root_, key_of(block, 0), kBlockLevel, times_for(kAllLanes, time));
}

void Clock::advance_lanes(std::uint32_t block, unsigned warp, const LaneTimes& times) {
  advance(root_, key_of(block, warp), 0, times);
}

void Clock::advance_lane(std::uint32_t block, unsigned warp, unsigned lane, Time time) {
  add({block, static_cast<std::uint16_t>(warp), static_cast<std::uint16_t>(lane), time});
}

void Clock::add(const ThreadTime& thread) {
  if (thread.time == 0 || covers(thread.block, thread.warp, thread.lane, thread.time - 1)) return;
  const ThreadTime old = std::exchange(latest_, thread);
  if (old.time != 0 && !covers(old.block, old.warp, old.lane, old.time - 1))
    advance_lanes(old.block, old.warp, times_for(lane_bit(old.lane), old.time));
}

void Clock::join(const Clock& other) {
  if (other.root_ && other.root_ != root_) {
    root_ = root_ ? joined(lifted(root_, other.root_->level), lifted(other.root_, root_->level))
                  : other.root_;
  }
  if (other.latest_ != latest_) add(other.latest_);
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
