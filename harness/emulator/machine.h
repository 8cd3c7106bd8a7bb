#pragma once

#include <map>

#include "harness/emulator/checkers/origins.h"
#include "harness/emulator/emulator.h"
#include "harness/emulator/memory/global_memory.h"
#include "harness/emulator/modules.h"

namespace assay::emulator {

// What outlives a launch.
struct Machine {
  Options options;
  FindingLog& log;
  CallSettings settings;
  GlobalMemory memory;
  Modules modules;
  Origins origins;
  std::map<u64, Texture> textures;
  u64 clock = 0;  // warp instructions so far
};

}  // namespace assay::emulator
