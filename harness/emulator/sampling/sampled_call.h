#pragma once

#include <map>

#include "harness/emulator/decode/program.h"
#include "harness/emulator/machine.h"
#include "harness/emulator/sampling/sample_recorder.h"

namespace assay::emulator {

// Works out which bytes a sample of blocks determines. The sample is a schedule in which the other
// blocks have not started yet, so it is right as far as it goes. After each launch, whatever those
// might have written becomes undefined, and definedness carries that through the later work.
class SampledCall {
 public:
  explicit SampledCall(Machine& machine) : machine_(machine) {}

  void note_argument(Address buffer, ArgumentUse use) { arguments_[buffer] = use; }
  // A fill, or a copy within the device.
  void note_transfer(Region& region, AddressRange range);
  // `bytes` have been read from `from`, with poison for what is undefined.
  void give_to_host(Region& region, Address from, std::span<u8> bytes);
  void note_launch(const Program& program, const Launch& launch, const SampleRecorder& sample);

  std::vector<AddressRange> determined_at_return(Region& region, AddressRange range);

 private:
  bool is_argument(const Region& region, ArgumentUse use) const;
  void settle_written(Region& region, const SampleRecorder::BufferUse& use, const Launch& launch,
                      const SampleRecorder& sample, const Footprint& writes);
  void settle_unwritten(const Program& program, const Launch& launch, const SampleRecorder& sample);
  std::vector<AddressRange> undetermined(Region& region, AddressRange range) const;
  void note_host_memory(const Region& region);
  void warn_watcher() const;
  void forget(Region& region, AddressRange range);

  Machine& machine_;
  std::map<Address, ArgumentUse> arguments_;
  // By buffer: what any block or transfer might have written. The rest is as the call found it.
  std::map<Address, std::vector<AddressRange>> touched_;
  bool has_returned_ = false;
  bool wrote_host_memory_ = false;  // whose bytes cannot be marked undefined
};

}  // namespace assay::emulator
