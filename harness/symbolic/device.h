// Runs PTX with the sizes known and the data unknown, into a graph of terms.
//
//   code, decoder, instructions/  a function as ops, each with its meaning on Values
//   block, barriers, calls        the order in which threads run
//   thread                        a branch on data runs both ways, and the paths join again
//   memory, accesses              bytes of terms, and addresses that depend on data
//   ordering, conflicts           no result may depend on the schedule
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>

#include "harness/device/device.h"
#include "harness/model/call.h"
#include "harness/symbolic/run.h"

namespace assay::symbolic {

struct Options {
  DeviceInfo info;  // what host code is told
  bool lockstep = false;
  // The run takes the branches and addresses of the call's own bytes, keeps every term, and stops
  // soon. It proves nothing, but shows what the code compares near its input.
  bool follows_input = false;
  std::atomic<std::uint64_t>* progress = nullptr;
  std::vector<std::string> library_folders;
};

// What it cannot run is a CannotRun, after which result() tells why.
class SymbolicDevice : public Device {
 public:
  // Makes the bytes of the call's input buffers unknown. `arguments` has the buffers' addresses.
  virtual void bind(const Call& call, std::span<const std::uint64_t> arguments) = 0;
  virtual Run result() = 0;
};

std::unique_ptr<SymbolicDevice> make_symbolic_device(Options options);

// Host code as PTX, for one thread. Its kernel takes a call's arguments, then a heap and its size.
struct PortableCode {
  std::string_view ptx;
  std::string kernel;
  std::string wide_remainder, wide_quotient;  // the functions for % and / at 128 bits
};

// The program's outputs are the buffers of this role, afterwards.
Run run_portable(const PortableCode& code, const Call& call, Role results);

}  // namespace assay::symbolic
