#pragma once

#include <string>
#include <string_view>
#include <vector>

// Edits to LLVM's textual IR, which turn a host's module into one that llc can make PTX of. They
// must suit releases with typed pointers and those without.
namespace assay::llvm_text {

// With these functions as kernels, and with assay_construct to call the static constructors.
// Throws CannotRun for the host's inline assembly.
std::string retargeted(std::string_view ir, const std::vector<std::string>& kernels);

// Each function that is only declared becomes a call to assay_give_up.
std::string with_stubs(std::string_view ir);
// The functions whose stubs are still called, but for those that only report a failure.
std::vector<std::string> stubs_in_ptx(std::string_view ptx);

// Older releases of llc do not take a 64-bit rotation's count modulo 64.
std::string with_wrapping_rotates(std::string_view ptx);

// Copies and fills that llc would do byte by byte, and divisions and arrays that it cannot do, as
// calls. With `keeps_divisions`, llc cannot turn any division into multiplications.
std::string with_library_calls(std::string_view ir, bool keeps_divisions);

// Empty if it uses no variable that is only declared.
std::string undefined_variable(std::string_view ir);

}  // namespace assay::llvm_text
