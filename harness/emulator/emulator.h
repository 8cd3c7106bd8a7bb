// Runs PTX on the CPU, a warp at a time. docs/backends.md and docs/checkers.md give its rules.
//
//   decode/        turns a kernel and its callees into ops, once; orders blocks for reconvergence,
//                  and lets short-lived registers share storage
//   instructions/  one file for each family of instructions; decoder.h shows how to add one
//   run/           blocks, warps, calls, barriers and warp-wide operations
//   memory/        buffers, stacks and registers, with their definedness. Device addresses are not
//                  mapped on the host, so host code that follows one faults.
//   filter/        shows cheaply that a launch has no race, so that its blocks can use every core
//   checkers/      bounds, definedness, barriers, hangs and footprints
//
// The race checker is an Observer: observer.h lists the events that one can listen to. testing.h
// runs a string of PTX in a test.
//
// The common operations are compiled for SSE2, AVX2 and AVX-512, and the widest that the CPU has is
// used. ASSAY_VECTOR_UNIT=baseline or avx2 picks a narrower one. Other CPUs get the portable loops,
// and must be little-endian.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "harness/device/device.h"
#include "harness/model/capability.h"

namespace assay::emulator {

class Observer;

struct Options {
  // The scheduling and barrier rules depend on capability.lockstep() alone, so that one run
  // speaks for every capability with the same PTX and the same rule.
  Capability capability;
  std::vector<Observer*> observers;
  // Receives what device printf writes.
  std::function<void(std::string_view)> print;
  // Goes up while instructions run, for a watcher in another thread.
  std::atomic<std::uint64_t>* progress = nullptr;
  std::vector<std::string> library_folders;
  // Set when host code is given bytes that a sample of blocks does not determine.
  std::atomic<bool>* saw_undetermined = nullptr;
  // Counts the warp instructions of the launches that have ended.
  std::atomic<std::uint64_t>* instructions = nullptr;
  // Is told each kernel that starts, and then no name when it ends.
  std::function<void(std::string_view)> name_kernel;
  // Host threads for one launch. No result depends on their number, but 0 turns the filter off.
  unsigned threads = 1;
  // A smaller launch is not worth trying behind the conflict filter.
  std::uint64_t fewest_filtered_threads = 256;
};

std::unique_ptr<Device> make_device(Options options, FindingLog& log);

}  // namespace assay::emulator
