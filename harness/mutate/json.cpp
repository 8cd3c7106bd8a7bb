#include "harness/base/json.h"
#include "harness/diagnose/device_code.h"
#include "harness/mutate/mutate.h"

namespace assay::mutate {
namespace {

using Json = nlohmann::ordered_json;

Json source_json(const ptx::SourceLine& source) {
  return {{"file", diagnose::shown_path(source.file)}, {"line", source.line}};
}

Json subject_json(const MutationScore& score) {
  Json json = {{"variant", score.variant}, {"cc", score.capability.code}};
  if (score.capability.suffix != 0) json["cc_suffix"] = std::string(1, score.capability.suffix);
  return json;
}

Json proof_json(const SurvivorProof& proof) {
  if (proof.result == SurvivorProof::Result::unknown)
    return {{"result", "not-proved"}, {"reason", proof.reason}};
  if (proof.result == SurvivorProof::Result::proved)
    return {{"result", "proved"}, {"sizes", proof.sizes}};
  Json input = Json::object();
  for (const auto& [name, bytes] : proof.input) input[name] = to_hex(bytes);
  return {{"result", "fails"},
          {"algorithm", proof.algorithm},
          {"sizes", proof.sizes},
          {"input", input}};
}

Json mutant_json(const MutationScore& score, const Mutant& mutant) {
  Json json = subject_json(score), callers = Json::array();
  json.update(source_json(mutant.lines.front()));
  for (std::size_t i = 1; i < mutant.lines.size(); ++i)
    callers.push_back(source_json(mutant.lines[i]));
  json.update({{"inlined_at", callers},
               {"kind", mutant.kind},
               {"before", mutant.before},
               {"after", mutant.after}});
  if (!mutant.reason.empty()) json["reason"] = mutant.reason;
  if (mutant.proof.result != SurvivorProof::Result::unknown || !mutant.proof.reason.empty())
    json["proof"] = proof_json(mutant.proof);
  return json;
}

Json score_json(const MutationScore& score) {
  Json json = subject_json(score), killed_by = Json::object();
  for (const auto& [kind, count] : score.killed_by) killed_by[std::string(name_of(kind))] = count;
  json.update({{"toolkit", score.toolkit},
               {"possible", score.possible},
               {"mutants", score.mutants()},
               {"killed", score.killed()},
               {"killed_by", killed_by}});
  return json;
}

}  // namespace

std::string mutation_json(const MutationReport& report) {
  Json survivors = Json::array(), unreached = survivors, not_run = survivors, results = survivors;
  for (const MutationScore& score : report.scores) {
    results.push_back(score_json(score));
    for (const Mutant& mutant : score.survivors) survivors.push_back(mutant_json(score, mutant));
    for (const Mutant& mutant : score.not_run) not_run.push_back(mutant_json(score, mutant));
    for (const UnreachedLine& line : score.unreached) {
      Json& entry = unreached.emplace_back(subject_json(score));
      entry.update(source_json(line.source));
      entry["mutations"] = line.mutations;
    }
  }
  const Json json = {
      {"schema", "assay-mutation/1"}, {"seed", report.seed},       {"depth", report.depth},
      {"mutants", report.mutants()},  {"killed", report.killed()}, {"survivors", survivors},
      {"unreached", unreached},       {"not_run", not_run},        {"results", results},
      {"failures", report.failures},  {"unmet", report.unmet},     {"notes", report.notes}};
  return json_text(json, 2);
}

}  // namespace assay::mutate
