#include "harness/plan/bundle_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/plan/build_matrix.h"
#include "harness/plan/case_source.h"
#include "harness/plan/plan.h"
#include "harness/plan/reference_ptx.h"
#include "harness/plan/repeat.h"
#include "harness/plan/solved_inputs.h"

namespace assay {
namespace {

// Passes each request on to the compiler, and stores the answer.
class Recorder final : public BuildSource {
 public:
  Recorder(BuildSource& source, std::filesystem::path folder)
      : source_(source), folder_(std::move(folder)) {}

  const Toolkit& toolkit() const override { return source_.toolkit(); }
  void prepare_host() override { source_.prepare_host(); }
  std::map<std::string, std::string> source_hashes() override { return source_.source_hashes(); }

  Build build(Architecture architecture, bool debug) override {
    Build made =
        record(ptx_key(architecture, debug), [&] { return source_.build(architecture, debug); });
    const std::lock_guard lock(mutex_);
    if (!debug) ptx_[architecture] = made;
    return made;
  }

  Build assemble(const Build& ptx, int gpu) override {
    return record(cubin_key(ptx, gpu), [&] { return source_.assemble(ptx, gpu); });
  }

  RegisterCounts registers(const Build& ptx, int capability) override {
    RegisterCounts counts = source_.registers(ptx, capability);
    const std::lock_guard lock(mutex_);
    return registers_[cubin_key(ptx, capability)] = std::move(counts);
  }

  // A check of fewer capabilities may ask for the same -G build by another number.
  void share_debug_build(Architecture built, Architecture architecture) {
    const std::lock_guard lock(mutex_);
    if (const auto found = products_.find(ptx_key(built, true)); found != products_.end())
      products_[ptx_key(architecture, true)] = found->second;
  }

  void add(const SolvedCases& solved) {
    const std::lock_guard lock(mutex_);
    solved_.insert(solved.for_bundle.begin(), solved.for_bundle.end());
  }

  // These are for when no other call is running.
  const std::map<std::string, Bundle::Solved>& solved() const { return solved_; }
  const Build& ptx(Architecture architecture) const { return ptx_.at(architecture); }
  Bundle::Builds builds() const {
    return {toolkit().version, toolkit().capabilities, products_, {}, registers_};
  }

 private:
  Build record(const std::string& key, const std::function<Build()>& make) {
    try {
      Build made = make();
      Bundle::Product product{.host = store_blob(folder_, made.host->image),
                              .may_overlap = made.host->may_overlap,
                              .library_folders = made.library_folders,
                              .source_path = made.source_path};
      for (const std::string& module : made.modules)
        product.modules.push_back(store_blob(folder_, module));
      const std::lock_guard lock(mutex_);
      products_[key] = std::move(product);
      return made;
    } catch (const BuildError& error) {
      const std::lock_guard lock(mutex_);
      products_[key] = {.error = error.what()};
      throw;
    } catch (const CannotRun& error) {
      const std::lock_guard lock(mutex_);
      products_[key] = {.cannot_run = error.what()};
      throw;
    }
  }

