#include "harness/emulator/decode/special_registers.h"

#include "harness/emulator/decode/builder.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

constexpr auto kSpecialNames =
    std::to_array<std::string_view>({"%tid.x",           "%tid.y",       "%tid.z",
                                     "%ntid.x",          "%ntid.y",      "%ntid.z",
                                     "%ctaid.x",         "%ctaid.y",     "%ctaid.z",
                                     "%nctaid.x",        "%nctaid.y",    "%nctaid.z",
                                     "%laneid",          "%warpid",      "%lanemask_eq",
                                     "%lanemask_lt",     "%lanemask_le", "%lanemask_gt",
                                     "%lanemask_ge",     "%smid",        "%dynamic_smem_size",
                                     "%total_smem_size", "%envreg1",     "%envreg2"});
static_assert(kSpecialNames.size() == static_cast<std::size_t>(Special::seed));

// Time jumps at each reading, so that a loop which waits for it ends soon.
constexpr u64 kTicksPerReading = 1000;

void read_clock(Warp& warp, const Op& op) {
  const u64 now = running(warp).grid().clock += kTicksPerReading;
  warp.registers.fill(op.out[0], warp.lanes, now >> op.mode);
  warp.changed_state();
}

}  // namespace

Reg special_register(Decoder& decoder, const std::string& name) {
  ProgramBuilder& builder = decoder.builder().parent;
  if (const auto* found = std::ranges::find(kSpecialNames, name); found != kSpecialNames.end()) {
    return builder.special(static_cast<Special>(found - kSpecialNames.begin()));
  }
  if (name == "%nsmid") return decoder.constant(kMultiprocessors);
  if (name == "%nwarpid") return decoder.constant(64);
  if (name == "%gridid") return decoder.constant(1, 64);
  if (name == "%reserved_smem_offset_1") return decoder.constant(builder.reserved_shared_memory());
  const bool is_low = name == "%clock" || name == "%globaltimer_lo";
  const bool is_high = name == "%clock_hi" || name == "%globaltimer_hi";
  if (!is_low && !is_high && name != "%clock64" && name != "%globaltimer") {
    decoder.refuse("it has no " + name);
  }
  const Reg time = decoder.temporary(is_low || is_high ? 32 : 64);
  decoder.emit({.run = read_clock, .out = {time}, .mode = is_high ? 32U : 0U});
  return time;
}

}  // namespace assay::emulator
