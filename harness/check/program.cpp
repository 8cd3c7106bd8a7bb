#include "harness/check/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/execute/program_runner.h"
#include "harness/plan/build_matrix.h"
#include "harness/plan/conditional_lines.h"
#include "harness/plan/omissions.h"
#include "harness/plan/repeat.h"

namespace assay {
namespace {

// In warp instructions. A -G build takes ten times as many or more.
constexpr std::uint64_t kLongestRunWithDebug = 5'000'000;

class ProgramCheck {
 public:
  ProgramCheck(const ProgramSettings& settings, Session& session,
               std::function<void(const std::string&)> tell_progress)
      : settings_(settings), session_(session), tell_progress_(std::move(tell_progress)) {}

  void check(const Variant& variant, BuildSource& source, Report& report) {
    BuildMatrix matrix(variant, source, session_.runners(), capabilities_for(variant),
                       settings_.options.capabilities.has_value());
    matrix.build(settings_.jobs, [] {});
    std::vector<Row> rows = matrix.rows();
    longest_run_ = 0;
    for (const BuildMatrix::Group& group : matrix.groups())
      run_group(variant, matrix, group, rows, report);
    for (BuildMatrix::Group& group : matrix.source_paths()) {
      std::erase_if(group.rows,
                    [&](std::size_t row) { return rows[row].verdict != Verdict::pass; });
      if (group.rows.empty()) continue;
      if (longest_run_ > kLongestRunWithDebug) {
        report.notes.push_back(
            variant.name +
            " runs too long for the further check of a -G build; --nvcc-flag=-G makes it");
        break;
      }
      run_group(variant, matrix, group, rows, report);
    }
    for (Row& row : rows) {
      row.algorithm = "program";
      finish_findings(row, command_for(variant, source, row));
      report.results.push_back(std::move(row));
    }
  }

  std::vector<Capability> capabilities_for(const Variant& variant) const {
    if (settings_.options.capabilities) return *settings_.options.capabilities;
    const std::vector<GpuRecord> gpus = session_.gpus();
    const int usual = gpus.empty() ? 90 : gpus.front().capability;
    return {file_allows(variant.options, {usual, usual}) ? Capability{usual, usual}
                                                         : variant.options.capabilities->back()};
  }

 private:
  void run_group(const Variant& variant, BuildMatrix& matrix, const BuildMatrix::Group& group,
                 std::vector<Row>& rows, Report& report) {
    const WholeProgram program{Words{variant.file.stem()} + settings_.arguments,
                               settings_.expected_output, settings_.skip_statuses, &history_,
                               tell_progress_};
    const auto run_once = [&](const JobSpec& spec, const JobResult*) {
      JobResult result = session_.execute(session_.make_job(spec, program));
      if (spec.runner->backend == Backend::emulator && !spec.debug_code)
        longest_run_ = std::max(longest_run_, result.instructions);
      // Unoptimised library code often has instructions that the program never needs.
      if (group.debug_code && !result.cannot_run.empty() && !has_error(result.findings)) {
        const std::string note = fmt::format("{} had no further check of a -G build: {}",
                                             variant.name, std::exchange(result.cannot_run, {}));
        if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
      }
      return result;
    };
    matrix.run(group, run_once, rows);
  }

  Words command_for(const Variant& variant, const BuildSource& source, const Row& row) const {
    Words words =
        Words{"run"} + settings_.sources + options_for_row(settings_, variant, source, row);
    if (settings_.expected_output) words.push_back("--expect-output=" + *settings_.expected_output);
    for (const int status : settings_.skip_statuses)
      words = words + Words{"--skip-exit", std::to_string(status)};
    return settings_.arguments.empty() ? words : words + Words{"--"} + settings_.arguments;
  }

  const ProgramSettings& settings_;
  Session& session_;
  std::function<void(const std::string&)> tell_progress_;
  ProgramHistory history_;
  std::uint64_t longest_run_ = 0;
};

}  // namespace

Report check_program(const ProgramSettings& settings,
                     const std::function<void(const std::string&)>& tell_progress) {
  if (has_reference(settings.options)) {
    throw UsageError("--reference is for assay check: a whole program judges itself");
  }
  if (settings.options.alignment != kAllocationAlignment)
    throw UsageError("--align is for assay check: a whole program allocates its own buffers");
  FileOptions options = settings.options;
  for (const std::string& source : settings.sources) options.sources.push_back(source_file(source));
  const std::filesystem::path first = settings.sources.front();
  if (settings.expected_output) validate_expected_output(*settings.expected_output);
  Session session(settings);
  ProgramCheck program(settings, session, tell_progress);
  Report report;
  try {
    std::vector<Variant> variants =
        variants_of_file(first.stem(), first, options, session.compilers().front().get());
    for (Variant& variant : variants) {
      attach_compilers(variant, session.compilers(variant.options.language_flags));
      for (const auto& source : variant.builds) program.check(variant, *source, report);
      report.variants.push_back(record_of(variant));
      add_conditional_lines(variant, program.capabilities_for(variant), report);
    }
    note_unmatched_accepts(variants, report);
    note_omissions(
        variants, [&](const Variant& variant) { return program.capabilities_for(variant); },
        report);
  } catch (const CannotRun& error) {
    report.unmet.emplace_back(error.what());
  }
  session.describe(report);
  return report;
}

}  // namespace assay