  BuildSource& source_;
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<Architecture, Build> ptx_;
  std::map<std::string, Bundle::Product> products_;
  std::map<std::string, RegisterCounts> registers_;
  std::map<std::string, Bundle::Solved> solved_;
};

// The rows of a group share their PTX, so the newest that a GPU can run is assembled for them all.
void assemble_group(const BuildMatrix::Group& group, int gpu, Recorder& recorder,
                    std::vector<Row>& rows) {
  const auto newest = std::find_if(group.rows.begin(), group.rows.end(), [&](std::size_t index) {
    return rows[index].capability.runs_on(gpu);
  });
  if (newest == group.rows.end()) return;
  try {
    recorder.assemble(recorder.ptx(rows[*newest].capability.architecture()), gpu);
  } catch (const BuildError& error) {
    add_result(rows[*newest], {.findings = {build_finding(error.what())}});
  }
}

// A check may need any of them, and will have no assembler to ask.
void count_registers(const BuildMatrix::Group& group, Recorder& recorder, std::vector<Row>& rows) {
  for (const std::size_t index : group.rows) {
    const Capability capability = rows[index].capability;
    try {
      recorder.registers(recorder.ptx(capability.architecture()), capability.device);
    } catch (const CannotRun& error) {
      add_result(rows[index], {.cannot_run = error.what()});
    }
  }
}

void build_with_debug(const BuildMatrix& matrix, unsigned threads, Recorder& recorder) {
  const std::vector<BuildMatrix::Group> groups = matrix.source_paths();
  parallel_for(groups.size(), threads, [&](std::size_t index) {
    const Architecture built = *groups[index].debug_code;
    try {
      recorder.build(built, true);
    } catch (const BuildError&) {  // NOLINT(bugprone-empty-catch): stored, and a check reports it
    }
    for (const std::size_t row : groups[index].rows)
      recorder.share_debug_build(built, matrix.rows()[row].capability.architecture());
  });
}

// The machine that checks the bundle may have no solver.
void solve_inputs(Session& session, const JobSpec& spec, Recorder& recorder, Row& row) {
  for (const Contract* contract : spec.variant->contracts) {
    try {
      recorder.add(
          solved_cases(session, spec, *contract, filters_for(*spec.variant, *contract), nullptr));
    } catch (const CannotRun& error) {
      add_result(row, {.cannot_run = error.what()});
    }
  }
}

std::vector<Row> build_unit(const CheckSettings& settings, Session& session, const WorkUnit& unit,
                            const std::vector<int>& gpus, Recorder& recorder) {
  const std::vector<Runner> emulator(1);
  BuildMatrix matrix(*unit.variant, recorder, emulator, unit.capabilities,
                     settings.options.capabilities.has_value());
  matrix.build(settings.jobs, [] {});
  std::vector<Row> rows = matrix.rows();
  parallel_for(matrix.groups().size(), settings.jobs, [&](std::size_t index) {
    const BuildMatrix::Group& group = matrix.groups()[index];
    for (const std::size_t row : group.rows) rows[row].verdict = Verdict::pass;
    for (const int gpu : gpus) assemble_group(group, gpu, recorder, rows);
    count_registers(group, recorder, rows);
    if (settings.depth == Depth::quick) return;
    Row& newest = rows[group.rows.front()];
    const Build& ptx = recorder.ptx(newest.capability.architecture());
    solve_inputs(session, {unit.variant, unit.source, &ptx, group.runner, {newest.capability}},
                 recorder, newest);
  });
  // At the quick depth too, since only such a build can decide some findings.
  build_with_debug(matrix, settings.jobs, recorder);

  for (Row& row : rows) {
    row.algorithm = unit.variant->contracts.front()->name;
    finish_findings(row, {});
    for (Finding& finding : row.findings) finding.repeat.clear();
  }
  return rows;
}

Bundle::Entry entry_for(const Variant& variant, const std::filesystem::path& folder) {
  Bundle::Entry entry{variant.name, variant.file, algorithms_of(variant), record_of(variant).flags};
  for (const FileOptions::Given& given : variant.options.given) {
    // The command line's --cc chooses rows, and is the bundle's own.
    const bool chooses_rows = given.name == "--cc" && given.origin == "command line";
    if (!is_for_compiler(given.kind) && !chooses_rows && stored_option_named(given.name) != nullptr)
      entry.restrictions.push_back(given);
  }
  for (const Contract* contract : variant.contracts) {
    if (!contract->user_algorithm) continue;
    UserAlgorithm& user = entry.user_algorithms.emplace_back(*contract->user_algorithm);
    user.library = store_blob(folder, user.library);
    for (std::string& module : user.ptx) module = store_blob(folder, module);
  }
  return entry;
}

void add_volume_ptx(const Variant& variant, const std::filesystem::path& folder,
                    Bundle::Entry& entry, Words& notes) {
  for (const Contract* contract : variant.contracts) {
    if (contract->searched != nullptr) contract = contract->searched;
    if (contract->batch.empty() || !contract->reference) continue;
    try {
      entry.volume_ptx[contract->name] = store_blob(folder, volume_ptx(variant, *contract).ptx);
    } catch (const CannotRun& error) {
      notes.push_back(fmt::format("{}: the reference of {} will run on the host: {}", variant.name,
                                  contract->name, error.what()));
    }
  }
}

void make_bundle_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder / "blobs", error);
  if (error) throw UsageError(fmt::format("cannot write {}: {}", folder.string(), error.message()));
}

}  // namespace

Report build_bundle(const CheckSettings& settings, const std::vector<int>& gpus, Bundle& bundle,
                    const ProgressListener& progress) {
  Report report;
  Session session(settings);
  const std::vector<Variant> variants = choose_variants(settings, session, report);
  session.describe(report);
  if (variants.empty()) return report;
  make_bundle_folder(bundle.folder);
  for (const Variant& variant : variants) {
    bundle.variants.push_back(entry_for(variant, bundle.folder));
    if (settings.draws_fresh_inputs)
      add_volume_ptx(variant, bundle.folder, bundle.variants.back(), report.notes);
  }

  const std::vector<WorkUnit> units = work_units_of(settings, variants);
  std::mutex mutex;
  std::size_t done = 0;
  std::vector<Bundle::Builds> builds(units.size());
  parallel_for(units.size(), settings.jobs, [&](std::size_t index) {
    Recorder recorder(*units[index].source, bundle.folder);
    const std::vector<Row> rows = build_unit(settings, session, units[index], gpus, recorder);
    builds[index] = recorder.builds();
    const std::lock_guard lock(mutex);
    bundle.solved_inputs.insert(recorder.solved().begin(), recorder.solved().end());
    report.results.insert(report.results.end(), rows.begin(), rows.end());
    progress(++done, units.size(), units[index].variant->name);
  });
  for (std::size_t index = 0; index < units.size(); ++index) {
    const Variant& variant = *units[index].variant;
    builds[index].source_hashes = record_of(variant).source_hashes;
    bundle.variants[&variant - variants.data()].builds.push_back(std::move(builds[index]));
  }

  if (settings.options.capabilities) bundle.capabilities = describe(*settings.options.capabilities);
  bundle.toolkits = report.toolkits;
  bundle.notes = report.notes;
  bundle.unmet = report.unmet;
  if (!settings.options.reference_command.empty()) {
    report.notes.emplace_back(
        "A bundle does not carry a --reference-command. Give it to assay check too.");
  }
  commit_bundle(bundle);
  sort_results(report);
  return report;
}

}  // namespace assay
