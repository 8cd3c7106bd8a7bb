#include "harness/engine/bundle.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/compile/build_source.h"
#include "harness/compile/digest.h"
#include "harness/compile/ptx_text.h"
#include "harness/model/files.h"

namespace assay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FileOptions::Given, name, value, origin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bundle::Product, error, host, may_overlap, modules)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bundle::Builds, toolkit, real_capabilities, products,
                                   source_hashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OwnAlgorithm, name, description, out_length, file, library,
                                   cost_scale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bundle::Entry, name, file, algorithms, flags, narrowings, builds,
                                   own)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bundle, version, command, capabilities, toolkits, notes, unmet,
                                   variants)

namespace {

constexpr const char* kBundleSchema = "assay-bundle/1";
constexpr const char* kManifest = "bundle.json";

// A file's name or a compiler's message need not be UTF-8.
std::string manifest_text(const nlohmann::json& json) {
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

bool is_blob_name(const std::string& name) {
  return name.size() == 64 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::set<std::string> blobs_of(const Bundle& bundle) {
  std::set<std::string> names;
  for (const Bundle::Entry& entry : bundle.variants) {
    for (const OwnAlgorithm& own : entry.own) names.insert(own.library);
    for (const Bundle::Builds& builds : entry.builds) {
      for (const auto& [key, product] : builds.products) {
        if (product.error.empty()) names.insert(product.host);
        names.insert(product.modules.begin(), product.modules.end());
      }
    }
  }
  return names;
}

[[noreturn]] void refuse_damaged(const std::filesystem::path& file) {
  throw UsageError(fmt::format("{} is damaged: copy or build the bundle again", file.string()));
}

Bundle read_manifest(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  try {
    const auto json = nlohmann::json::parse(text);
    if (json.at("schema") != kBundleSchema) {
      throw UsageError(fmt::format("{} has the schema {}, and this assay reads {}", file.string(),
                                   json.at("schema").dump(), kBundleSchema));
    }
    Bundle bundle = json.at("contents");
    bundle.digest = digest_of(manifest_text(json.at("contents")));
    if (json.at("sha256") != bundle.digest) refuse_damaged(file);
    return bundle;
  } catch (const nlohmann::json::exception&) {
    refuse_damaged(file);
  }
}

}  // namespace

std::string ptx_key(int capability, bool debug) {
  return fmt::format("ptx {}{}", capability, debug ? " -G" : "");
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
  const nlohmann::json contents = bundle;
  write_file(bundle.folder / kManifest,
             manifest_text({{"schema", kBundleSchema},
                            {"sha256", digest_of(manifest_text(contents))},
                            {"contents", contents}}));
  const std::set<std::string> needed = blobs_of(bundle);
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(bundle.folder / "blobs", ignored)) {
    const std::string name = file.path().filename();
    if (is_blob_name(name) && !needed.contains(name)) std::filesystem::remove(file, ignored);
  }
}

Bundle read_bundle(const std::filesystem::path& folder, const std::string& version) {
  Bundle bundle = read_manifest(folder / kManifest);
  if (bundle.version != version) {
    throw UsageError(
        fmt::format("{} was built by assay {}, and this is {}: use one release for both",
                    folder.string(), bundle.version, version));
  }
  bundle.folder = folder;
  for (const std::string& name : blobs_of(bundle)) read_blob(folder, name);
  return bundle;
}

}  // namespace assay
