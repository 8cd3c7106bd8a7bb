#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "harness/plan/session.h"
#include "harness/plan/settings.h"
#include "harness/plan/variants.h"
#include "harness/vectors/known_answers.h"

namespace assay {

// The --only options that are about this algorithm.
std::vector<SizeFilter> filters_for(const Variant& variant, const Contract& contract);

// The cases of one check: generated and solved ones, the committed answers, and those of --vectors
// files.
class CaseSource {
 public:
  // Reads the vector files, and holds every --only against the contracts. Throws UsageError.
  CaseSource(const CheckSettings& settings, Session& session, const std::vector<Variant>& variants);

  // `request` gives the target, and what a GPU has room for. `goals` gets those of the solved
  // inputs. Any thread may call it.
  std::vector<Case> cases_for(const JobSpec& spec, const Contract& contract, CaseRequest request,
                              Goals* goals = nullptr);

  // Accounts for the vectors that no kernel is given.
  void describe(Report& report) const;

 private:
  void read_vector_file(const vectors::VectorSource& source, const std::vector<Variant>& variants);
  Goals add_solved_cases(const JobSpec& spec, const Contract& contract,
                         const std::vector<SizeFilter>& only, std::vector<Case>& cases);

  const CheckSettings& settings_;
  Session& session_;
  std::map<const Contract*, std::vector<Case>> from_files_, committed_;
  std::set<std::string> notes_, unmet_;
  std::mutex mutex_;
};

// The variant's --only options that name sizes of this contract.
std::vector<SizeFilter> filters_for(const Variant& variant, const Contract& contract);

}  // namespace assay
