#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/compile/compiler.h"
#include "harness/model/call.h"

// Host C and C++ as PTX, by way of clang and LLVM, or of nvcc.
namespace assay {

// Each kernel is launched with one thread, on a freshly loaded module. Every parameter is 64 bits:
// the function's own, in order, then the address and the size of a heap, for `new` and `malloc`.
// The heap is global memory aligned to 16, and need not be defined.
inline constexpr const char* kReferenceKernel = "assay_reference";  // calls assay_NAME
inline constexpr const char* kPrepareKernel = "assay_prepare";      // calls prepare_NAME

// Division stays `div` and `rem`, whatever the divisor. At 128 bits it is a call to one of these
// functions, of two 16-byte parameters and a 16-byte result. They have bodies, which need not be
// run.
inline constexpr const char* kWideRemainder = "assay_urem128";
inline constexpr const char* kWideQuotient = "assay_udiv128";

// It executes `trap` where the code throws, aborts, runs out of heap or calls a missing function.
struct PortablePtx {
  std::string ptx;                   // one module, for any capability from 5.2 on
  bool prepares = false;             // it has kPrepareKernel
  std::vector<std::string> missing;  // functions that it names and nothing defines, for messages
};

enum class PtxUse {
  proof,   // as above
  volume,  // the kernels of support/portable/batches.cpp, built for speed
};

struct PortableSource {
  std::vector<std::filesystem::path> files;  // C or C++; the first declares the functions
  Words flags;                               // for the preprocessor, each one word
  std::string text;                          // more C++, which follows the first file
  bool is_cuda = false;                      // the first file is, and its device code is left out
  std::string reference, prepare;            // the functions' names; either may be empty
  std::vector<Role> arguments;               // the reference's
  std::optional<std::size_t> count;          // which of them counts items
};

// Both keep their results in the compiler's cache, and throw CannotRun with the reason. nvcc takes
// less: C++ with no static constructors, and of the standard library only what is constexpr.
PortablePtx compile_with_clang(const Compiler& compiler, const PortableSource& source, PtxUse use);
PortablePtx compile_with_nvcc(const Compiler& compiler, const PortableSource& source, PtxUse use);

}  // namespace assay
