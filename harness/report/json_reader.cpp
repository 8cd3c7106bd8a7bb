#include <algorithm>
#include <climits>

#include "harness/base/files.h"
#include "harness/base/json_fields.h"
#include "harness/base/text.h"
#include "harness/report/json.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

MismatchMap read_mismatch_map(const Fields& fields) {
  return {.items = fields.get<std::uint64_t>("items"),
          .words = fields.get<std::uint64_t>("words"),
          .items_per_row = fields.get<std::uint64_t>("items_per_row"),
          .words_per_column = fields.get<std::uint64_t>("words_per_column"),
          .rows = fields.get<std::vector<std::string>>("rows")};
}

Finding read_finding(const Fields& fields) {
  const std::optional<Kind> kind = kind_named(fields.get<std::string>("kind"));
  if (!kind) fields.reject("kind", "is not a kind of finding");
  Finding finding{.kind = *kind,
                  .severity = fields.choice("severity", {Severity::error, Severity::warning}),
                  .message = fields.get<std::string>("message")};
  fields.optional("file", finding.file);
  fields.optional("line", finding.line);
  fields.optional("details", finding.details);
  // The format stores these two as sentences.
  for (const std::string& detail : finding.details) {
    finding.in_debug_build |= detail == kInDebugBuild;
    if (detail.starts_with(kWhoseFault)) finding.whose_fault = detail.substr(kWhoseFault.size());
  }
  fields.optional("advice", finding.advice);
  fields.optional("repeat", finding.repeat);
  fields.optional("count", finding.count);
  fields.optional("topic", finding.topic);
  if (fields.has("picture")) finding.mismatch_map = read_mismatch_map(fields.object("picture"));
  return finding;
}

int read_capability(const Fields& fields, const std::string& name) {
  const int number = fields.get<int>(name);
  if (!std::binary_search(kCapabilities.begin(), kCapabilities.end(), number)) {
    fields.reject(name, "is not a compute capability");
  }
  return number;
}

FreshInputs read_fresh_inputs(const Fields& fields) {
  return {.count = fields.get<std::uint64_t>("count"),
          .on_host = fields.get<std::uint64_t>("on_host"),
          .sizes = fields.get<std::string>("sizes"),
          .at_sizes = fields.get<std::uint64_t>("at_sizes"),
          .item_bytes = fields.get<std::uint64_t>("item_bytes"),
          .are_prepared = fields.get<bool>("prepared"),
          .are_nonces = fields.get<bool>("nonces")};
}

Row read_row(const Fields& fields) {
  Row row{.variant = fields.get<std::string>("variant"),
          .algorithm = fields.get<std::string>("algorithm"),
          .capability = {read_capability(fields, "cc"),
                         read_capability(fields, fields.has("code_cc") ? "code_cc" : "cc")},
          .backend = fields.choice("backend", {Backend::emulator, Backend::gpu}),
          .device = fields.get<std::string>("device"),
          .toolkit = fields.get<std::string>("toolkit"),
          .code = fields.choice("code", {Code::native, Code::ptx, Code::source_path}),
          .verdict = fields.choice(
              "verdict", {Verdict::pass, Verdict::fail, Verdict::not_run, Verdict::not_applicable}),
          .reason = fields.get<std::string>("reason"),
          .cases = fields.get<std::uint64_t>("cases")};
  for (const Fields& finding : fields.objects("findings")) {
    row.findings.push_back(read_finding(finding));
  }
  if (fields.has("fresh_inputs"))
    row.fresh_inputs = read_fresh_inputs(fields.object("fresh_inputs"));
  if (fields.has("cc_suffix")) {
    const auto suffix = fields.get<std::string>("cc_suffix");
    if (suffix != "a" && suffix != "f") fields.reject("cc_suffix", "is neither a nor f");
    row.capability.suffix = suffix[0];
  }
  fields.optional("known_failure", row.known_failure);
  if (fields.has("goals")) {
    const Fields goals = fields.object("goals");
    row.goals = {goals.get<std::uint64_t>("all"), goals.get<std::uint64_t>("unmet")};
  }
  if (fields.has("proof")) {
    const Fields proof = fields.object("proof");
    row.proof = {proof.get<std::string>("reference"), proof.get<std::vector<std::string>>("proved"),
                 proof.get<std::vector<std::string>>("not_proved")};
  }
  if (!fields.has("tolerances")) return row;
  const Fields tolerances = fields.object("tolerances");
  for (const std::string& output : tolerances.names()) {
    const Fields error = tolerances.object(output);
    row.ulp_errors[output] = {error.get<std::uint64_t>("ulps"),
                              error.get<std::uint64_t>("largest_error")};
  }
  return row;
}

