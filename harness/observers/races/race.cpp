#include "harness/observers/races/race.h"

#include <cstring>

#include "harness/observers/races/access_history.h"
#include "harness/observers/races/lockstep.h"
#include "harness/observers/races/ordered_cells.h"

namespace assay::observers {
namespace {

using Place = Shadow::Place;

class RaceCheck {
 public:
  explicit RaceCheck(const AccessCheck& check)
      : check_(check), event_(check.event), history_(check) {}

  void run(LaneMask lanes) const {
    if (check_.access.is_strong()) {
      run_strong(lanes);
    } else if (event_.kind == emulator::AccessKind::load) {
      if (load_row()) return;
      lanes = without_twin_loads(lanes);
      lanes = OrderedCells<Role::plain_read>(check_).record(lanes);
      check_.for_each_cell(lanes, [&](const Place& place, unsigned lane) { load(place, lane); });
    } else {
      if (store_row()) return;
      lanes = OrderedCells<Role::plain_write>(check_).record(lanes);
      check_.for_each_cell(lanes, [&](const Place& place, unsigned lane) { store(place, lane); });
    }
  }

 private:
  [[gnu::noinline]] void run_strong(LaneMask lanes) const {
    const bool is_volatile = check_.analysis.is_volatile(event_.instruction);
    if (is_volatile && event_.kind == emulator::AccessKind::store) {
      lanes = OrderedCells<Role::volatile_write>(check_).record(lanes);
      check_.for_each_cell(lanes,
                           [&](const Place& place, unsigned lane) { store_volatile(place, lane); });
    } else if (is_volatile &&
               is_data(check_.analysis.use_of(event_.instruction), event_.buffer->space)) {
      lanes = OrderedCells<Role::plain_read, true>(check_).record(lanes);
      check_.for_each_cell(lanes,
                           [&](const Place& place, unsigned lane) { load_data(place, lane); });
    } else {
      if ((event_.wrote & lanes) == 0) {
        lanes = OrderedCells<Role::strong_read>(check_).record(lanes);
      } else if ((event_.wrote & lanes) == lanes) {
        lanes = OrderedCells<Role::strong_write>(check_).record(lanes);
      }
      check_.for_each_cell(lanes, [&](const Place& place, unsigned lane) {
        has_lane(event_.wrote, lane) ? write_atomically(place, lane) : read_flag(place, lane);
      });
    }
  }

  // Most accesses are a warp's 32 words, last touched by nobody or by the same lanes. These two
  // handle such a row at once, and give false for any other.
  bool load_row() const {
    const std::optional<Place> row = check_.row();
    if (!row || (*row->page)->has_any(kRareForLoads)) return false;
    if (!row_precedes(*row, Role::plain_write)) return false;
    if (is_own_write(row->get(Role::plain_write), 0)) return true;
    if (!row_precedes(*row, Role::plain_read)) return false;
    check_.stamp_row(*row, Role::plain_read);
    return true;
  }

  // Where only barriers give order, two witnesses stand for all the lanes that load a word which
  // nothing has written.
  LaneMask without_twin_loads(LaneMask lanes) const {
    const unsigned first = emulator::first_lane(lanes), last = std::bit_width(lanes) - 1;
    const std::uint64_t offset = event_.offsets[first];
    if (event_.offsets[last] != offset || check_.analysis.orders_finely(event_.instruction) ||
        check_.order.is_fine())
      return lanes;
    for (const unsigned lane : EachLane(lanes)) {
      if (event_.offsets[lane] != offset) return lanes;
    }
    const Page& page =
        *check_.shadow.pages_of(*event_.buffer).at(offset, std::countr_zero(event_.size));
    const bool is_written = page.has_any(kStrongWrites | Page::layer_bit(Role::plain_write));
    return is_written ? lanes : lane_bit(first) | lane_bit(last);
  }

  bool store_row() const {
    const std::optional<Place> row = check_.row();
    if (!row || (*row->page)->has_any(kStrongLayers)) return false;
    for (const Role role : {Role::plain_write, Role::plain_read}) {
      if (!row_precedes(*row, role) || !row_is_empty(*row, role, Slot::second)) return false;
    }
    check_.stamp_row(*row, Role::plain_write);
    return true;
  }

  bool row_is_empty(const Place& row, Role role, Slot slot) const {
    const Stamp* layer = (*row.page)->find(role, slot);
    if (layer == nullptr) return true;
    unsigned live = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      live += history_.is_live((layer + row.cell)[lane]) ? 1 : 0;
    }
    return live == 0;
  }

