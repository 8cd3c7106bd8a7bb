#include "harness/report/junit.h"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "harness/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/groups.h"
#include "harness/report/outline.h"

namespace assay::report {
namespace {

pugi::xml_node add_element(pugi::xml_node parent, const char* name, const Facts& attributes = {}) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes)
    element.append_attribute(key.c_str()) = one_line(value).c_str();
  return element;
}

pugi::xml_node add_totalled(pugi::xml_node parent, const char* tag, const std::string& name,
                            const Rows& rows, std::size_t errors) {
  const auto failures =
      std::ranges::count_if(rows, [](const Row* row) { return fails_gate(*row); });
  return add_element(parent, tag,
                     {{"name", name},
                      {"tests", std::to_string(rows.size() + errors)},
                      {"failures", std::to_string(failures)},
                      {"errors", std::to_string(errors)}});
}

std::string findings_as_text(const Report& report, const Row& row) {
  std::string text;
  for (const Finding& finding : row.findings) {
    const FindingGroup group = finding_group_of(row, finding);
    text += one_line(headline_of(group)) + "\n";
    for (const std::string& line : explain(report, group)) text += "  " + one_line(line) + "\n";
  }
  return text;
}

void add_failure(pugi::xml_node test, const Report& report, const Row& row) {
  const auto error = std::ranges::find(row.findings, Severity::error, &Finding::severity);
  const bool found = error != row.findings.end();
  add_element(test, "failure",
              {{"message", found ? error->message : row.reason},
               {"type", std::string(found ? name_of(error->kind) : "fail")}})
      .text() = findings_as_text(report, row).c_str();
}

// GitLab takes cases of one class and name for the same test, so the two hold the whole key.
void add_case(pugi::xml_node suite, const Report& report, const Row& row) {
  const std::string name = fmt::format("{} cc {} on {}, CUDA {}", row.algorithm,
                                       to_string(row.capability), runner_of(row), row.toolkit);
  const pugi::xml_node test =
      add_element(suite, "testcase", {{"classname", row.variant}, {"name", name}});
  if (fails_gate(row)) return add_failure(test, report, row);
  const std::string outcome = outcome_of(row);
  if (row.verdict != Verdict::pass) add_element(test, "skipped", {{"message", outcome}});
  add_element(test, "system-out").text() =
      (one_line(outcome) + "\n" + findings_as_text(report, row)).c_str();
}

void add_properties(pugi::xml_node suite, const Report& report, const VariantRecord& variant) {
  Facts facts = circumstances_of(report);
  for (const auto& fact : provenance_of(variant)) facts.push_back(fact);
  for (const std::string& option : variant.restrictions) facts.emplace_back("narrowed", option);
  for (const std::string& note : report.notes) facts.emplace_back("note", note);
  const pugi::xml_node properties = add_element(suite, "properties");
  for (const auto& [name, value] : facts)
    add_element(properties, "property", {{"name", name}, {"value", value}});
}

void add_suite(pugi::xml_node root, const Report& report, const std::string& name,
               const Rows& rows) {
  const auto record = std::ranges::find(report.variants, name, &VariantRecord::name);
  const VariantRecord variant = record == report.variants.end() ? VariantRecord{} : *record;
  pugi::xml_node suite = add_totalled(root, "testsuite", name, rows, 0);
  // junit-10.xsd allows `skipped` and `file` only here.
  suite.append_attribute("skipped") = std::ranges::count_if(
      rows, [](const Row* row) { return row->verdict != Verdict::pass && !fails_gate(*row); });
  if (!variant.file.empty()) suite.append_attribute("file") = one_line(variant.file).c_str();
  add_properties(suite, report, variant);
  for (const Row* row : rows) add_case(suite, report, *row);
}

// What has no row would not show at all, and a file with no case reads as a pass.
void add_shortfalls(pugi::xml_node root, const Report& report,
                    const std::vector<std::string>& missing) {
  const pugi::xml_node suite = add_totalled(root, "testsuite", "assay", {}, missing.size());
  add_properties(suite, report, {});
  for (const std::string& what : missing) {
    const pugi::xml_node test =
        add_element(suite, "testcase", {{"classname", "assay"}, {"name", what}});
    add_element(test, "error", {{"message", what}, {"type", "incomplete"}});
  }
}

}  // namespace

std::string to_junit(const Report& report) {
  std::vector<std::string> missing = shortfalls(report);
  // Readers show skipped cases as green.
  for (const bool has_proof : {false, true}) {
    const auto count = std::ranges::count_if(report.results, [&](const Row& row) {
      return row.verdict == Verdict::not_run && row.proof.has_value() == has_proof;
    });
    if (count > 0)
      missing.push_back(counted(count, "row") +
                        (has_proof ? " could not be proved" : " did not run"));
  }
  if (missing.empty() && status_of(report) == ExitStatus::incomplete)
    missing.emplace_back("nothing ran");

  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  const Rows rows = rows_of(report);
  pugi::xml_node root = add_totalled(document, "testsuites", "assay", rows, missing.size());
  root.append_attribute("time") = fmt::format("{:.3f}", report.seconds).c_str();
  for (const auto& [name, own] : group_by(rows, [](const Row* row) { return row->variant; }))
    add_suite(root, report, name, own);
  if (!missing.empty()) add_shortfalls(root, report, missing);

  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace assay::report
