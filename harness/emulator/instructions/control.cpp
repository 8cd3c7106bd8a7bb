#include "harness/emulator/access.h"
#include "harness/emulator/decode/builder.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/run/running_warp.h"

// A target is the index of an instruction here; the function's builder does the rest.
namespace assay::emulator {
namespace control {
namespace {

using enum ptx::Operand::Kind;

u32 label_of(Decoder& d, const ptx::Operand& operand) {
  if (operand.kind != label) d.refuse("it has no such label");
  return operand.index;
}

bool decode_bra(Decoder& d) {
  d.take("uni");
  d.emit({.flow = Op::Flow::jump, .target = label_of(d, d.operand(0))});
  return true;
}

bool decode_brx(Decoder& d) {
  d.take("uni");
  if (!d.take("idx") || d.operand(1).kind != targets) return false;
  std::vector<u32> table;
  for (const ptx::Operand& entry : d.operand(1).elements) table.push_back(label_of(d, entry));
  auto& tables = d.builder().parent.program.jump_tables;
  d.emit(
      {.in = {d.source(0, 32)}, .mode = static_cast<u32>(tables.size()), .flow = Op::Flow::table});
  tables.push_back(std::move(table));
  return true;
}

bool decode_leave(Decoder& d) {
  d.take("uni");
  d.emit({.mode = d.instruction().opcode == "exit", .flow = Op::Flow::leave});
  return true;
}

// Moves a built-in function's argument out of its .param variable, or its result in.
void transfer_parameter(Decoder& d, const ptx::Operand& parameter, Reg reg, bool is_result) {
  d.emit(local_transfer(d.builder().locate(parameter.index).second, reg, is_result));
}

void call_built_in(Decoder& d, const std::string& name, std::span<const ptx::Operand> results,
                   std::span<const ptx::Operand> arguments) {
  const auto known = instruction_set().functions.find(name);
  if (known == instruction_set().functions.end() || results.size() > 1 || arguments.size() > 8) {
    d.refuse("it has no function " + ptx::source_name(name));
  }
  const auto register_for = [&](const ptx::Operand& parameter) {
    return d.temporary(d.builder().parameter_slot(parameter).words == 1 ? 32 : 64);
  };
  Inputs in;
  for (const ptx::Operand& argument : arguments) {
    in.push_back(register_for(argument));
    transfer_parameter(d, argument, in[in.size() - 1], false);
  }
  const Reg result = results.empty() ? Reg{} : register_for(results.front());
  known->second(d, result, in);
  if (result) transfer_parameter(d, results.front(), result, true);
}

bool decode_call(Decoder& d) {
  d.take("uni");
  std::size_t next = 0;
  const auto take_list = [&]() -> std::span<const ptx::Operand> {
    if (next == d.operand_count() || d.operand(next).kind != list) return {};
    return d.operand(next++).elements;
  };
  const std::span<const ptx::Operand> results = take_list();
  const ptx::Operand& callee = d.operand(next++);
  const std::span<const ptx::Operand> arguments = take_list();
  if (callee.kind == function && !d.module().functions[callee.index].has_body) {
    call_built_in(d, d.module().functions[callee.index].name, results, arguments);
    return true;
  }

  FunctionBuilder& builder = d.builder();
  CallSite site;
  for (const auto& argument : arguments)
    site.signature.parameters.push_back(builder.parameter_slot(argument));
  for (const auto& result : results)
    site.signature.results.push_back(builder.parameter_slot(result));
  Op op{.flow = Op::Flow::call};
  if (callee.kind != function) {
    op.in = {d.source(callee, 64)};
    builder.parent.add_functions_with_addresses();
  } else if (d.module().functions[callee.index].is_kernel) {
    return false;
  } else {
    site.routine = builder.call_target(callee.index);
  }
  op.mode = static_cast<u32>(builder.parent.program.calls.size());
  builder.parent.program.calls.push_back(std::move(site));
  d.emit(op);
  return true;
}

void run_trap(Warp& warp, const Op& /*op*/) {
  warp.fail(warp.finding(Kind::crash, warp.describe(first_lane(warp.lanes)) + " traps",
                         "The kernel called __trap(), or reached code that the compiler took to "
                         "be unreachable."));
}

bool decode_trap(Decoder& d) {
  d.emit({.run = run_trap});
  return true;
}

void run_sleep(Warp& warp, const Op& /*op*/) { running(warp).end_turn(); }

bool decode_nanosleep(Decoder& d) {
  d.emit({.run = run_sleep});
  return d.take("u32");
}

// A launch ends before the next begins, so there is nothing to wait for or to let start.
bool decode_griddepcontrol(Decoder& d) {
  return d.take_one_of({"launch_dependents", "wait"}).has_value();
}

bool decode_pmevent(Decoder& d) {
  d.take("mask");
  return true;
}

}  // namespace
}  // namespace control

void add_control_family(InstructionSet& set) {
  set.add("bra", control::decode_bra);
  set.add("brx", control::decode_brx);
  set.add("ret", control::decode_leave);
  set.add("exit", control::decode_leave);
  set.add("call", control::decode_call);
  set.add("trap", control::decode_trap);
  set.add("brkpt", control::decode_trap);
  set.add("nanosleep", control::decode_nanosleep);
  set.add("griddepcontrol", control::decode_griddepcontrol);
  set.add("pmevent", control::decode_pmevent);
}

}  // namespace assay::emulator