  bool row_precedes(const Place& row, Role role) const {
    const Stamp lane_zero = row.get(role);
    if (!history_.is_live(lane_zero)) return row_is_empty(row, role, Slot::first);
    const Stamp* stamps = (*row.page)->find(role, Slot::first) + row.cell;
    Stamp differs = lane_zero % kLanes;
    for (unsigned lane = 0; lane < kLanes; ++lane) differs |= stamps[lane] ^ (lane_zero + lane);
    return differs == 0 && history_.plainly_precedes(lane_zero, 0);
  }

  bool is_own_write(Stamp stamp, unsigned lane) const {
    return history_.is_live(stamp) && stamp % kLanes == lane &&
           covers_read(check_.shadow.access_of(stamp), check_.access);
  }

  void load(const Place& place, unsigned lane) const {
    const Stamp write = place.get(Role::plain_write);
    const bool is_rare = (*place.page)->has_any(kRareForLoads);
    if (!is_rare && is_own_write(write, lane)) return;
    if (is_rare || !history_.plainly_precedes(write, lane)) {
      check_read_of(Role::plain_write, place, lane);
      if (has_unpolled_writes(place, lane)) check_read_of_strong_writes(place, lane);
    }
    history_.add(place, Role::plain_read, lane);
  }

  void store(const Place& place, unsigned lane) const {
    const auto is_plain = [&](Role role) {
      return history_.plainly_precedes(place.get(role), lane) &&
             !history_.is_live(place.get(role, Slot::second));
    };
    if (!(*place.page)->has_any(kStrongLayers) && is_plain(Role::plain_write) &&
        is_plain(Role::plain_read) && !is_lower_lane(place.get(Role::plain_write), lane)) {
      *check_.shadow.edit(place, Role::plain_write, Slot::first) = check_.stamp + lane;
    } else {
      store_with_care(place, lane);
    }
  }

  [[gnu::noinline]] void store_with_care(const Place& place, unsigned lane) const {
    const bool repeats = repeats_value(Role::plain_write, place, lane);
    if (!repeats) check_all(place, Role::plain_read, lane);
    const bool has_rival = history_.any(place, Role::plain_write, [&](Stamp earlier) {
      const bool together = is_lower_lane(earlier, lane);
      if (!together && !repeats) return judge(earlier, place, lane);
      if (!together && is_ordered(earlier, place, lane)) return false;
      check_.report(repeats ? Hazard::same_value : Hazard::same_instruction, earlier, place, lane);
      return true;
    });
    // A reader that follows one writer of a value loses nothing by the others.
    if (repeats && !has_rival) check_all(place, Role::plain_read, lane);
    check_all(place, Role::strong_read, lane);
    if (has_unpolled_writes(place, lane)) {
      check_all(place, Role::strong_write, lane);
      check_all(place, Role::volatile_write, lane);
    }
    if (repeats && has_rival) return history_.add_beside_first(place, Role::plain_write, lane);
    const Stamp other_holder = write_of_another_holder(Role::plain_write, place, lane);
    history_.replace(place, Role::plain_write, lane);
    for (const Role role :
         {Role::plain_read, Role::strong_write, Role::strong_read, Role::volatile_write}) {
      history_.clear(place, role);
    }
    keep(other_holder, place);
  }

  void store_volatile(const Place& place, unsigned lane) const {
    const bool repeats = repeats_value(Role::volatile_write, place, lane);
    check_atomicity(place, Role::strong_read, lane);
    if (!repeats) check_all(place, Role::plain_read, lane);
    const bool has_rival = history_.any(place, Role::volatile_write, [&](Stamp earlier) {
      if (!is_lower_lane(earlier, lane)) {
        if (!repeats || !is_atomic_with(earlier)) return judge(earlier, place, lane);
        return !is_ordered(earlier, place, lane);
      }
      if (!repeats) report_volatile(Hazard::same_instruction, earlier, place, lane);
      return true;
    });
    if (repeats && !has_rival) check_all(place, Role::plain_read, lane);
    check_all(place, Role::plain_write, lane);
    history_.any(place, Role::strong_write, [&](Stamp earlier) {
      const Access& write = check_.shadow.access_of(earlier);
      const bool set_value =
          write.kind == emulator::AccessKind::store || check_.analysis.swaps(write.instruction);
      return judge(earlier, place, lane, set_value && keeps_value(place, lane));
    });
    if (repeats && has_rival) return history_.add_beside_first(place, Role::volatile_write, lane);
    keep(write_of_another_holder(Role::volatile_write, place, lane), place);
    history_.replace(place, Role::volatile_write, lane);
  }

