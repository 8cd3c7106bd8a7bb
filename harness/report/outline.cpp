#include "harness/report/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "harness/base/text.h"
#include "harness/report/contrasts.h"
#include "harness/report/groups.h"

namespace assay {

std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

std::string_view name_of(ExitStatus status) {
  if (status == ExitStatus::pass) return "pass";
  return status == ExitStatus::fail ? "fail" : "incomplete";
}

}  // namespace assay

namespace assay::report {
namespace {

// Equal for findings that are one fault. A compile error is the same in every variant and entry
// point of its file; a fault with no line belongs to one entry point.
auto fault_of(const Row& row, const Finding& finding, bool known) {
  std::vector<std::string> owner = {row.variant};
  if (finding.kind == Kind::build && !finding.details.empty()) owner = finding.details;
  if (finding.kind == Kind::build) owner.push_back(finding.message);
  if (finding.kind != Kind::build && finding.line == 0) owner.push_back(row.algorithm);
  return std::tuple(known, finding.kind, finding.severity, finding.file, finding.line,
                    finding.topic, owner);
}

std::string some_of(const std::vector<std::string>& names, std::string_view noun) {
  constexpr std::size_t kMostListed = 3;
  if (names.size() > kMostListed) return counted(names.size(), noun);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string capabilities_of(const Rows& rows) {
  std::set<Capability> capabilities;
  for (const Row* row : rows) capabilities.insert(row->capability);
  return describe({capabilities.begin(), capabilities.end()});
}

// "at 20..32 on the emulator and at 20 on NVIDIA H100".
std::string where_run(const Report& report, const Rows& rows) {
  const auto runner = [&](const Row* row) {
    const std::string name = (row->device.empty() ? "the " : "") + runner_of(*row);
    return report.toolkits.size() > 1 ? name + " with CUDA " + row->toolkit : name;
  };
  std::vector<std::string> parts;
  for (const auto& [name, group] : group_by(rows, runner)) {
    parts.push_back(fmt::format("at {} on {}", capabilities_of(group), name));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

// Rows with the same reason, and variants for which it holds in the same places, share a line.
template <class ReasonOf>
std::vector<std::string> reasons(const Report& report, ReasonOf reason_of) {
  std::vector<std::string> lines;
  for (const auto& [reason, rows] : group_by(rows_of(report), reason_of)) {
    if (reason.empty()) continue;
    const auto variants = group_by(rows, [](const Row* row) { return row->variant; });
    const auto place = [&](const auto& variant) { return where_run(report, variant.second); };
    for (const auto& [where, alike] : group_by(variants, place)) {
      std::vector<std::string> names;
      for (const auto& variant : alike) names.push_back(variant.first);
      lines.push_back(fmt::format("{} {}: {}", some_of(names, "variant"), where, reason));
    }
  }
  return lines;
}

std::vector<std::string> reasons_for(const Report& report, Verdict verdict) {
  return reasons(report, [&](const Row* row) -> std::string {
    if (row->verdict != verdict || row->proof) return "";
    const bool explained = !row->reason.empty() || !row->findings.empty();
    return explained || verdict == Verdict::pass ? row->reason : "no reason was given";
  });
}

std::vector<std::string> known_failures(const Report& report, Verdict verdict) {
  return reasons(report,
                 [&](const Row* row) { return row->verdict == verdict ? row->known_failure : ""; });
}

// A failed row explains itself by its findings; this is for one that has none.
std::vector<std::string> bare_failures(const Report& report) {
  return reasons(report, [](const Row* row) -> std::string {
    if (row->verdict != Verdict::fail || !row->findings.empty()) return "";
    return row->reason.empty() ? "no reason was given" : row->reason;
  });
}

std::vector<std::string> restrictions_of(const Report& report) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const VariantRecord& variant : report.variants) {
    for (const std::string& option : variant.restrictions) pairs.emplace_back(option, variant.name);
  }
  std::vector<std::string> lines;
  for (const auto& [option, group] : group_by(pairs, [](const auto& pair) { return pair.first; })) {
    std::vector<std::string> names;
    for (const auto& pair : group) names.push_back(pair.second);
    lines.push_back(fmt::format("{}: {}", some_of(names, "variant"), option));
  }
  return lines;
}

std::vector<std::string> tolerances_of(const Report& report) {
  std::map<std::string, UlpErrors> by_entry;
  for (const Row& row : report.results)
    keep_largest(by_entry[fmt::format("{} ({})", row.variant, row.algorithm)], row.ulp_errors);
  std::vector<std::string> lines;
  for (const auto& [entry, errors] : by_entry) {
    for (const auto& [output, error] : errors) {
      lines.push_back(fmt::format("{}: '{}' may be off by {} ulp, and the largest error is {}",
                                  entry, output, error.allowed, error.largest));
    }
  }
  return lines;
}

std::string proved_sizes(const Proof& proof) {
  return fmt::format("equal to {} at {}", proof.reference, fmt::join(proof.proved, "; "));
}

std::vector<std::string> proofs_of(const Report& report) {
  return reasons(report, [](const Row* row) -> std::string {
    if (!row->proof || row->proof->proved.empty()) return "";
    return fmt::format("{} is {}", row->algorithm, proved_sizes(*row->proof));
  });
}

std::vector<std::string> missing_proofs_of(const Report& report) {
  return reasons(report, [](const Row* row) -> std::string {
    if (!row->proof || row->verdict != Verdict::not_run) return "";
    const std::vector<std::string>& sizes = row->proof->not_proved;
    return fmt::format("{}{}{}: {}", row->algorithm, sizes.empty() ? "" : " at ",
                       fmt::join(sizes, "; "), row->reason);
  });
}

// Capabilities mostly have the same goals, so each entry point counts once.
std::vector<std::string> unmet_goals_of(const Report& report) {
  std::map<std::pair<std::string, std::string>, Goals> by_entry;
  for (const Row& row : report.results) {
    Goals& most = by_entry[{row.variant, row.algorithm}];
    if (std::pair(row.goals.unmet, row.goals.all) > std::pair(most.unmet, most.all))
      most = row.goals;
  }
  Goals sum;
  for (const auto& entry : by_entry)
    sum = {sum.all + entry.second.all, sum.unmet + entry.second.unmet};
  if (sum.unmet == 0) return {};
  return {fmt::format("no input was found for {} of {}, such as a comparison that ties", sum.unmet,
                      counted(sum.all, "goal"))};
}

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

// A fault in one input of n / 3 escapes n of them with a chance of e^-3, or 5%.
std::string describe_fresh_inputs(const Row* row) {
  const FreshInputs& fresh = row->fresh_inputs;
  if (fresh.count == 0) return "";
  std::string text =
      fmt::format("{} distinct inputs of {} were right", grouped(fresh.count), row->algorithm);
  if (fresh.are_prepared) text += ", counted before prepare_" + row->algorithm;
  const std::string sizes = fresh.sizes.empty() ? "" : " with " + fresh.sizes;
  if (fresh.at_sizes != fresh.count) text += ", " + grouped(fresh.at_sizes) + " of them";
  text += sizes;
  if (row->verdict == Verdict::fail) return text;
  if (fresh.item_bytes < 8 && fresh.at_sizes >> 8 * fresh.item_bytes != 0)
    return text + ", which is every one";
  const double rarest = double(fresh.at_sizes) / (fresh.are_nonces ? 6 : 3);
  if (rarest < 2) return text;
  return text +
         fmt::format(
             "; a fault in one of 2^{:.1f} such inputs would have shown, with 95% confidence",
             std::floor(10 * std::log2(rarest)) / 10);
}

std::string quoted_words(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

}  // namespace

std::string_view FindingGroup::label() const {
  return known ? "known failure" : name_of(finding->severity);
}

std::vector<FindingGroup> finding_groups_of(const Report& report) {
  std::vector<FindingGroup> all;
  std::map<decltype(fault_of({}, {}, false)), std::size_t> places;
  for (const Row& row : report.results) {
    for (const Finding& finding : row.findings) {
      const bool known = finding_group_of(row, finding).known;
      const auto [place, is_new] = places.emplace(fault_of(row, finding, known), all.size());
      if (is_new) all.push_back({.finding = &finding, .known = known});
      FindingGroup& group = all[place->second];
      group.rows.push_back(&row);
      group.varies |=
          finding.message != group.finding->message || finding.details != group.finding->details;
    }
  }
  std::stable_partition(all.begin(), all.end(), [](const auto& one) { return !one.fails_gate(); });
  return all;
}

std::vector<FindingGroup> errors_first(std::vector<FindingGroup> groups) {
  std::stable_partition(groups.begin(), groups.end(),
                        [](const auto& one) { return one.fails_gate(); });
  return groups;
}

FindingGroup finding_group_of(const Row& row, const Finding& finding) {
  const bool known = finding.severity == Severity::error && !row.known_failure.empty();
  return {.finding = &finding, .rows = {&row}, .known = known};
}

std::string headline_of(const FindingGroup& group) {
  return fmt::format("{}: {}: {} [{}]", location_of(group), group.label(), group.finding->message,
                     name_of(group.finding->kind));
}

std::string location_of(const FindingGroup& group) {
  const Finding& finding = *group.finding;
  if (finding.file.empty()) return group.rows.front()->variant;
  return finding.line > 0 ? fmt::format("{}:{}", finding.file, finding.line) : finding.file;
}

std::vector<std::string> explain(const Report& report, const FindingGroup& group) {
  const Finding& finding = *group.finding;
  std::vector<std::string> lines;
  for (const std::string& detail : finding.details) {
    for (const std::string_view line : split(detail, '\n')) lines.emplace_back(line);
  }
  for (std::string& line : contrasts_of(report, *group.rows.front(), finding))
    lines.push_back(std::move(line));
  if (finding.count > 1) lines.push_back(fmt::format("Seen {} times.", finding.count));
  if (!finding.advice.empty()) lines.push_back(finding.advice);
  for (const std::string& rows : describe_rows(report, group.rows)) lines.push_back("In " + rows);
  if (group.varies) {
    lines.push_back(fmt::format("Shown as found {}; the figures differ elsewhere.",
                                where_run(report, {group.rows.front()})));
  }
  if (!finding.repeat.empty()) lines.push_back("To repeat it: " + finding.repeat);
  return lines;
}

std::string outcome_of(const Row& row) {
  if (row.verdict == Verdict::not_run)
    return (row.proof ? "not proved: " : "not run: ") + row.reason;
  if (row.verdict == Verdict::pass && row.proof) return "proved " + proved_sizes(*row.proof);
  if (row.verdict == Verdict::not_applicable) return "not applicable: " + row.reason;
  const std::string run = fmt::format("{} ({})", counted(row.cases, "case"), name_of(row.code));
  if (row.verdict == Verdict::fail) {
    return fails_gate(row) ? "failed after " + run : "known failure: " + row.known_failure;
  }
  return "passed " + run + (row.known_failure.empty() ? "" : ", though listed as a known failure");
}

std::string runner_of(const Row& row) {
  if (row.backend == Backend::emulator) return "emulator";
  return row.device.empty() ? "GPU" : row.device;
}

std::vector<std::string> describe_rows(const Report& report, const Rows& rows) {
  std::vector<std::string> lines;
  for (const auto& [variant, own] : group_by(rows, [](const Row* row) { return row->variant; })) {
    std::vector<std::string> algorithms;
    for (const auto& group : group_by(own, [](const Row* row) { return row->algorithm; })) {
      algorithms.push_back(group.first);
    }
    lines.push_back(fmt::format("{} ({}) {}", variant, some_of(algorithms, "algorithm"),
                                where_run(report, own)));
  }
  return lines;
}

std::vector<Remarks> remarks_of(const Report& report) {
  std::vector<Remarks> all = {
      {"Narrowed", restrictions_of(report)},
      {"Tolerances", tolerances_of(report)},
      {"Solved inputs", unmet_goals_of(report)},
      {.title = "Proved for every input", .lines = proofs_of(report), .is_notes = true},
      {"Fresh inputs", reasons(report, describe_fresh_inputs)},
      {"Not applicable", reasons_for(report, Verdict::not_applicable)},
      {.title = "Notes", .lines = report.notes, .is_notes = true},
      {"Known failures", known_failures(report, Verdict::fail)},
      {"Listed as known failures, but passing", known_failures(report, Verdict::pass), true},
      {"Failed", bare_failures(report), true},
      {"Not proved", missing_proofs_of(report), true},
      {"Not run", reasons_for(report, Verdict::not_run), true},
      {"Asked for, but not done", shortfalls(report), true}};
  std::erase_if(all, [](const Remarks& remarks) { return remarks.lines.empty(); });
  return all;
}

Facts circumstances_of(const Report& report) {
  Facts all = {{"assay", report.version},
               {"command", "assay " + quoted_words(report.command)},
               {"seed", std::to_string(report.seed)},
               {"depth", report.depth},
               {"toolkit", fmt::format("{}", fmt::join(report.toolkits, ", "))}};
  for (const GpuRecord& gpu : report.gpus) {
    all.emplace_back("card", fmt::format("{} (capability {}, {} of {} MiB free), driver {}",
                                         gpu.name, gpu.capability, gpu.free_bytes >> 20,
                                         gpu.total_bytes >> 20, gpu.driver));
  }
  if (report.gpus.empty()) all.emplace_back("card", "none");
  if (report.shard.count > 1) {
    all.emplace_back("shard", fmt::format("{}/{}", report.shard.index, report.shard.count));
  }
  std::erase_if(all, [](const auto& fact) { return fact.second.empty(); });
  return all;
}

Facts provenance_of(const VariantRecord& variant) {
  Facts all;
  if (!variant.flags.empty()) all.emplace_back("flags", quoted_words(variant.flags));
  for (const auto& [path, hash] : variant.source_hashes) all.emplace_back("sha256 " + path, hash);
  return all;
}

std::string summary_of(const Report& report) {
  std::map<Verdict, std::uint64_t> rows;
  std::uint64_t known = 0, proved = 0, not_proved = 0;
  std::uint64_t cases = 0;
  for (const Row& row : report.results) {
    if (row.proof && row.verdict != Verdict::fail) {
      ++(row.verdict == Verdict::pass ? proved : not_proved);
    } else {
      ++(row.verdict == Verdict::fail && !fails_gate(row) ? known : rows[row.verdict]);
    }
    cases += row.cases;
  }
  const std::vector<FindingGroup> groups = finding_groups_of(report);
  const std::uint64_t warnings = std::count_if(groups.begin(), groups.end(), [](auto& one) {
    return one.finding->severity == Severity::warning && one.finding->kind != Kind::not_proved;
  });

  std::string text = fmt::format("{} passed, {} failed", rows[Verdict::pass], rows[Verdict::fail]);
  if (std::none_of(report.results.begin(), report.results.end(), has_result)) text = "nothing ran";
  if (proved + not_proved > 0) {
    text =
        fmt::format("{} proved, {} not proved, {} failed", proved, not_proved, rows[Verdict::fail]);
    if (rows[Verdict::pass] > 0) text += fmt::format(", {} passed on a GPU", rows[Verdict::pass]);
  }
  if (known > 0) text += ", " + counted(known, "known failure");
  if (rows[Verdict::not_run] > 0) text += fmt::format(", {} not run", rows[Verdict::not_run]);
  if (const auto count = rows[Verdict::not_applicable])
    text += fmt::format(", {} not applicable", count);
  if (warnings > 0) text += ", " + counted(warnings, "warning");
  text += fmt::format("; {} in {:.1f} s", counted(cases, "case"), report.seconds);
  if (report.shard.count > 1)
    text += fmt::format(" (shard {}/{})", report.shard.index, report.shard.count);
  return text;
}

}  // namespace assay::report
