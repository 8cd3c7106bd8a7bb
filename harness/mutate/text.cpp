#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/base/text.h"
#include "harness/diagnose/device_code.h"
#include "harness/mutate/mutate.h"

namespace assay::mutate {
namespace {

// Rounded down, so that one survivor never shows as 100%.
std::string share_killed(std::uint64_t killed, std::uint64_t mutants) {
  if (mutants == 0) return "no mutant ran";
  const std::uint64_t tenths = 1000 * killed / mutants;
  return fmt::format("killed {} of {} ({}.{}%)", killed, counted(mutants, "mutant"), tenths / 10,
                     tenths % 10);
}

// Empty if the prover was not asked.
std::string proof_text(const SurvivorProof& proof) {
  constexpr std::size_t kMostShown = 256;
  if (proof.result == SurvivorProof::Result::unknown)
    return proof.reason.empty() ? "" : "not proved: " + proof.reason;
  if (proof.result == SurvivorProof::Result::proved)
    return fmt::format("proved to change nothing at {}", fmt::join(proof.sizes, "; "));
  std::string text = fmt::format("fails {} at {}", proof.algorithm, proof.sizes.front());
  for (const auto& [name, bytes] : proof.input)
    text += fmt::format(" {}={}", name, bytes.size() <= kMostShown ? to_hex(bytes) : "(in --json)");
  return text;
}

std::string count_proofs(const std::vector<Mutant>& survivors) {
  const auto count = [&](SurvivorProof::Result result) {
    return std::ranges::count_if(survivors,
                                 [&](const Mutant& one) { return one.proof.result == result; });
  };
  const auto proved = count(SurvivorProof::Result::proved),
             wrong = count(SurvivorProof::Result::differs);
  if (proved + wrong == 0) return "";
  return fmt::format("  survivors proved to change nothing: {}; with an input that fails: {}\n",
                     proved, wrong);
}

std::string list_mutants(std::string_view heading, std::vector<Mutant> mutants) {
  if (mutants.empty()) return "";
  std::ranges::stable_sort(mutants, {}, [](const Mutant& mutant) {
    return std::tie(mutant.lines.front().file, mutant.lines.front().line);
  });
  std::string text = fmt::format("  {}:\n", heading), last_place;
  for (const Mutant& mutant : mutants) {
    std::string place = diagnose::shown_place(mutant.lines.front());
    if (mutant.lines.size() > 1) place += ", inlined at " + diagnose::shown_place(mutant.lines[1]);
    if (std::exchange(last_place, place) != place) text += fmt::format("    {}\n", place);
    text += fmt::format("      {:<10} {}  ->  {}\n", mutant.kind, mutant.before,
                        mutant.after.empty() ? "(removed)" : mutant.after);
    if (!mutant.reason.empty()) text += fmt::format("        {}\n", mutant.reason);
    if (const std::string proof = proof_text(mutant.proof); !proof.empty())
      text += fmt::format("        {}\n", proof);
  }
  return text;
}

std::string list_unreached(const std::vector<UnreachedLine>& unreached) {
  if (unreached.empty()) return "";
  LinesByFile by_file;
  std::uint64_t mutations = 0;
  for (const UnreachedLine& line : unreached) {
    if (line.source.line != 0) by_file[line.source.file].insert(line.source.line);
    mutations += line.mutations;
  }
  std::string text =
      fmt::format("  no case reaches the code of {}:\n", counted(mutations, "further mutation"));
  for (const auto& [file, lines] : by_file)
    text += fmt::format("    {}:{}\n", diagnose::shown_path(file), describe_lines(lines));
  return text;
}

std::string score_text(const MutationScore& score) {
  std::string text = fmt::format("{} at {}: {}", score.variant, to_string(score.capability),
                                 share_killed(score.killed(), score.mutants()));
  if (score.mutants() + score.not_run.size() < score.possible)
    text += fmt::format(", a sample of {}", score.possible);
  const char* lead = "\n  killed by ";
  for (const auto& [kind, count] : score.killed_by)
    text += fmt::format("{}{} {}", std::exchange(lead, ", "), name_of(kind), count);
  return text + "\n" + count_proofs(score.survivors) + list_mutants("survivors", score.survivors) +
         list_mutants("could not run", score.not_run) + list_unreached(score.unreached);
}

}  // namespace

std::string mutation_text(const MutationReport& report) {
  std::string text;
  for (const MutationScore& score : report.scores) text += score_text(score);
  for (const std::string& failure : report.failures) text += fmt::format("error: {}\n", failure);
  for (const std::string& note : report.notes) text += fmt::format("note: {}\n", note);
  for (const std::string& unmet : report.unmet) text += fmt::format("not run: {}\n", unmet);
  if (report.scores.size() > 1)
    text += fmt::format("in all: {}\n", share_killed(report.killed(), report.mutants()));
  return printable(text);
}

}  // namespace assay::mutate
