#include "harness/report/matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "harness/base/text.h"
#include "harness/report/groups.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

constexpr auto kLegend = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"source", "that capability's source path, built for a newer one"},
    {"PTX", "the toolkit's real PTX"},
    {"native", "built for this GPU"},
    {"proved", "equal to the reference for every input, at the sizes below"},
    {"warning", "passed with a warning"},
    {"known", "known failure"},
    {"n/a", "not applicable"},
});

std::string_view run_as(Code code) {
  return code == Code::native ? "native" : code == Code::ptx ? "PTX" : "source";
}

Matrix::Cell cell_of(const Row& row) {
  if (row.verdict == Verdict::not_run)
    return {Tone::not_run, row.proof ? "not proved" : "not run", {&row}};
  if (row.verdict == Verdict::not_applicable) return {Tone::not_applicable, "n/a", {&row}};
  if (fails_gate(row)) return {Tone::fail, "FAIL", {&row}};
  if (row.verdict == Verdict::fail) return {Tone::known, "known", {&row}};
  if (row.proof) return {Tone::pass, "proved", {&row}};
  if (!row.findings.empty()) return {Tone::warning, "warning", {&row}};
  return {Tone::pass, "pass", {&row}};
}

std::vector<Matrix::Cell> cells_of(const Rows& rows, const std::vector<Capability>& columns) {
  std::vector<Matrix::Cell> cells(columns.size());
  for (const Row* row : rows) {
    const auto column = std::lower_bound(columns.begin(), columns.end(), row->capability);
    Matrix::Cell& cell = cells[column - columns.begin()];
    if (cell.rows.empty()) {
      cell = cell_of(*row);
    } else {
      cell.rows.push_back(row);
    }
  }
  return cells;
}

void add_lines(Matrix::Table& table, const Rows& variant, const std::vector<Capability>& columns) {
  const auto algorithms = group_by(variant, [](const Row* row) { return row->algorithm; });
  const auto outcome = [&](const std::pair<std::string, Rows>& algorithm) {
    std::string marks;
    for (const Matrix::Cell& cell : cells_of(algorithm.second, columns)) {
      marks.append(cell.verdict).append(",");
      if (!cell.rows.empty() && !cell.rows.front()->findings.empty()) marks += algorithm.first;
    }
    return marks;
  };
  for (const auto& [marks, alike] : group_by(algorithms, outcome)) {
    Rows rows;
    for (const auto& algorithm : alike) {
      rows.insert(rows.end(), algorithm.second.begin(), algorithm.second.end());
    }
    std::string label = variant.front()->variant;
    if (algorithms.size() > 1) {
      label +=
          " (" + (alike.size() > 1 ? counted(alike.size(), "algorithm") : alike[0].first) + ")";
    }
    table.lines.push_back({label, cells_of(rows, columns)});
  }
}

Matrix::Table table_of(const std::string& title, const Rows& rows) {
  std::map<Capability, std::set<std::string_view>> ways;
  for (const Row* row : rows) {
    std::set<std::string_view>& own = ways[row->capability];
    if (has_result(*row) || row->proof) own.insert(run_as(row->code));
  }
  Matrix::Table table{.title = title};
  std::vector<Capability> capabilities;
  for (const auto& [capability, own] : ways) {
    capabilities.push_back(capability);
    table.columns.push_back({{capability}, fmt::format("{}", fmt::join(own, ", "))});
  }
  for (const auto& variant : group_by(rows, [](const Row* row) { return row->variant; }))
    add_lines(table, variant.second, capabilities);
  return table;
}

bool comes_next(Capability lower, Capability upper) {
  const auto* next = std::ranges::upper_bound(kCapabilities, lower.code);
  return next != kCapabilities.end() && lower == Capability{lower.code, lower.code} &&
         upper == Capability{*next, *next};
}

bool is_like_column_before(const Matrix::Table& table, std::size_t index) {
  const Matrix::Column &before = table.columns[index - 1], &column = table.columns[index];
  return comes_next(before.capabilities.back(), column.capabilities.front()) &&
         before.run_as == column.run_as &&
         std::ranges::all_of(table.lines, [&](const Matrix::Line& line) {
           return line.cells[index - 1].verdict == line.cells[index].verdict;
         });
}

}  // namespace

Matrix matrix_of(const Report& report) {
  const auto title = [](const Row* row) {
    return row->toolkit.empty() ? runner_of(*row) : runner_of(*row) + ", CUDA " + row->toolkit;
  };
  Matrix matrix;
  for (const auto& [name, rows] : group_by(rows_of(report), title))
    matrix.tables.push_back(table_of(name, rows));

  std::set<std::string_view> words;
  for (const Row& row : report.results) {
    words.insert(cell_of(row).verdict);
    if (has_result(row) || row.proof) words.insert(run_as(row.code));
  }
  for (const auto& entry : kLegend) {
    if (words.contains(entry.first)) matrix.legend.push_back(entry);
  }
  return matrix;
}

Matrix narrow_matrix_of(const Report& report) {
  Matrix matrix = matrix_of(report);
  for (Matrix::Table& table : matrix.tables) {
    for (std::size_t index = 1; index < table.columns.size();) {
      if (!is_like_column_before(table, index)) {
        ++index;
        continue;
      }
      table.columns[index - 1].capabilities.push_back(table.columns[index].capabilities.front());
      table.columns.erase(table.columns.begin() + index);
      for (Matrix::Line& line : table.lines) line.cells.erase(line.cells.begin() + index);
    }
  }
  return matrix;
}

}  // namespace assay::report
