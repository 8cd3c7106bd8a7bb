#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/archive.h"
#include "harness/base/bytes.h"
#include "harness/terms/program.h"

// Questions for assay-solver, the only program that links a solver. Budgets count steps and terms,
// never time, so an answer is the same on every machine.
namespace assay::solve {

struct Comparison {
  terms::Program kernel;
  terms::Program reference;  // with as many outputs
  // Its outputs are the input bytes that the other two see, one for each.
  std::optional<terms::Program> prepare;
  std::uint64_t input_bytes = 0;
  std::uint32_t effort = 100;  // scales the budgets of steps, in percent
};
ASSAY_MEMBERS(Comparison, kernel, reference, prepare, input_bytes, effort)

enum class Verdict : std::uint8_t { not_proved, proved, differs };

// The first value of the kernel that agrees with the reference's on samples, but not provably.
struct Difference {
  std::uint32_t kernel_line = 0;  // Graph::set_line's tags
  std::uint32_t reference_line = 0;
  // In hex. All are empty if the solver found no values on which the two differ.
  std::vector<std::string> operands;
  std::string kernel_value;
  std::string reference_value;
};
ASSAY_MEMBERS(Difference, kernel_line, reference_line, operands, kernel_value, reference_value)

struct Answer {
  Verdict verdict = Verdict::not_proved;
  Bytes input;  // if they differ: prepared, and the two programs were evaluated on it
  std::optional<Difference> difference;
  std::string reason;  // if not proved: a clause, such as "the solver's steps ran out"
  std::uint64_t terms = 0;
  std::uint64_t queries = 0;
  std::uint64_t distinct_queries = 0;
  std::uint64_t steps = 0;
};
ASSAY_MEMBERS(Answer, verdict, input, difference, reason, terms, queries, distinct_queries, steps)

// Inputs that make comparisons tie, carries and shift counts take their extremes, and values meet
// the constants that they are tested against. Goals are taken from the terms near the input.
struct GoalSearch {
  terms::Program program;  // from save_all; the run may have followed `input`, and stopped early
  Bytes input;             // each answer keeps those of its bytes that the goal does not need
  std::uint32_t effort = 100;
};
ASSAY_MEMBERS(GoalSearch, program, input, effort)

struct SolvedInputs {
  std::vector<Bytes> inputs;
  std::uint32_t goals = 0;
  std::uint32_t met = 0;
  std::uint32_t impossible = 0;  // the rest are unmet
};
ASSAY_MEMBERS(SolvedInputs, inputs, goals, met, impossible)

// Both throw CannotRun, with what to install, if assay-solver or a library of its is missing.
Answer compare(const Comparison& comparison);
SolvedInputs solve_goals(const GoalSearch& search);

// Throws as they do, before any work is spent on a question.
void require_solver();

}  // namespace assay::solve
