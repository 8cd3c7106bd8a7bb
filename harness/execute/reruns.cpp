#include "harness/execute/reruns.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/execute/output_differences.h"

namespace assay {
namespace {

constexpr std::uint8_t kOtherPoison = 0x00;
// A time may follow the poison by chance, at worst in one of four pairs of runs. So a difference
// must outlast this many more pairs, or the larger number once chance is seen at work.
constexpr int kConfirmingPairs = 3, kConfirmingPairsAmidNoise = 5;

std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (std::filesystem::is_regular_file(entry.symlink_status())) files.push_back(entry);
  }
  std::sort(files.begin(), files.end());
  return files;
}

bool end_alike(const Outcome& a, const Outcome& b) {
  const auto errors = [](const Outcome& outcome) {
    return std::ranges::count(outcome.findings, Severity::error, &Finding::severity);
  };
  return a.exit_status == b.exit_status && errors(a) == errors(b);
}

}  // namespace

Reruns::Reruns(Run run, std::filesystem::path copies)
    : run_(std::move(run)), copies_(std::move(copies)) {}

ProgramRun Reruns::run_first() {
  const std::string folder = copies_ / "first";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder + FileCopies::kTree);
  return keeping_times(run_(kUsualPoison, {folder}), folder);
}

ProgramRun Reruns::run_again() {
  return keeping_times(run_on_copies(kUsualPoison), copies_ / "rerun");
}

ProgramRun Reruns::keeping_times(ProgramRun run, const std::string& folder) {
  std::error_code if_none_were_read;
  std::filesystem::remove(copies_ / "times");
  std::filesystem::rename(folder + FileCopies::kTimesRead, copies_ / "times", if_none_were_read);
  return run;
}

ProgramRun Reruns::run_on_copies(std::uint8_t poison, Clock clock) try {
  using std::filesystem::copy_options;
  const std::string folder = copies_ / "rerun";
  std::filesystem::remove_all(folder);
  std::filesystem::copy(copies_ / "first", folder,
                        copy_options::recursive | copy_options::copy_symlinks);
  if (clock == Clock::replayed)
    std::filesystem::rename(copies_ / "times", folder + FileCopies::kTimesToReplay);
  return run_(poison, {folder, true});
} catch (const std::filesystem::filesystem_error& error) {
  throw CannotRun(error.what());
}

Reruns::Rerun Reruns::rerun(std::uint8_t poison, Clock clock) try {
  ProgramRun run = run_on_copies(poison, clock);
  if (!run.outcome.cannot_run.empty()) throw CannotRun(run.outcome.cannot_run);
  Rerun done{std::move(run.outcome),
             {{"standard output", std::move(run.out)}, {"standard error", std::move(run.err)}}};
  for (const std::filesystem::path& file :
       files_below((copies_ / "rerun").string() + FileCopies::kTree))
    done.outputs.push_back({"output to " + file.filename().string(), read_file(file)});
  return done;
} catch (const std::runtime_error& error) {
  throw CannotRun(fmt::format(
      "undefined bytes reached the host, and a rerun to see whether they matter failed: {}",
      error.what()));
}

bool Reruns::repeats(const Rerun& other, const ProgramRun& first) {
  return end_alike(other.outcome, first.outcome) && other.outputs.size() == 2 &&
         other.outputs[0].contents == first.out && other.outputs[1].contents == first.err;
}

// Times from the past can upset a program that waits for a deadline, so a difference shows nothing.
bool Reruns::repeats_at_the_same_times(const ProgramRun& first) try {
  return std::filesystem::exists(copies_ / "times") &&
         repeats(rerun(kOtherPoison, Clock::replayed), first);
} catch (const CannotRun&) {
  return false;
}

std::string Reruns::what_depends_on_poison(const ProgramRun& first) {
  if (repeats_at_the_same_times(first)) return "";
  Rerun other = rerun(kOtherPoison);
  if (repeats(other, first)) return "";
  const bool ends_alike = end_alike(other.outcome, first.outcome);
  Rerun usual = rerun(kUsualPoison);
  if (!end_alike(usual.outcome, first.outcome)) {
    throw CannotRun(
        "undefined bytes reached the host, and the program ends differently when it is run again, "
        "so nothing shows whether they matter");
  }
  return ends_alike ? steadily_differing_output(first, std::move(usual), std::move(other))
                    : "status";
}

// Files are matched by their places, since a name may hold a time or a process's number.
std::string Reruns::steadily_differing_output(const ProgramRun& first, Rerun usual, Rerun other) {
  const std::vector<Output>& longer =
      (usual.outputs.size() >= other.outputs.size() ? usual : other).outputs;
  std::vector<std::string> names(longer.size());
  std::ranges::transform(longer, names.begin(), &Output::name);
  std::vector<Rerun> usuals, others;
  usuals.push_back(std::move(usual));
  others.push_back(std::move(other));
  const auto samples = [](const std::vector<Rerun>& runs, std::size_t place) {
    std::vector<std::string_view> texts(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (place < runs[i].outputs.size()) texts[i] = runs[i].outputs[place].contents;
    }
    return texts;
  };

  std::vector<std::size_t> differences;
  for (int confirmed = 0;;) {
    std::vector<std::size_t> now;
    bool is_noisy = false;
    for (std::size_t place = 0; place < names.size(); ++place) {
      std::vector<std::string_view> expected = samples(usuals, place);
      if (place < 2) expected.emplace_back(place == 0 ? first.out : first.err);
      now.push_back(steady_differences(expected, samples(others, place)));
      is_noisy |=
          now.back() != 0 && std::ranges::count(expected, expected[0]) != std::ssize(expected);
    }
    const auto most = std::ranges::max_element(now);
    if (*most == 0) return "";
    confirmed = now == differences ? confirmed + 1 : 0;
    if (confirmed >= (is_noisy ? kConfirmingPairsAmidNoise : kConfirmingPairs))
      return names[most - now.begin()];
    differences = std::move(now);
    others.push_back(rerun(kOtherPoison));
    usuals.push_back(rerun(kUsualPoison));
  }
}

}  // namespace assay
