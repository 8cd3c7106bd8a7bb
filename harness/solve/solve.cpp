#include "harness/solve/solve.h"

#include <fmt/format.h>

#include <filesystem>

#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/base/process.h"

namespace assay::solve {
namespace {

std::filesystem::path solver_program() {
  // Beside assay in a build tree, where the test programs lie two folders down; or installed.
  for (const char* place :
       {"assay-solver", "../libexec/assay/assay-solver", "../../assay-solver"}) {
    if (std::filesystem::exists(program_folder() / place)) return program_folder() / place;
  }
  throw CannotRun(
      "there is no assay-solver: install libz3-dev, libcadical-dev and libgmp-dev, and build assay "
      "again");
}

std::string ask_solver(const std::string& command, const std::string& question) {
  constexpr int kLoaderFailed = 127;
  const Descriptor in = memory_file(question);
  const Descriptor out = memory_file();
  const Descriptor errors = memory_file();
  const ExitInfo exit =
      Process({.words = {solver_program(), command}}, {in.get(), out.get(), errors.get()}).wait();
  if (exit.succeeded()) return contents_of(out);
  std::string said = contents_of(errors);
  said.erase(said.find_last_not_of('\n') + 1);
  if (exit.status == kLoaderFailed) {
    throw CannotRun(fmt::format("assay-solver cannot start: install libz3-4 ({})", said));
  }
  throw CannotRun(exit.signal != 0 ? fmt::format("assay-solver ended by signal {}", exit.signal)
                                   : fmt::format("assay-solver failed: {}", said));
}

}  // namespace

Answer compare(const Comparison& comparison) {
  return unpack<Answer>(ask_solver("compare", pack(comparison)));
}

SolvedInputs solve_goals(const GoalSearch& search) {
  return unpack<SolvedInputs>(ask_solver("goals", pack(search)));
}

void require_solver() { ask_solver("start", ""); }

}  // namespace assay::solve
