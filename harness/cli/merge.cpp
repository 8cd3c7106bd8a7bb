#include "harness/report/merge.h"

#include <memory>

#include "harness/cli/commands.h"
#include "harness/cli/report_options.h"
#include "harness/report/json.h"

namespace assay::cli {

void add_merge(Command program) {
  struct Options {
    std::vector<std::string> files;
    ReportOptions reports;
  };
  const auto options = std::make_shared<Options>();
  Command command = program.subcommand("merge", "Join the shards of a run, or convert a report");
  command.positionals("REPORT", options->files, "The JSON report of each shard", true);
  options->reports.declare(command);
  command.examples({"assay merge shard-*.json --json all.json --junit all.xml",
                    "assay merge report.json --html report.html"});
  command.action([options] {
    options->reports.prepare();
    std::vector<report::ShardFile> shards;
    for (const std::string& file : options->files)
      shards.push_back({file, report::read_report(file)});
    return options->reports.publish(report::merge(std::move(shards)));
  });
}

}  // namespace assay::cli
