#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "harness/compile/compiler.h"
#include "harness/engine/settings.h"

namespace assay {

// A source file with one value for each of its knobs.
struct Variant {
  std::string name;
  std::filesystem::path file;  // as the user would type it
  bool is_in_folder = false;   // so it need not have an entry point
  FileOptions options;         // each knob has its one value
  std::vector<const Contract*> contracts;
  std::vector<std::shared_ptr<BuildSource>> builds;     // one for each toolkit
  std::map<std::string, std::string> reference_hashes;  // SHA-256 by path
};

// The variants of these files and folders, or of the built-in suite if there are none, with no
// contracts or builds yet. Throws UsageError.
std::vector<Variant> list_variants(const std::vector<std::string>& paths,
                                   const FileOptions& command_line);

// The variants of one file.
std::vector<Variant> variants_of_file(const std::string& name, const std::filesystem::path& file,
                                      const FileOptions& command_line);

// Gives a variant its builds.
void attach_compilers(Variant& variant, const std::vector<std::unique_ptr<Compiler>>& compilers);

// Gives a variant the contracts of its entry points. One from a folder may be left with none.
// Returns what is worth noting in the report. Throws UsageError.
std::vector<std::string> find_contracts(Variant& variant, const Compiler& compiler,
                                        const CheckSettings& settings);

// The names of its contracts, and the contracts of such names; null for one that is not built in.
std::vector<std::string> algorithms_of(const Variant& variant);
std::vector<const Contract*> contracts_named(const std::vector<std::string>& algorithms);

// What the compiler is given for it.
std::vector<std::string> flags_of(const Variant& variant);

}  // namespace assay
