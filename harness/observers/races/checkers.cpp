#include "harness/observers/races/checkers.h"

#include "harness/observers/races/deferred_loads.h"
#include "harness/observers/races/flags.h"
#include "harness/observers/races/race.h"
#include "harness/observers/races/read_only.h"
#include "harness/observers/races/store_buffering.h"

namespace assay::observers {
namespace {

// Keeps the history and the order that the checkers share, and hands each access to them.
class MemoryObserver final : public emulator::Observer {
 public:
  explicit MemoryObserver(const ShadowThresholds& thresholds)
      : thresholds_(thresholds), global_(thresholds) {}

  Wants wants() const override { return {.every_event = false}; }

  void attach(const emulator::Sites& sites, Capability /*capability*/, FindingLog& log) override {
    conflicts_.attach(sites, log);
  }

  void module_loaded(const ptx::Module& module, emulator::InstructionId first) override {
    analysis_.add(module, first);
  }

  void released(const emulator::Buffer& buffer) override { global_.drop(buffer); }

  void launch_began(const emulator::LaunchEvent& launch) override {
    threads_ = launch.block.volume();
    lockstep_ = launch.lockstep;
    conflicts_.begin_launch(launch);
    in_place_.begin_launch(launch);
    read_only_.begin_launch();
    cached_loads_.forget();
  }

  // Everything in one launch happens before everything in the next, or the runtime says why not.
  void launch_ended() override {
    volatile_words_.end_launch(conflicts_);
    conflicts_.end_launch();
    global_.clear();
    device_flags_.clear();
    if (!locks_.empty()) locks_ = {};
    store_buffering_.end_launch();
    for (const auto& block : blocks_) block->shared.clear();
  }

  void block_began(emulator::BlockId id) override {
    while (blocks_.size() <= id.slot) blocks_.push_back(std::make_unique<Block>(thresholds_));
    Block& block = *blocks_[id.slot];
    block.order.begin(conflicts_.enrol_block(id.index), threads_, lockstep_);
    in_place_.begin_block(id.index);
    block.forget_shared();
    block.flags.clear();
    block.locks.begin_block();
    store_buffering_.begin_block(id.slot);
  }

  void accessed(const emulator::MemoryEvent& event) override {
    Block& block = block_of(event);
    const Access access{.block = block.order.block(),
                        .time = block.order.now(event.warp),
                        .instruction = event.instruction,
                        .warp = static_cast<std::uint8_t>(event.warp),
                        .size = static_cast<std::uint8_t>(event.size),
                        .kind = event.kind,
                        .reach = reach_of(event, lockstep_)};
    if (event.kind == emulator::AccessKind::load && analysis_.meets_shuffle(event.instruction))
      block.shuffles.note_load(event);
    if (event.buffer->space == ptx::Space::shared) {
      access_shared(event, access, block);
    } else if (event.kind == emulator::AccessKind::store && !access.is_strong()) {
      store_global(event, access, block);
    } else {
      access_global(event, access, block);
    }
  }

  void fenced(const emulator::FenceEvent& fence) override {
    block_of(fence).order.fence(fence);
    block_of(fence).locks.fence(fence);
    store_buffering_.fence(fence);
  }

  void path_changed(const emulator::WarpEvent& path) override {
    block_of(path).order.follow_path(path.warp, path.lanes);
  }

  void barrier_signalled(const emulator::WarpEvent& arrival, std::uint32_t barrier) override {
    block_of(arrival).order.signal_barrier(arrival.warp, arrival.lanes, barrier);
  }

  void barrier_completed(const emulator::BarrierEvent& barrier) override {
    Block& block = *blocks_[barrier.block.slot];
    if (block.order.complete_barrier(barrier)) block.forget_shared();
  }

  void warp_synced(const emulator::WarpSyncEvent& sync) override {
    if (!sync.orders_memory) block_of(sync).shuffles.note_shuffle(sync);
    if (!sync.orders_memory && !analysis_.has_tag(sync.instruction, ptx::Tag::relays_acquire))
      return;
    block_of(sync).order.sync_warp(sync.warp, sync.lanes);
  }

  void exited(const emulator::WarpEvent& exit) override {
    block_of(exit).order.exit(exit.warp, exit.lanes);
  }

 private:
  struct Block {
    explicit Block(const ShadowThresholds& thresholds) : shared(thresholds) {}
    BlockOrder order;
    Shadow shared;
    DeferredLoads loads;
    FlagTable flags;
    Shuffles shuffles;
    HeldLocks locks{order};

    void forget_shared() {
      shared.forget();
      loads.forget();
    }
  };

  Block& block_of(const emulator::WarpEvent& event) { return *blocks_[event.block.slot]; }

  AccessCheck prepare(const emulator::MemoryEvent& event, const Access& access, Block& block,
                      Shadow& shadow) {
    shadow.tidy();
    const bool sees_old_value = event.kind == emulator::AccessKind::atomic && !event.reduction &&
                                !analysis_.discards_result(event.instruction);
    return {event,          access,          shadow.stamp_of(access),
            sees_old_value, block.order,     block.locks,
            shadow,         analysis_,       conflicts_,
            in_place_,      volatile_words_, block.shuffles};
  }

  // A load that enters the shadow late is judged by the order as it is then. That loses nothing
  // where all order comes from whole barriers and whole-warp syncs.
  void access_shared(const emulator::MemoryEvent& event, const Access& access, Block& block) {
    if (event.kind != emulator::AccessKind::load) {
      block.loads.before_write(*event.buffer, [&](const auto& load, const Access& its_access) {
        check_races(prepare(load, its_access, block, block.shared), load.lanes);
      });
    } else if (!access.is_strong() && !analysis_.orders_finely(event.instruction) &&
               block.loads.defer(event, access)) {
      return;
    }
    check_in_order(prepare(event, access, block, block.shared), block);
  }

