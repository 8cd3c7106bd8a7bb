#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "harness/emulator/instructions/families.h"
#include "harness/emulator/run/collectives.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace shuffles {
namespace {

enum Direction : u8 { up, down, butterfly, indexed };

struct Source {
  u32 lane;
  u32 in_range;
};

// `bounds` holds the mask of the segment in bits 8 to 12, and the clamp in the lowest five.
[[gnu::always_inline]] inline Source source_of(u32 direction, u32 lane, u32 b, u32 bounds) {
  const u32 segment = bounds >> 8 & 31;
  const auto limit = static_cast<s32>((lane & segment) | (bounds & 31 & ~segment));
  b &= 31;
  const auto wanted =
      static_cast<s32>(direction == up          ? lane - b
                       : direction == down      ? lane + b
                       : direction == butterfly ? lane ^ b
                                                : (lane & segment) | (b & ~segment));
  const u32 in_range = direction == up ? wanted >= limit : wanted <= limit;
  return {in_range != 0 ? static_cast<u32>(wanted) : lane, in_range};
}

void shuffle(WarpCollective& collective) {
  for (const unsigned lane : EachLane(collective.lanes)) {
    const Value& b = collective.in[1][lane];
    const Value& bounds = collective.in[2][lane];
    const Source source =
        source_of(collective.mode, lane, static_cast<u32>(b.bits), static_cast<u32>(bounds.bits));
    const bool is_unsure = ((b.undefined & 31) | (bounds.undefined & 0x1f1f)) != 0;
    const Origin doubt = b.undefined != 0 ? b.origin : bounds.origin;
    Value& out = collective.out[0][lane];
    out = has_lane(collective.lanes, source.lane)
              ? collective.in[0][source.lane]
              : Value{collective.poison, low_bits(32), collective.absent};
    if (is_unsure) out = {out.bits, low_bits(32), doubt};
    collective.out[1][lane] = {source.in_range, is_unsure, doubt};
  }
}

// A sampled launch tracks whole lanes alone.
void taint_results(RunningWarp& warp, const Op& op, LaneMask values, LaneMask doubts,
                   const Row& sources) {
  LaneMask moved = values;
  if (values != 0 && values != kAllLanes) {
    moved = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) moved |= (values >> sources[lane] & 1) << lane;
  }
  for (std::size_t i = 0; i < op.out.size(); ++i) {
    warp.registers.tainted()[op.out[i].row] |= ((i == 0 ? moved : 0) | doubts) & warp.lanes;
    warp.registers.undefine_every_bit(op.out[i]);
  }
}

#if defined(__x86_64__)
[[ASSAY_AVX512]] inline void permute_avx512(const Row& values, const Row& sources, Row& results) {
  const __m512i low = _mm512_load_si512(&values[0]), high = _mm512_load_si512(&values[16]);
  for (const unsigned lane : {0, 16}) {
    _mm512_store_si512(&results[lane],
                       _mm512_permutex2var_epi32(low, _mm512_load_si512(&sources[lane]), high));
  }
}
#endif

template <VectorUnit Unit>
[[gnu::always_inline]] inline void permute(const Row& values, const Row& sources, Row& results) {
#if defined(__x86_64__)
  if constexpr (Unit == VectorUnit::avx512) return permute_avx512(values, sources, results);
#endif
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    const auto value = [&](unsigned i) { return values[sources[lane + i]]; };
    reinterpret_cast<Eight&>(results[lane]) =
        Eight{value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)};
  }
}

// The usual case, in which the lanes are together and read defined values from one another.
template <VectorUnit Unit, u32 Way>
[[gnu::always_inline]] inline void run_shuffle(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  const RowFile& registers = warp.registers;
  const LaneMask tainted = registers.tainted(op.in[0].row) & warp.lanes;
  const LaneMask doubts =
      (registers.tainted(op.in[1].row) | registers.tainted(op.in[2].row)) & warp.lanes;
  const bool is_whole = meets_whole_warp(warp, op);
  Row groups;
  if (((tainted | doubts) != 0 && !warp.grid().sampling) ||
      (!is_whole && !find_groups(warp, op, groups)))
    return meet(warp, op);
  Row sources, in_range, results;
  const Row &values = registers.rows()[op.in[0].row], &b = registers.rows()[op.in[1].row],
            &bounds = registers.rows()[op.in[2].row];
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const Source source = source_of(Way, lane, b[lane], bounds[lane]);
    sources[lane] = source.lane;
    in_range[lane] = source.in_range;
  }
  for (const unsigned lane : EachLane(is_whole ? 0 : warp.lanes)) {
    if (!has_lane(groups[lane], sources[lane])) return meet(warp, op);
  }
  permute<Unit>(values, sources, results);
  is_whole ? announce_collective(warp, op, kAllLanes) : announce_collectives(warp, op, groups);
  for (std::size_t i = 0; i < op.out.size(); ++i) {
    warp.write_row<Unit>(op.out[i].row, i == 0 ? results : in_range);
    warp.registers.tainted()[op.out[i].row] &= ~warp.lanes;
  }
  if ((tainted | doubts) != 0) taint_results(warp, op, tainted, doubts, sources);
}

