#include "harness/emulator/access.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace synchronisation {
namespace {

bool decode_barrier(Decoder& d) {
  using Action = BarrierForm::Action;
  if (d.take("warp")) {
    d.collective(nullptr, {}, {}, d.source(0, 32));
    return d.take("sync");
  }
  d.take("cta");
  BarrierForm form{.aligned = d.take("aligned") || d.instruction().opcode == "bar"};
  Op op{.run = arrive_at_barrier};
  std::span<const ptx::Operand> operands = d.instruction().operands;
  Reg predicate;
  if (d.take("red")) {
    const auto reduction = d.take_one_of({"popc", "and", "or"});
    if (!reduction || !d.take(reduction == 0U ? "u32" : "pred") || operands.size() < 3)
      return false;
    form.action = std::array{Action::count, Action::all, Action::any}[*reduction];
    op.out = {d.destination(0)};
    predicate = d.source(operands.back(), 1);
    operands = operands.subspan(1, operands.size() - 2);
  } else if (d.take("arrive")) {
    form.action = Action::arrive;
  } else if (!d.take("sync")) {
    return false;
  }
  if (operands.empty()) return false;
  op.in = {d.source(operands[0], 32),
           operands.size() > 1 ? d.source(operands[1], 32) : d.constant(0), predicate};
  op.mode = std::bit_cast<u32>(form);
  d.emit(op);
  return true;
}

void run_fence(Warp& plain_warp, const Op& op) {
  const RunningWarp& warp = running(plain_warp);
  warp.grid().announce(&Observer::fenced,
                       FenceEvent{warp.event(warp.lanes), static_cast<Order>(op.mode),
                                  static_cast<Scope>(op.immediate)});
}

bool emit_fence(Decoder& d, Order order, std::optional<Scope> scope) {
  if (!scope || order == Order::relaxed) return false;
  d.emit(
      {.run = run_fence, .mode = static_cast<u32>(order), .immediate = static_cast<u64>(*scope)});
  return true;
}

bool decode_membar(Decoder& d) {
  return emit_fence(d, Order::sequential, d.take("gl") ? Scope::device : take_scope(d));
}

bool decode_fence(Decoder& d) {
  const Order order =
      d.take("sc") ? Order::sequential : take_order(d).value_or(Order::acquire_release);
  return emit_fence(d, order, take_scope(d));
}

}  // namespace
}  // namespace synchronisation

void add_barrier_family(InstructionSet& set) {
  set.add("bar", synchronisation::decode_barrier);
  set.add("barrier", synchronisation::decode_barrier);
  set.add("membar", synchronisation::decode_membar);
  set.add("fence", synchronisation::decode_fence);
}

}  // namespace assay::emulator
