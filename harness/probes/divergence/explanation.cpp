#include "harness/probes/divergence/explanation.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::probes {
namespace {

class Explainer {
 public:
  Explainer(const Matching& matching, const ValueRecord& record, const DeviceCode& code)
      : matching_(matching), record_(record), code_(code), divergence_(find_divergence(matching)) {}

  Explanation explain() const {
    if (matching_.stages.empty()) return cannot_tell("this input gives no words that look random");
    if (!divergence_.first_wrong) return explain_no_divergence();
    const SeenStage& wrong = matching_.stages[*divergence_.first_wrong];
    if (!divergence_.last_right && wrong.found() == 0) return explain_no_match(wrong);

    Explanation explanation{.is_certain = divergence_.is_certain};
    const std::string through = right() ? "matches through " + right()->name + "; " : "";
    if (!divergence_.is_certain) {
      explanation.verdict = through + "cannot tell which stage after that is the first to differ";
    } else if (right() && record_.values.size() - next_place() < wrong.missing.size()) {
      explanation.verdict = fmt::format("{}{} is not computed on the device", through, wrong.name);
    } else {
      explanation.verdict = fmt::format("{}{} differs", through, wrong.name);
    }
    if (wrong.found() != 0) explanation.details.push_back(describe_missing(wrong));
    add_lines(explanation);
    return explanation;
  }

 private:
  const SeenStage* right() const {
    return divergence_.last_right ? &matching_.stages[*divergence_.last_right] : nullptr;
  }
  std::size_t next_place() const { return right() ? right()->completed_at + 1 : 0; }

  Explanation explain_no_divergence() const {
    Explanation explanation{.is_certain = true};
    explanation.verdict =
        matching_.holds_result
            ? "every stage matches, and the right result was in registers, but is not in the output"
            : "every stage matches, so the fault lies in what is done with the last";
    add_lines(explanation);
    return explanation;
  }

  Explanation explain_no_match(const SeenStage& first) const {
    std::size_t words = 0;
    for (const SeenStage& stage : matching_.stages) words += stage.words;
    if (!matching_.holds_input)
      return cannot_tell("no stage matches, and the first words of the input were in no register");
    if (record_.values.size() < words)
      return cannot_tell("no stage matches, and the device computes too little for this hash");
    Explanation explanation{first.name + " differs, and it is the first stage", {}, true};
    add_lines(explanation);
    return explanation;
  }

  static std::string describe_missing(const SeenStage& stage) {
    return fmt::format("{} has {} of its {} words; missing: {}", stage.name, stage.found(),
                       stage.words, describe_lines({stage.missing.begin(), stage.missing.end()}));
  }

  std::vector<ptx::SourceLine> lines_of(std::uint32_t instruction) const {
    const auto& [first, key] = *std::prev(record_.modules.upper_bound(instruction));
    const ptx::Module& module =
        code_.modules.at(std::ranges::find(code_.keys, key) - code_.keys.begin());
    return user_lines(module, module.instructions.at(instruction - first));
  }

  // The stage is taken to need as many values as a round does, with room to load its operands.
  LinesByFile lines_after_last_right() const {
    constexpr std::size_t kValuesForEachWord = 24;
    const std::size_t words =
        divergence_.first_wrong ? matching_.stages[*divergence_.first_wrong].words : 16;
    const std::size_t end =
        std::min(record_.values.size(), next_place() + kValuesForEachWord * words);
    const auto start = record_.instructions.begin();
    LinesByFile lines;
    for (const std::uint32_t instruction : std::set(start + next_place(), start + end)) {
      for (const auto& [file, line] : lines_of(instruction)) lines[file].insert(line);
    }
    return lines;
  }

  void add_lines(Explanation& explanation) const {
    constexpr std::size_t kMostCallers = 3;
    const auto chain = right() ? lines_of(record_.instructions[right()->completed_at])
                               : std::vector<ptx::SourceLine>();
    for (std::size_t i = 0; i < std::min(chain.size(), kMostCallers + 1); ++i) {
      const std::string place = fmt::format("{}:{}", shown_path(chain[i].file), chain[i].line);
      if (i == 0) {
        explanation.verdict += "; last right value at " + place;
      } else if (i == 1) {
        explanation.details.push_back("that line is inlined at " + place);
      } else {
        explanation.details.back() += ", and that at " + place;
      }
    }
    for (const auto& [file, lines] : lines_after_last_right()) {
      explanation.details.push_back(fmt::format("{} {}:{}", right() ? "next come" : "first come",
                                                shown_path(file), describe_lines(lines)));
    }
  }

  const Matching& matching_;
  const ValueRecord& record_;
  const DeviceCode& code_;
  const Divergence divergence_;
};

}  // namespace

Explanation cannot_tell(const std::string& reason) { return {"cannot tell: " + reason}; }

Explanation explain(const Matching& matching, const ValueRecord& record, const DeviceCode& code) {
  return Explainer(matching, record, code).explain();
}

}  // namespace assay::probes
