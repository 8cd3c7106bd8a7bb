#include "harness/emulator/sampling/sample_recorder.h"

#include <algorithm>

namespace assay::emulator {
namespace {

void widen_span(SampleRecorder::BufferUse& use, u64 block, AddressRange written) {
  AddressRange& span = use.spans.try_emplace(block, written).first->second;
  span = {std::min(span.begin, written.begin), std::max(span.end, written.end)};
}

}  // namespace

SampleRecorder::BufferUse* SampleRecorder::note_use(const Buffer& buffer, AccessKind kind,
                                                    Order order, InstructionId instruction) {
  if (kind != AccessKind::load) {
    if (instruction >= stores_.size()) stores_.resize(instruction + 1);
    stores_[instruction] = true;
  }
  if (buffer.space != ptx::Space::global) return nullptr;
  has_signalled_ |= kind == AccessKind::atomic || order > Order::cached_globally;
  BufferUse& use = buffers_[&buffer];
  return kind == AccessKind::load ? nullptr : &use;
}

void SampleRecorder::accessed(const MemoryEvent& access) {
  BufferUse* use = note_use(*access.buffer, access.kind, access.order, access.instruction);
  if (use == nullptr) return;
  writes_.accessed(access);
  u64 least = ~u64{0}, greatest = 0;
  for (const unsigned lane : EachLane(access.lanes)) {
    least = std::min(least, access.offsets[lane]);
    greatest = std::max(greatest, access.offsets[lane]);
  }
  const Address start = access.buffer->address;
  widen_span(*use, access.block.index, {start + least, start + greatest + access.size});
}

void SampleRecorder::add(const WarpAccess& access, Order order, InstructionId instruction,
                         u64 block) {
  const Region& region = *access.region;
  BufferUse* use =
      note_use(region.buffer, static_cast<AccessKind>(access.kind), order, instruction);
  if (use == nullptr) return;
  writes_.add(access);
  const u32 least = access.contiguous ? access.offsets[0] : std::ranges::min(access.offsets);
  widen_span(*use, block, {region.start + access.base + least, region.start + access.end});
}

void SampleRecorder::add(const SampleRecorder& other) {
  for (const auto& [buffer, added] : other.buffers_) {
    BufferUse& use = buffers_[buffer];
    for (const auto& [block, span] : added.spans) widen_span(use, block, span);
  }
  writes_.add(other.writes_);
  stores_.resize(std::max(stores_.size(), other.stores_.size()));
  for (std::size_t i = 0; i < other.stores_.size(); ++i)
    stores_[i] = stores_[i] || other.stores_[i];
  for (const auto& [index, has_finished] : other.blocks_) note_block(index, has_finished);
  has_signalled_ |= other.has_signalled_;
}

u64 SampleRecorder::finished_blocks() const {
  return std::ranges::count(blocks_, true, &std::pair<const u64, bool>::second);
}

}  // namespace assay::emulator
