#include "harness/plan/bundle_manifest.h"

#include <fmt/core.h>

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/compile/digest.h"

namespace assay {

// NOLINTNEXTLINE(bugprone-*, modernize-*, performance-*): the library's own macro
NLOHMANN_JSON_SERIALIZE_ENUM(UserAlgorithm::Judge, {{UserAlgorithm::Judge::vectors, "vectors"},
                                                    {UserAlgorithm::Judge::function, "function"},
                                                    {UserAlgorithm::Judge::kernel, "kernel"},
                                                    {UserAlgorithm::Judge::command, "command"}})

namespace {

constexpr const char* kBundleSchema = "assay-bundle/1";

// One list of keys for each type serves both directions: `field(key, member)` reads or writes.

template <class Field>
void fields_of(FileOptions::Given& given, const Field& field) {
  field("name", given.name);
  field("value", given.value);
  field("origin", given.origin);
}

template <class Field>
void fields_of(Bundle::Product& product, const Field& field) {
  field("error", product.error);
  field("host", product.host);
  field("may_overlap", product.may_overlap);
  field("modules", product.modules);
  field.optional("library_folders", product.library_folders);
  field.optional("source_path", product.source_path);
  field.optional("cannot_run", product.cannot_run);
}

template <class Field>
void fields_of(Bundle::Builds& builds, const Field& field) {
  field("toolkit", builds.toolkit);
  field("real_capabilities", builds.real_capabilities);
  field("products", builds.products);
  field("source_hashes", builds.source_hashes);
  field.optional("registers", builds.registers);
}

template <class Field>
void fields_of(UserAlgorithm& user, const Field& field) {
  field("name", user.name);
  field("description", user.description);
  field("out_length", user.out_length);
  field("file", user.file);
  field("library", user.library);
  field("cost_scale", user.cost_scale);
  field.optional("judge", user.judge);
  field.optional("prepares", user.prepares);
  field.optional("is_search", user.is_search);
  field.optional("capability", user.capability);
  field.optional("ptx", user.ptx);
  field.optional("library_folders", user.library_folders);
  field.optional("may_overlap", user.may_overlap);
}

template <class Field>
void fields_of(Bundle::Solved& solved, const Field& field) {
  field("inputs", solved.inputs);
  field("goals", solved.goals);
  field("unmet", solved.unmet);
}

template <class Field>
void fields_of(Bundle::Entry& entry, const Field& field) {
  field("name", entry.name);
  field("file", entry.file);
  field("algorithms", entry.algorithms);
  field("flags", entry.flags);
  field("narrowings", entry.restrictions);
  field("builds", entry.builds);
  field("own", entry.user_algorithms);
  field.optional("volume_ptx", entry.volume_ptx);
}

template <class Field>
void fields_of(Bundle& bundle, const Field& field) {
  field("version", bundle.version);
  field("command", bundle.command);
  field("capabilities", bundle.capabilities);
  field("toolkits", bundle.toolkits);
  field("notes", bundle.notes);
  field("unmet", bundle.unmet);
  field("variants", bundle.variants);
  field.optional("solved_inputs", bundle.solved_inputs);
}

struct FieldWriter {
  nlohmann::json& json;
  void operator()(const char* key, const auto& value) const { json[key] = value; }
  void optional(const char* key, const auto& value) const { json[key] = value; }
};

struct FieldReader {
  const nlohmann::json& json;
  void operator()(const char* key, auto& value) const { json.at(key).get_to(value); }
  void optional(const char* key, auto& value) const {
    if (json.contains(key)) json.at(key).get_to(value);
  }
};

template <class T>
concept InManifest =
    std::same_as<T, Bundle> || std::same_as<T, Bundle::Entry> || std::same_as<T, Bundle::Builds> ||
    std::same_as<T, Bundle::Product> || std::same_as<T, Bundle::Solved> ||
    std::same_as<T, UserAlgorithm> || std::same_as<T, FileOptions::Given>;

}  // namespace

template <InManifest T>
void to_json(nlohmann::json& json, const T& value) {
  fields_of(const_cast<T&>(value), FieldWriter{json});
}

template <InManifest T>
void from_json(const nlohmann::json& json, T& value) {
  fields_of(value, FieldReader{json});
}

void refuse_damaged(const std::filesystem::path& file) {
  throw UsageError(fmt::format("{} is damaged: copy or build the bundle again", file.string()));
}

// The checksum is of this very form of the contents: sorted keys, and an indent of one space.
std::string manifest_of(const Bundle& bundle) {
  const nlohmann::json contents = bundle;
  return json_text(nlohmann::json{{"schema", kBundleSchema},
                                  {"sha256", digest_of(json_text(contents))},
                                  {"contents", contents}});
}

Bundle read_manifest(const std::filesystem::path& file) {
  const nlohmann::json json = parse_json(read_file(file), file);
  try {
    if (json.at("schema") != kBundleSchema) {
      throw UsageError(fmt::format("{} has the schema {}, and this assay reads {}", file.string(),
                                   json.at("schema").dump(), kBundleSchema));
    }
    Bundle bundle = json.at("contents");
    bundle.digest = digest_of(json_text(json.at("contents")));
    if (json.at("sha256") != bundle.digest) refuse_damaged(file);
    return bundle;
  } catch (const nlohmann::json::exception&) {
    refuse_damaged(file);
  }
}

}  // namespace assay
