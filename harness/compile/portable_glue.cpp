#include "harness/compile/portable_glue.h"

#include <fmt/format.h>

#include "harness/base/files.h"
#include "harness/base/text.h"

namespace assay {
namespace {

// prepare_NAME takes no outputs.
std::vector<std::size_t> places_of_arguments(const PortableSource& source, bool is_prepare) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < source.arguments.size(); ++place) {
    if (!is_prepare || source.arguments[place] != Role::output) places.push_back(place);
  }
  return places;
}

std::string call_statement(const PortableSource& source, PtxUse use, bool is_c, bool is_prepare) {
  const std::string& function = is_prepare ? source.prepare : source.reference;
  if (function.empty()) return "";
  Words values;
  for (const std::size_t place : places_of_arguments(source, is_prepare)) {
    const std::string value = fmt::format("assay_arguments[{}]", place);
    if (source.arguments[place] != Role::size) {
      values.push_back(is_c ? "(void*)" + value : "AssayPointer{" + value + "}");
    } else {
      values.push_back(use == PtxUse::volume && place == source.count ? "1" : value);
    }
  }
  return fmt::format("{}({});", function, fmt::join(values, ", "));
}

}  // namespace

std::filesystem::path support_file_for(PtxUse use) {
  return data_path("portable") / (use == PtxUse::proof ? "one_thread.cpp" : "batches.cpp");
}

std::string calls_to(const PortableSource& source, PtxUse use, bool is_c,
                     std::string_view qualifier) {
  std::string text = "\n# 1 \"<assay>\"\n";
  if (!is_c) {
    text += fmt::format(
        "struct AssayPointer {{ unsigned long address;\n"
        "  template <class T> {} operator T*() const {{ return (T*)address; }} }};\n",
        qualifier);
  }
  for (const bool is_prepare : {false, true}) {
    text += fmt::format("{} {} void assay_call_{}(const unsigned long* assay_arguments) {{ {} }}\n",
                        is_c ? "" : "extern \"C\"", qualifier, is_prepare ? "prepare" : "reference",
                        call_statement(source, use, is_c, is_prepare));
  }
  return text;
}

std::string kernels_for(const PortableSource& source, PtxUse use, std::string_view qualifier) {
  if (use != PtxUse::proof) return "";
  std::string text;
  for (const std::string& kernel : kernel_names(source, use)) {
    const bool is_prepare = kernel == kPrepareKernel;
    std::string parameters, assignments;
    for (const std::size_t place : places_of_arguments(source, is_prepare)) {
      parameters += fmt::format("uint64_t a{}, ", place);
      assignments += fmt::format("arguments[{0}] = a{0}; ", place);
    }
    text += fmt::format(
        "\nextern \"C\" {0} void {1}({2}uint64_t heap, uint64_t heap_bytes) {{\n"
        "  uint64_t arguments[{3}]; {4}\n"
        "  assay_support::assay_begin(heap, heap_bytes);\n"
        "  assay_support::assay_call_{5}(arguments);\n}}\n",
        qualifier, kernel, parameters, source.arguments.size(), assignments,
        is_prepare ? "prepare" : "reference");
  }
  return text;
}

Words kernel_names(const PortableSource& source, PtxUse use) {
  if (use == PtxUse::volume)
    return {"assay_start",   "assay_draw",    kPrepareKernel, kReferenceKernel,
            "assay_compare", "assay_headers", "assay_tally",  "assay_compare_winners"};
  Words names;
  if (!source.reference.empty()) names.emplace_back(kReferenceKernel);
  if (!source.prepare.empty()) names.emplace_back(kPrepareKernel);
  return names;
}

std::string first_error_in(std::string_view message) {
  const std::vector<std::string_view> lines = split(trim(message), '\n');
  for (const std::string_view line : lines) {
    for (const char* mark : {"error", "ERROR", "fatal"}) {
      if (line.find(mark) != std::string_view::npos) return std::string(line.substr(0, 300));
    }
  }
  return std::string(lines.front().substr(0, 300));
}

}  // namespace assay
