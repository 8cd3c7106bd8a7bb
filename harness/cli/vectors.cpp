#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "harness/cli/algorithm_argument.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/model/text.h"
#include "harness/vectors/algorithms.h"
#include "harness/vectors/check.h"
#include "harness/vectors/generate.h"
#include "harness/vectors/json_report.h"
#include "harness/vectors/operands.h"

namespace assay::cli {
namespace {

constexpr std::uint64_t kMostVectorJobs = 1024;

struct VectorOptions {
  std::vector<std::string> files;
  std::string file;
  vectors::ReadOptions read;
  std::uint64_t jobs = 0;
  bool quiet = false;
  bool verbose = false;
  std::string json;

  AlgorithmArgument algorithm;
  vectors::Recipe recipe;
  bool has_recipe = false;
  std::string path;
  vectors::OutputOptions output;

  unsigned threads() const { return static_cast<unsigned>(std::min(jobs, kMostVectorJobs)); }
};

// A folder stands for the files below it, less those that only describe the others.
std::vector<std::string> vector_files(const std::vector<std::string>& arguments) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  for (const std::string& argument : arguments) {
    std::error_code unreadable;  // reading it gives the message
    if (!fs::is_directory(argument, unreadable)) {
      files.push_back(argument);
      continue;
    }
    std::vector<std::string> found;
    for (fs::recursive_directory_iterator entry(argument), end; entry != end; ++entry) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.')) entry.disable_recursion_pending();
      const bool describes = name.starts_with('.') || name.starts_with("README") ||
                             name.starts_with("LICEN") || name.ends_with(".md") ||
                             name.ends_with("schema.json");
      if (!entry->is_directory() && !describes) found.push_back(entry->path().string());
    }
    if (found.empty()) throw UsageError(fmt::format("there are no vector files in {}", argument));
    std::sort(found.begin(), found.end());
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

ExitStatus check_vector_file(const std::string& path, const VectorOptions& options,
                             vectors::JsonReport* report) {
  Progress progress(options.quiet || options.verbose);
  const vectors::Tally tally = vectors::check_file(
      vectors::VectorFile(path),
      {.read = options.read,
       .threads = options.threads(),
       .progress = [&](auto line, auto lines) { progress.update(line, lines, "lines of " + path); },
       .on_case =
           [&](const vectors::Vector& vector, const vectors::Ruling& ruling) {
             if (options.verbose) fmt::print("{}", vectors::describe_case(path, vector, ruling));
             if (report != nullptr) report->add_case(path, vector, ruling);
           }});
  progress.update(0, 0, "");
  if (report != nullptr) report->add_file(path, tally);
  if (!options.quiet || tally.status() != ExitStatus::pass) {
    fmt::print("{}{}", options.verbose ? "" : tally.failures(), tally.summary());
  }
  return tally.status();
}

ExitStatus run_vectors_check(const VectorOptions& options) {
  const std::vector<std::string> files = vector_files(options.files);
  std::optional<vectors::JsonReport> report;
  if (!options.json.empty()) report.emplace(options.json);
  ExitStatus status = ExitStatus::pass;
  std::uint64_t passed = 0;
  for (const std::string& path : files) {
    ExitStatus own = ExitStatus::usage;
    try {
      own = check_vector_file(path, options, report ? &*report : nullptr);
    } catch (const UsageError& error) {
      std::fflush(stdout);
      fmt::print(stderr, "assay: {}\n", printable(error.what()));
      if (report) report->add_unreadable(path, error.what());
    }
    passed += own == ExitStatus::pass ? 1 : 0;
    status = vectors::first_status(status, own);
  }
  if (files.size() > 1 && !options.quiet)
    fmt::print("{} of {} files passed\n", passed, files.size());
  if (report) report->finish(status);
  return status;
}

// Messages go to standard error, since the vectors may be on standard output.
template <class Write>
ExitStatus write_vectors(const VectorOptions& options, Write write) {
  Progress progress(options.quiet);
  vectors::OutputOptions output = options.output;
  const bool to_stdout =
      options.path.empty() || options.path == "-" || options.path == "/dev/stdout";
  output.path = to_stdout ? "/dev/stdout" : options.path;
  output.threads = options.threads();
  output.progress = [&](auto done, auto total) { progress.update(done, total, "vectors"); };
  const vectors::Written written = write(output);
  progress.update(0, 0, "");

  const vectors::Tally& tally = written.tally;
  if (tally.status() != ExitStatus::pass) {
    const bool can_choose = tally.count(Verdict::not_run) > 0 && tally.count(Verdict::pass) > 0;
    fmt::print(
        stderr, "{}{}{}.{}\n", tally.failures(), tally.summary(),
        to_stdout ? "The output is not complete" : printable(options.path) + " was not written",
        can_choose ? " --algorithm chooses among a file's algorithms." : "");
  } else if (!options.quiet) {
    std::FILE* stream = to_stdout ? stderr : stdout;
    fmt::print(stream, "{}Wrote {} to {}\n", tally.summary(),
               counted(tally.count(Verdict::pass), "vector"), printable(output.path.string()));
    if (!written.layout.empty()) fmt::print(stream, "{}\n", written.layout);
  }
  return tally.status();
}

ExitStatus run_vectors_generate(const VectorOptions& options) {
  const Contract& contract = options.algorithm.contract();
  const std::vector<std::string>& operands = options.read.defaults;
  if (options.has_recipe && (!operands.empty() || !options.file.empty())) {
    throw UsageError(
        "--count, --seed and --only make inputs, so they do not go with your own inputs. To fix a "
        "size of the generated ones, write --only NAME=VALUE");
  }
  return write_vectors(options, [&](const vectors::OutputOptions& output) {
    if (!options.file.empty()) {
      vectors::ReadOptions read{.chosen = {&contract}, .assumed = &contract, .inputs_only = true};
      for (const std::string& word : operands) read.defaults.push_back(vectors::load_operand(word));
      return vectors::import_vectors(vectors::VectorFile(options.file), read, output);
    }
    if (operands.empty()) return vectors::generate_vectors(contract, options.recipe, output);
    return vectors::generate_vector(contract, vectors::parse_operands(contract, operands), output);
  });
}

ExitStatus run_vectors_import(const VectorOptions& options) {
  return write_vectors(options, [&](const vectors::OutputOptions& output) {
    return vectors::import_vectors(vectors::VectorFile(options.file), options.read, output);
  });
}

void declare_vector_reading(Command& command, vectors::ReadOptions& read) {
  const auto choose = [&read](const std::string& name) {
    read.chosen.push_back(&vectors::algorithm_named(name));
    read.assumed = read.chosen.size() == 1 ? read.chosen[0] : nullptr;
  };
  command.option(
      "-a,--algorithm", "NAME", choose,
      "The algorithm of a file that names none; in others, the one to take (repeatable)");
  const auto add_default = [&read](const std::string& word) {
    read.defaults.push_back(vectors::load_operand(word));
  };
  command.option("--with", "NAME=VALUE", add_default,
                 "An argument that the file leaves out, such as n=2048");
}

void declare_vector_writing(Command& command, VectorOptions& options) {
  const auto choose = [&options](const std::string& name) {
    options.output.format = vectors::format_of("file." + name);
  };
  command.option("-o,--output", "FILE", options.path, "Where to write (default: standard output)");
  command.choice("--format", vectors::format_names(), choose,
                 "The format (default: by the file's extension, or json)");
  command.flag("--stages", options.output.stages, "Write each case's named stages too");
  command.option("--name", "NAME", options.output.name,
                 "The prefix of a C header's identifiers (default: the algorithm)");
}

void declare_vector_recipe(Command& command, VectorOptions& options) {
  const auto option = [&](const std::string& name, const std::string& shape, auto set,
                          const std::string& help) {
    const auto read = [&options, set](const std::string& text) {
      options.has_recipe = true;
      set(options.recipe, text);
    };
    command.option(name, shape, read, help);
  };
  const auto number = [](const std::string& text, std::uint64_t least) {
    const std::optional<std::uint64_t> value = parse_unsigned(text);
    if (value && *value >= least) return *value;
    throw UsageError(fmt::format("'{}' is not a whole number of {} or more", text, least));
  };
  option(
      "--count", "N", [=](auto& recipe, auto& text) { recipe.count = number(text, 1); },
      "How many: edge cases first, then random ones (default: the edge cases)");
  option(
      "--seed", "S", [=](auto& recipe, auto& text) { recipe.seed = number(text, 0); },
      "The same seed gives the same file on every machine (default: 1)");
  option(
      "--only", "SIZE=SET", [](auto& recipe, auto& text) { recipe.only.push_back(text); },
      "Keep a size inside a set: 80, 32,64, 0..64, pow2:4..1024 or 32..4096/32");
}

}  // namespace

void add_vectors(Command program) {
  const auto options = std::make_shared<VectorOptions>();
  Command group = program.subcommand("vectors", "Check, import and generate vector files");

  Command check = group.subcommand("check", "Check vector files of any known format");
  check.positionals("FILE", options->files, "Files, folders, or - for standard input", true);
  declare_vector_reading(check, options->read);
  check.flag("-v,--verbose", options->verbose, "List every case, with its judge or its reason");
  check.option("--json", "FILE", options->json, "Write every case's verdict as JSON");
  check.examples({"assay vectors check SHA256ShortMsg.rsp hmac_sha256_test.json",
                  "assay vectors check blake2s-kat.txt --algorithm blake2s",
                  "assay vectors check headers.txt --algorithm scrypt_pow"});
  check.action([options] { return run_vectors_check(*options); });

  Command import =
      group.subcommand("import", "Check a vector file, and write it in a format of ours");
  import.positional("FILE", options->file, "A file of any known format, or - for standard input");
  declare_vector_reading(import, options->read);
  declare_vector_writing(import, *options);
  import.examples({"assay vectors import evpmd_blake.txt --algorithm blake2s -o blake2s.json"});
  import.action([options] { return run_vectors_import(*options);
});

Command generate = group.subcommand("generate", "Write new vectors for an algorithm");
options->algorithm.declare(generate);
generate.positionals("NAME=VALUE", options->read.defaults,
                     "Your own case, as for `assay hash`; with --inputs, what all cases share",
                     false);
declare_vector_recipe(generate, *options);
generate.option("--inputs", "FILE", options->file,
                "Your own cases: one value on each line, or any vector file without its answers");
declare_vector_writing(generate, *options);
generate.examples({"assay vectors generate blake2s --count 1000 --seed 7 -o blake2s.rsp",
                   "assay vectors generate scrypt_core --only n=1024 --stages -o core.h",
                   "assay vectors generate scrypt_pow n=2048 --inputs headers.txt -o pow.csv"});
generate.action([options] { return run_vectors_generate(*options); });

for (Command* command : {&check, &import, &generate}) {
  command->option("-j,--jobs", "N", options->jobs, "How many threads (default: all cores)", 1);
  command->flag("-q,--quiet", options->quiet, "Print only what went wrong");
}
}  // namespace assay::cli

}  // namespace assay::cli