  // A store cannot stand for one that only a lock puts before it: its thread may touch the word
  // again outside the lock. The earlier one is kept among the strong writes, which all accesses
  // meet.
  Stamp write_of_another_holder(Role role, const Place& place, unsigned lane) const {
    if (!check_.locks.any()) return 0;
    for (const Stamp write : {place.get(Role::strong_write), place.get(role)}) {
      if (!history_.precedes(write, lane)) return write;
    }
    return 0;
  }

  void keep(Stamp write, const Place& place) const {
    if (write != 0) *check_.shadow.edit(place, Role::strong_write, Slot::first) = write;
  }

  void load_data(const Place& place, unsigned lane) const {
    if (has_polled(place, lane)) return read_flag(place, lane);
    check_read_of(Role::plain_write, place, lane);
    check_read_of_strong_writes(place, lane);
    history_.add(place, Role::plain_read, lane);
  }

  void read_flag(const Place& place, unsigned lane) const {
    check_atomicity(place, Role::strong_write, lane);
    check_atomicity(place, Role::volatile_write, lane);
    check_read_of(Role::plain_write, place, lane);
    history_.add(place, Role::strong_read, lane);
  }

  void write_atomically(const Place& place, unsigned lane) const {
    const bool has_rival = check_atomicity(place, Role::strong_write, lane);
    check_atomicity(place, Role::strong_read, lane);
    check_all(place, Role::plain_write, lane);
    check_all(place, Role::plain_read, lane);
    history_.any_of_two(place, Role::volatile_write, [&](Stamp earlier) {
      return judge(earlier, place, lane,
                   event_.kind == emulator::AccessKind::atomic ? !changes_value(event_, lane)
                                                               : keeps_value(place, lane));
    });
    // An atomic that returns a value has seen all those before it, so it can stand for them.
    if (check_.sees_old_value && !has_rival) {
      history_.replace(place, Role::strong_write, lane);
    } else {
      history_.add(place, Role::strong_write, lane);
    }
  }

  bool repeats_value(Role role, const Place& place, unsigned lane) const {
    return history_.is_live(place.get(role)) && keeps_value(place, lane);
  }

  // Of several threads that stored one value, a reader need follow only one.
  [[gnu::noinline]] void check_read_of(Role writes, const Place& place, unsigned lane) const {
    const Stamp write = place.get(writes);
    if (!history_.is_live(write)) return;
    const auto is_visible = [&](Stamp earlier) {
      return history_.precedes(earlier, lane) && !is_stale(earlier, lane);
    };
    if (history_.is_live(place.get(writes, Slot::second)) &&
        history_.any(place, writes, is_visible, true)) {
      return;
    }
    judge(write, place, lane);
  }

  [[gnu::noinline]] void check_read_of_strong_writes(const Place& place, unsigned lane) const {
    check_read_of(Role::volatile_write, place, lane);
    check_all(place, Role::strong_write, lane);
  }

  bool has_unpolled_writes(const Place& place, unsigned lane) const {
    return (history_.is_live(place.get(Role::strong_write)) ||
            history_.is_live(place.get(Role::volatile_write))) &&
           !has_polled(place, lane);
  }

  // A thread that has waited for a flag may go on to reset it, or to read it again in any way.
  [[gnu::noinline]] bool has_polled(const Place& place, unsigned lane) const {
    const auto is_poll = [&](Stamp earlier) {
      if (!history_.precedes(earlier, lane)) return false;
      const emulator::InstructionId load = check_.shadow.access_of(earlier).instruction;
      if (!check_.analysis.is_volatile(load)) return true;
      const ValueUse use = check_.analysis.use_of(load);
      return use == ValueUse::awaited ||
             (use != ValueUse::bound && event_.buffer->space != ptx::Space::shared) ||
             (use == ValueUse::flag && !check_.access.is_strong());
    };
    return history_.any(place, Role::strong_read, is_poll, true);
  }

  void check_all(const Place& place, Role role, unsigned lane) const {
    history_.any(place, role, [&](Stamp earlier) { return judge(earlier, place, lane); });
  }

