#include "harness/report/annotations.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/report/escape.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

// Empty if the file is not in the checkout.
std::string path_in(const std::filesystem::path& workspace, const std::string& file) {
  if (file.empty()) return "";
  std::error_code ignored;
  const auto path = std::filesystem::relative(std::filesystem::absolute(file), workspace, ignored);
  return path.empty() || *path.begin() == ".." ? "" : path.string();
}

// The finding's line; failing that, its variant's file.
std::string place_of(const Report& report, const Diagnosis& diagnosis,
                     const std::filesystem::path& workspace) {
  std::string file = path_in(workspace, diagnosis.finding->file);
  const int line = file.empty() ? 0 : diagnosis.finding->line;
  for (const VariantRecord& variant : report.variants) {
    if (file.empty() && variant.name == diagnosis.rows.front()->variant)
      file = path_in(workspace, variant.file);
  }
  if (file.empty()) return "";
  return fmt::format("file={},{}", escape_workflow_property(file),
                     line > 0 ? fmt::format("line={},", line) : "");
}

}  // namespace

std::string to_annotations(const Report& report, const std::filesystem::path& workspace) {
  std::string text;
  for (const Diagnosis& diagnosis : diagnoses_of(report)) {
    const std::string message = fmt::format("{}\n{}", diagnosis.finding->message,
                                            fmt::join(explain(report, diagnosis), "\n"));
    text += fmt::format("::{} {}title=assay {}::{}\n",
                        diagnosis.known ? "notice" : name_of(diagnosis.finding->severity),
                        place_of(report, diagnosis, workspace), name_of(diagnosis.finding->kind),
                        escape_workflow_message(message));
  }
  for (const Remarks& remarks : remarks_of(report)) {
    if (!remarks.needs_attention) continue;
    text +=
        fmt::format("::warning title={}::{}\n", escape_workflow_property("assay: " + remarks.title),
                    escape_workflow_message(fmt::format("{}", fmt::join(remarks.lines, "\n"))));
  }
  return text;
}

}  // namespace assay::report
