#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/vectors/tally.h"
#include "harness/vectors/vector_file.h"
#include "harness/vectors/write/writer.h"

// Each way to write a vector file. Every answer is computed, and confirmed by the oracles that can,
// before it is written. The output is replaced only if the tally's status is a pass.
namespace assay::vectors {

struct OutputOptions {
  std::filesystem::path path;
  std::optional<Format> format;  // else from the path
  bool stages = false;
  std::string name;      // for a C header's identifiers; else the algorithm's
  unsigned threads = 0;  // 0: all cores
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
};

struct Written {
  Tally tally;
  std::string layout;  // see Writer
};

struct Recipe {
  std::uint64_t seed = 1;
  std::optional<std::uint64_t> count;  // else the edge cases alone
  std::vector<std::string> only;
};

Written generate_vectors(const Contract& contract, const Recipe& recipe,
                         const OutputOptions& output);

// One vector, from the user's own operands.
Written generate_vector(const Contract& contract, const Item& item, const OutputOptions& output);

// A file's cases. With ReadOptions::inputs_only, it is the user's own inputs.
Written import_vectors(const VectorFile& file, const ReadOptions& options,
                       const OutputOptions& output);

}  // namespace assay::vectors
