#include "harness/plan/bundle_variants.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

class BundledBuilds final : public BuildSource {
 public:
  BundledBuilds(const Bundle& bundle, const Bundle::Builds& builds)
      : bundle_(bundle),
        builds_(builds),
        toolkit_{.version = builds.toolkit, .capabilities = builds.real_capabilities} {}

  const Toolkit& toolkit() const override { return toolkit_; }
  std::map<std::string, std::string> source_hashes() override { return builds_.source_hashes; }

  Build build(Architecture architecture, bool debug) override {
    return load(ptx_key(architecture, debug),
                "the bundle was not built for this: give assay build the same --cc and --depth");
  }

  Build assemble(const Build& ptx, int gpu) override {
    return load(
        cubin_key(ptx, gpu),
        fmt::format("the bundle has no code for this GPU: build it with --for-gpu {}", gpu));
  }

  RegisterCounts registers(const Build& ptx, int capability) override {
    const auto found = builds_.registers.find(cubin_key(ptx, capability));
    return found == builds_.registers.end() ? RegisterCounts() : found->second;
  }

 private:
  Build load(const std::string& key, const std::string& if_absent) {
    const auto found = builds_.products.find(key);
    if (found == builds_.products.end()) throw CannotRun(if_absent);
    const Bundle::Product& product = found->second;
    if (!product.error.empty()) throw BuildError(product.error);
    if (!product.cannot_run.empty()) throw CannotRun(product.cannot_run);
    Build made{host_library(product), {}, product.library_folders, product.source_path};
    for (const std::string& name : product.modules)
      made.modules.push_back(read_blob(bundle_.folder, name));
    return made;
  }

  std::shared_ptr<const HostLibrary> host_library(const Bundle::Product& product) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const HostLibrary>& library = libraries_[product.host];
    if (!library) {
      library = std::make_shared<HostLibrary>(
          HostLibrary{read_blob(bundle_.folder, product.host), product.may_overlap});
    }
    return library;
  }

  const Bundle& bundle_;
  const Bundle::Builds& builds_;
  Toolkit toolkit_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const HostLibrary>> libraries_;
};

void give_again(FileOptions& options, const FileOptions::Given& given) {
  const FileOption* option = stored_option_named(given.name);
  if (option == nullptr)
    throw UsageError(fmt::format("the bundle has the unknown option {}", given.name));
  read_command_line_option(options, *option, given.value);
  options.given.back().origin = given.origin;
}

// Empty if there is none.
std::string argument_for_the_compiler(const CheckSettings& settings) {
  if (!settings.paths.empty()) return settings.paths.front();
  if (!settings.nvccs.empty()) return "--nvcc";
  if (!settings.nvcc_flags.empty()) return "--nvcc-flag";
  for (const FileOptions::Given& given : settings.options.given) {
    if (is_for_compiler(given.kind)) return given.name;
  }
  return "";
}

Variant variant_from(const Bundle& bundle, const Bundle::Entry& entry,
                     const FileOptions& command_line, UserContracts& user_contracts) {
  FileOptions options{.preprocessor_flags = entry.flags};
  for (const FileOptions::Given& given : entry.restrictions) give_again(options, given);
  Variant variant{.name = entry.name,
                  .file = entry.file,
                  .options = combined(std::move(options), command_line),
                  .contracts = contracts_named(entry.algorithms)};
  for (UserAlgorithm user : entry.user_algorithms) {
    user.library = read_blob(bundle.folder, user.library);
    for (std::string& module : user.ptx) module = read_blob(bundle.folder, module);
    if (user.judge == UserAlgorithm::Judge::command) user.command = command_line.reference_command;
    const auto name = std::ranges::find(entry.algorithms, user.name);
    if (name != entry.algorithms.end())
      variant.contracts[name - entry.algorithms.begin()] = &user_contracts.get(user);
  }
  if (std::count(variant.contracts.begin(), variant.contracts.end(), nullptr) != 0) {
    throw UsageError(
        fmt::format("the bundle's {} has an algorithm that this assay lacks", entry.name));
  }
  for (const auto& [algorithm, blob] : entry.volume_ptx)
    variant.volume_ptx[algorithm] = read_blob(bundle.folder, blob);
  for (const Bundle::Builds& builds : entry.builds)
    variant.builds.push_back(std::make_shared<BundledBuilds>(bundle, builds));
  return variant;
}

}  // namespace

void use_bundle(CheckSettings& settings, Bundle bundle) {
  if (const std::string argument = argument_for_the_compiler(settings); !argument.empty()) {
    throw UsageError(fmt::format("a bundle is already compiled: give {} to assay build", argument));
  }
  if (!settings.options.capabilities && !bundle.capabilities.empty()) {
    give_again(settings.options, {"--cc", bundle.capabilities, "the bundle"});
  }
  const auto needs_command = [](const Bundle::Entry& entry) {
    return std::ranges::count(entry.user_algorithms, UserAlgorithm::Judge::command,
                              &UserAlgorithm::judge) != 0;
  };
  if (!settings.options.reference_command.empty() &&
      std::ranges::none_of(bundle.variants, needs_command))
    throw UsageError("the bundle has its references: give --reference-command to assay build too");
  settings.bundle = std::make_shared<const Bundle>(std::move(bundle));
}

std::vector<Variant> bundled_variants(const CheckSettings& settings, UserContracts& user_contracts,
                                      Report& report) {
  const Bundle& bundle = *settings.bundle;
  report.toolkits = bundle.toolkits;
  report.unmet = bundle.unmet;
  report.notes = bundle.notes;
  report.notes.push_back("The code is from a bundle, made by: " + bundle.command);
  std::vector<Variant> variants;
  variants.reserve(bundle.variants.size());
  for (const Bundle::Entry& entry : bundle.variants)
    variants.push_back(variant_from(bundle, entry, settings.options, user_contracts));
  return variants;
}

}  // namespace assay
