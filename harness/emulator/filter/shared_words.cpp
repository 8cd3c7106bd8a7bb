#include "harness/emulator/filter/shared_words.h"

#include <optional>
#include <utility>

#include "harness/emulator/lanewise.h"
#include "harness/emulator/run/block.h"

namespace assay::emulator {
namespace shared_words {
namespace {

template <VectorUnit Unit>
[[gnu::always_inline]] inline void read_row(const u8* first, bool is_one_word, Row& out) {
  if (!is_one_word) return copy_row<Unit>(out, first);
  u32 word;
  std::memcpy(&word, first, sizeof word);
  for (u32& lane : out) lane = word;
}

template <VectorUnit Unit>
[[gnu::always_inline]] inline bool load(Row* rows, const Step& step, RunningWarp& warp,
                                        SharedBase& base) {
  Block& block = warp.block();
  const Row& addresses = rows[step.in[0]];
  const auto immediate = static_cast<u32>(step.immediate());
  const u32 array = segment_of(addresses[0] + immediate);
  if (!block.filter || array >= block.shared.size()) return false;
  const Region& region = *block.shared[array];
  const u64 defined = region.defined_prefix();
  if (defined < 4 || region.start % 4 != 0) return false;
  SharedFilter& filter = block.filter->shared(array);
  const auto horizon = [&] { return block.filter->time().horizon(warp.index()); };
  const bool is_overlooked = filter.overlooks_read();
  Row* offsets = is_overlooked ? rows + kScratchRow : filter.room_for_read(horizon());
  if (offsets == nullptr) return false;

  const u32 shift = immediate - static_cast<u32>(region.start), first = addresses[0] + shift;
  const bool is_one_word = addresses[1] == addresses[0];
  const u32 apart = is_one_word ? 0 : ~u32{0}, bytes = is_one_word ? 4 : 4 * kLanes;
  u32 irregular = first % 4;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    irregular |= (addresses[lane] + shift - first) ^ (4 * lane & apart);
  if (irregular == 0 && u64{first} + bytes <= defined) {
    for (unsigned lane = 0; lane < kLanes; ++lane) (*offsets)[lane] = first + (4 * lane & apart);
    read_row<Unit>(region.data() + first, is_one_word, rows[step.out]);
    if (is_overlooked)
      base = {region.data(), first - immediate, static_cast<u32>(defined - bytes), is_one_word};
  } else if (irregular == 0 ||
             !kRowKernels.load_words(region.data(), &addresses, shift,
                                     static_cast<u32>(defined - 4), offsets, rows + step.out)) {
    return false;
  }
  if (!is_overlooked) filter.note_read(horizon(), irregular == 0 && !is_one_word);
  return true;
}

template <VectorUnit Unit>
[[gnu::always_inline]] inline const Step* load_afresh(Row* rows, const Step* step,
                                                      LaneMask* tainted, LaneMask live,
                                                      Warp* warp) {
  if (warp == nullptr) return step;
  SharedBase& base = running(*warp).shared_bases[step->in[0] % SharedBase::kCount];
  base.data = nullptr;
  if (live != kAllLanes || tainted[step->in[0]] != 0 ||
      !load<Unit>(rows, *step, running(*warp), base))
    return step;
  tainted[step->out] = 0;
  return step[1].kernel(rows, step + 1, tainted, live, warp);
}

const Step::Kernel kLoadAfresh = best_clone([](auto unit) { return &load_afresh<unit()>; });

template <VectorUnit Unit>
[[gnu::always_inline]] inline const Step* load_again(Row* rows, const Step* step, LaneMask* tainted,
                                                     LaneMask live, Warp* warp) {
  if (warp == nullptr) return step;
  const SharedBase& base = running(*warp).shared_bases[step->in[0] % SharedBase::kCount];
  const u32 first = base.offset + static_cast<u32>(step->immediate());
  if (base.data == nullptr || first > base.last || first % 4 != 0)
    return kLoadAfresh(rows, step, tainted, live, warp);
  read_row<Unit>(base.data + first, base.is_one_word, rows[step->out]);
  tainted[step->out] = 0;
  return step[1].kernel(rows, step + 1, tainted, live, warp);
}

const Step::Kernel kLoadAgain = best_clone([](auto unit) { return &load_again<unit()>; });

}  // namespace
}  // namespace shared_words

Step::Kernel shared_word_load() { return shared_words::kLoadAfresh; }

void link_shared_word_loads(std::span<Op> ops) {
  using namespace shared_words;
  std::array<std::optional<u32>, SharedBase::kCount> bases;
  const auto forget = [&](u32 row) {
    if (bases[row % bases.size()] == row) bases[row % bases.size()].reset();
  };
  for (Op& op : ops) {
    const bool loads = op.shortcut == kLoadAfresh;
    // Anything else may write the array, or let another warp do so.
    if (op.guard || (!loads && op.kernel == nullptr)) {
      bases = {};
      continue;
    }
    const u32 row = op.in[0].row;
    if (loads && std::exchange(bases[row % bases.size()], row) == row) op.shortcut = kLoadAgain;
    forget(op.out[0].row);
    if (op.out[0].wide()) forget(op.out[0].row + 1);
  }
}

}  // namespace assay::emulator
