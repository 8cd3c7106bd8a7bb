#pragma once

#include "trace.h"
#include "words.h"

namespace assay::reference {

struct Blake2sParameters {
  ByteView key;                 // 0 to 32 bytes
  std::size_t out_length = 32;  // 1 to 32
  ByteView salt;                // 0 to 8 bytes, padded with zeros
  ByteView personal;            // the same
};

// RFC 7693, with the salt and personalisation of the BLAKE2 paper.
Bytes blake2s(ByteView message, const Blake2sParameters& parameters = {}, Trace* trace = nullptr);

}  // namespace assay::reference
