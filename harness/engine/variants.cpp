#include "harness/engine/variants.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/compile/compilation.h"
#include "harness/engine/own_sources.h"
#include "harness/engine/suite.h"
#include "harness/model/files.h"
#include "harness/model/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

struct FoundFile {
  std::string name;
  fs::path path;
  bool is_in_folder = false;
};

std::string without_extension(fs::path path) { return path.replace_extension().generic_string(); }

void add_folder(const fs::path& folder, bool is_suite, std::vector<FoundFile>& files) {
  std::set<fs::path> found;
  try {
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
      const std::string name = entry->path().filename();
      if (name.starts_with('.') || (is_suite && is_outside_suite(name))) {
        entry.disable_recursion_pending();
      } else if (name.ends_with(".cu") && !entry->is_directory()) {
        found.insert(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(
        fmt::format("cannot read the folder {}: {}", folder.string(), error.code().message()));
  }
  for (const fs::path& path : found)
    files.push_back({without_extension(path.lexically_relative(folder)), path, true});
}

std::vector<FoundFile> find_files(const std::vector<std::string>& paths) {
  std::vector<FoundFile> files;
  if (paths.empty()) add_folder(fs::proximate(data_folder() / "kernels"), true, files);
  for (const fs::path path : paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      add_folder(path, false, files);
    } else {
      files.push_back({without_extension(path.filename()), path});
    }
  }
  std::set<fs::path> seen;
  std::erase_if(files,
                [&](const FoundFile& file) { return !seen.insert(source_file(file.path)).second; });
  // Rows are known by name, so files that would share one go by their whole paths.
  std::multiset<std::string> names;
  for (const FoundFile& file : files) names.insert(file.name);
  for (FoundFile& file : files) {
    if (names.count(file.name) > 1) file.name = without_extension(file.path.lexically_normal());
  }
  return files;
}

std::vector<std::vector<Knob>> settings_of(const std::vector<Knob>& knobs) {
  constexpr std::size_t kMostVariants = 4096;
  std::vector<std::vector<Knob>> settings = {{}};
  for (const Knob& knob : knobs) {
    if (settings.size() * knob.values.size() > kMostVariants) {
      throw UsageError(
          fmt::format("--vary makes more than {} variants of one file", kMostVariants));
    }
    for (const std::vector<Knob>& earlier : std::exchange(settings, {})) {
      for (const std::string& value : knob.values) {
        settings.push_back(earlier);
        settings.back().push_back({knob.macro, {value}});
      }
    }
  }
  return settings;
}

std::string valid_entry_points(const std::string& near) {
  std::vector<std::string> names;
  for (const Contract* contract : all_contracts()) {
    if (contract->has_entry_point) names.push_back("assay_" + contract->name);
  }
  return fmt::format("The nearest valid name is {}. All of them: {}", nearest(near, names),
                     fmt::join(names, ", "));
}

[[noreturn]] void refuse_entry_point(const Variant& variant, const std::string& algorithm) {
  throw UsageError(
      fmt::format("{}: assay_{} is not an entry point. An algorithm of your own needs a "
                  "--reference that defines it, or --vectors. {}",
                  variant.file.string(), algorithm, valid_entry_points("assay_" + algorithm)));
}

// The name of its last extern "C" function, or else the file's own: the best hint of what was
// meant.
std::string likely_intent(const Variant& variant) {
  const std::string source = read_file(variant.file);
  const std::size_t open = source.find('(', source.rfind("extern \"C\""));
  if (open == std::string::npos) return "assay_" + variant.file.stem().string();
  const std::string_view declaration = trim(std::string_view(source).substr(0, open));
  return std::string(declaration.substr(declaration.find_last_of(" \t\n*") + 1));
}

// Returns what is worth noting in the report.
Words resolve_entry_points(Variant& variant, const std::vector<EntryPoint>& entries,
                           const Compiler& compiler, const CheckSettings& settings) {
  OwnSources own(variant.options, flags_of(variant), compiler, settings);
  for (const EntryPoint& entry : entries) {
    if (!settings.given_algorithm.empty() && entry.algorithm != settings.given_algorithm) continue;
    // Beside other entry points, a C++ function of such a name is more likely a helper.
    const bool may_be_own = entry.is_extern_c || entries.size() == 1 || !own.hashes().empty();
    const Contract* contract = may_be_own ? own.find(entry.algorithm) : nullptr;
    if (contract == nullptr) contract = find_contract(entry.algorithm);
    if (contract != nullptr && contract->has_entry_point) {
      variant.contracts.push_back(contract);
    } else if (entry.is_extern_c) {
      refuse_entry_point(variant, entry.algorithm);
    }
  }
  variant.reference_hashes = own.hashes();
  if (!settings.given_algorithm.empty()) return own.notes();
  if (variant.contracts.empty()) refuse_entry_point(variant, entries.back().algorithm);
  if (variant.options.reference.empty() || own.has_used_reference()) return own.notes();
  const std::string unused =
      fmt::format("the reference {} defines none of the entry points of {}",
                  fs::proximate(variant.options.reference).string(), variant.file.string());
  // The command line's may be meant for other files of the folder.
  if (!variant.is_in_folder || settings.options.reference.empty()) throw UsageError(unused);
  return own.notes() + Words{unused};
}

// For a file that does not preprocess. Passing over a kernel by mistake would be a false pass.
bool may_hide_entry_point(std::string_view source) {
  return source.find("assay") != std::string_view::npos ||
         source.find(".cu\"") != std::string_view::npos;
}

// Names the rows of a file whose entry points cannot be read.
const Contract& unknown_algorithm() {
  static const Contract unknown{.name = "unknown"};
  return unknown;
}

}  // namespace

