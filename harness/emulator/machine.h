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
  u64 clock = 0;         // what %clock64 reads
  u64 instructions = 0;  // of warps
  u64 prints = 0;
  u64 stack_limit = 1024;  // bytes a thread

  // Tells the observers of a new region, if there is one.
  Region* announce(Region* region) const {
    for (Observer* observer : options.observers) {
      if (region != nullptr) observer->allocated(region->buffer);
    }
    return region;
  }

  void release(Region& region) {
    for (Observer* observer : options.observers) observer->released(region.buffer);
    memory.release(region);
  }
};

}  // namespace assay::emulator
