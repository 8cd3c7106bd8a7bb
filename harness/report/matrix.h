#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/model/report.h"

namespace assay::report {

enum class Tone { absent, pass, warning, known, fail, not_run, not_applicable };

// Variants by capability: one table for each backend, card and toolkit.
struct Matrix {
  struct Cell {
    Tone tone = Tone::absent;
    std::string mark;  // at most two letters, so that colour is never the only sign
    std::vector<const Row*> rows;
  };
  // A variant's entry points share a line if they fared alike and have no findings.
  struct Line {
    std::string label;
    std::vector<Cell> cells;
  };
  struct Table {
    std::string title;
    std::vector<Line> lines;
  };

  std::vector<Capability> columns;
  std::vector<Table> tables;
  std::vector<std::pair<std::string, std::string>>
      legend;  // the letters in use, and their meanings
};

Matrix matrix_of(const Report& report);

}  // namespace assay::report
