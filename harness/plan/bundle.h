#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/contracts/user.h"
#include "harness/model/build.h"
#include "harness/plan/options.h"

namespace assay {

// All that a check needs of the sources and the toolkits. On disk it is a folder: bundle.json, and
// in blobs/ each host library, PTX text and cubin under the name of its SHA-256.
struct Bundle {
  // What the compiler gave: blobs, or its error.
  struct Product {
    std::string error;
    std::string host;
    bool may_overlap = false;
    std::vector<std::string> modules;
    std::vector<std::string> library_folders;
    std::string source_path;
    std::string cannot_run;  // in place of all those, if assay lacks something that the code uses
  };
  // One variant by one toolkit.
  struct Builds {
    std::string toolkit;
    std::vector<int> real_capabilities;
    std::map<std::string, Product> products;  // by ptx_key or cubin_key
    std::map<std::string, std::string> source_hashes;
    std::map<std::string, RegisterCounts> registers;  // by cubin_key
  };
  // What the solver found for one entry point of one PTX.
  struct Solved {
    std::vector<std::string> inputs;  // in hex
    std::uint64_t goals = 0, unmet = 0;
  };
  struct Entry {
    std::string name, file;
    std::vector<std::string> algorithms;
    std::vector<std::string> flags;
    std::vector<FileOptions::Given> restrictions;
    std::vector<Builds> builds;
    std::vector<UserAlgorithm> user_algorithms;     // with blobs in place of their code
    std::map<std::string, std::string> volume_ptx;  // blobs, by algorithm
  };

  std::string version;       // of the assay that built it
  std::string command;       // that built it
  std::string capabilities;  // its --cc, if it had one
  std::vector<std::string> toolkits, notes, unmet;
  std::vector<Entry> variants;
  std::map<std::string, Solved> solved_inputs;  // by a digest of the code and the call

  // These two are not stored.
  std::filesystem::path folder;
  std::string digest;
};

std::string ptx_key(Architecture architecture, bool debug);
// Builds that differ in nothing but their PTX's target share cubins, as they share runs.
std::string cubin_key(const Build& ptx, int gpu_capability);

// All four throw UsageError. Reading verifies every checksum.
std::string store_blob(const std::filesystem::path& folder, const std::string& bytes);
std::string read_blob(const std::filesystem::path& folder, const std::string& name);
// The bundle takes the place of an earlier one in a single step, once its blobs are stored.
void commit_bundle(const Bundle& bundle);
Bundle read_bundle(const std::filesystem::path& folder);

}  // namespace assay
