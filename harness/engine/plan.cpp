#include "harness/engine/plan.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "harness/compile/digest.h"
#include "harness/compile/preprocessed.h"
#include "harness/engine/bundle_variants.h"
#include "harness/engine/cells.h"
#include "harness/engine/own_algorithms.h"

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

void apply_filters(const std::vector<std::string>& filters, std::vector<Variant>& variants,
                   Report& report) {
  if (filters.empty()) return;
  std::set<std::string> unused(filters.begin(), filters.end());
  for (Variant& variant : variants) {
    std::erase_if(variant.contracts, [&](const Contract* contract) {
      bool is_wanted = false;
      for (const std::string& pattern : filters) {
        if (!matches_variant(pattern, variant) && !matches(pattern, contract->name)) continue;
        unused.erase(pattern);
        is_wanted = true;
      }
      return !is_wanted;
    });
  }
  for (const std::string& pattern : unused)
    report.unmet.push_back(fmt::format("--filter {} matches no variant and no algorithm", pattern));
}

std::vector<Variant> compiled_variants(const CheckSettings& settings, Workshop& workshop,
                                       Report& report) {
  std::vector<Variant> variants = list_variants(settings.paths, settings.options);
  std::erase_if(variants,
                [&](const Variant& variant) { return !may_match(settings.filters, variant); });
  for (Variant& variant : variants) attach_compilers(variant, workshop.compilers());
  std::vector<Words> notes(variants.size());
  parallel_for(variants.size(), settings.jobs, [&](std::size_t index) {
    notes[index] = find_contracts(variants[index], *workshop.compilers().front(), settings);
  });
  for (const Words& its_notes : notes) {
    for (const std::string& note : its_notes) {
      if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
    }
  }
  return variants;
}

}  // namespace

std::vector<Variant> choose_variants(const CheckSettings& settings, Workshop& workshop,
                                     Report& report) {
  std::vector<Variant> variants = settings.bundle ? bundled_variants(settings, report)
                                                  : compiled_variants(settings, workshop, report);
  apply_filters(settings.filters, variants, report);
  std::erase_if(variants, [](const Variant& variant) { return variant.contracts.empty(); });
  if (!settings.filters.empty()) return variants;
  for (const std::string& path : settings.paths) {
    const auto is_below = [&](const Variant& variant) {
      return source_file(variant.file)
          .string()
          .starts_with((std::filesystem::canonical(path) / "").string());
    };
    if (std::filesystem::is_directory(path) &&
        std::none_of(variants.begin(), variants.end(), is_below)) {
      report.unmet.push_back(fmt::format("no .cu file in {} has an entry point", path));
    }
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
  if (std::none_of(chosen.begin(), chosen.end(), applies)) chosen.insert(files_own.back());
  return {chosen.begin(), chosen.end()};
}

// Whole variants are dealt out in turn, since their capabilities share work. Those left over from
// the last full round are cut up by capability.
std::vector<Portion> portions_of(const CheckSettings& settings,
                                 const std::vector<Variant>& variants) {
  std::vector<Portion> portions;
  for (const Variant& variant : variants) {
    for (const auto& source : variant.builds)
      portions.push_back({&variant, source.get(), capabilities_for(settings, variant)});
  }
  const std::size_t shards = settings.shard.count, ours = settings.shard.index - 1;
  const std::size_t dealt = portions.size() / shards * shards;
  std::size_t cells_left = 0, cell = 0;
  for (std::size_t i = dealt; i < portions.size(); ++i)
    cells_left += portions[i].capabilities.size();
  for (std::size_t i = 0; i < portions.size(); ++i) {
    for (const Capability capability : std::exchange(portions[i].capabilities, {})) {
      if ((i < dealt ? i % shards : cell++ * shards / cells_left) == ours)
        portions[i].capabilities.push_back(capability);
    }
  }
  std::erase_if(portions, [](const Portion& portion) { return portion.capabilities.empty(); });
  return portions;
}

std::optional<Capability> debug_capability(const CheckSettings& settings, const Portion& portion) {
  if (settings.depth == Depth::quick) return std::nullopt;
  std::optional<Capability> chosen;
  for (const Capability capability : capabilities_for(settings, *portion.variant)) {
    if (!file_allows(portion.variant->options, capability) ||
        !portion.source->toolkit().can_build(capability.code))
      continue;
    if (chosen != Capability{90, 90}) chosen = capability;
  }
  return chosen;
}

std::string digest_of_plan(const CheckSettings& settings, const std::vector<Variant>& variants) {
  Words parts = settings.nvcc_flags +
                Words{std::to_string(settings.seed), std::string(name_of(settings.depth)),
                      std::string(settings.backend ? name_of(*settings.backend) : "auto")};
  if (settings.bundle) parts.push_back(settings.bundle->digest);
  for (const std::string& file : settings.vector_files) parts.push_back(digest_of_file(file));
  for (const Variant& variant : variants) {
    parts = parts + Words{variant.name, describe(capabilities_for(settings, variant))};
    // Included files count too: an adapter stays the same when its kernel changes.
    std::set<std::string> hashes;
    for (const auto& file : variant.builds.front()->source_hashes()) hashes.insert(file.second);
    for (const auto& file : variant.reference_hashes) hashes.insert(file.second);
    // A timed cost may differ between machines, and with it the cases.
    for (const Contract* contract : variant.contracts) {
      if (const OwnAlgorithm* own = own_algorithm_of(*contract))
        parts.push_back(fmt::format("{} {}", own->out_length, own->cost_scale));
    }
    parts.insert(parts.end(), hashes.begin(), hashes.end());
    for (const Contract* contract : variant.contracts) parts.push_back(contract->name);
    for (const auto& source : variant.builds) parts.push_back(source->toolkit().version);
    // Paths may differ between the machines.
    for (const FileOptions::Given& given : variant.options.given) {
      if (given.narrows || given.name == "-D") parts = parts + Words{given.name, given.value};
    }
  }
  return digest_of_parts(parts);
}

}  // namespace assay
