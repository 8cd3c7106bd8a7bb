#pragma once

#include "words.h"

// FIPS 202.
namespace assay::reference {

// `bits` is 224, 256, 384 or 512.
Bytes sha3(ByteView message, unsigned bits);

// `strength` is 128 or 256.
Bytes shake(ByteView message, unsigned strength, std::size_t out_length);

}  // namespace assay::reference
