#include "harness/observers/races/store_buffering.h"

#include <algorithm>

namespace assay::observers {
namespace {

// A lock among many threads shows its fault between any two of them.
constexpr std::size_t kMostFlags = 4;

template <class T>
void push_recent(std::vector<T>& list, T item) {
  if (list.size() == kMostFlags) list.erase(list.begin());
  list.push_back(std::move(item));
}

}  // namespace

void StoreBuffering::begin_block(std::uint32_t slot) {
  if (slot >= blocks_.size()) blocks_.resize(slot + 1);
  for (Thread& thread : blocks_[slot]) {
    thread.seen_raised.clear();
    thread.raised.clear();
  }
}

StoreBuffering::Thread& StoreBuffering::thread_of(const emulator::WarpEvent& event, unsigned lane) {
  std::vector<Thread>& threads = blocks_[event.block.slot];
  const std::size_t index = event.warp * kLanes + lane;
  if (index >= threads.size()) threads.resize(index + 1);
  return threads[index];
}

void StoreBuffering::load(const emulator::MemoryEvent& event, const Access& access) {
  for (const unsigned lane : EachLane(event.lanes)) {
    Thread& thread = thread_of(event, lane);
    const Word word = word_of(event, lane);
    const bool is_low = value_of(event.values, event.size, lane) == 0;
    std::erase(thread.seen_raised, word);
    if (!is_low) push_recent(thread.seen_raised, word);
    for (Raised& flag : thread.raised) {
      // A flag that is raised in answer to the other is half of a handshake, and excludes nobody.
      if (flag.word == word || std::ranges::count(flag.answers, word) != 0) continue;
      const auto test = std::ranges::find(flag.tests, word, &Test::word);
      if (test != flag.tests.end()) {
        test->found_low = is_low;
      } else if (flag.tests.size() < kMostFlags) {
        flag.tests.push_back({word, event.buffer, event.offsets[lane], flag.store,
                              LaneAccess{access, lane}, flag.fence, is_low});
      }
    }
  }
}

void StoreBuffering::store(const emulator::MemoryEvent& event, const Access& access, bool releases,
                           ConflictLog& log) {
  for (const unsigned lane : EachLane(event.wrote)) {
    Thread& thread = thread_of(event, lane);
    const Word word = word_of(event, lane);
    const auto flag = std::ranges::find(thread.raised, word, &Raised::word);
    const bool is_low = value_of(event.values, event.size, lane) == 0;
    if (flag == thread.raised.end()) {
      if (is_low) continue;
      push_recent(thread.raised,
                  {.word = word,
                   .store = {access, lane},
                   .answers = {thread.seen_raised.begin(), thread.seen_raised.end(), &lists_},
                   .tests = std::pmr::vector<Test>(&lists_)});
    } else if (is_low) {
      if (releases) lower(*flag, event.buffer->space == ptx::Space::shared, log);
      thread.raised.erase(flag);
    }
  }
}

void StoreBuffering::fence(const emulator::FenceEvent& fence) {
  if (fence.order != emulator::Order::sequential || blocks_[fence.block.slot].empty()) return;
  const Access::Reach reach =
      fence.scope == emulator::Scope::block ? Access::Reach::block : Access::Reach::device;
  for (const unsigned lane : EachLane(fence.lanes)) {
    for (Raised& flag : thread_of(fence, lane).raised) flag.fence = std::max(flag.fence, reach);
  }
}

void StoreBuffering::lower(const Raised& flag, bool is_shared, ConflictLog& log) {
  for (const Test& own : flag.tests) {
    const std::uint32_t owner =
        is_shared || own.buffer->space == ptx::Space::shared ? flag.store.block + 1 : 0;
    Test& kept = entries_.try_emplace({owner, flag.word, own.word}, own).first->second;
    kept.found_low |= own.found_low;
    const auto found = entries_.find({owner, own.word, flag.word});
    // Threads that each go on only once the other's flag is up are at a barrier.
    if (found == entries_.end() || !(own.found_low || found->second.found_low)) continue;
    const Test& other = found->second;
    const bool one_block = own.load.block == other.load.block;
    if (one_block && own.load.warp == other.load.warp && own.load.lane == other.load.lane) continue;
    const auto check = [&](const Test& test, const LaneAccess& raise) {
      if (test.fence >= (one_block ? Access::Reach::block : Access::Reach::device)) return;
      log.add({Hazard::store_buffering, raise, test.load, test.buffer, test.offset});
    };
    check(own, other.raise);
    check(other, own.raise);
  }
}

}  // namespace assay::observers
