#pragma once

#include <string>
#include <vector>

#include "harness/plan/settings.h"
#include "harness/plan/variants.h"

namespace assay {

// The options that make a command run one row of a variant just as these settings did.
std::vector<std::string> options_for_row(const RunSettings& settings, const Variant& variant,
                                         const BuildSource& source, const Row& row);
// The whole command, from "check" on.
std::vector<std::string> command_to_check(const CheckSettings& settings, const Variant& variant,
                                          const BuildSource& source, const Row& row);

// Leaves a row one finding for each fault, with the command that repeats it and paths from the
// current folder.
void finish_findings(Row& row, const std::vector<std::string>& command);

// From the current folder, if it lies below that.
std::string short_path(const std::string& path);

VariantRecord record_of(const Variant& variant);

}  // namespace assay
