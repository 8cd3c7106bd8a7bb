#pragma once

#include "words.h"

namespace assay::reference {

// RFC 7693. The key has 0 to 64 bytes, and `out_length` is 1 to 64.
Bytes blake2b(ByteView message, ByteView key = {}, std::size_t out_length = 64);

}  // namespace assay::reference
