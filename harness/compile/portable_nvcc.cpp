#include <fmt/core.h>

#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/compile/device_marks.h"
#include "harness/compile/portable_glue.h"
#include "harness/compile/preprocessed.h"
#include "harness/compile/ptx_text.h"

namespace assay {
namespace {

// Before the first of the library's headers, which use them. support/portable/bytes.h has the rest.
constexpr std::string_view kStringFunctions = R"(
__attribute__((device)) inline void* assay_memmove(void*, const void*, unsigned long);
__attribute__((device)) inline int assay_memcmp(const void*, const void*, unsigned long);
__attribute__((device)) inline unsigned long assay_strlen(const char*);
)";

std::string with_string_functions(std::string text) {
  for (const char* name : {"memmove(", "memcmp(", "strlen("})
    text = replace_all(text, fmt::format("__builtin_{}", name), fmt::format("assay_{}", name));
  return text.insert(0, kStringFunctions);
}

// nvcc turns `new` into calls to the driver's malloc, which all threads share.
std::string with_own_heap(std::string_view ptx) {
  std::string text;
  for (const std::string_view line : split(ptx, '\n')) {
    std::string edited(line);
    for (const std::string name : {"malloc", "free"}) {
      const bool declares = line.starts_with(".extern .func") && line.ends_with(" " + name);
      if (declares || trim(line) == name + ",")
        edited = replace_all(replace_all(line, name, "assay_" + name), ".extern ", "");
    }
    (text += edited) += '\n';
  }
  return text;
}

// All is one translation unit. The toolkit's headers count as the system's, so they get no marks.
Words preprocessor_for(const Toolkit& toolkit, const PortableSource& source, PtxUse use) {
  Words words;
  for (const std::string& word : without_output(toolkit.steps.preprocess_device)) {
    if (word.starts_with("-I")) words = words + Words{"-isystem", word.substr(2)};
    if (word != "a.cu") words.push_back(word);
  }
  words = words + Words{"-include", support_file_for(use)} + replacing(source.flags, "-std=", "");
  if (source.is_cuda) words.emplace_back("-DASSAY_IS_CUDA");
  words = words + Words{"-include", data_path("portable") / "host_paths.h"};
  for (const std::filesystem::path& file : source.files) words = words + Words{"-include", file};
  return words + Words{"-U__cpp_exceptions", "/dev/null"};
}

}  // namespace

PortablePtx compile_with_nvcc(const Compiler& compiler, const PortableSource& source, PtxUse use) {
  const Toolkit& given = compiler.toolkit();
  // The standard library is of use to device code where it is constexpr, as C++20 makes most of it.
  const Toolkit toolkit =
      find_toolkit(given.nvcc, {"-ccbin", given.steps.compile_cpp.front(), "-std=c++20",
                                "--expt-relaxed-constexpr", "--fmad=false", "-w"});
  try {
    Preprocessed text(compiler, preprocessor_for(toolkit, source, use));
    const std::string marked = with_string_functions(marked_for_device(
                                   text.text() + "\n# 1 \"<assay>\"\n" + source.text)) +
                               calls_to(source, use, false, "__attribute__((device))") +
                               kernels_for(source, use, "__attribute__((global))");
    const std::string ptx = compiler.run(
        replacing(toolkit.steps.compile_device, "-generate-line-info", ""),
        {{"a.module_id", "_00000000_4_a_cu_m0"}, {"a.cpp1.ii", marked}}, {"a.ptx"})["a.ptx"];
    return {with_own_heap(made_portable(ptx)), !source.prepare.empty()};
  } catch (const BuildError& error) {
    throw CannotRun("nvcc does not take it as device code: " + first_error_in(error.what()));
  }
}

}  // namespace assay
