#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/model/report.h"

namespace assay::bench {

// One implementation's speed at one size of batch.
struct Timing {
  std::string algorithm, variant;
  std::string backend;  // "gpu", "emulator", "reference", "openssl" or "libsodium"
  std::string device;
  std::uint64_t threads = 1;    // of the host
  std::string sizes;            // "count=4096 length=80"
  std::string unit;             // what an item is: "hashes" or "words"
  double items_per_second = 0;  // the median
  double spread = 0;            // from the first quartile to the third, over the median
  std::string peer;             // empty if there is none
  double ratio = 0;             // to the peer
  bool is_best = false;         // of its algorithm's variants, on this backend with these threads
  // A peer that is timed beside the variants, and is not one of them.
  bool is_peer = false;
};

struct Benchmark {
  Report check;
  std::vector<Timing> results;  // each implementation at its best size
  std::vector<Timing> sweep;    // on a GPU, every size that was tried
  std::vector<std::string> notes;
};

// Fills in the median and the spread, from the times that `items` took.
void summarize(Timing& timing, double items, std::vector<double> seconds);

// Marks the best of each algorithm, and gives each result its peer and its ratio to that.
void rank(std::vector<Timing>& results);

}  // namespace assay::bench
