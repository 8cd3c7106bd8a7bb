#include "harness/device/gpu_errors.h"

#include <fmt/core.h>

#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/device/device.h"

namespace assay {
namespace {

std::optional<Kind> kind_of_fault(CUresult result) {
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
      return Kind::out_of_bounds;
    case CUDA_ERROR_MISALIGNED_ADDRESS:
      return Kind::misaligned;
    case CUDA_ERROR_ASSERT:
      return Kind::assertion;
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return Kind::hang;
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
      return Kind::crash;
    default:
      return std::nullopt;
  }
}

[[noreturn]] void throw_card_trouble(CUresult result) {
  throw CannotRun(fmt::format("the GPU's driver says: {}", driver_error_text(result)));
}

}  // namespace

void GpuErrors::check(CUresult result) const {
  if (!check_allocation(result)) throw_card_trouble(result);
}

bool GpuErrors::check_allocation(CUresult result) const {
  if (result == CUDA_SUCCESS) return true;
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    if (lacked_memory_ != nullptr) *lacked_memory_ = true;
    return false;
  }
  const std::string text = driver_error_text(result);
  const std::optional<Kind> kind = kind_of_fault(result);
  if (!kind) throw_card_trouble(result);
  log_->add({.kind = *kind,
             .message = fmt::format("the GPU stopped: {}", text),
             .details = {fmt::format("last kernel launched: {}", demangle(last_kernel_))},
             .advice = "The emulator names the line and the thread: run with --backend emulator."});
  throw DeviceLost(text);
}

}  // namespace assay
