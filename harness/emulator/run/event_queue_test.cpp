#include "harness/emulator/run/event_queue.h"

#include "harness/emulator/test_runs.h"

namespace assay::emulator::core_test {
namespace {

// Enough for the queue of batches to fill, with a part of a batch left over.
constexpr std::uint64_t kRelayedBlocks = 200'000;

class BlockCounter : public Observer {
 public:
  explicit BlockCounter(std::uint64_t throws_at) : throws_at_(throws_at) {}
  void block_began(BlockId block) override {
    if (block.index == throws_at_) throw std::runtime_error("planted");
    if (block.index == in_order) ++in_order;
    ++heard;
  }
  std::uint64_t heard = 0, in_order = 0;

 private:
  std::uint64_t throws_at_;
};

void relay_blocks(BlockCounter& counter, bool has_thread) {
  const std::vector<Observer*> observers = {&counter};
  EventRelay relay(observers, has_thread);
  EventQueue queue;
  for (std::uint64_t index = 0; index < kRelayedBlocks; ++index) {
    queue.block_began({.index = index});
    relay.take_from(queue);
  }
  relay.finish();
}

TEST(EventRelay, TellsEveryEventInOrder) {
  for (const bool has_thread : {false, true}) {
    BlockCounter counter(kRelayedBlocks);
    relay_blocks(counter, has_thread);
    EXPECT_EQ(counter.heard, kRelayedBlocks);
    EXPECT_EQ(counter.in_order, kRelayedBlocks);
  }
}

TEST(EventRelay, ThrowsWhatAnObserverThrewAndTellsNoMore) {
  for (const std::uint64_t place :
       {std::uint64_t{5}, kRelayedBlocks - 10'000, kRelayedBlocks - 1}) {
    BlockCounter counter(place);
    EXPECT_THROW(relay_blocks(counter, true), std::runtime_error);
    EXPECT_EQ(counter.heard, place);
  }
}

}  // namespace
}  // namespace assay::emulator::core_test
