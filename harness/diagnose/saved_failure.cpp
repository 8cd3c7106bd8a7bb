#include "harness/diagnose/saved_failure.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/base/files.h"
#include "harness/base/json_fields.h"
#include "harness/base/text.h"
#include "harness/compile/digest.h"
#include "harness/diagnose/trials.h"

namespace assay::diagnose {
namespace {

constexpr const char* kFailureSchema = "assay-failure/1";
constexpr auto kFillNames = std::to_array<std::string_view>(
    {"random", "zeros", "ones", "high-bits", "counting", "extremes", "distinct"});
static_assert(kFillNames.size() == static_cast<std::size_t>(Fill::distinct) + 1);

// Seeds are text, since many readers of JSON would round them.
std::uint64_t read_seed(const Fields& fields) {
  const std::optional<std::uint64_t> seed = parse_unsigned(fields.get<std::string>("seed"));
  if (!seed) fields.reject("seed", "is not a whole number");
  return *seed;
}

Json call_to_json(const Case& call) {
  Json json = {{"sizes", Json::object()},
               {"seed", std::to_string(call.seed)},
               {"fill", kFillNames.at(static_cast<std::size_t>(call.fill))},
               {"pool", call.pool}};
  for (const auto& [name, value] : call.sizes) json["sizes"][name] = value;
  for (const auto& [name, bytes] : call.inputs) json["inputs"][name] = to_hex(bytes);
  for (const auto& [name, offset] : call.offsets) json["offsets"][name] = offset;
  if (call.sample_blocks) json["sample_blocks"] = true;
  if (!call.expected) return json;
  json["expected"] = to_hex(*call.expected);
  json["expected_by"] = call.item_purposes.size() == 1 ? call.item_purposes[0] : call.purpose;
  return json;
}

Case read_call(const Fields& fields) {
  fields.allow_only({"sizes", "seed", "fill", "pool", "inputs", "sample_blocks", "expected",
                     "expected_by", "offsets"});
  Case call{.purpose = "a saved failure",
            .seed = read_seed(fields),
            .pool = fields.get<std::uint64_t>("pool")};
  const Fields sizes = fields.object("sizes");
  for (const std::string& name : sizes.names()) call.sizes[name] = sizes.get<std::uint64_t>(name);
  const auto* fill = std::ranges::find(kFillNames, fields.get<std::string>("fill"));
  if (fill == kFillNames.end()) fields.reject("fill", "is not a fill");
  call.fill = static_cast<Fill>(fill - kFillNames.begin());
  if (fields.has("inputs")) {
    const Fields inputs = fields.object("inputs");
    for (const std::string& name : inputs.names())
      call.inputs[name] = from_hex(inputs.get<std::string>(name));
  }
  if (fields.has("offsets")) {
    const Fields offsets = fields.object("offsets");
    for (const std::string& name : offsets.names())
      call.offsets[name] = offsets.get<std::uint64_t>(name);
  }
  fields.optional("sample_blocks", call.sample_blocks);
  if (fields.has("expected")) call.expected = from_hex(fields.get<std::string>("expected"));
  fields.optional("expected_by", call.purpose);
  return call;
}

SavedFailure read_fields(const Fields& fields) {
  fields.expect_schema(kFailureSchema);
  fields.allow_only({"schema",        "assay",   "kind",        "message", "variant",
                     "algorithm",     "file",    "suite",       "options", "nvcc_flags",
                     "source_hashes", "toolkit", "debug_build", "cc",      "backend",
                     "device",        "seed",    "timeout",     "calls",   "conflict_filter"});
  const auto text = [&](const char* name) { return fields.get<std::string>(name); };
  const std::optional<Kind> kind = kind_named(text("kind"));
  if (!kind) fields.reject("kind", "is not a kind of finding");
  const std::vector<Capability> capabilities = parse_capabilities(text("cc"));
  if (capabilities.size() != 1) fields.reject("cc", "is not one capability");
  SavedFailure failure{.version = text("assay"),
                       .kind = *kind,
                       .message = text("message"),
                       .variant = text("variant"),
                       .algorithm = text("algorithm"),
                       .file = text("file"),
                       .toolkit = text("toolkit"),
                       .capability = capabilities[0],
                       .backend = fields.choice("backend", {Backend::emulator, Backend::gpu}),
                       .seed = read_seed(fields)};
  fields.optional("suite", failure.is_in_suite);
  fields.optional("nvcc_flags", failure.nvcc_flags);
  fields.optional("source_hashes", failure.source_hashes);
  fields.optional("debug_build", failure.is_debug_build);
  fields.optional("device", failure.device);
  failure.filters_conflicts = fields.has("conflict_filter") && fields.get<bool>("conflict_filter");
  if (fields.has("timeout")) failure.timeout_seconds = parse_seconds(text("timeout"));
  for (const Fields& option : fields.objects("options"))
    failure.options.emplace_back(option.get<std::string>("name"), option.get<std::string>("value"));
  for (const Fields& call : fields.objects("calls")) failure.calls.push_back(read_call(call));
  if (failure.calls.empty()) fields.reject("calls", "is empty");
  if (failure.algorithm.empty()) fields.reject("algorithm", "is empty");
  return failure;
}

}  // namespace

std::string to_text(const SavedFailure& failure) {
  Json json = {{"schema", kFailureSchema},
               {"assay", failure.version},
               {"kind", name_of(failure.kind)},
               {"message", failure.message},
               {"variant", failure.variant},
               {"algorithm", failure.algorithm},
               {"file", failure.file},
               {"suite", failure.is_in_suite},
               {"options", Json::array()},
               {"nvcc_flags", failure.nvcc_flags},
               {"source_hashes", failure.source_hashes},
               {"toolkit", failure.toolkit},
               {"debug_build", failure.is_debug_build},
               {"cc", to_string(failure.capability)},
               {"backend", name_of(failure.backend)},
               {"device", failure.device},
               {"seed", std::to_string(failure.seed)},
               {"conflict_filter", failure.filters_conflicts}};
  if (failure.timeout_seconds) json["timeout"] = fmt::format("{}", *failure.timeout_seconds);
  for (const auto& [name, value] : failure.options)
    json["options"].push_back({{"name", name}, {"value", value}});
  for (const Case& call : failure.calls) json["calls"].push_back(call_to_json(call));
  return json_text(json);
}

SavedFailure read_failure(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  try {
    const Json json = parse_json(text);
    return read_fields(Fields(json));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} is not a saved failure: {}", path.string(), error.what()));
  }
}

std::string file_name_of(const SavedFailure& failure) {
  constexpr std::size_t kLongestStem = 80;
  std::string stem = failure.variant.substr(0, kLongestStem);
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const std::string digest =
      digest_of_parts({failure.variant, failure.algorithm, failure.toolkit,
                       std::string(name_of(failure.backend)), failure.is_debug_build ? "-G" : "",
                       std::to_string(failure.seed), digest_of_calls(failure.calls)});
  return fmt::format("{}-{}-{}.json", stem, name_of(failure.kind), digest.substr(0, 8));
}

}  // namespace assay::diagnose
