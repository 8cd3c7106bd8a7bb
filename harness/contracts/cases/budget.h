#pragma once

#include "harness/contracts/cases.h"

namespace assay {

// What cases may take, and an estimate of what each does take. It reads no clock, so a seed gives
// the same cases on every machine.
class Budget {
 public:
  Budget(const Contract& contract, const CaseRequest& request);

  // For one variant on one PTX.
  double total_seconds() const;
  double seconds(const Case& test_case) const;

  // For one call: its buffers, and a plain kernel's working memory.
  double buffer_limit() const;
  double scratch_limit() const;
  bool within_limits(const Case& test_case) const;
  // Whether the call can be made at all, for cases that may pass the limits.
  bool possible(const Case& test_case) const;

  // The most items or nonces of these sizes that stay within the limits.
  std::uint64_t widest(const Sizes& sizes) const;

  // Case::pool for a batch of these sizes.
  std::uint64_t pool(const Sizes& sizes) const;

 private:
  bool on_gpu() const { return request_.target == Target::gpu; }
  bool deep() const { return request_.depth == Depth::deep; }
  double gpu_share(double most) const;

  const Contract& contract_;
  const CaseRequest& request_;
  bool shared_by_threads_;  // one item is the work of many threads
};

}  // namespace assay
