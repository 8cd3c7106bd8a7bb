#pragma once

#include <vector>

#include "harness/contracts/cases.h"
#include "harness/model/report.h"

namespace assay::volume {

// The inputs of one set of sizes that are still to be drawn, by their numbers for distinct_word().
struct Draw {
  Sizes sizes;  // of one batch
  std::uint64_t next = 0;
  std::uint64_t left = 0;
  double seconds = 0;            // that it has had
  std::uint64_t heap_bytes = 0;  // that a thread of the device's reference needs

  // Returns how many of them were new.
  std::uint64_t advance(std::uint64_t items);
};

// The usual sizes first, then others of the request's cases. Shards get different numbers. Empty if
// the contract has no inputs to draw.
std::vector<Draw> plan_draws(const Contract& contract, const CaseRequest& request, Shard shard);

// The one whose turn it is, or null if no input is left. The usual sizes get most of the time.
Draw* next_draw(std::vector<Draw>& draws);

// What each item, or each nonce of a search, adds to the buffers.
double bytes_of_input(const Contract& contract, const Sizes& sizes);

struct BatchLimits {
  double cost = 0;   // in instructions
  double bytes = 0;  // of buffers
  std::uint64_t items = 0;
};

// With as many items as the limits allow, or the nearest number that the request does.
Sizes batch_of(const Contract& contract, const CaseRequest& request, const Sizes& sizes,
               BatchLimits limits);

// The draw's batch that starts `first` inputs on, with so many items or nonces. Half a search's
// nonces win, so half the wrong hashes change its list.
Case case_of(const Contract& contract, const Draw& draw, std::uint64_t first, std::uint64_t width);

// "length=80", with no count.
std::string describe_item(const Contract& contract, Sizes sizes);

}  // namespace assay::volume