std::vector<Variant> variants_of_file(const std::string& name, const fs::path& file,
                                      const FileOptions& command_line) {
  const FileOptions options = combined(read_comment_options(file, read_file(file)), command_line);
  std::vector<Variant> variants;
  for (const std::vector<Knob>& setting : settings_of(options.knobs)) {
    std::vector<std::string> shown;
    shown.reserve(setting.size());
    for (const Knob& knob : setting) shown.push_back(knob.macro + "=" + knob.values[0]);
    variants.push_back(
        {.name = shown.empty() ? name : fmt::format("{}[{}]", name, fmt::join(shown, ",")),
         .file = file,
         .options = options});
    variants.back().options.knobs = setting;
  }
  return variants;
}

std::vector<Variant> list_variants(const std::vector<std::string>& paths,
                                   const FileOptions& command_line) {
  std::vector<Variant> variants;
  for (const FoundFile& file : find_files(paths)) {
    for (Variant& variant : variants_of_file(file.name, file.path, command_line)) {
      variant.is_in_folder = file.is_in_folder;
      variants.push_back(std::move(variant));
    }
  }
  return variants;
}

std::vector<std::string> algorithms_of(const Variant& variant) {
  std::vector<std::string> names;
  names.reserve(variant.contracts.size());
  for (const Contract* contract : variant.contracts) names.push_back(contract->name);
  return names;
}

std::vector<const Contract*> contracts_named(const std::vector<std::string>& algorithms) {
  std::vector<const Contract*> contracts;
  contracts.reserve(algorithms.size());
  for (const std::string& name : algorithms)
    contracts.push_back(name == unknown_algorithm().name ? &unknown_algorithm()
                                                         : find_contract(name));
  return contracts;
}

std::vector<std::string> flags_of(const Variant& variant) {
  std::vector<std::string> flags = variant.options.preprocessor_flags;
  for (const Knob& knob : variant.options.knobs)
    flags.push_back(fmt::format("-D{}={}", knob.macro, knob.values[0]));
  return flags;
}

void attach_compilers(Variant& variant, const std::vector<std::unique_ptr<Compiler>>& compilers) {
  Sources sources{{source_file(variant.file)}, flags_of(variant), variant.options.libraries};
  for (const fs::path& file : variant.options.sources) {
    if (std::find(sources.files.begin(), sources.files.end(), file) == sources.files.end())
      sources.files.push_back(file);
  }
  for (const auto& compiler : compilers)
    variant.builds.push_back(std::make_shared<Compilation>(*compiler, sources));
}

Words find_contracts(Variant& variant, const Compiler& compiler, const CheckSettings& settings) {
  std::vector<EntryPoint> entries;
  try {
    entries = dynamic_cast<Compilation&>(*variant.builds.front()).entry_points();
  } catch (const BuildError&) {
    // The build will fail in the same way, and give its rows the compiler's message.
    entries = find_entry_points(read_file(variant.file));
    if (entries.empty() &&
        (!variant.is_in_folder || may_hide_entry_point(read_file(variant.file)))) {
      variant.contracts = {&unknown_algorithm()};
      return {};
    }
    if (entries.empty())
      return {
          fmt::format("{} was passed over: it does not compile by itself, and names no entry point",
                      variant.file.string())};
  }
  if (!entries.empty()) return resolve_entry_points(variant, entries, compiler, settings);
  if (variant.is_in_folder) return {};
  throw UsageError(
      fmt::format("{} has no entry point: an extern \"C\" function named assay_<algorithm>. {}",
                  variant.file.string(), valid_entry_points(likely_intent(variant))));
}

}  // namespace assay
