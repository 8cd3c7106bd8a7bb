#include <cmath>

#include "harness/base/json.h"
#include "harness/report/json.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

using Ordered = nlohmann::ordered_json;

Ordered json_of(const Finding& finding) {
  Ordered json = {{"kind", name_of(finding.kind)}, {"severity", name_of(finding.severity)},
                  {"message", finding.message},    {"file", finding.file},
                  {"line", finding.line},          {"details", finding.details},
                  {"advice", finding.advice},      {"repeat", finding.repeat},
                  {"count", finding.count},        {"topic", finding.topic}};
  if (const MismatchMap& mismatch_map = finding.mismatch_map; !mismatch_map.rows.empty()) {
    json["picture"] = {{"items", mismatch_map.items},
                       {"words", mismatch_map.words},
                       {"items_per_row", mismatch_map.items_per_row},
                       {"words_per_column", mismatch_map.words_per_column},
                       {"rows", mismatch_map.rows}};
  }
  return json;
}

Ordered json_of(const std::map<int, std::string>& lines) {
  Ordered json = Ordered::object();
  for (const auto& [number, text] : lines) json[std::to_string(number)] = text;
  return json;
}

Ordered json_of(const VariantRecord& variant) {
  Ordered json = {{"name", variant.name},
                  {"file", variant.file},
                  {"flags", variant.flags},
                  {"narrowings", variant.restrictions},
                  {"source_hashes", variant.source_hashes}};
  for (const ConditionalLines& lines : variant.conditional_lines) {
    json["conditional_lines"].push_back({{"file", lines.file},
                                         {"first", lines.first},
                                         {"last", lines.last},
                                         {"cc", describe(lines.capabilities)},
                                         {"has_instructions", lines.has_instructions},
                                         {"text", json_of(lines.text)}});
  }
  return json;
}

Ordered json_of(const GpuRecord& gpu) {
  return {{"ordinal", gpu.ordinal},
          {"name", gpu.name},
          {"cc", gpu.capability},
          {"multiprocessors", gpu.multiprocessors},
          {"total_bytes", gpu.total_bytes},
          {"free_bytes", gpu.free_bytes},
          {"driver", gpu.driver}};
}

Ordered json_of(const Shard& shard) {
  Ordered json = {{"index", shard.index}, {"count", shard.count}};
  if (shard.may_share_rows) json["may_share_rows"] = true;
  return json;
}

Ordered json_of(const Row& row);

template <class T>
Ordered list_of(const std::vector<T>& values) {
  Ordered list = Ordered::array();
  for (const T& value : values) list.push_back(json_of(value));
  return list;
}

Ordered json_of(const Row& row) {
  Ordered json = {{"variant", row.variant},
                  {"algorithm", row.algorithm},
                  {"cc", row.capability.device},
                  {"code_cc", row.capability.code},
                  {"backend", name_of(row.backend)},
                  {"device", row.device},
                  {"toolkit", row.toolkit},
                  {"code", name_of(row.code)},
                  {"verdict", name_of(row.verdict)},
                  {"reason", row.reason},
                  {"cases", row.cases},
                  {"findings", list_of(row.findings)}};
  for (const auto& [output, error] : row.ulp_errors)
    json["tolerances"][output] = {{"ulps", error.allowed}, {"largest_error", error.largest}};
  if (row.goals.all != 0) json["goals"] = {{"all", row.goals.all}, {"unmet", row.goals.unmet}};
  if (const std::optional<Proof>& proof = row.proof) {
    json["proof"] = {{"reference", proof->reference},
                     {"proved", proof->proved},
                     {"not_proved", proof->not_proved}};
  }
  if (const FreshInputs& fresh = row.fresh_inputs; fresh.count != 0) {
    json["fresh_inputs"] = {{"count", fresh.count},           {"on_host", fresh.on_host},
                            {"sizes", fresh.sizes},           {"at_sizes", fresh.at_sizes},
                            {"item_bytes", fresh.item_bytes}, {"prepared", fresh.are_prepared},
                            {"nonces", fresh.are_nonces}};
  }
  if (row.capability.suffix != 0) json["cc_suffix"] = std::string(1, row.capability.suffix);
  if (!row.known_failure.empty()) json["known_failure"] = row.known_failure;
  return json;
}

Ordered excerpts_of(const Report& report) {
  Ordered json = Ordered::object();
  for (const auto& [file, lines] : report.excerpts) json[file] = json_of(lines);
  return json;
}

}  // namespace

std::string to_json(const Report& report) {
  const Ordered json = {{"schema", "assay-report/1"},
                        {"verdict", name_of(status_of(report))},
                        {"seed", report.seed},
                        {"version", report.version},
                        {"command", report.command},
                        {"depth", report.depth},
                        {"toolkits", report.toolkits},
                        {"gpus", list_of(report.gpus)},
                        {"shard", json_of(report.shard)},
                        {"plan", report.plan},
                        {"require_native", report.require_native},
                        {"seconds", std::round(report.seconds * 1000) / 1000},
                        {"notes", report.notes},
                        {"unmet", report.unmet},
                        {"shortfalls", shortfalls(report)},
                        {"variants", list_of(report.variants)},
                        {"results", list_of(report.results)},
                        {"excerpts", excerpts_of(report)}};
  return json_text(json);
}

}  // namespace assay::report
