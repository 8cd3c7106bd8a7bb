#pragma once

#include <map>
#include <vector>

#include "harness/emulator/checkers/footprint.h"

namespace assay::emulator {

// Records what the blocks of a sampled launch do with global memory.
class SampleRecorder : public Observer {
 public:
  struct BufferUse {
    std::map<u64, AddressRange> spans;  // by block: from the first byte that it wrote to the last
  };

  void accessed(const MemoryEvent& access) override;
  // The same behind the conflict filter.
  void add(const WarpAccess& access, Order order, InstructionId instruction, u64 block);
  // What another host thread has recorded.
  void add(const SampleRecorder& other);
  void note_block(u64 index, bool has_finished) { blocks_[index] |= has_finished; }

  // Those that were read or written.
  const std::map<const Buffer*, BufferUse>& buffers() const { return buffers_; }
  Footprint writes() const { return writes_.footprint(); }
  bool has_written_at(InstructionId instruction) const {
    return instruction < stores_.size() && stores_[instruction];
  }
  // Blocks may have talked to each other, through an atomic or a flag.
  bool has_signalled() const { return has_signalled_; }
  u64 started_blocks() const { return blocks_.size(); }
  // Those that did all that they would really do.
  u64 finished_blocks() const;
  bool has_finished(u64 block) const { return blocks_.at(block); }

 private:
  // Null unless the access changes global memory.
  BufferUse* note_use(const Buffer& buffer, AccessKind kind, Order order,
                      InstructionId instruction);

  std::map<const Buffer*, BufferUse> buffers_;
  FootprintRecorder writes_;
  std::vector<bool> stores_;  // by instruction
  std::map<u64, bool> blocks_;
  bool has_signalled_ = false;
};

}  // namespace assay::emulator
