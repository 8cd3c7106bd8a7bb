// assay-solver compare|goals: reads a packed question, and writes the packed answer.
// assay-solver compare FILE: answers a kept question in words.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>

#include "harness/base/archive.h"
#include "harness/base/files.h"
#include "harness/solver/compare.h"
#include "harness/solver/goals.h"

namespace {

// The budgets keep well below this. It is for what they do not foresee, such as Z3's tables.
void limit_memory() {
#ifndef __SANITIZE_ADDRESS__
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, rlim_t{4} << 30);
  setrlimit(RLIMIT_DATA, &limit);
#endif
}

std::string in_words(const assay::solve::Answer& answer) {
  using assay::solve::Verdict;
  return fmt::format("{}; {} terms, {} queries ({} distinct), {} steps\n",
                     answer.verdict == Verdict::proved    ? "proved"
                     : answer.verdict == Verdict::differs ? "differs"
                                                          : "not proved: " + answer.reason,
                     answer.terms, answer.queries, answer.distinct_queries, answer.steps);
}

}  // namespace

int main(int count, char** words) try {
  using namespace assay;
  const std::string command = count > 1 ? words[1] : "";
  if (command == "start") return 0;
  if (command != "compare" && command != "goals") {
    std::fputs("assay-solver is started by assay, not by hand\n", stderr);
    return 2;
  }
  limit_memory();
  const std::string question = read_file(count > 2 ? words[2] : "-");
  std::string answer;
  if (command == "compare") {
    const solve::Answer compared = solver::compare(unpack<solve::Comparison>(question));
    answer = count > 2 ? in_words(compared) : pack(compared);
  } else {
    answer = pack(solver::solve_goals(unpack<solve::GoalSearch>(question)));
  }
  return std::fwrite(answer.data(), 1, answer.size(), stdout) == answer.size() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
