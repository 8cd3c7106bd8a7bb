#include "harness/plan/bundle.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/files.h"
#include "harness/compile/build_source.h"
#include "harness/compile/digest.h"
#include "harness/compile/ptx_text.h"
#include "harness/plan/bundle_manifest.h"

namespace assay {
namespace {

constexpr const char* kManifest = "bundle.json";

bool is_blob_name(const std::string& name) {
  return name.size() == 64 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::set<std::string> blobs_of(const Bundle& bundle) {
  std::set<std::string> names;
  for (const Bundle::Entry& entry : bundle.variants) {
    for (const UserAlgorithm& user : entry.user_algorithms) names.insert(user.library);
    for (const auto& [algorithm, blob] : entry.volume_ptx) names.insert(blob);
    for (const Bundle::Builds& builds : entry.builds) {
      for (const auto& [key, product] : builds.products) {
        if (!product.host.empty()) names.insert(product.host);
        names.insert(product.modules.begin(), product.modules.end());
      }
    }
  }
  return names;
}

// A bundle of 0.1.0 names no library folders, but does name each file that is the user's.
std::vector<std::string> guess_library_folders(const Bundle& bundle, const Bundle::Builds& builds,
                                               const Bundle::Product& product) {
  constexpr std::string_view kInclude = "/include/";
  const auto is_users = [&](const std::filesystem::path& file) {
    return std::ranges::any_of(builds.source_hashes, [&](const auto& hashed) {
      return file.string().ends_with(hashed.first);
    });
  };
  std::set<std::string> folders = {"/usr/local/cuda/"};
  for (const std::string& module : product.modules) {
    for (const std::string& name : source_files_of(read_blob(bundle.folder, module))) {
      const std::string file = std::filesystem::path(name).lexically_normal();
      const std::size_t include = file.rfind(kInclude);
      if (include != std::string::npos && !is_users(file) && !file.starts_with("/usr/include/"))
        folders.insert(file.substr(0, include + kInclude.size()));
    }
  }
  return {folders.begin(), folders.end()};
}

}  // namespace

std::string ptx_key(Architecture architecture, bool debug) {
  return fmt::format("ptx {}{}", to_string(architecture), debug ? " -G" : "");
}

std::string cubin_key(const Build& ptx, int gpu_capability) {
  const bool lockstep =
      std::any_of(ptx.modules.begin(), ptx.modules.end(),
                  [](const std::string& module) { return target_of(module) < 70; });
  return fmt::format("cubin {} {}{}", gpu_capability, identity_of(ptx),
                     lockstep ? " lockstep" : "");
}

std::string store_blob(const std::filesystem::path& folder, const std::string& bytes) {
  std::string name = digest_of(bytes);
  write_file(folder / "blobs" / name, bytes);
  return name;
}

std::string read_blob(const std::filesystem::path& folder, const std::string& name) {
  if (!is_blob_name(name)) refuse_damaged(folder / kManifest);
  std::string bytes = read_file(folder / "blobs" / name);
  if (digest_of(bytes) != name) refuse_damaged(folder / "blobs" / name);
  return bytes;
}

void commit_bundle(const Bundle& bundle) {
  // Only an earlier bundle's own blobs are ours to remove.
  std::set<std::string> earlier;
  try {
    earlier = blobs_of(read_manifest(bundle.folder / kManifest));
  } catch (const UsageError&) {
    earlier.clear();
  }
  write_file(bundle.folder / kManifest, manifest_of(bundle));
  const std::set<std::string> needed = blobs_of(bundle);
  for (const std::string& name : earlier) {
    std::error_code ignored;
    if (is_blob_name(name) && !needed.contains(name))
      std::filesystem::remove(bundle.folder / "blobs" / name, ignored);
  }
}

Bundle read_bundle(const std::filesystem::path& folder) {
  Bundle bundle = read_manifest(folder / kManifest);
  bundle.folder = folder;
  for (const std::string& name : blobs_of(bundle)) read_blob(folder, name);
  for (Bundle::Entry& entry : bundle.variants) {
    for (Bundle::Builds& builds : entry.builds) {
      for (auto& [key, product] : builds.products) {
        if (product.library_folders.empty())
          product.library_folders = guess_library_folders(bundle, builds, product);
      }
    }
  }
  return bundle;
}

}  // namespace assay
