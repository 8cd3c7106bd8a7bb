#pragma once

#include "trace.h"
#include "words.h"

namespace assay::reference {

// FIPS 180-4.
Bytes sha256(ByteView message, Trace* trace = nullptr);

// RFC 2104.
Bytes hmac_sha256(ByteView key, ByteView message, Trace* trace = nullptr);

// RFC 8018, section 5.2.
Bytes pbkdf2_hmac_sha256(ByteView password, ByteView salt, std::uint64_t iterations,
                         std::uint64_t out_length, Trace* trace = nullptr);

}  // namespace assay::reference
