#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "harness/model/protocol.h"

// Copying undefined bytes to the host, such as padding, is harmless. Running the program again with
// other contents in them shows whether they matter.
namespace assay {

inline constexpr std::uint8_t kUsualPoison = 0xa5;

struct ProgramRun {
  Outcome outcome;
  std::string out, err;
  std::vector<Capability> capabilities;
  std::uint64_t instructions = 0;  // of whole warps, in the emulator
  bool was_shown = false;
  bool only_copies = false;
};

class Reruns {
 public:
  using Run = std::function<ProgramRun(std::uint8_t poison, const FileCopies& copies)>;

  // `copies` is where a first run keeps the user's files as they were before it.
  Reruns(Run run, std::filesystem::path copies);

  // The only run that changes the user's files.
  ProgramRun run_first();
  // In its place, for another build of a program that has had its first run. Throws CannotRun.
  ProgramRun run_again();
  // What changes with the poison, such as "standard output", or nothing. Throws CannotRun if the
  // program does not repeat well enough to tell.
  std::string what_depends_on_poison(const ProgramRun& first);

 private:
  struct Output {
    std::string name, contents;
  };
  struct Rerun {
    Outcome outcome;
    std::vector<Output> outputs;  // the two standard streams, then files in order of their paths
  };

  enum class Clock { real, replayed };

  ProgramRun keeping_times(ProgramRun run, const std::string& folder);
  ProgramRun run_on_copies(std::uint8_t poison, Clock clock = Clock::real);
  Rerun rerun(std::uint8_t poison, Clock clock = Clock::real);
  static bool repeats(const Rerun& other, const ProgramRun& first);
  bool repeats_at_the_same_times(const ProgramRun& first);
  std::string steadily_differing_output(const ProgramRun& first, Rerun usual, Rerun other);

  Run run_;
  std::filesystem::path copies_;
};

}  // namespace assay
