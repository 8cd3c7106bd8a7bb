#include "harness/observers/lockstep.h"

namespace assay::observers {
namespace {

using emulator::AccessKind;

// Volatile makes a flag safe. It does not make data arrive in time.
bool exchanges_volatile_data(const Access& load, const Access& store, Program& program) {
  return load.kind == AccessKind::load && store.kind == AccessKind::store &&
         program.loads_data(load.instruction);
}

// The programming guide builds new atomics from a plain load and a compare-and-swap loop.
bool guesses_for(const Access& load, const Access& atomic, Program& program) {
  return load.kind == AccessKind::load && atomic.kind == AccessKind::atomic &&
         load.size == atomic.size && program.loads_guess(load.instruction);
}

bool is_toolkits_own_exchange(const Access& earlier, const Access& later, const Program& program) {
  return program.ends_pipeline(later.instruction) ||
         (program.uses_tile_scratch(earlier.instruction) &&
          program.uses_tile_scratch(later.instruction));
}

}  // namespace

std::optional<Hazard> hazard_between(const Access& earlier, const Access& later, Program& program) {
  const bool one_warp = earlier.block == later.block && earlier.warp == later.warp;
  if (are_atomic_together(earlier, later)) {
    if (!exchanges_volatile_data(earlier, later, program) &&
        !exchanges_volatile_data(later, earlier, program)) {
      return std::nullopt;
    }
    return one_warp ? Hazard::lockstep : Hazard::volatile_data;
  }
  if (guesses_for(earlier, later, program) || guesses_for(later, earlier, program)) {
    return std::nullopt;
  }
  if (one_warp && is_toolkits_own_exchange(earlier, later, program)) return std::nullopt;
  if (one_warp) return Hazard::lockstep;
  if (!earlier.is_strong() || !later.is_strong()) return Hazard::unordered;
  return earlier.size == later.size ? Hazard::narrow_scope : Hazard::mixed_sizes;
}

}  // namespace assay::observers