  void store_global(const emulator::MemoryEvent& event, const Access& access, Block& block) {
    const LaneMask unchanging = in_place_.unchanging_lanes(event);
    if (unchanging == 0) return access_global(event, access, block);
    emulator::MemoryEvent rest = event;
    rest.wrote = rest.lanes &= ~unchanging;
    rest.contiguous = false;
    if (rest.lanes != 0) access_global(rest, access, block);
  }

  void access_global(const emulator::MemoryEvent& event, const Access& access, Block& block) {
    const auto check_cached = [&](const emulator::MemoryEvent& load, const Access& its_access) {
      read_only_.check_load(prepare(load, its_access, block, global_));
    };
    if (event.non_coherent) {
      if (!cached_loads_.defer(event, access)) check_cached(event, access);
      return;
    }
    if (access.is_strong() && event.wrote == 0) in_place_.note_flag_read(access);
    if (event.wrote != 0) cached_loads_.before_write(*event.buffer, check_cached);
    const AccessCheck check = prepare(event, access, block, global_);
    if (event.wrote != 0 && !event.frees) read_only_.check_write(check);
    check_in_order(check, block);
  }

  bool may_take_lock(const AccessCheck& check) const {
    return check.sees_old_value && analysis_.swaps(check.event.instruction) &&
           analysis_.orders_finely(check.event.instruction);
  }

  bool may_carry_order(const AccessCheck& check, const Block& block) const {
    return block.order.has_fenced() || check.event.order > emulator::Order::acquire ||
           !block.flags.empty() || !device_flags_.empty() || !locks_.empty() || block.locks.any() ||
           block.locks.has_given_back() || may_take_lock(check);
  }

  void check_in_order(const AccessCheck& check, Block& block) {
    if (!check.access.is_strong()) return check_races(check, check.event.lanes);
    if (analysis_.meets_volatile(check.event.instruction)) note_flag_words(check);
    if (analysis_.orders_finely(check.event.instruction)) note_raised_flags(check, block);
    if (may_carry_order(check, block)) return exchange_order(check, block);
    check_races(check, check.event.lanes);
  }

  void exchange_order(const AccessCheck& check, Block& block) {
    const emulator::MemoryEvent& event = check.event;
    const FlagExchange exchange{event,
                                check.access.reach == Access::Reach::device,
                                includes(event.order, emulator::Order::acquire) ||
                                    analysis_.has_tag(event.instruction, ptx::Tag::acquires),
                                block.order,
                                block.flags,
                                device_flags_};
    const bool reads = event.kind == emulator::AccessKind::load || check.sees_old_value;
    const bool swaps = may_take_lock(check);
    // The lanes of an atomic take turns, and each may pass on what it has just learnt.
    for (const unsigned lane : EachLane(event.lanes)) {
      const bool writes = has_lane(event.wrote, lane);
      if (reads) exchange.acquire(lane);
      const bool unlocks = writes && block.locks.give_back(exchange, lane, locks_);
      if (reads && !unlocks) block.locks.read(exchange, lane, swaps, locks_);
      check_races(check, lane_bit(lane));
      if (!writes || unlocks) continue;
      exchange.release(lane);
      if (swaps && changes_value(event, lane)) block.locks.take(exchange, lane, locks_);
    }
  }

  // An atomic that counts or accumulates reads no flag, whatever becomes of its result. A store
  // speaks for the loads of its function, which this order of threads may pass by.
  void note_flag_words(const AccessCheck& check) {
    const emulator::MemoryEvent& event = check.event;
    const bool reads = event.kind == emulator::AccessKind::load || check.sees_old_value;
    if (!reads && !analysis_.is_volatile(event.instruction)) return;
    LaneMask lanes = event.lanes;
    if (event.kind == emulator::AccessKind::atomic && !analysis_.swaps(event.instruction)) {
      for (const unsigned lane : EachLane(event.lanes)) {
        if (changes_value(event, lane)) lanes &= ~lane_bit(lane);
      }
    }
    if (lanes != 0) volatile_words_.note_use(event, lanes, analysis_.use_of(event.instruction));
  }

  void note_raised_flags(const AccessCheck& check, const Block& block) {
    const emulator::MemoryEvent& event = check.event;
    if (event.kind == emulator::AccessKind::load) {
      if (analysis_.use_of(event.instruction) < ValueUse::bound) return;
      store_buffering_.load(event, check.access);
    } else if (event.kind == emulator::AccessKind::store ||
               (!check.sees_old_value && analysis_.swaps(event.instruction))) {
      const bool releases =
          block.order.has_fenced() || includes(event.order, emulator::Order::release);
      store_buffering_.store(event, check.access, releases, conflicts_);
    }
  }

  const ShadowThresholds thresholds_;
  std::uint32_t threads_ = 0;
  bool lockstep_ = false;
  ModuleAnalysis analysis_;
  ConflictLog conflicts_{analysis_};
  InPlaceRules in_place_{analysis_};
  ReadOnlyChecker read_only_;
  DeferredLoads cached_loads_;
  Shadow global_;
  FlagTable device_flags_;
  LockTable locks_;
  VolatileWords volatile_words_;
  StoreBuffering store_buffering_;
  std::vector<std::unique_ptr<Block>> blocks_;  // by slot
};

}  // namespace

Checkers::Checkers() : Checkers(ShadowThresholds{}) {}

Checkers::Checkers(const ShadowThresholds& thresholds)
    : observer_(std::make_unique<MemoryObserver>(thresholds)) {}

}  // namespace assay::observers
