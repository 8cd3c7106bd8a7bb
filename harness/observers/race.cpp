#include "harness/observers/race.h"

#include <cstring>

#include "harness/observers/lockstep.h"
#include "harness/observers/ordered_cells.h"
#include "harness/observers/witnesses.h"

namespace assay::observers {
namespace {

using Place = Shadow::Place;

class RaceCheck {
 public:
  explicit RaceCheck(const AccessCheck& check)
      : check_(check),
        event_(check.event),
        witnesses_(check),
        loads_data_(event_.kind == emulator::AccessKind::load &&
                    check.program.loads_data(event_.instruction)) {}

  void run(LaneMask lanes) const {
    if (check_.access.is_strong()) {
      if ((event_.wrote & lanes) == 0) {
        lanes = OrderedCells<Role::strong_read>(check_).record(lanes);
      } else if ((event_.wrote & lanes) == lanes) {
        lanes = OrderedCells<Role::strong_write>(check_).record(lanes);
      }
      check_.for_each_cell(lanes, [&](const Place& place, unsigned lane) { strong(place, lane); });
    } else if (event_.kind == emulator::AccessKind::load) {
      if (load_row()) return;
      lanes = OrderedCells<Role::plain_read>(check_).record(lanes);
      check_.for_each_cell(lanes, [&](const Place& place, unsigned lane) { load(place, lane); });
    } else {
      if (store_row()) return;
      lanes = OrderedCells<Role::plain_write>(check_).record(lanes);
      check_.for_each_cell(lanes, [&](const Place& place, unsigned lane) { store(place, lane); });
    }
  }

 private:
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
      live += witnesses_.is_live((layer + row.cell)[lane]) ? 1 : 0;
    }
    return live == 0;
  }

  bool row_precedes(const Place& row, Role role) const {
    const Stamp lane_zero = row.get(role);
    if (!witnesses_.is_live(lane_zero)) return row_is_empty(row, role, Slot::first);
    const Stamp* stamps = (*row.page)->find(role, Slot::first) + row.cell;
    Stamp differs = lane_zero % kLanes;
    for (unsigned lane = 0; lane < kLanes; ++lane) differs |= stamps[lane] ^ (lane_zero + lane);
    return differs == 0 && witnesses_.plainly_precedes(lane_zero, 0);
  }

  bool is_own_write(Stamp stamp, unsigned lane) const {
    return witnesses_.is_live(stamp) && stamp % kLanes == lane &&
           covers_read(check_.shadow.access_of(stamp), check_.access);
  }

  void load(const Place& place, unsigned lane) const {
    const Stamp write = place.get(Role::plain_write);
    const bool is_rare = (*place.page)->has_any(kRareForLoads);
    if (!is_rare && is_own_write(write, lane)) return;
    if (is_rare || !witnesses_.plainly_precedes(write, lane)) {
      check_read_of_plain_writes(place, lane);
      check_plain_after_strong_writes(place, lane);
    }
    witnesses_.add(place, Role::plain_read, lane);
  }

  void store(const Place& place, unsigned lane) const {
    const auto is_plain = [&](Role role) {
      return witnesses_.plainly_precedes(place.get(role), lane) &&
             !witnesses_.is_live(place.get(role, Slot::second));
    };
    if (!(*place.page)->has_any(kStrongLayers) && is_plain(Role::plain_write) &&
        is_plain(Role::plain_read) && !is_lower_lane(place.get(Role::plain_write), lane)) {
      *check_.shadow.edit(place, Role::plain_write, Slot::first) = check_.stamp + lane;
    } else {
      store_with_care(place, lane);
    }
  }

  [[gnu::noinline]] void store_with_care(const Place& place, unsigned lane) const {
    const bool repeats =
        witnesses_.is_live(place.get(Role::plain_write)) && keeps_value(place, lane);
    const auto conflicts = [&](Stamp earlier) {
      const bool together = is_lower_lane(earlier, lane);
      if (!together && !repeats) return judge(earlier, place, lane);
      if (!together && witnesses_.precedes(earlier, lane)) return false;
      check_.report(repeats ? Hazard::same_value : Hazard::same_instruction, earlier, place, lane);
      return true;
    };
    const bool has_rival = witnesses_.any(place, Role::plain_write, conflicts);
    // A reader loses nothing by a store of the value that it read.
    const bool has_reader =
        repeats && has_rival ? false : witnesses_.any(place, Role::plain_read, conflicts);
    check_all(place, Role::strong_read, lane);
    check_plain_after_strong_writes(place, lane);
    if (repeats && (has_rival || has_reader)) {
      witnesses_.add_beside_first(place, Role::plain_write, lane);
      return;
    }
    witnesses_.replace(place, Role::plain_write, lane);
    for (const Role role : {Role::plain_read, Role::strong_write, Role::strong_read}) {
      witnesses_.clear(place, role);
    }
  }

