#include "harness/report/markdown.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/matrix.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

// GitHub drops a summary of more than 1 MiB whole.
constexpr std::size_t kMostSummaryBytes = 1 << 20;
constexpr std::size_t kMostFindingBytes = 300'000;
constexpr std::size_t kMostLinesOfAFinding = 60;

using Pieces = std::vector<std::string>;

// The first pieces that fit, and a count of the others.
std::string first_within(std::size_t bytes, const Pieces& pieces, const std::string& noun) {
  std::string text;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (text.size() + pieces[i].size() > bytes) {
      return fmt::format("{}\nThe other reports have {}.\n", text,
                         counted(pieces.size() - i, "more " + noun));
    }
    text += pieces[i];
  }
  return text;
}

// So that one line cannot take the room of all.
std::string clipped(const std::string& line) {
  constexpr std::size_t kLongestLine = 2000;
  return line.size() <= kLongestLine ? line : line.substr(0, kLongestLine) + "...";
}

std::string table_text(std::string_view text) {
  return replace_all(escape_markdown(text), "|", "\\|");
}

std::string markdown_cell(const Matrix::Cell& cell) {
  if (cell.tone == Tone::fail) return fmt::format("\u274c&nbsp;**{}**", cell.verdict);
  if (cell.tone != Tone::not_run) return std::string(cell.verdict);
  return "**" + replace_all(cell.verdict, " ", "&nbsp;") + "**";
}

std::string markdown_head(const Matrix::Table& table) {
  std::string head = "| Variant |", rule = "| --- |", ways = fmt::format("| *{}* |", kRunAs);
  for (const Matrix::Column& column : table.columns) {
    head += " " + describe(column.capabilities) + " |";
    rule += " :-: |";
    ways += column.run_as.empty() ? " |" : " *" + column.run_as + "* |";
  }
  return fmt::format("### {}\n\n{}\n{}\n{}\n", escape_markdown(table.title), head, rule, ways);
}

std::string markdown_matrix(const Matrix& matrix, std::size_t bytes) {
  Pieces lines;
  for (const Matrix::Table& table : matrix.tables) {
    std::string text = (lines.empty() ? "" : "\n") + markdown_head(table);
    for (const Matrix::Line& line : table.lines) {
      text += "| " + table_text(line.label) + " |";
      for (const Matrix::Cell& cell : line.cells) text += " " + markdown_cell(cell) + " |";
      lines.push_back(std::exchange(text, {}) + "\n");
    }
  }
  std::vector<std::string> legend;
  for (const auto& [word, meaning] : matrix.legend)
    legend.push_back(fmt::format("*{}*: {}", word, meaning));
  return fmt::format("{}\n{}\n\n", first_within(bytes, lines, "line"), fmt::join(legend, "; "));
}

std::string markdown_finding(const Report& report, const FindingGroup& group) {
  std::vector<std::string> lines = explain(report, group);
  if (lines.size() > kMostLinesOfAFinding) {
    lines.erase(lines.begin() + kMostLinesOfAFinding - 10, lines.end() - 9);
    lines.insert(lines.end() - 9, "...");
  }
  // An indented block has no fence that its text could close.
  std::string text =
      fmt::format("**{}: {}** at {}\n\n    {}\n", group.label(), name_of(group.finding->kind),
                  escape_markdown(location_of(group)), one_line(clipped(group.finding->message)));
  for (const std::string& line : lines) text += "      " + one_line(clipped(line)) + "\n";
  return text + "\n";
}

std::string markdown_findings(const Report& report, std::size_t bytes) {
  Pieces findings;
  for (const FindingGroup& group : errors_first(finding_groups_of(report)))
    findings.push_back(markdown_finding(report, group));
  if (findings.empty()) return "";
  return "### Findings\n\n" + first_within(bytes, findings, "finding") + "\n";
}

std::string list_item(const std::string& text) {
  return "- " + escape_markdown(clipped(text)) + "\n";
}

std::string markdown_remarks(const Report& report, std::size_t bytes) {
  const std::vector<Remarks> sections = remarks_of(report);
  std::string text;
  for (const Remarks& remarks : sections) {
    Pieces items(remarks.lines.size());
    std::ranges::transform(remarks.lines, items.begin(), list_item);
    text += fmt::format("### {}\n\n{}\n", remarks.title,
                        first_within(bytes / sections.size(), items, "line"));
  }
  return text;
}

std::string markdown_provenance(const Report& report, std::size_t bytes) {
  Pieces items;
  for (const auto& [name, value] : circumstances_of(report))
    items.push_back(list_item(fmt::format("{}: {}", name, value)));
  for (const VariantRecord& variant : report.variants) {
    items.push_back(list_item(variant.name));
    for (const auto& [name, value] : provenance_of(variant))
      items.push_back("  " + list_item(fmt::format("{}: {}", name, value)));
  }
  return "<details><summary>What was run</summary>\n\n" + first_within(bytes, items, "line") +
         "\n</details>\n";
}

}  // namespace

std::string to_markdown(const Report& report) { return to_markdown_after(0, report); }

std::string to_markdown_after(std::size_t used, const Report& report) {
  std::string text =
      fmt::format("## assay: {}\n\n{}\n\n", name_of(status_of(report)), summary_of(report));
  // The parts share what is left, the more urgent first. The margin is for headings and counts.
  constexpr std::size_t kMargin = 4096;
  std::size_t room = kMostSummaryBytes - std::min(kMostSummaryBytes, used + text.size() + kMargin);
  const auto spend = [&room](std::string part) {
    room -= std::min(room, part.size());
    return part;
  };
  text += spend(markdown_findings(report, std::min(room / 2, kMostFindingBytes)));
  const std::string remarks = spend(markdown_remarks(report, room / 2));
  text += spend(markdown_matrix(narrow_matrix_of(report), room - room / 8)) + remarks;
  return text + markdown_provenance(report, room);
}

}  // namespace assay::report
