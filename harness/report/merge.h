#pragma once

#include <string>
#include <vector>

#include "harness/model/report.h"

namespace assay::report {

struct ShardFile {
  std::string path;  // for messages
  Report report;
};

// The report of the whole run, whatever the order of the shards. Throws UsageError if a shard is
// missing, repeated or of another run.
Report merge(std::vector<ShardFile> shards);

}  // namespace assay::report
