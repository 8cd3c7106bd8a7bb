#include <fmt/core.h>

#include <algorithm>

#include "harness/symbolic/block.h"

namespace assay::symbolic {
namespace {

std::span<Cell> cells_of_variable(Path& path, const Operand& variable) {
  return local_cells(path, (path.stack.size() << kFrameBits) + variable.number, variable.index);
}

}  // namespace

std::vector<Cell> Block::take_passed(Path& path, const Operand& from) {
  if (from.kind == Operand::Kind::in_frame) {
    const std::span<Cell> cells = cells_of_variable(path, from);
    return {cells.begin(), cells.end()};
  }
  std::vector<Cell> cells((from.bits + 7) / 8);
  put_value(resize(read(path, from), 8 * cells.size()), cells);
  return cells;
}

void Block::give_passed(Path& path, const Operand& to, std::vector<Cell> cells) {
  const bool is_variable = to.kind == Operand::Kind::in_frame;
  cells.resize(is_variable ? to.index : (to.bits + 7) / 8);
  if (!is_variable) return write(path, to, value_in(machine_.graph, cells));
  std::ranges::copy(cells, cells_of_variable(path, to).begin());
}

bool Block::call_built_in(Path& path, const Op& op, const ptx::Function& callee) {
  terms::Graph& graph = machine_.graph;
  std::vector<Cell> result;
  if (callee.name == machine_.wide_remainder || callee.name == machine_.wide_quotient) {
    std::vector<Cell> first = take_passed(path, op.in.at(1)),
                      second = take_passed(path, op.in.at(2));
    const Value a = value_in(graph, first), b = value_in(graph, second);
    result.resize(16);
    put_value(callee.name == machine_.wide_remainder ? a % b : a / b, result);
  } else if (callee.has_body) {
    return false;
  } else if (callee.name == "__assertfail") {
    throw Refusal("an assertion fails");
  } else if (callee.name != "vprintf") {
    throw Refusal(fmt::format("a proof has no meaning for {}()", ptx::source_name(callee.name)));
  }
  if (!op.out.empty()) give_passed(path, op.out[0], std::move(result));
  path.frame().next = op.targets[0];
  return true;
}

void Block::call(Path& path, const Op& op) {
  constexpr std::size_t kDeepest = 200;
  const std::uint64_t address = known(path, op.in[0], "which function is called");
  const std::uint64_t index = (address - kFunctionWindow) / 16;
  if (index >= module_.parsed.functions.size() || address != function_address(index))
    throw Refusal("a call goes to no function");
  if (call_built_in(path, op, module_.parsed.functions[index])) return;
  if (path.stack.size() == kDeepest) throw OutOfBudget("calls nest too deeply");
  const Routine& callee = routine_of(module_, index, machine_.lines);
  if (callee.parameters.size() + 1 != op.in.size() || callee.results.size() < op.out.size())
    throw Refusal("a call does not suit its function");
  std::vector<std::vector<Cell>> arguments;
  for (std::size_t i = 1; i < op.in.size(); ++i) arguments.push_back(take_passed(path, op.in[i]));
  path.stack.emplace_back(index, callee);
  for (std::size_t i = 0; i < arguments.size(); ++i)
    give_passed(path, callee.parameters[i], std::move(arguments[i]));
}

void Block::return_to_caller(Path& path) {
  std::vector<std::vector<Cell>> results;
  for (const Operand& result : path.frame().routine->results)
    results.push_back(take_passed(path, result));
  path.stack.pop_back();
  const Op& op = path.op();
  for (std::size_t i = 0; i < op.out.size(); ++i)
    give_passed(path, op.out[i], std::move(results[i]));
  path.frame().next = op.targets[0];
}

}  // namespace assay::symbolic
