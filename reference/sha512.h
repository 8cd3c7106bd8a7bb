#pragma once

#include "words.h"

namespace assay::reference {

// FIPS 180-4.
Bytes sha512(ByteView message);
Bytes sha384(ByteView message);

}  // namespace assay::reference
