#pragma once

#include <cstdarg>

#include "../common/errors.cuh"

namespace kernels::compat {

// Unlike an assertion, it holds in every build. The message is a printf format.
[[gnu::format(printf, 3, 4)]] inline void require(bool holds, const char* call, const char* format,
                                                  ...) {
  if (holds) return;
  char message[256];
  va_list values;
  va_start(values, format);
  std::vsnprintf(message, sizeof message, format, values);
  va_end(values);
  fail(call, message);
}

}  // namespace kernels::compat
