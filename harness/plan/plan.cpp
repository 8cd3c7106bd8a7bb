#include "harness/plan/plan.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "harness/compile/digest.h"
#include "harness/contracts/user.h"
#include "harness/plan/build_matrix.h"
#include "harness/plan/bundle_variants.h"
#include "harness/plan/omissions.h"
#include "harness/plan/variant_contracts.h"
#include "harness/plan/variant_files.h"
#include "harness/vectors/known_answers.h"

namespace assay {
namespace {

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_variant(const std::string& pattern, const Variant& variant) {
  return matches(pattern, variant.name) ||
         matches(pattern, variant.name.substr(0, variant.name.rfind('[')));
}

// Saves preprocessing files that no filter can match. An algorithm's name has no slash.
bool may_match(const std::vector<std::string>& filters, const Variant& variant) {
  return filters.empty() ||
         std::any_of(filters.begin(), filters.end(), [&](const std::string& pattern) {
           return pattern.find('/') == std::string::npos || matches_variant(pattern, variant);
         });
}

// A file whose entry points cannot be read may have any algorithm.
bool matches_algorithm(const std::string& pattern, const Contract& contract) {
  if (&contract != &unknown_algorithm()) return matches(pattern, contract.name);
  return std::ranges::any_of(all_contracts(),
                             [&](const Contract* one) { return matches(pattern, one->name); });
}

void apply_filters(const std::vector<std::string>& filters, std::vector<Variant>& variants,
                   Report& report) {
  if (filters.empty()) return;
  std::set<std::string> unused(filters.begin(), filters.end());
  for (Variant& variant : variants) {
    std::erase_if(variant.contracts, [&](const Contract* contract) {
      bool is_wanted = false;
      for (const std::string& pattern : filters) {
        if (!matches_variant(pattern, variant) && !matches_algorithm(pattern, *contract)) continue;
        unused.erase(pattern);
        is_wanted = true;
      }
      return !is_wanted;
    });
  }
  for (const std::string& pattern : unused)
    report.unmet.push_back(fmt::format("--filter {} matches no variant and no algorithm", pattern));
}

bool is_its_own_reference(const Variant& variant) {
  return variant.options.reference == source_file(variant.file);
}

// In a folder, a trusted kernel is left out unless something else can judge it.
void remove_trusted_kernels(std::vector<Variant>& variants, Report& report) {
  std::set<std::filesystem::path> references;
  for (const Variant& variant : variants) references.insert(variant.options.reference);
  std::set<std::string> notes;
  std::erase_if(variants, [&](const Variant& variant) {
    if (!references.contains(source_file(variant.file))) return false;
    const auto is_built_in = [](const std::string& entry_point) {
      return find_contract(EntryPoint{entry_point}.algorithm()) != nullptr;
    };
    const bool has_judge =
        has_reference(variant.options)
            ? !is_its_own_reference(variant)
            : std::ranges::all_of(entry_points_written_in(variant.file), is_built_in);
    if (has_judge) return false;
    if (variants.size() == 1 && is_its_own_reference(variant))
      throw UsageError(fmt::format("{} cannot be its own reference", variant.file.string()));
    notes.insert(variant.file.string() + " was passed over: it is the reference");
    return true;
  });
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
}

std::vector<Variant> compiled_variants(const CheckSettings& settings, Session& session,
                                       Report& report) {
  const std::vector<FoundFile> files = find_files(settings.paths, report.notes);
  std::vector<Variant> variants;
  for (const FoundFile& file : files) {
    for (Variant& variant : variants_of_file(file.name, file.path, settings.options,
                                             session.compilers().front().get())) {
      if (!may_match(settings.filters, variant)) continue;
      variant.is_in_folder = file.is_in_folder;
      attach_compilers(variant, session.compilers(variant.options.language_flags));
      variants.push_back(std::move(variant));
    }
  }
  remove_trusted_kernels(variants, report);
  parallel_for(variants.size(), settings.jobs,
               [&](std::size_t index) { find_contracts(variants[index], settings, session); });
  Report left_out;
  remove_files_without_entry_points(variants, left_out);
  report.notes = report.notes + left_out.notes;
  // A filter may have been meant to leave them out.
  Words& lines = settings.filters.empty() ? report.unmet : report.notes;
  lines = lines + left_out.unmet;
  return variants;
}

}  // namespace

std::vector<Variant> choose_variants(const CheckSettings& settings, Session& session,
                                     Report& report) {
  std::vector<Variant> variants = settings.bundle
                                      ? bundled_variants(settings, session.user_contracts(), report)
                                      : compiled_variants(settings, session, report);
  apply_filters(settings.filters, variants, report);
  std::erase_if(variants, [](const Variant& variant) { return variant.contracts.empty(); });
  if (settings.bundle) return variants;
  note_omissions(
      variants, [&](const Variant& variant) { return capabilities_for(settings, variant); },
      report);
  if (!settings.filters.empty()) return variants;
  for (const std::string& path : settings.paths) {
    const auto is_below = [&](const Variant& variant) {
      return variant.file.string().starts_with((std::filesystem::path(path) / "").string()) ||
             source_file(variant.file)
                 .string()
                 .starts_with((std::filesystem::canonical(path) / "").string());
    };
    if (std::filesystem::is_directory(path) && std::ranges::none_of(variants, is_below))
      report.unmet.push_back(fmt::format("no .cu file in {} has an entry point", path));
  }
  return variants;
}

std::vector<Capability> capabilities_for(const CheckSettings& settings, const Variant& variant) {
  if (settings.options.capabilities) return *settings.options.capabilities;
  const std::vector<Capability> files_own =
      variant.options.capabilities.value_or(std::vector<Capability>());
  const std::vector<Capability> usual =
      parse_capabilities(settings.depth == Depth::quick ? "30,61,90,120" : "20..");
  std::set<Capability> chosen(usual.begin(), usual.end());
  const auto applies = [&](Capability capability) {
    return file_allows(variant.options, capability);
  };
  if (settings.depth != Depth::quick) chosen.insert(files_own.begin(), files_own.end());
  if (states_lowest_capability(variant.options)) chosen.insert(files_own.front());
  if (std::none_of(chosen.begin(), chosen.end(), applies)) chosen.insert(files_own.back());
  return {chosen.begin(), chosen.end()};
}

// Whole variants are dealt out in turn, since their capabilities share work. Those left over from
// the last full round are cut up by capability.
std::vector<WorkUnit> work_units_of(const CheckSettings& settings,
                                    const std::vector<Variant>& variants) {
  std::vector<WorkUnit> units;
  for (const Variant& variant : variants) {
    for (const auto& source : variant.builds)
      units.push_back({&variant, source.get(), capabilities_for(settings, variant)});
  }
  const std::size_t shards = settings.shard.count, ours = settings.shard.index - 1;
  // Shards that would have only a part of one draw different inputs for all of it.
  if (settings.draws_fresh_inputs && !units.empty() && units.size() < shards)
    return {units[ours % units.size()]};
  const std::size_t dealt = units.size() / shards * shards;
  std::size_t cells_left = 0, cell = 0;
  for (std::size_t i = dealt; i < units.size(); ++i) cells_left += units[i].capabilities.size();
  for (std::size_t i = 0; i < units.size(); ++i) {
    for (const Capability capability : std::exchange(units[i].capabilities, {})) {
      if ((i < dealt ? i % shards : cell++ * shards / cells_left) == ours)
        units[i].capabilities.push_back(capability);
    }
  }
  std::erase_if(units, [](const WorkUnit& unit) { return unit.capabilities.empty(); });
  return units;
}

std::string digest_of_plan(const CheckSettings& settings, const std::vector<Variant>& variants) {
  Words parts = (settings.bundle ? Words() : with_environment_flags(settings.nvcc_flags)) +
                Words{std::to_string(settings.seed), std::string(name_of(settings.depth)),
                      std::string(settings.backend ? name_of(*settings.backend) : "auto")};
  if (settings.bundle) parts.push_back(settings.bundle->digest);
  if (settings.draws_fresh_inputs) parts.emplace_back("--for");
  for (const std::string& file : settings.vector_files)
    parts.push_back(digest_of(vector_file_text(file)));
  for (const Variant& variant : variants) {
    parts = parts + Words{variant.name, describe(capabilities_for(settings, variant))};
    // Included files count too: an adapter stays the same when its kernel changes.
    std::set<std::string> hashes;
    for (const auto& file : variant.builds.front()->source_hashes()) hashes.insert(file.second);
    for (const auto& file : variant.reference_hashes) hashes.insert(file.second);
    // A timed cost may differ between machines, and with it the cases.
    for (const Contract* contract : variant.contracts) {
      if (const auto& user = contract->user_algorithm)
        parts.push_back(fmt::format("{} {}", user->out_length, user->cost_scale));
    }
    parts.insert(parts.end(), hashes.begin(), hashes.end());
    for (const Contract* contract : variant.contracts) parts.push_back(contract->name);
    for (const auto& source : variant.builds) parts.push_back(source->toolkit().version);
    // Paths may differ between the machines.
    for (const FileOptions::Given& given : variant.options.given) {
      if (!is_for_compiler(given.kind) || given.name == "-D" || given.name == "-l")
        parts = parts + Words{given.name, given.value};
    }
    parts = parts + variant.options.language_flags;
    for (const std::string& flag : variant.options.preprocessor_flags) {
      const bool defines = flag.starts_with("-D") || flag.starts_with("-U");
      if (defines && !variant.options.compile_commands.empty()) parts.push_back(flag);
    }
  }
  return digest_of_parts(parts);
}

}  // namespace assay
