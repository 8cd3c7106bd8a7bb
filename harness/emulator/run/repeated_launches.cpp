#include "harness/emulator/run/repeated_launches.h"

#include <algorithm>
#include <utility>

namespace assay::emulator {
namespace {

// Shorter launches always run, since a loop of those may be a search for a rare order of threads.
constexpr u64 kFewestInstructions = 1 << 20;
// Reading this many bytes takes far less time than a warp's instruction.
constexpr u64 kBytesAnInstruction = 64;
constexpr u64 kMostBytesRead = u64{2} << 30, kMostBytesKept = u64{512} << 20;
constexpr std::size_t kMostHistories = 256;

Bytes key_of(const Launch& launch) {
  const std::array<u32, 10> shape = {
      launch.kernel,         launch.grid.x,
      launch.grid.y,         launch.grid.z,
      launch.block.x,        launch.block.y,
      launch.block.z,        launch.dynamic_shared_bytes,
      launch.is_cooperative, launch.wants_footprint + 2U * launch.is_programmatic};
  Bytes key = launch.parameters;
  const auto bytes = std::bit_cast<std::array<u8, sizeof shape>>(shape);
  key.insert(key.end(), bytes.begin(), bytes.end());
  return key;
}

}  // namespace

void RepeatedLaunches::write_results() {
  for (const auto& [region, unwritten] : std::exchange(unwritten_, {})) {
    const Region::Digest digest = region->digest();
    if (digest == unwritten.present) continue;
    region->copy_from(*unwritten.result, 0, 0, region->buffer.size);
    region->set_digest(digest);
  }
}

void RepeatedLaunches::forget() {
  write_results();
  histories_.clear();
  bytes_kept_ = 0;
}

void RepeatedLaunches::forget_digests() {
  if (!std::exchange(has_digests_, false)) return;
  for (const auto& [start, region] : machine_.memory.live()) region->forget_digest();
}

std::optional<RepeatedLaunches::Digests> RepeatedLaunches::digests() {
  has_digests_ = true;
  Digests all;
  for (const auto& [start, region] : machine_.memory.live()) {
    if (region->has_undefined_stores()) return std::nullopt;
    all[start] = region->digest();
  }
  return all;
}

// It goes up with each finding and each printf.
u64 RepeatedLaunches::side_effects() const {
  u64 count = machine_.prints;
  for (const Finding& finding : machine_.log.findings()) count += finding.count;
  return count;
}

void RepeatedLaunches::settle(History& history, const Footprint& footprint) {
  for (const auto& [start, region] : machine_.memory.live()) {
    if (history.before.at(start) == history.after.at(start)) continue;
    bytes_kept_ += region->buffer.size;
    if (bytes_kept_ > kMostBytesKept) return forget();
    history.changed.emplace_back(region->buffer, start)
        .copy_from(*region, 0, 0, region->buffer.size);
  }
  history.footprint = footprint;
  history.is_settled = true;
}

Footprint RepeatedLaunches::repeat(History& history) {
  for (Region& kept : history.changed) {
    Region& region = *machine_.memory.find(kept.start);
    if (region.on_host) {
      region.copy_from(kept, 0, 0, kept.buffer.size);
    } else {
      unwritten_.try_emplace(&region, Unwritten{region.digest()}).first->second.result = &kept;
      region.set_digest(history.after.at(kept.start));
    }
  }
  machine_.clock += history.instructions;
  machine_.instructions += history.instructions;
  if (auto* progress = machine_.options.progress) *progress += history.instructions;
  return history.footprint;
}

Footprint RepeatedLaunches::launch(const Launch& launch, const std::function<Footprint()>& run) {
  const Bytes key = key_of(launch);
  const auto known = histories_.find(key);
  u64 bytes = 0;
  if (known != histories_.end()) {
    for (const auto& [start, region] : machine_.memory.live()) bytes += region->buffer.size + 4096;
  }
  const bool is_worth_it =
      known != histories_.end() &&
      bytes <= std::min(kMostBytesRead, kBytesAnInstruction * known->second.instructions);
  const std::optional<Digests> before = is_worth_it ? digests() : std::nullopt;
  if (before && known->second.is_settled && known->second.before == before)
    return repeat(known->second);

  write_results();
  const u64 clock = machine_.clock, effects = side_effects();
  Footprint footprint = run();
  const HostSignals& signals = footprint.signals;
  if (machine_.clock - clock < kFewestInstructions) return footprint;
  if (histories_.size() == kMostHistories) forget();
  History& history = histories_[key];
  History now{.instructions = machine_.clock - clock};
  const bool is_quiet =
      side_effects() == effects && signals.flags.empty() && signals.polled.empty();
  const std::optional<Digests> after = before && is_quiet ? digests() : std::nullopt;
  const auto start_of = [](const Digests::value_type& region) { return region.first; };
  // The kernel may have called malloc or free.
  if (after && std::ranges::equal(*before, *after, {}, start_of, start_of)) {
    now.before = *before;
    now.after = *after;
  }
  const bool agrees =
      !now.before.empty() && now.before == history.before && now.after == history.after;
  history = std::move(now);
  if (agrees) settle(history, footprint);
  return footprint;
}

}  // namespace assay::emulator
