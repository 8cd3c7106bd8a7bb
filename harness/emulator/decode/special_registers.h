#pragma once

#include <string>

#include "harness/emulator/decoder.h"

namespace assay::emulator {

// A register that holds "%tid.x" or the like. Refuses one that the emulator lacks.
Reg special_register(Decoder& decoder, const std::string& name);

}  // namespace assay::emulator
