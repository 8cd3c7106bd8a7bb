#include "harness/report/excerpts.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

namespace assay::report {

void add_excerpts(Report& report) {
  constexpr std::size_t kLongestLine = 240;
  std::map<std::string, std::set<int>> faulty_lines;
  for (const Row& row : report.results) {
    for (const Finding& finding : row.findings) {
      if (finding.line > 0) faulty_lines[finding.file].insert(finding.line);
    }
  }
  for (const auto& [file, faulty] : faulty_lines) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) continue;
    std::ifstream stream(file);
    std::string text;
    for (int number = 1; std::getline(stream, text); ++number) {
      const auto next = faulty.lower_bound(number - kExcerptMargin);
      if (next == faulty.end()) break;
      if (*next > number + kExcerptMargin) continue;
      if (text.ends_with('\r')) text.pop_back();
      report.excerpts[file][number] = text.substr(0, kLongestLine);
    }
  }
}

}  // namespace assay::report
