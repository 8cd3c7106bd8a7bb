#pragma once

#include <string>

#include "harness/bench/timing.h"

namespace assay::bench {

std::string to_table(const Benchmark& benchmark);
std::string to_json(const Benchmark& benchmark);
// One self-contained page, with a bar chart for each algorithm and backend.
std::string to_html(const Benchmark& benchmark);

// "11.2 M".
std::string with_prefix(double rate);

}  // namespace assay::bench
