#include "harness/report/markdown.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/model/text.h"
#include "harness/report/escape.h"
#include "harness/report/matrix.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

// GitHub drops a summary of more than 1 MiB whole.
constexpr std::size_t kMostFindingBytes = 300'000;
constexpr std::size_t kMostLinesOfAFinding = 60;

std::string table_text(std::string_view text) {
  std::string cell;
  for (const char letter : escape_markdown(text)) {
    if (letter == '|') cell += '\\';
    cell += letter;
  }
  return cell;
}

std::string markdown_cell(const Matrix::Cell& cell) {
  if (cell.tone == Tone::fail) return "\u274c&nbsp;" + cell.mark;
  return cell.tone == Tone::not_run ? "**?**" : cell.mark;
}

std::string markdown_matrix(const Matrix& matrix) {
  std::string head = "| Variant |";
  std::string rule = "| --- |";
  for (const Capability column : matrix.columns) {
    head += " " + to_string(column) + " |";
    rule += " :-: |";
  }
  std::string text;
  for (const Matrix::Table& table : matrix.tables) {
    text += fmt::format("### {}\n\n{}\n{}\n", escape_markdown(table.title), head, rule);
    for (const Matrix::Line& line : table.lines) {
      text += "| " + table_text(line.label) + " |";
      for (const Matrix::Cell& cell : line.cells) text += " " + markdown_cell(cell) + " |";
      text += "\n";
    }
    text += "\n";
  }
  std::vector<std::string> legend;
  for (const auto& [letter, meaning] : matrix.legend)
    legend.push_back(fmt::format("`{}` {}", letter, meaning));
  return fmt::format("{}{}\n\n", text, fmt::join(legend, ", "));
}

std::string markdown_finding(const Report& report, const Diagnosis& diagnosis) {
  std::vector<std::string> lines = explain(report, diagnosis);
  if (lines.size() > kMostLinesOfAFinding) {
    lines.erase(lines.begin() + kMostLinesOfAFinding - 10, lines.end() - 9);
    lines.insert(lines.end() - 9, "...");
  }
  // An indented block has no fence that its text could close.
  std::string text = fmt::format(
      "**{}: {}** at {}\n\n    {}\n", diagnosis.label(), name_of(diagnosis.finding->kind),
      escape_markdown(location_of(diagnosis)), one_line(diagnosis.finding->message));
  for (const std::string& line : lines) text += "      " + one_line(line) + "\n";
  return text + "\n";
}

std::string markdown_findings(const Report& report) {
  const std::vector<Diagnosis> diagnoses = errors_first(diagnoses_of(report));
  std::string text = diagnoses.empty() ? "" : "### Findings\n\n";
  for (std::size_t i = 0; i < diagnoses.size(); ++i) {
    if (text.size() > kMostFindingBytes) {
      return text + fmt::format("The other reports have {}.\n\n",
                                counted(diagnoses.size() - i, "more finding"));
    }
    text += markdown_finding(report, diagnoses[i]);
  }
  return text;
}

std::string markdown_facts(const Facts& facts, std::string_view indent) {
  std::string text;
  for (const auto& [name, value] : facts) {
    text += fmt::format("{}- {}\n", indent, escape_markdown(fmt::format("{}: {}", name, value)));
  }
  return text;
}

}  // namespace

std::string to_markdown(const Report& report) {
  std::string text =
      fmt::format("## assay: {}\n\n{}\n\n", name_of(status_of(report)), summary_of(report));
  text += markdown_findings(report) + markdown_matrix(matrix_of(report));
  for (const Remarks& remarks : remarks_of(report)) {
    text += "### " + remarks.title + "\n\n";
    for (const std::string& line : remarks.lines) text += "- " + escape_markdown(line) + "\n";
    text += "\n";
  }
  text +=
      "<details><summary>What was run</summary>\n\n" + markdown_facts(circumstances_of(report), "");
  for (const VariantRecord& variant : report.variants) {
    text +=
        "- " + escape_markdown(variant.name) + "\n" + markdown_facts(provenance_of(variant), "  ");
  }
  return text + "\n</details>\n";
}

}  // namespace assay::report
