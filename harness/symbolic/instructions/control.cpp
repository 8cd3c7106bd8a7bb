#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

// A target is an instruction until the function's ops are put in order.
void add_target(Decoder& d, const ptx::Operand& label) {
  d.require(label.kind == ptx::Operand::Kind::label);
  d.op.targets.push_back(label.index);
}

void decode_bra(Decoder& d) {
  d.op.kind = Op::Kind::jump;
  d.take("uni");
  add_target(d, d.operand(0));
}

void decode_brx(Decoder& d) {
  d.op.kind = Op::Kind::jump_table;
  d.take("uni");
  d.require(d.take("idx") && !d.operand(1).elements.empty());
  d.read(d.operand(0), 32);
  for (const ptx::Operand& label : d.operand(1).elements) add_target(d, label);
}

void decode_call(Decoder& d) {
  d.op.kind = Op::Kind::call;
  d.take("uni");
  const auto passed = [&](const ptx::Operand& given) {
    return d.resolve(given, given.kind == ptx::Operand::Kind::reg ? 0 : 64);
  };
  const std::size_t callee = d.operand(0).kind == ptx::Operand::Kind::list ? 1 : 0;
  if (callee == 1) {
    for (const ptx::Operand& result : d.operand(0).elements) d.op.out.push_back(passed(result));
  }
  d.read(d.operand(callee), 64);
  if (d.operand_count() == callee + 1) return;
  for (const ptx::Operand& argument : d.operand(callee + 1).elements)
    d.op.in.push_back(passed(argument));
}

template <Op::Kind Leaves>
void decode_way_out(Decoder& d) {
  d.op.kind = Leaves;
  d.take("uni");
}

void decode_trap(Decoder& /*decoder*/) { throw Refusal("the code traps"); }

void decode_barrier(Decoder& d) {
  if (d.take("warp")) {
    d.op.kind = Op::Kind::collective;
    d.op.has_mask = d.take("sync");
    return d.read(d.operand(0), 32);
  }
  d.op.kind = Op::Kind::barrier;
  d.take("cta");
  d.take("aligned");
  const bool reduces = d.take("red");
  d.op.barrier = static_cast<Op::Barrier>(d.choose({"sync", "arrive", "popc", "and", "or"}));
  if (reduces) d.write(d.operand(0), bits_of(d.take_type()));
  const std::size_t first = reduces ? 1 : 0;
  d.read(d.operand(first), 32);
  const bool has_count = d.operand_count() == 2 * first + 2;
  has_count ? d.read(d.operand(first + 1), 32) : d.read_number(0, 32);
  if (reduces) d.read(d.operand(d.operand_count() - 1), 1);
}

}  // namespace

void add_control(InstructionSet& set) {
  set.insert({{"bra", decode_bra},
              {"brx", decode_brx},
              {"call", decode_call},
              {"ret", decode_way_out<Op::Kind::finish>},
              {"exit", decode_way_out<Op::Kind::exit>},
              {"trap", decode_trap},
              {"brkpt", decode_trap},
              {"bar", decode_barrier},
              {"barrier", decode_barrier}});
}

}  // namespace assay::symbolic
