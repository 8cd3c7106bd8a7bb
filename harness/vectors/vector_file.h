#pragma once

#include <filesystem>
#include <string>

#include "harness/vectors/read/options.h"

namespace assay::vectors {

// A vector file in any format that we read. It holds the text, and makes cases one at a time.
class VectorFile {
 public:
  // "-" is standard input. Throws UsageError.
  explicit VectorFile(const std::filesystem::path& path);
  VectorFile(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  std::uint64_t lines() const;

  // Gives every case to the sink, in order. Throws UsageError, with the file, the line and the
  // cause, for anything that is not understood.
  FileSummary read(const ReadOptions& options, const VectorSink& sink) const;

 private:
  std::string name_;
  std::string text_;
};

}  // namespace assay::vectors
