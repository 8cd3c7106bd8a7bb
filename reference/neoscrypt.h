#pragma once

#include "trace.h"
#include "words.h"

namespace assay::reference {

// The password has at least 64 bytes and the salt at least 32. Bytes past 256 are ignored.
// `out_length` is 1 to 256.
Bytes fastkdf(ByteView password, ByteView salt, std::size_t out_length, Trace* trace = nullptr);

// Profile 0, which the coins use: an 80-byte header to 32 bytes.
Bytes neoscrypt(ByteView header, Trace* trace = nullptr);

}  // namespace assay::reference
