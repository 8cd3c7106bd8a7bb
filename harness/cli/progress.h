#pragma once

#include <cstddef>
#include <mutex>
#include <string>

namespace assay::cli {

// A bar on standard error, if that is a terminal. It is wiped when the work is done, and when this
// object ends.
class Progress {
 public:
  explicit Progress(bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Any thread may call it.
  void update(std::size_t done, std::size_t total, const std::string& what);

 private:
  void wipe();

  const bool wanted_;
  std::mutex mutex_;
  bool showing_ = false;
};

}  // namespace assay::cli
