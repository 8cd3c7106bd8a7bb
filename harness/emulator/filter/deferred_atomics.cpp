#include "harness/emulator/filter/deferred_atomics.h"

#include <cstring>

#include "harness/emulator/memory/row_file.h"

namespace assay::emulator {
namespace {

constexpr std::size_t kMostDeferred = 8192;

template <class Word>
bool apply_to_words(const WarpAccess& access, AtomicUpdate update, const Row* values, Row* found) {
  constexpr Reg kShape{0, 8 * sizeof(Word)};
  u8* const data = access.region->data() + access.base;
  const ptx::Space space = access.region->buffer.space;
  Word changes = 0;
  for (const unsigned lane : EachLane(access.lanes)) {
    Word word;
    std::memcpy(&word, data + access.offsets[lane], sizeof word);
    RowFile::split(found, kShape, lane, word);
    const auto left =
        static_cast<Word>(update(word, RowFile::join(values, kShape, lane), 0, space));
    std::memcpy(data + access.offsets[lane], &left, sizeof left);
    changes |= word ^ left;
  }
  return changes != 0;
}

void apply_all(std::vector<DeferredAtomics::Atomic>& atomics) {
  std::array<Row, 2> found;
  for (const auto& [access, values, update] : atomics) {
    apply_atomic(access, update, values.data(), found.data());
  }
  atomics.clear();
}

}  // namespace

bool apply_atomic(const WarpAccess& access, AtomicUpdate update, const Row* values, Row* found) {
  return (access.size == 4 ? apply_to_words<u32> : apply_to_words<u64>)(access, update, values,
                                                                        found);
}

void DeferredAtomics::add(Batch& batch, const Atomic& atomic) {
  batch.atomics.push_back(atomic);
  if (batch.atomics.size() < kMostDeferred) return;
  std::unique_lock lock(mutex_);
  turn_passed_.wait(lock, [&] { return turn_ == batch.number || is_abandoned_; });
  apply_all(batch.atomics);
}

void DeferredAtomics::finish(Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (turn_ != batch.number) return finished_[batch.number].swap(batch.atomics);
  apply_all(batch.atomics);
  while (auto next = finished_.extract(++turn_)) apply_all(next.mapped());
  turn_passed_.notify_all();
}

void DeferredAtomics::abandon() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
  turn_passed_.notify_all();
}

}  // namespace assay::emulator