std::map<int, std::string> read_numbered_lines(const Fields& fields) {
  std::map<int, std::string> lines;
  for (const std::string& line : fields.names()) {
    const std::optional<std::uint64_t> number = parse_unsigned(line);
    if (!number || *number > INT_MAX) fields.reject(line, "is not a line's number");
    lines[static_cast<int>(*number)] = fields.get<std::string>(line);
  }
  return lines;
}

ConditionalLines read_conditional_lines(const Fields& fields) {
  return {.file = fields.get<std::string>("file"),
          .first = fields.get<int>("first"),
          .last = fields.get<int>("last"),
          .capabilities = parse_capabilities(fields.get<std::string>("cc")),
          .has_instructions = fields.get<bool>("has_instructions"),
          .text = read_numbered_lines(fields.object("text"))};
}

VariantRecord read_variant(const Fields& fields) {
  VariantRecord variant{.name = fields.get<std::string>("name")};
  fields.optional("file", variant.file);
  fields.optional("flags", variant.flags);
  fields.optional("narrowings", variant.restrictions);
  fields.optional("source_hashes", variant.source_hashes);
  if (fields.has("conditional_lines")) {
    for (const Fields& lines : fields.objects("conditional_lines"))
      variant.conditional_lines.push_back(read_conditional_lines(lines));
  }
  return variant;
}

GpuRecord read_gpu(const Fields& fields) {
  return {.ordinal = fields.get<int>("ordinal"),
          .name = fields.get<std::string>("name"),
          .capability = fields.get<int>("cc"),
          .multiprocessors = fields.get<int>("multiprocessors"),
          .total_bytes = fields.get<std::uint64_t>("total_bytes"),
          .free_bytes = fields.get<std::uint64_t>("free_bytes"),
          .driver = fields.get<std::string>("driver")};
}

Shard read_shard(const Fields& fields) {
  Shard shard{fields.get<unsigned>("index"), fields.get<unsigned>("count")};
  fields.optional("may_share_rows", shard.may_share_rows);
  if (shard.index < 1 || shard.index > shard.count) fields.reject("index", "is not in 1..count");
  return shard;
}

void read_excerpts(const Fields& files, Report& report) {
  for (const std::string& file : files.names())
    report.excerpts[file] = read_numbered_lines(files.object(file));
}

void read_run(const Fields& fields, Report& report) {
  fields.optional("version", report.version);
  fields.optional("command", report.command);
  fields.optional("depth", report.depth);
  fields.optional("toolkits", report.toolkits);
  fields.optional("plan", report.plan);
  fields.optional("require_native", report.require_native);
  fields.optional("seconds", report.seconds);
  fields.optional("notes", report.notes);
  fields.optional("unmet", report.unmet);
  if (fields.has("shard")) report.shard = read_shard(fields.object("shard"));
  if (fields.has("excerpts")) read_excerpts(fields.object("excerpts"), report);
  if (fields.has("gpus")) {
    for (const Fields& gpu : fields.objects("gpus")) report.gpus.push_back(read_gpu(gpu));
  }
  if (fields.has("variants")) {
    for (const Fields& one : fields.objects("variants"))
      report.variants.push_back(read_variant(one));
  }
}

}  // namespace

Report from_json(const std::string& text) {
  const Json json = parse_json(text);
  const Fields fields(json);
  fields.expect_schema("assay-report/1");
  Report report{.seed = fields.get<std::uint64_t>("seed")};
  read_run(fields, report);
  for (const Fields& row : fields.objects("results")) report.results.push_back(read_row(row));
  // A report that lost its failed rows on the way must not become a pass.
  if (fields.get<std::string>("verdict") != name_of(status_of(report))) {
    fields.reject("verdict", "does not follow from the results");
  }
  return report;
}

Report read_report(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  try {
    return from_json(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: bad report: {}", path.string(), error.what()));
  }
}

}  // namespace assay::report
