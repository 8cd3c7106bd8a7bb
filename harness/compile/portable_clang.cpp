#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "harness/base/archive.h"
#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/compile/digest.h"
#include "harness/compile/llvm_text.h"
#include "harness/compile/llvm_tools.h"
#include "harness/compile/portable_glue.h"
#include "harness/compile/preprocessed.h"

namespace assay {
namespace {

class ClangBuild {
 public:
  ClangBuild(const Compiler& compiler, const PortableSource& source, PtxUse use)
      : compiler_(compiler), tools_(find_llvm_tools()), source_(source), use_(use) {}

  std::string ptx(const Words& more_flags) {
    std::deque<Unit> units;
    for (const std::filesystem::path& file : source_.files) {
      const std::string calls = source_.text + calls_to(source_, use_, is_c(file), "");
      units.emplace_back(*this, file, source_.flags + more_flags, units.empty() ? calls : "");
    }
    units.emplace_back(*this, support_file_for(use_), Words(), kernels_for(source_, use_, ""));
    units.emplace_back(*this, data_path("portable") / "library.cpp", Words(), "");
    Words modules = {tools_.link, "-S"};
    Files inputs;
    for (Unit& unit : units) {
      modules.push_back(fmt::format("{}.bc", inputs.size()));
      inputs[modules.back()] = unit.bitcode(*this);
    }
    return lowered(run(modules, inputs));
  }

 private:
  struct Unit {
    Unit(const ClangBuild& build, const std::filesystem::path& file, const Words& flags,
         std::string more)
        : command(build.clang_for(file, flags)),
          text(build.compiler_,
               command + prelude_for(file) + replacing(flags, "-std=", "") + Words{"-E", file}),
          name(is_c(file) ? "a.i" : "a.ii"),
          ending(std::move(more)) {}

    std::string bitcode(const ClangBuild& build) {
      const Words words = command + Words{"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                                          name, "-o",         "a.out"};
      return build.compiler_.run({words,
                                  digest_of_parts({text.digest(), ending, build.tools_.identity}),
                                  [&] {
                                    return Files{{name, text.text() + ending}};
                                  },
                                  {"a.out"}})["a.out"];
    }

    Words command;
    Preprocessed text;
    std::string name, ending;
  };

  static bool is_c(const std::filesystem::path& file) { return file.extension() == ".c"; }

  static Words prelude_for(const std::filesystem::path& file) {
    return is_c(file) ? Words() : Words{"-include", data_path("portable") / "for_clang.h"};
  }

  // For the host, whose headers these are. What the host's compiler forgives must mean the same.
  Words clang_for(const std::filesystem::path& file, const Words& flags) const {
    Words words = {tools_.clang,
                   "-O2",
                   "-w",
                   "-fwrapv",
                   "-fno-strict-aliasing",
                   "-ffp-contract=off",
                   "-fno-math-errno",
                   "-fno-stack-protector",
                   "-U_FORTIFY_SOURCE"};
    if (is_c(file)) return words;
    const auto standard = std::find_if(flags.rbegin(), flags.rend(), [](const std::string& flag) {
      return flag.starts_with("-std=");
    });
    return words + Words{"-fignore-exceptions", "-fno-threadsafe-statics", "-Wno-c++11-narrowing",
                         "-Wno-register", standard == flags.rend() ? "-std=gnu++17" : *standard};
  }

  std::string run(const Words& words, const Files& inputs) const {
    return compiler_.run({words + Words{"-o", "a.out"},
                          digest_of_parts({digest_of(pack(inputs)), tools_.identity}),
                          [&] { return inputs; },
                          {"a.out"}})["a.out"];
  }

  std::string optimised(const std::string& ir, const std::string& passes, const Words& kept) const {
    Words words = {tools_.opt,
                   "-S",
                   "a.ll",
                   "-passes=internalize,globaldce" + passes,
                   fmt::format("-internalize-public-api-list={}", fmt::join(kept, ",")),
                   "-vectorize-loops=false",
                   "-vectorize-slp=false"};
    if (use_ == PtxUse::volume) words.emplace_back("-inline-threshold=2000");
    return run(words, {{"a.ll", ir}});
  }

  std::string lowered(std::string ir) const {
    const bool is_proof = use_ == PtxUse::proof;
    const Words kernels = kernel_names(source_, use_);
    const Words with_library = kernels + Words{"assay_give_up", "assay_move", "assay_fill",
                                               "assay_malloc", "assay_quotient_half"};
    ir = optimised(llvm_text::retargeted(ir, kernels), "", with_library);
    ir = optimised(llvm_text::with_stubs(ir), is_proof ? ",default<O1>" : ",default<O3>",
                   with_library);
    ir = optimised(llvm_text::with_library_calls(ir, is_proof),
                   is_proof ? ",always-inline,globaldce" : ",default<O3>", kernels);
    if (const std::string name = llvm_text::undefined_variable(ir); !name.empty())
      throw CannotRun(fmt::format("it uses {}, which is defined elsewhere", name));
    return run({tools_.llc, "a.ll", "-mcpu=sm_52", "-mattr=+ptx60", "-nvptx-fma-level=0"},
               {{"a.ll", ir}});
  }

  const Compiler& compiler_;
  const LlvmTools tools_;
  const PortableSource& source_;
  const PtxUse use_;
};

}  // namespace

PortablePtx compile_with_clang(const Compiler& compiler, const PortableSource& source, PtxUse use) {
  ClangBuild build(compiler, source, use);
  std::string error;
  // A header for host and device may expect CUDA's names.
  for (const Words& flags : {Words(), Words{"-include", "cuda_runtime.h"}}) {
    try {
      const std::string ptx = llvm_text::with_wrapping_rotates(build.ptx(flags));
      return {ptx, !source.prepare.empty(), llvm_text::stubs_in_ptx(ptx)};
    } catch (const BuildError& failure) {
      if (error.empty()) error = first_error_in(failure.what());
    }
  }
  throw CannotRun("clang and LLVM do not take it: " + error);
}

}  // namespace assay
