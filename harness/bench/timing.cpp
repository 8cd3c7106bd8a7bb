#include "harness/bench/timing.h"

#include <algorithm>
#include <array>
#include <optional>

namespace assay::bench {
namespace {

// ccminer cannot be built beside us. These are its rates on an H100 80GB HBM3, at its best batch.
struct StatedPeer {
  const char* algorithm;
  const char* only_at;
  double items_per_second;
};
constexpr auto kMinerOnH100 = std::to_array<StatedPeer>({
    {"neoscrypt", "", 8.52e6},
    {"lyra2_rev2", "", 1028e6},
    {"scrypt_core", "n=1024", 10.23e6},
    {"blake2s_search", "", 25.6e9},
});

bool are_rivals(const Timing& a, const Timing& b) {
  return a.algorithm == b.algorithm && a.backend == b.backend && a.device == b.device &&
         a.threads == b.threads;
}

bool is_library(const Timing& timing) {
  return timing.backend == "openssl" || timing.backend == "libsodium";
}

bool is_peer_of(const Timing& peer, const Timing& timing) {
  if (peer.algorithm != timing.algorithm || peer.threads != timing.threads) return false;
  if (timing.backend == "emulator") return peer.backend == "reference";
  if (timing.backend == "reference") return is_library(peer);
  return are_rivals(peer, timing) && peer.is_peer && peer.variant == "CUB";
}

void compare_with_peer(Timing& timing, const std::vector<Timing>& results) {
  double fastest = 0;
  const auto consider = [&](const std::string& name, double rate) {
    if (rate <= fastest) return;
    fastest = rate;
    timing.peer = name;
    timing.ratio = timing.items_per_second / rate;
  };
  for (const Timing& other : results) {
    if (&other != &timing && is_peer_of(other, timing))
      consider(other.backend == "gpu" ? other.variant : other.backend, other.items_per_second);
  }
  if (timing.device.find("H100 80GB HBM3") == std::string::npos) return;
  for (const StatedPeer& stated : kMinerOnH100) {
    if (timing.algorithm == stated.algorithm && timing.sizes.ends_with(stated.only_at))
      consider("ccminer (stated)", stated.items_per_second);
  }
}

}  // namespace

void summarize(Timing& timing, double items, std::vector<double> seconds) {
  std::sort(seconds.begin(), seconds.end());
  const std::size_t quartile = seconds.size() / 4;
  const double median = seconds[seconds.size() / 2];
  timing.items_per_second = items / median;
  timing.spread = (seconds[seconds.size() - 1 - quartile] - seconds[quartile]) / median;
}

void rank(std::vector<Timing>& results) {
  for (Timing& timing : results) {
    timing.is_best =
        !timing.is_peer && std::none_of(results.begin(), results.end(), [&](const Timing& other) {
          return are_rivals(timing, other) && !other.is_peer &&
                 other.items_per_second > timing.items_per_second;
        });
    compare_with_peer(timing, results);
  }
  std::stable_sort(results.begin(), results.end(), [](const Timing& a, const Timing& b) {
    return std::tie(a.algorithm, a.backend, a.device, a.threads, b.items_per_second) <
           std::tie(b.algorithm, b.backend, b.device, b.threads, a.items_per_second);
  });
}

}  // namespace assay::bench
