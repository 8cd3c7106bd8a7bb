// Comes before C++ that clang compiles, so that std::string is not left to a library of the host's.
#pragma once

#include <cstddef>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE (-1)  // NOLINT(bugprone-reserved-identifier): libstdc++'s own
