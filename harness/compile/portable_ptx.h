#pragma once

#include <string>
#include <vector>

// Host C and C++ as PTX, by way of clang and LLVM.
namespace assay {

// Each kernel is launched with one thread, on a freshly loaded module. Every parameter is 64 bits:
// the function's own, in order, then the address and the size of a heap, for `new` and `malloc`. The
// heap is global memory aligned to 16, and need not be defined.
inline constexpr const char* kReferenceKernel = "assay_reference";  // calls assay_NAME
inline constexpr const char* kPrepareKernel = "assay_prepare";      // calls prepare_NAME

// Division stays `div` and `rem`, whatever the divisor. At 128 bits it is a call to one of these
// functions, of two 16-byte parameters and a 16-byte result. They have bodies, which need not be run.
inline constexpr const char* kWideRemainder = "assay_urem128";
inline constexpr const char* kWideQuotient = "assay_udiv128";

// It executes `trap` where the code throws, aborts, runs out of heap or calls a missing function.
struct PortablePtx {
  std::string ptx;                   // one module, for any capability from 5.2 on
  bool prepares = false;             // it has kPrepareKernel
  std::vector<std::string> missing;  // functions that it names and nothing defines, for messages
};

}  // namespace assay
