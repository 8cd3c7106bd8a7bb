#include "harness/compile/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "harness/base/archive.h"
#include "harness/base/error.h"
#include "harness/base/process.h"
#include "harness/base/text.h"
#include "harness/compile/digest.h"

namespace assay {
namespace {

constexpr const char* kFailure = "!";  // in place of an output's name

bool blames_the_machine(const ProcessResult& result) {
  if (result.signal == SIGKILL || result.signal == SIGTERM) return true;
  for (const char* symptom :
       {"No space left on device", "Disk quota exceeded", "Killed signal", "out of memory",
        "Cannot allocate memory", "error while writing", "File size limit exceeded"}) {
    if (result.output.find(symptom) != std::string::npos) return true;
  }
  return result.signal == SIGXFSZ;
}

// Only the compiler's verdict on the code is sure to come again.
bool is_repeatable(std::string_view failure) {
  return failure.find("detected in the compilation") != std::string::npos &&
         failure.find("atastrophic") == std::string::npos;
}

}  // namespace

std::string Compiler::run_in(const std::filesystem::path& folder, const Words& words) const {
  const Semaphore::Held slot(slots_);
  Words environment = toolkit_.environment + Words{"LC_ALL=C"};
  // Debug information holds PWD, and equal host libraries must be equal bytes to share a run.
  if (!folder.empty())
    environment = environment + Words{"TMPDIR=" + folder.string(), "PWD=/proc/self/cwd"};
  const ProcessResult result = run_process({words, folder, environment});
  if (result.succeeded()) return result.output;
  const std::string name = std::filesystem::path(words[0]).filename();
  const std::string_view said = trim(result.output);
  if (blames_the_machine(result)) throw CannotRun(fmt::format("{} was stopped. {}", name, said));
  throw BuildError(said.empty() ? name + " failed with no message" : std::string(said));
}

Files Compiler::run_afresh(const Step& step) const {
  const Files inputs = step.inputs();
  const ScratchFolder folder = cache_.scratch();
  for (const auto& [name, contents] : inputs) folder.write(name, contents);
  const std::string printed = run_in(folder.path(), step.words);
  Files outputs;
  for (const std::string& name : step.outputs)
    outputs[name] = name == "-" ? printed : folder.read(name);
  return outputs;
}

Files Compiler::run(const Step& step) const {
  if (step.inputs_digest.empty()) return run_afresh(step);
  const std::string key =
      digest_of_parts(step.words + step.outputs + Words{step.inputs_digest, toolkit_.identity});
  Files outputs = unpack<Files>(cache_.find_or_make(key, [&] {
    try {
      return pack(run_afresh(step));
    } catch (const BuildError& error) {
      if (!is_repeatable(error.what())) throw;
      return pack(Files{{kFailure, error.what()}});
    }
  }));
  if (outputs.contains(kFailure)) throw BuildError(outputs[kFailure]);
  return outputs;
}

Files Compiler::run(const Words& words, const Files& inputs, const Words& outputs) const {
  return run({words, digest_of(pack(inputs)), [&] { return inputs; }, outputs});
}

Words replacing(Words words, std::string_view prefix, const std::string& replacement) {
  for (std::string& word : words) {
    if (word.starts_with(prefix)) word = replacement;
  }
  std::erase(words, "");
  return words;
}

Words without_output(Words words) {
  const auto option = std::find(words.begin(), words.end(), "-o");
  words.erase(option, option + 2);
  return words;
}

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace assay
