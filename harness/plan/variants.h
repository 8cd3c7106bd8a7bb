#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "harness/compile/compilation.h"
#include "harness/compile/compile_commands.h"
#include "harness/plan/settings.h"

namespace assay {

// A source file with one value for each of its tuning macros.
struct Variant {
  std::string name;
  std::filesystem::path file;              // as the user would type it
  bool is_in_folder = false;               // so it need not have an entry point
  FileOptions options;                     // each tuning macro has its one value
  std::vector<const Contract*> contracts;  // those of users' algorithms last as long as the Session
  std::vector<std::shared_ptr<BuildSource>> builds;     // one for each toolkit
  std::map<std::string, std::string> reference_hashes;  // SHA-256 by path
  std::vector<std::string> notes;  // for the report: what was passed over, and the like
  // From a bundle: what volume_ptx() gave for each algorithm.
  std::map<std::string, std::string> volume_ptx;
};

// The variants of one file, with no contracts or builds yet. Option lines under an #if are put to
// `compiler`; with none, they apply. Throws UsageError.
std::vector<Variant> variants_of_file(const std::string& name, const std::filesystem::path& file,
                                      const FileOptions& command_line,
                                      const Compiler* compiler = nullptr);

// They come first, so that the user's own have the last word.
void add_project_flags(const ProjectFlags& project, FileOptions& options);

// Gives a variant its builds.
void attach_compilers(Variant& variant, const std::vector<std::unique_ptr<Compiler>>& compilers);

// The build by its first toolkit, of a variant that is not from a bundle.
Compilation& compilation_of(const Variant& variant);

// Names the rows of a file whose entry points cannot be read.
const Contract& unknown_algorithm();

// The names of its contracts, and the contracts of such names; null for one that is not built in.
std::vector<std::string> algorithms_of(const Variant& variant);
std::vector<const Contract*> contracts_named(const std::vector<std::string>& algorithms);

// What the compiler is given for it.
std::vector<std::string> flags_of(const Variant& variant);

}  // namespace assay