  void strong(const Place& place, unsigned lane) const {
    const auto conflicts = [&](Stamp earlier) { return judge(earlier, place, lane); };
    if (!has_lane(event_.wrote, lane)) {
      if (loads_data_) {
        check_volatile_data(place, lane);
      } else {
        witnesses_.any_of_two(place, Role::strong_write, conflicts);
      }
      check_read_of_plain_writes(place, lane);
      witnesses_.add(place, Role::strong_read, lane);
      return;
    }
    const bool has_rival = witnesses_.any_of_two(place, Role::strong_write, conflicts);
    check_all(place, Role::plain_write, lane);
    check_all(place, Role::plain_read, lane);
    witnesses_.any_of_two(place, Role::strong_read, conflicts);
    // An atomic that returns a value has seen all those before it, so it can stand for them.
    if (check_.sees_old_value && !has_rival) {
      witnesses_.replace(place, Role::strong_write, lane);
    } else {
      witnesses_.add(place, Role::strong_write, lane);
    }
  }

  // Of several threads that stored one value, a reader need follow only one.
  [[gnu::noinline]] void check_read_of_plain_writes(const Place& place, unsigned lane) const {
    const Stamp write = place.get(Role::plain_write);
    if (!witnesses_.is_live(write)) return;
    const auto precedes = [&](Stamp earlier) { return witnesses_.precedes(earlier, lane); };
    if (witnesses_.is_live(place.get(Role::plain_write, Slot::second)) &&
        witnesses_.any(place, Role::plain_write, precedes, true)) {
      return;
    }
    judge(write, place, lane);
  }

  [[gnu::noinline]] void check_plain_after_strong_writes(const Place& place, unsigned lane) const {
    if (witnesses_.is_live(place.get(Role::strong_write)) && !has_polled(place, lane)) {
      check_all(place, Role::strong_write, lane);
    }
  }

  // A thread that has waited for a flag may go on to reset it, or to read it again in any way.
  bool has_polled(const Place& place, unsigned lane) const {
    const auto is_poll = [&](Stamp earlier) {
      return witnesses_.precedes(earlier, lane) &&
             !check_.program.loads_data(check_.shadow.access_of(earlier).instruction);
    };
    return witnesses_.any(place, Role::strong_read, is_poll, true);
  }

  [[gnu::noinline]] void check_volatile_data(const Place& place, unsigned lane) const {
    witnesses_.any_of_two(place, Role::strong_write, [&](Stamp stamp) {
      if (witnesses_.precedes(stamp, lane) || has_polled(place, lane)) return false;
      const LaneAccess write = check_.shadow.lane_access_of(stamp);
      if (write.block == check_.access.block ||
          !check_.announced.covers(write.block, write.warp, write.lane, write.time)) {
        return judge(stamp, place, lane);
      }
      check_.report(Hazard::unfenced, stamp, place, lane);
      return true;
    });
  }

  void check_all(const Place& place, Role role, unsigned lane) const {
    witnesses_.any(place, role, [&](Stamp earlier) { return judge(earlier, place, lane); });
  }

  // Reports what is wrong between an earlier access and this lane's, and tells whether anything is.
  bool judge(Stamp stamp, const Place& place, unsigned lane) const {
    const Access& earlier = check_.shadow.access_of(stamp);
    const bool either_is_atomic =
        earlier.kind == emulator::AccessKind::atomic || event_.kind == emulator::AccessKind::atomic;
    if (either_is_atomic && are_atomic_together(earlier, check_.access)) return false;
    std::optional<Hazard> hazard;
    if (!witnesses_.precedes(stamp, lane)) {
      hazard = hazard_between(earlier, check_.access, check_.program);
    } else if (may_be_stale() && !witnesses_.precedes(stamp, lane, BlockOrder::Proof::acquired)) {
      hazard = Hazard::unacquired;
    }
    if (hazard) check_.report(*hazard, stamp, place, lane);
    return hazard.has_value();
  }

  bool may_be_stale() const {
    return event_.kind == emulator::AccessKind::load && event_.order == emulator::Order::weak;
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
    const std::uint8_t* old = event_.contents + offset;
    for (const unsigned lower : EachLane(event_.lanes & (lane_bit(lane) - 1))) {
      if (event_.offsets[lower] == offset) old = event_.values + lower * event_.size;
    }
    const std::uint64_t skip = check_.offset_of(place, lane) - offset;
    return std::memcmp(old + skip, event_.values + lane * event_.size + skip,
                       std::size_t{1} << (*place.page)->shift()) == 0;
  }

  const AccessCheck& check_;
  const emulator::MemoryEvent& event_;
  const Witnesses witnesses_;
  const bool loads_data_;
};

}  // namespace

void check_races(const AccessCheck& check, LaneMask lanes) { RaceCheck(check).run(lanes); }

}  // namespace assay::observers