  // For accesses that may come in any order, if they are atomic with this one. Two witnesses show
  // that, but the holder of a lock must meet them all.
  bool check_atomicity(const Place& place, Role role, unsigned lane) const {
    const auto conflicts = [&](Stamp earlier) { return judge(earlier, place, lane, true); };
    return check_.locks.any() ? history_.any(place, role, conflicts)
                              : history_.any_of_two(place, role, conflicts);
  }

  bool is_atomic_with(Stamp stamp) const {
    return are_atomic_together(check_.shadow.access_of(stamp), check_.access);
  }

  // Reports what is wrong between an earlier access and this lane's, and tells whether anything is.
  // With `any_order`, the two need only be atomic with each other.
  bool judge(Stamp stamp, const Place& place, unsigned lane, bool any_order = false) const {
    const bool is_atomic = is_atomic_with(stamp);
    if (is_atomic && any_order) {
      if (check_.locks.any() && !history_.precedes(stamp, lane)) judge_under_locks(stamp, lane);
      return false;
    }
    if (is_ordered(stamp, place, lane)) {
      if (!is_stale(stamp, lane)) return false;
      check_.report(Hazard::unacquired, stamp, place, lane);
      return true;
    }
    const std::optional<Hazard> hazard =
        hazard_between(check_.shadow.access_of(stamp), check_.access, check_.analysis);
    if (!hazard) return false;
    if (*hazard == Hazard::lockstep && stores_what_was_shuffled(check_, stamp, lane)) return false;
    if (is_atomic) {
      report_volatile(*hazard, stamp, place, lane);
    } else {
      check_.report(*hazard, stamp, place, lane);
    }
    return true;
  }

  // A flag excuses any conflict between volatile accesses but a lost update.
  void report_volatile(Hazard hazard, Stamp stamp, const Place& place, unsigned lane) const {
    const Conflict conflict = check_.conflict_with(hazard, stamp, place, lane);
    const auto updates = [&](const Access& access) {
      return access.kind == emulator::AccessKind::load &&
             check_.analysis.use_of(access.instruction) == ValueUse::update;
    };
    if (updates(conflict.earlier) || updates(conflict.later)) return check_.conflicts.add(conflict);
    check_.volatile_words.add(word_of(event_, lane), conflict);
  }

  bool is_ordered(Stamp stamp, const Place& place, unsigned lane) const {
    if (history_.precedes(stamp, lane)) return true;
    if (!check_.locks.any()) return false;
    const HeldLocks::Verdict verdict = judge_under_locks(stamp, lane);
    if (verdict == HeldLocks::Verdict::unacquired && event_.buffer->space != ptx::Space::shared) {
      check_.report(Hazard::unacquired_lock, stamp, place, lane);
    }
    return verdict != HeldLocks::Verdict::unordered;
  }

  HeldLocks::Verdict judge_under_locks(Stamp stamp, unsigned lane) const {
    return check_.locks.judge(check_.shadow.lane_access_of(stamp), {check_.access, lane},
                              check_.analysis);
  }

  // Whether this is a plain load that may miss a write which it follows.
  bool is_stale(Stamp write, unsigned lane) const {
    return event_.kind == emulator::AccessKind::load && event_.order == emulator::Order::weak &&
           event_.buffer->space != ptx::Space::shared &&
           !history_.precedes(write, lane, BlockOrder::Proof::acquired);
  }

  // Whether the stamp is that of a lower lane of this very store, at the same address. Not even
  // lockstep orders those.
  bool is_lower_lane(Stamp stamp, unsigned lane) const {
    const Stamp other = stamp - check_.stamp;
    return other < lane && has_lane(event_.lanes, other) &&
           event_.offsets[other] == event_.offsets[lane];
  }

  // Whether the cell holds what this lane stores, once the lower lanes have stored theirs.
  bool keeps_value(const Place& place, unsigned lane) const {
    const std::uint64_t offset = event_.offsets[lane];
    const std::uint8_t* old = event_.overwritten_by(lane);
    for (const unsigned lower : EachLane(event_.lanes & (lane_bit(lane) - 1))) {
      if (event_.offsets[lower] == offset) old = event_.values + lower * event_.size;
    }
    const std::uint64_t skip = check_.offset_of(place, lane) - offset;
    return std::memcmp(old + skip, event_.values + lane * event_.size + skip,
                       std::size_t{1} << (*place.page)->shift()) == 0;
  }

  const AccessCheck& check_;
  const emulator::MemoryEvent& event_;
  const AccessHistory history_;
};

}  // namespace

void check_races(const AccessCheck& check, LaneMask lanes) { RaceCheck(check).run(lanes); }

}  // namespace assay::observers
