#include "harness/runtime/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace assay::runtime {
namespace {

struct ErrorWords {
  cudaError_t code;
  const char* name;
  const char* text;
};

// Programs print these texts and their tests match them, so they are the real runtime's.
constexpr auto kErrorWords = std::to_array<ErrorWords>({
    {cudaSuccess, "cudaSuccess", "no error"},
    {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
    {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
    {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration",
     "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {cudaErrorInvalidChannelDescriptor, "cudaErrorInvalidChannelDescriptor",
     "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "cudaErrorInvalidMemcpyDirection",
     "invalid copy direction for memcpy"},
    {cudaErrorInvalidDeviceFunction, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {cudaErrorNoDevice, "cudaErrorNoDevice", "no CUDA-capable device is detected"},
    {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {cudaErrorNotReady, "cudaErrorNotReady", "device not ready"},
    {cudaErrorLaunchOutOfResources, "cudaErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {cudaErrorHostMemoryAlreadyRegistered, "cudaErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {cudaErrorHostMemoryNotRegistered, "cudaErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {cudaErrorNotSupported, "cudaErrorNotSupported", "operation not supported"},
    {cudaErrorUnknown, "cudaErrorUnknown", "unknown error"},
});

const ErrorWords& words_for(cudaError_t code) {
  return *std::find_if(kErrorWords.begin(), kErrorWords.end() - 1,
                       [&](const ErrorWords& words) { return words.code == code; });
}

thread_local cudaError_t last_error = cudaSuccess;

}  // namespace

void require(bool condition, const char* why, cudaError_t code) {
  if (!condition) throw ApiError{code, why};
}

const char* error_name(cudaError_t code) { return words_for(code).name; }
const char* error_text(cudaError_t code) { return words_for(code).text; }

void Errors::record(const char* function, const ApiError& error, const std::string& line) {
  last_error = error.code;
  const std::string message = error.fault ? fmt::format("{}: {}", function, error.why)
                                          : fmt::format("{} failed with {}: {}", function,
                                                        error_name(error.code), error.why);
  entries_.push_back({error,
                      {.kind = error.fault.value_or(Kind::runtime_error),
                       .message = message,
                       .file = line,
                       .topic = fmt::format("{} {}", function, error_name(error.code))}});
}

cudaError_t Errors::last(bool clear) {
  described(last_error);
  return clear ? std::exchange(last_error, cudaSuccess) : last_error;
}

void Errors::described(cudaError_t code) {
  const auto newest = std::find_if(entries_.rbegin(), entries_.rend(),
                                   [&](const Entry& entry) { return entry.error.code == code; });
  if (newest != entries_.rend()) newest->noticed = true;
}

void Errors::allocated(std::uint64_t bytes) {
  std::erase_if(entries_, [&](const Entry& entry) { return bytes < entry.error.wanted_bytes; });
}

void Errors::settle(FindingLog& log) {
  for (Entry& entry : std::exchange(entries_, {})) {
    if (!entry.error.fault && entry.noticed) entry.finding.severity = Severity::warning;
    if (!entry.error.fault && !entry.noticed) {
      entry.finding.advice =
          "The host code went on as if the call had worked. Mend the call or, if the failure is "
          "expected, clear it with cudaGetLastError().";
    }
    log.add(std::move(entry.finding));
  }
  last_error = cudaSuccess;
}

}  // namespace assay::runtime