template <u32 Way>
Handler shuffle_handler() {
  return best_clone([](auto unit) { return &run_shuffle<unit(), Way>; });
}

const std::array kRunShuffle = {shuffle_handler<up>(), shuffle_handler<down>(),
                                shuffle_handler<butterfly>(), shuffle_handler<indexed>()};

bool decode_shfl(Decoder& d) {
  const auto direction = d.take_one_of({"up", "down", "bfly", "idx"});
  if (!direction || !d.take("b32")) return false;
  const ptx::Operand& out = d.operand(0);
  const Outputs outputs =
      out.kind == ptx::Operand::Kind::pair
          ? Outputs{d.destination(out.elements[0], 32), d.destination(out.elements[1], 1)}
          : Outputs{d.destination(out, 32)};
  Op op = collective_op(shuffle, outputs, {d.source(1, 32), d.source(2, 32), d.source(3, 32)},
                        d.take("sync") ? d.source(4, 32) : Reg{}, *direction);
  op.run = kRunShuffle[*direction];
  op.ignores_mask_in_lockstep = true;
  d.emit(op);
  return true;
}

enum Question : u8 { all, any, uniform, ballot };

void vote(WarpCollective& collective) {
  LaneMask yes = 0, unsure = 0;
  Origin origin = 0;
  for (const unsigned lane : EachLane(collective.lanes)) {
    const Value& predicate = collective.in[0][lane];
    if (predicate.bits != 0) yes |= lane_bit(lane);
    if (predicate.undefined == 0) continue;
    unsure |= lane_bit(lane);
    origin = predicate.origin;
  }
  const bool surely_some = (yes & ~unsure) != 0;
  const bool surely_not_all = (collective.lanes & ~yes & ~unsure) != 0;
  const std::array<Value, 4> answers = {
      {{yes == collective.lanes, unsure != 0 && !surely_not_all, origin},
       {yes != 0, unsure != 0 && !surely_some, origin},
       {yes == 0 || yes == collective.lanes, unsure != 0 && !(surely_some && surely_not_all),
        origin},
       {yes, unsure, origin}}};
  collective.out[0].fill(answers[collective.mode]);
}

// The usual case, in which the lanes are together and their predicates defined.
void run_vote(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  Row groups;
  if ((warp.registers.tainted(op.in[0].row) & warp.lanes) != 0 || !find_groups(warp, op, groups) ||
      groups[first_lane(warp.lanes)] != warp.lanes)
    return meet(warp, op);
  announce_collectives(warp, op, groups);
  const LaneMask yes = true_lanes(warp.registers.rows()[op.in[0].row]) & warp.lanes;
  const std::array<u32, 4> answers = {yes == warp.lanes, yes != 0, yes == 0 || yes == warp.lanes,
                                      yes};
  warp.registers.fill(op.out[0], warp.lanes, answers[op.mode]);
}

bool decode_vote(Decoder& d) {
  const auto question = d.take_one_of({"all", "any", "uni", "ballot"});
  if (!question || !d.take(question == ballot ? "b32" : "pred")) return false;
  Op op = collective_op(vote, {d.destination(0)}, {d.source(1, 1)},
                        d.take("sync") ? d.source(2, 32) : Reg{}, *question);
  op.run = run_vote;
  d.emit(op);
  return true;
}

}  // namespace
}  // namespace shuffles

void add_warp_family(InstructionSet& set) {
  set.add("shfl", shuffles::decode_shfl);
  set.add("vote", shuffles::decode_vote);
}

}  // namespace assay::emulator
