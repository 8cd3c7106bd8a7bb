#pragma once

#include <algorithm>
#include <cstdint>

namespace assay::solver {

// A budget of work that is the same on every machine. Each method weighs its own units so that a
// step takes about a microsecond.
class Steps {
 public:
  explicit Steps(std::uint64_t limit) : limit_(limit) {}
  // A part of another budget, which is charged too.
  Steps(Steps& whole, std::uint64_t limit)
      : whole_(&whole), limit_(std::min(limit, whole.left())) {}

  std::uint64_t spent() const { return spent_; }
  std::uint64_t left() const { return limit_ - std::min(limit_, spent_); }

  void spend(std::uint64_t steps) {
    spent_ += steps;
    if (whole_ != nullptr) whole_->spend(steps);
  }

 private:
  Steps* whole_ = nullptr;
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

}  // namespace assay::solver
