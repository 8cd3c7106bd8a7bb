#include "harness/plan/build_matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "harness/base/text.h"
#include "harness/compile/removed_api.h"
#include "harness/plan/empty_kernels.h"

namespace assay {
namespace {

bool contains(const std::vector<Capability>& list, Capability capability) {
  return std::find(list.begin(), list.end(), capability) != list.end();
}

bool settle(Row& row, Verdict verdict, std::string reason) {
  row.verdict = verdict;
  row.reason = std::move(reason);
  return true;
}

Code code_of(Capability capability, const Toolkit& toolkit, const Runner& runner) {
  if (capability.code < toolkit.capabilities.front()) return Code::source_path;
  const int own = runner.gpu.capability;
  return capability.device == own && capability.code == own ? Code::native : Code::ptx;
}

// Reads "file(12): error" or "file:12:3: error".
void locate(std::string_view error, Finding& finding) {
  for (std::size_t mark = error.find_first_of("(:"); mark != std::string_view::npos;
       mark = error.find_first_of("(:", mark + 1)) {
    const std::size_t end = error.find_first_not_of("0123456789", mark + 1);
    if (end == mark + 1 || end == std::string_view::npos ||
        (error[end] != ':' && error.substr(end, 2) != "):"))
      continue;
    finding.file = error.substr(0, mark);
    finding.line = std::atoi(error.data() + mark + 1);
    return;
  }
}

std::string advice_on_build_error(const std::string& message) {
  const auto has = [&](const char* part) { return message.find(part) != std::string::npos; };
  if (has("Unresolved extern function")) {
    return "A device function of another file needs that file as a source, and "
           "--nvcc-flag=-rdc=true.";
  }
  if (has("not supported on .target") && (has("'wgmma") || has("'tcgen05") || has("'setmaxnreg")))
    return "This instruction needs a specific target, such as --cc 90a or --cc 100a.";
  return advice_on_removed_api(message);
}

bool needs_debug_build(const Finding& finding) { return finding.needs_debug_build; }

// Puts what a -G build showed in the place of the findings that only it can decide.
void decide(JobResult& result, const JobResult& debug) {
  result.capabilities = debug.capabilities;
  if (debug.cannot_run.empty() || has_error(debug.findings)) {
    std::erase_if(result.findings, needs_debug_build);
    result.findings.insert(result.findings.end(), debug.findings.begin(), debug.findings.end());
  } else if (result.cannot_run.empty()) {
    result.cannot_run = "only a -G build can decide a finding, and none ran: " + debug.cannot_run;
  }
}

// The further check is our own idea, so a kernel that cannot be run that way has not failed.
void excuse_debug_build(JobResult& result) {
  if (result.cannot_run.empty() || has_error(result.findings)) return;
  result.findings.push_back({.kind = Kind::build,
                             .severity = Severity::warning,
                             .message = "the further check of a -G build could not be made",
                             .details = {std::exchange(result.cannot_run, {})}});
}

}  // namespace

bool file_allows(const FileOptions& options, Capability capability) {
  const auto [device, code, suffix] = capability;
  return !options.capabilities || contains(*options.capabilities, capability) ||
         contains(*options.capabilities, {code, code, suffix}) ||
         contains(*options.capabilities, {code, code});
}

Finding build_finding(const std::string& compiler_message) {
  constexpr std::size_t kMostLines = 60;
  Finding finding{.kind = Kind::build,
                  .message = "the code does not build",
                  .advice = advice_on_build_error(compiler_message)};
  for (const std::string_view line : split(compiler_message, '\n')) {
    const bool is_error = line.find("error") != std::string_view::npos ||
                          line.find("undefined reference") != std::string_view::npos;
    if (is_error && finding.file.empty()) locate(line, finding);
    if (trim(line).empty() || line.find("detected in the compilation of") != std::string_view::npos)
      continue;
    // Warnings come first, and must not crowd out the error.
    if (finding.details.size() >= kMostLines && is_error && finding.topic.empty())
      finding.details.clear();
    if (is_error && finding.topic.empty()) finding.topic = line;
    if (finding.details.size() < kMostLines) finding.details.emplace_back(line);
  }
  return finding;
}

BuildMatrix::BuildMatrix(const Variant& variant, BuildSource& source,
                         const std::vector<Runner>& runners, std::vector<Capability> capabilities,
                         bool are_named)
    : variant_(variant),
      source_(source),
      runners_(runners),
      capabilities_(std::move(capabilities)),
      are_named_(are_named) {}

const BuildMatrix::Attempt& BuildMatrix::attempt(Architecture code) {
  if (const std::lock_guard lock(mutex_); attempts_.contains(code)) return attempts_[code];
  Attempt made;
  try {
    made.build = source_.build(code, false);
    made.identity = identity_of(*made.build);
  } catch (const BuildError& error) {
    made.error = error.what();
  } catch (const CannotRun& error) {
    made.cannot_run = error.what();
  }
  const std::lock_guard lock(mutex_);
  return attempts_.try_emplace(code, std::move(made)).first->second;
}

// It may have to build capabilities that no row needs: a gap in a ladder is a fault, and only an
// older capability that builds shows it to be one.
bool BuildMatrix::is_below_floor(int code) {
  if (states_lowest_capability(variant_.options)) return false;
  std::vector<int> newer;
  for (const int other : kCapabilities) {
    if (!source_.toolkit().can_build(other) || !file_allows(variant_.options, {other, other}))
      continue;
    if (other < code && attempt({other}).error.empty()) return false;
    if (other > code) newer.push_back(other);
  }
  std::stable_partition(newer.begin(), newer.end(),
                        [&](int other) { return attempts_.contains({other}); });
  return std::any_of(newer.begin(), newer.end(),
                     [&](int other) { return attempt({other}).build.has_value(); });
}

// These two return whether the row now has its verdict.
bool BuildMatrix::settle_unbuilt(Row& row, const Runner& runner) const {
  const Verdict excused = are_named_ ? Verdict::not_run : Verdict::not_applicable;
  if (!file_allows(variant_.options, row.capability)) {
    return settle(row, Verdict::not_applicable,
                  fmt::format("the file's --cc is {}", describe(*variant_.options.capabilities)));
  }
  if (!runner.problem.empty()) return settle(row, Verdict::not_run, runner.problem);
  if (runner.backend == Backend::gpu && row.capability.device > runner.gpu.capability) {
    return settle(row, excused,
                  fmt::format("newer than this GPU, which is {}", runner.gpu.capability));
  }
  if (runner.backend == Backend::gpu && !row.capability.runs_on(runner.gpu.capability)) {
    return settle(row, excused,
                  fmt::format("code for {} does not run on this GPU, which is {}",
                              to_string(row.capability.architecture()), runner.gpu.capability));
  }
  if (!source_.toolkit().can_build(row.capability.code)) {
    return settle(row, excused, fmt::format("CUDA {} does not have this capability", row.toolkit));
  }
  return false;
}

bool BuildMatrix::settle_built(Row& row) {
  const Attempt& made = attempt(row.capability.architecture());
  if (made.build) return false;
  if (made.error.empty()) return settle(row, Verdict::not_run, made.cannot_run);
  Finding& finding = row.findings.emplace_back(build_finding(made.error));
  if (!are_named_ && is_below_floor(row.capability.code)) {
    finding.severity = Severity::warning;
    finding.message = "the code builds only for newer capabilities";
    finding.advice =
        "If that is meant, say so in the file, with a line such as // assay: --cc 50..";
    return settle(row, Verdict::not_applicable, "below the lowest capability that builds");
  }
  accept(variant_.options.accepted, row.findings);
  return has_error(row.findings) ? settle(row, Verdict::fail, {})
                                 : settle(row, Verdict::not_run, finding.message);
}

void BuildMatrix::build(unsigned threads, const std::function<void()>& built) {
  std::vector<std::pair<std::size_t, const Runner*>> open;
  std::set<Architecture, std::greater<>> codes;
  for (const Runner& runner : runners_) {
    for (const Capability capability : capabilities_) {
      rows_.push_back({variant_.name,
                       {},
                       capability,
                       runner.backend,
                       runner.gpu.name,
                       source_.toolkit().version,
                       code_of(capability, source_.toolkit(), runner)});
      if (settle_unbuilt(rows_.back(), runner)) continue;
      open.emplace_back(rows_.size() - 1, &runner);
      codes.insert(capability.architecture());
    }
  }
  const std::vector<Architecture> wanted(codes.begin(), codes.end());
  // One thread more, since all but one may be waiting for the host library.
  parallel_for(wanted.empty() ? 0 : wanted.size() + 1, threads + 1, [&](std::size_t index) {
    if (index != 0) {
      attempt(wanted[index - 1]);
      return built();
    }
    try {
      source_.prepare_host();
    } catch (const std::runtime_error&) {
      return;  // each build meets the same error, and reports it
    }
  });

  std::map<std::tuple<const Runner*, std::string, bool>, std::size_t> group_of;
  std::reverse(open.begin(), open.end());
  for (const auto& [index, runner] : open) {
    if (settle_built(rows_[index])) continue;
    const Capability capability = rows_[index].capability;
    const auto [place, is_new] = group_of.try_emplace(
        {runner, attempt(capability.architecture()).identity, capability.lockstep()},
        groups_.size());
    if (is_new) groups_.push_back({runner});
    groups_[place->second].rows.push_back(index);
  }
}

// 90 if it has the same source path, since a bundle of 0.1.0 has no other; or else the newest.
Architecture BuildMatrix::debug_code_for(Architecture code) const {
  const std::lock_guard lock(mutex_);
  const Attempt& wanted = attempts_.at(code);
  Architecture chosen = code;
  for (const auto& [other, made] : attempts_) {
    const bool is_alike = made.build && made.identity == wanted.identity &&
                          made.build->source_path == wanted.build->source_path;
    if (is_alike && chosen != Architecture{90}) chosen = other;
  }
  return chosen;
}

std::vector<BuildMatrix::Group> BuildMatrix::source_paths() const {
  std::vector<Group> paths;
  for (const Group& group : groups_) {
    if (group.runner->backend != Backend::emulator) continue;
    std::map<Architecture, std::vector<std::size_t>, std::greater<>> by_build;
    for (const std::size_t index : group.rows)
      by_build[debug_code_for(rows_[index].capability.architecture())].push_back(index);
    for (const auto& [code, rows] : by_build) paths.push_back({group.runner, rows, code});
  }
  return paths;
}

JobResult BuildMatrix::run_build(const Group& group, const std::vector<Capability>& capabilities,
                                 const RunOnce& run_once, const JobResult* undecided) {
  const Architecture code = capabilities.front().architecture();
  const bool is_debug = group.debug_code || undecided != nullptr;
  JobResult result{.capabilities = capabilities};
  try {
    result = run_once({&variant_, &source_, &*attempt(code).build, group.runner, capabilities,
                       is_debug ? std::optional(debug_code_for(code)) : std::nullopt},
                      undecided);
    name_empty_kernels(*attempt(code).build, result);
  } catch (const BuildError& error) {
    result.findings = {build_finding(error.what())};
    if (is_debug)
      result.cannot_run = "it does not build: " + std::exchange(result.findings, {})[0].topic;
  } catch (const CannotRun& error) {
    result.cannot_run = error.what();
  }
  return result;
}

void BuildMatrix::run(const Group& group, const RunOnce& run_once, std::vector<Row>& rows) {
  for (std::vector<std::size_t> left = group.rows; !left.empty();) {
    std::vector<Capability> capabilities;
    capabilities.reserve(left.size());
    for (const std::size_t index : left) capabilities.push_back(rows[index].capability);
    JobResult result = run_build(group, capabilities, run_once, nullptr);
    if (group.debug_code) {
      excuse_debug_build(result);
    } else if (std::ranges::any_of(result.findings, needs_debug_build)) {
      // One -G build speaks for one source path.
      const Architecture built = debug_code_for(capabilities.front().architecture());
      std::erase_if(result.capabilities, [&](Capability capability) {
        return debug_code_for(capability.architecture()) != built;
      });
      decide(result, run_build(group, result.capabilities, run_once, &result));
    }
    std::erase_if(left, [&](std::size_t index) {
      if (!contains(result.capabilities, rows[index].capability)) return false;
      add_result(rows[index], result);
      return true;
    });
  }
}

void add_result(Row& row, const JobResult& result) {
  FindingLog log;
  for (const Finding& finding : row.findings) log.add(finding);
  for (const Finding& finding : result.findings) log.add(finding);
  row.findings = log.take();
  row.cases += result.cases;
  if (result.goals.all != 0) row.goals = result.goals;
  add_to(row.fresh_inputs, result.fresh_inputs);
  keep_largest(row.ulp_errors, result.ulp_errors);
  if (row.reason.empty()) row.reason = result.cannot_run;
  if (has_error(row.findings)) {
    settle(row, Verdict::fail, {});
  } else if (row.reason.empty() && !result.waived.empty()) {
    settle(row, Verdict::not_applicable, result.waived);
  } else {
    row.verdict = row.reason.empty() && row.cases != 0 ? Verdict::pass : Verdict::not_run;
  }
}

}  // namespace assay
