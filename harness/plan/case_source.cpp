#include "harness/plan/case_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/contracts/cases/budget.h"
#include "harness/contracts/cases/edge_value_cases.h"
#include "harness/plan/solved_inputs.h"
#include "harness/ptx/code_constants.h"
#include "harness/vectors/known_answers.h"
#include "harness/vectors/listing.h"

namespace assay {
namespace {

bool has_sizes_of(const Contract& contract, const SizeFilter& filter) {
  return std::all_of(filter.factors.begin(), filter.factors.end(),
                     [&](const std::string& name) { return contract.find_size(name) != nullptr; });
}

// A filter is for the algorithms that have its sizes. One that is for none is a slip.
void check_filter(const SizeFilter& filter, const std::vector<const Contract*>& contracts,
                  const std::string& where) {
  std::set<std::string> sizes;
  for (const Contract* contract : contracts) {
    if (contract->arguments.empty() || has_sizes_of(*contract, filter)) return;
    for (const SizeArgument* size : contract->sizes()) sizes.insert(size->name);
  }
  if (contracts.empty()) return;
  throw UsageError(fmt::format("{}--only {}: the sizes here are {}", where, filter.text,
                               fmt::join(sizes, ", ")));
}

void check_filters(const CheckSettings& settings, const std::vector<Variant>& variants) {
  std::vector<const Contract*> all;
  for (const Variant& variant : variants) {
    all.insert(all.end(), variant.contracts.begin(), variant.contracts.end());
    auto filter = variant.options.only.begin();
    const auto end_of_files_own =
        variant.options.only.end() - static_cast<std::ptrdiff_t>(settings.options.only.size());
    for (const FileOptions::Given& given : variant.options.given) {
      // A --filter may have taken away the entry point that it is for.
      if (given.name != "--only" || filter == end_of_files_own || !settings.filters.empty())
        continue;
      check_filter(*filter++, variant.contracts,
                   (variant.file.parent_path() / given.origin).string() + ": ");
    }
  }
  for (const SizeFilter& filter : settings.options.only) check_filter(filter, all, "");
}

// A batch can be made to any size, so a filter on that leaves a one-item case in.
bool survives(const Case& answer, const Contract& contract, std::vector<SizeFilter> filters) {
  std::erase_if(filters, [&](const SizeFilter& filter) {
    return std::find(filter.factors.begin(), filter.factors.end(), contract.batch) !=
           filter.factors.end();
  });
  return allows(filters, answer.sizes);
}

void validate_saved_calls(const Contract& contract, const std::vector<Case>& calls, Target target) {
  const CaseRequest request{.target = target == Target::gpu ? Target::gpu : Target::emulator};
  for (const Case& call : calls) {
    // The bytes under a misspelt name would give way to random ones, on which the kernel may pass.
    for (const auto& input : call.inputs) {
      const Argument* argument = contract.find(input.first);
      if (argument != nullptr && argument->role() == Role::input) continue;
      throw UsageError(fmt::format("the saved failure gives '{}', which is not an input of {}",
                                   printable(input.first), contract.name));
    }
    for (const auto& [name, offset] : call.offsets) {
      if (contract.find_buffer(name) != nullptr && offset < kAllocationAlignment) continue;
      throw UsageError(fmt::format("the saved failure has a bad offset for '{}'", printable(name)));
    }
    if (!Budget(contract, request).possible(call))
      throw CannotRun("the saved calls need too much memory for this backend");
  }
}

std::vector<Bytes> constants_in(const Build& build) {
  std::vector<Bytes> all;
  for (const std::string& module : build.modules) {
    for (Bytes& constant : ptx::constants_of(ptx::parse(module)))
      all.push_back(std::move(constant));
  }
  return all;
}

}  // namespace

std::vector<SizeFilter> filters_for(const Variant& variant, const Contract& contract) {
  std::vector<SizeFilter> filters = variant.options.only;
  std::erase_if(filters, [&](const SizeFilter& filter) { return !has_sizes_of(contract, filter); });
  return filters;
}

CaseSource::CaseSource(const CheckSettings& settings, Session& session,
                       const std::vector<Variant>& variants)
    : settings_(settings), session_(session) {
  check_filters(settings, variants);
  const vectors::VectorListing listing = vectors::list_vector_files(settings.vector_files);
  for (const vectors::VectorSource& source : listing.sources) read_vector_file(source, variants);
  for (const std::string& path : listing.passed_over)
    notes_.insert(path + " was passed over, as no vector file");
}

void CaseSource::read_vector_file(const vectors::VectorSource& source,
                                  const std::vector<Variant>& variants) {
  const std::string& file = source.path;
  std::map<const Contract*, std::vector<const Variant*>> users;
  for (const Variant& variant : variants) {
    for (const Contract* contract : variant.contracts) users[contract].push_back(&variant);
  }
  std::uint64_t given = 0;
  for (const auto& [contract, its_variants] : users) {
    const FileCases read = file_cases(source, *contract, users.size() == 1);
    for (const LeftOut& left : read.left_out) {
      if (read.cases.empty() && users.size() > 1 && !left.not_run) continue;
      (left.not_run ? unmet_ : notes_)
          .insert(fmt::format("{}:{}: {} not given to {}: {}", file, left.first_line,
                              counted(left.count, "case"), contract->name, left.reason));
    }
    for (const Variant* variant : its_variants) {
      const Contract& judged = *contract;
      const std::vector<SizeFilter> filters = filters_for(*variant, judged);
      const std::uint64_t inside =
          std::count_if(read.cases.begin(), read.cases.end(),
                        [&](const Case& answer) { return survives(answer, judged, filters); });
      given += inside;
      if (inside == read.cases.size()) continue;
      notes_.insert(fmt::format("{}: {} not given to {}: outside its --only", file,
                                counted(read.cases.size() - inside, "case"), variant->name));
    }
    from_files_[contract].insert(from_files_[contract].end(), read.cases.begin(), read.cases.end());
  }
  if (given == 0)
    unmet_.insert(fmt::format("{} has no case that these kernels can be given", file));
}

std::vector<Case> CaseSource::cases_for(const JobSpec& spec, const Contract& contract,
                                        CaseRequest request, Goals* goals) {
  request.depth = settings_.depth;
  request.seed = settings_.seed;
  request.only = filters_for(*spec.variant, contract);
  request.alignment = spec.variant->options.alignment;
  if (const std::vector<Case>& given = settings_.given_cases; !given.empty()) {
    const auto is_allowed = [&](const Case& one) {
      validate_sizes(contract, one.sizes);
      return allows(request.only, one.sizes);
    };
    if (!std::ranges::all_of(given, is_allowed)) return {};
    validate_saved_calls(contract, given, request.target);
    return given;
  }
  {
    const std::lock_guard lock(mutex_);
    if (!committed_.contains(&contract)) committed_[&contract] = committed_cases(contract);
    request.builtin_answers = committed_[&contract];
    if (request.target != Target::emulator_debug_build || builtin_function(contract) == nullptr)
      request.known_answers = from_files_[&contract];
  }
  if (request.target != Target::emulator_debug_build && takes_edge_values(contract))
    request.constants = constants_in(*spec.ptx);
  std::vector<Case> cases = generate_cases(contract, request);
  if (cases.empty() || request.depth == Depth::quick ||
      request.target == Target::emulator_debug_build)
    return cases;
  const Goals asked = add_solved_cases(spec, contract, request.only, cases);
  if (goals != nullptr) *goals = asked;
  return cases;
}

Goals CaseSource::add_solved_cases(const JobSpec& spec, const Contract& contract,
                                   const std::vector<SizeFilter>& only, std::vector<Case>& cases) {
  try {
    const SolvedCases solved = solved_cases(session_, spec, contract, only, settings_.bundle.get());
    // A sampled call is the last of its process.
    cases.insert(std::ranges::find(cases, true, &Case::sample_blocks), solved.cases.begin(),
                 solved.cases.end());
    return solved.goals;
  } catch (const CannotRun& error) {
    // A bundle is for machines that have nothing but a driver.
    const std::lock_guard lock(mutex_);
    (settings_.bundle ? notes_ : unmet_)
        .insert(fmt::format("solved inputs were left out: {}", error.what()));
    return {};
  }
}

void CaseSource::describe(Report& report) const {
  report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
  report.unmet.insert(report.unmet.end(), unmet_.begin(), unmet_.end());
}

}  // namespace assay
