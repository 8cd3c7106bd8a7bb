#include "harness/plan/reference_ptx.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/files.h"
#include "harness/contracts/user.h"

namespace assay {
namespace {

std::string item_bytes_in_cpp(const BufferArgument& buffer) {
  return buffer.length.empty() ? std::to_string(buffer.item_bytes({}))
                               : fmt::format("{} * {}", buffer.length, buffer.unit_bytes);
}

std::string entry_point_around(const Contract& contract) {
  Words parameters;
  std::string views;
  for (const Argument& argument : contract.arguments) {
    const std::string& name = argument.name();
    parameters.push_back(argument.role() == Role::size ? "std::size_t " + name
                                                       : "std::uint8_t* all_" + name);
    if (argument.role() == Role::input) {
      views += fmt::format("const ByteView {0}(all_{0} + item * {1}, {1});\n", name,
                           item_bytes_in_cpp(*argument.as_buffer()));
    }
  }
  return fmt::format(
      "\nstatic void builtin_entry_point({0}) {{\nusing namespace assay::reference;\n"
      "for (std::size_t item = 0; item < {1}; ++item) {{\n{2}"
      "assay_support::put(all_out + item * {3}, {4}, {3});\n}}\n}}\n",
      fmt::join(parameters, ", "), contract.batch, views,
      item_bytes_in_cpp(*contract.outputs().front()), contract.portable->expression);
}

void add_builtin(const Contract& contract, PortableSource& source) {
  if (!contract.portable) {
    throw CannotRun(fmt::format("assay has no portable reference for {}; give one with --reference",
                                contract.name));
  }
  source.files = {data_path("portable") / "builtin.cpp"};
  source.flags = {"-std=c++20", "-include", data_path("portable") / "for_builtin.h"};
  for (const std::string& file : contract.portable->files)
    source.flags = source.flags + Words{"-include", data_path("reference") / file};
  source.text = entry_point_around(contract);
  source.reference = "builtin_entry_point";
}

// The files and flags from which the host's copy was built.
void add_users(const Variant& variant, const UserAlgorithm& user, PortableSource& source) {
  using Judge = UserAlgorithm::Judge;
  if (user.judge == Judge::command) throw CannotRun("the reference is a command");
  if (user.judge == Judge::vectors) throw CannotRun("only vectors judge " + user.name);
  if (user.is_search) throw CannotRun(user.name + " is a search");
  source.is_cuda = user.judge == Judge::kernel;
  if (!source.is_cuda) source.reference = "assay_" + user.name;
  if (user.prepares) source.prepare = "prepare_" + user.name;
  if (source.is_cuda && !user.prepares) return;
  source.files = {variant.options.reference};
  for (const std::filesystem::path& file : variant.options.sources) {
    if (variant.reference_hashes.contains(file) && std::ranges::count(source.files, file) == 0)
      source.files.push_back(file);
  }
  source.flags = flags_of(variant) + Words{"-I" + data_path("include").string()};
  for (const std::string& word : compilation_of(variant).toolkit().steps.compile_cpp) {
    if (word.starts_with("-I") || word.starts_with("-std=") || word == "-funsigned-char" ||
        (word.starts_with("-D") && !word.starts_with("-D__")))
      source.flags.push_back(word);
  }
}

PortableSource portable_source(const Variant& variant, const Contract& contract) {
  PortableSource source;
  for (const Argument& argument : contract.arguments) {
    if (argument.name() == contract.batch) source.count = source.arguments.size();
    source.arguments.push_back(argument.role());
  }
  if (contract.user_algorithm) {
    add_users(variant, *contract.user_algorithm, source);
  } else {
    add_builtin(contract, source);
  }
  return source;
}

}  // namespace

PortablePtx reference_ptx(const Variant& variant, const Contract& contract) {
  const PortableSource source = portable_source(variant, contract);
  const Compiler& compiler = compilation_of(variant).compiler();
  if (source.files.empty()) return {};
  try {
    return (source.is_cuda ? compile_with_nvcc : compile_with_clang)(compiler, source,
                                                                     PtxUse::proof);
  } catch (const CannotRun& error) {
    throw CannotRun(fmt::format("the reference cannot be brought to PTX: {}", error.what()));
  }
}

PortablePtx volume_ptx(const Variant& variant, const Contract& contract) {
  if (dynamic_cast<Compilation*>(variant.builds.front().get()) == nullptr) {
    const auto bundled = variant.volume_ptx.find(contract.name);
    if (bundled != variant.volume_ptx.end()) return {bundled->second};
    throw CannotRun("the bundle has no copy of it, which assay build --volume adds");
  }
  const PortableSource source = portable_source(variant, contract);
  const Compiler& compiler = compilation_of(variant).compiler();
  if (source.is_cuda) return compile_with_nvcc(compiler, source, PtxUse::volume);
  try {
    return compile_with_clang(compiler, source, PtxUse::volume);
  } catch (const CannotRun& first) {
    try {
      return compile_with_nvcc(compiler, source, PtxUse::volume);
    } catch (const CannotRun& second) {
      throw CannotRun(fmt::format("{}; and {}", first.what(), second.what()));
    }
  }
}

}  // namespace assay
