#include "harness/contracts/contract.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/contracts/items.h"

namespace assay {
namespace {

// Every round of such an item is about 100 MB of stages.
constexpr double kMaxTracedCost = 4e7;

void reject_unknown_operands(const Contract& contract, const Item& item) {
  const auto require = [&](const std::string& name, Role role) {
    const Argument* argument = contract.find(name);
    if (argument != nullptr && argument->role() == role) return;
    std::vector<std::string> names;
    for (const Argument& known : contract.arguments) {
      if (known.role() != Role::output) names.push_back(known.name());
    }
    throw UsageError(fmt::format("{} has no {} '{}'; it takes {}", contract.name,
                                 role == Role::size ? "size" : "input", printable(name),
                                 fmt::join(names, ", ")));
  };
  for (const auto& [name, value] : item.sizes) require(name, Role::size);
  for (const auto& [name, bytes] : item.inputs) require(name, Role::input);
}

void add_missing_operands(const Contract& contract, Item& item) {
  const auto missing = [&](const std::string& name) {
    return UsageError(fmt::format("{} needs a value for '{}'", contract.name, name));
  };
  if (!contract.batch.empty()) item.sizes.try_emplace(contract.batch, 1);
  const std::uint64_t items = std::max<std::uint64_t>(item_count(contract, item.sizes), 1);
  for (const BufferArgument* input : contract.inputs()) {
    if (!input->optional && !item.inputs.contains(input->name)) throw missing(input->name);
    const std::uint64_t bytes = item.inputs[input->name].size();
    if (input->length.empty()) continue;
    const std::uint64_t unit = saturating_product(input->unit_bytes, items);
    if (item.sizes.try_emplace(input->length, bytes / unit).second && bytes % unit != 0) {
      throw InvalidItem(fmt::format("'{}' must be a multiple of {} bytes long, not {}", input->name,
                                    unit, bytes));
    }
  }
  for (const SizeArgument* size : contract.sizes()) {
    if (item.sizes.contains(size->name)) continue;
    if (!size->default_value) throw missing(size->name);
    item.sizes[size->name] = *size->default_value;
  }
}

void check_input_lengths(const Contract& contract, const Item& item) {
  for (const BufferArgument* input : contract.inputs()) {
    const std::uint64_t wanted = buffer_bytes(contract, *input, item.sizes);
    const std::uint64_t given = item.inputs.at(input->name).size();
    if (given == wanted) continue;
    throw InvalidItem(
        fmt::format("'{}' must be {} long, not {}", input->name, counted(wanted, "byte"), given));
  }
}

void check_item_limits(const Contract& contract, const Sizes& sizes) {
  double bytes = contract.scratch_bytes ? contract.scratch_bytes(sizes) : 0;
  for (const BufferArgument* output : contract.outputs()) {
    bytes += double(buffer_bytes(contract, *output, sizes));
  }
  if (bytes > kMaxItemBytes) {
    throw CannotRun(fmt::format(
        "{} with {} needs {:.4g} GiB of memory, and the limit is {:.0f} GiB", contract.name,
        describe(contract, sizes), bytes / (1 << 30), kMaxItemBytes / (1 << 30)));
  }
  if (const double cost = call_cost(contract, sizes); cost > kMaxItemCost) {
    throw CannotRun(fmt::format("{} with {} needs about {:.2g} instructions, and the limit is {:g}",
                                contract.name, describe(contract, sizes), cost, kMaxItemCost));
  }
}

}  // namespace

const Argument* Contract::find(std::string_view argument) const {
  const auto found = std::ranges::find(arguments, argument, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

const BufferArgument* Contract::find_buffer(std::string_view argument) const {
  const Argument* found = find(argument);
  return found == nullptr ? nullptr : found->as_buffer();
}

const SizeArgument* Contract::find_size(std::string_view argument) const {
  const Argument* found = find(argument);
  return found == nullptr ? nullptr : found->as_size();
}

const SizeArgument* Contract::first_size(SizeKind kind) const {
  for (const Argument& argument : arguments) {
    if (const SizeArgument* size = argument.as_size(); size != nullptr && size->kind == kind)
      return size;
  }
  return nullptr;
}

bool Contract::places_nonces(const SizeArgument& size) const {
  return searched != nullptr && (size.name == "first_nonce" || size.name == "swap_nonce");
}

std::vector<const BufferArgument*> Contract::buffers(Role role) const {
  std::vector<const BufferArgument*> found;
  for (const Argument& argument : arguments) {
    const BufferArgument* buffer = argument.as_buffer();
    if (buffer != nullptr && buffer->role == role) found.push_back(buffer);
  }
  return found;
}

std::vector<const SizeArgument*> Contract::sizes() const {
  std::vector<const SizeArgument*> found;
  for (const Argument& argument : arguments) {
    if (const SizeArgument* size = argument.as_size()) found.push_back(size);
  }
  return found;
}

std::string describe(const Contract& contract, const Sizes& sizes) {
  std::string text;
  for (const SizeArgument* size : contract.sizes()) {
    const auto value = sizes.find(size->name);
    if (value == sizes.end()) continue;
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", size->name,
                        format_size(*size, value->second));
  }
  return text;
}

bool follows_from_input(const Contract& contract, std::string_view size) {
  return std::ranges::count(contract.inputs(), size, &BufferArgument::length) != 0;
}

void validate_sizes(const Contract& contract, const Sizes& sizes) {
  for (const SizeArgument* size : contract.sizes()) {
    const auto value = sizes.find(size->name);
    if (value == sizes.end()) {
      throw InvalidItem(fmt::format("{} needs a value for '{}'", contract.name, size->name));
    }
    if (size->domain.contains(value->second)) continue;
    throw InvalidItem(
        fmt::format("{} must be {}, not {}", size->name, describe(size->domain), value->second));
  }
  try {
    if (contract.check) contract.check(sizes);
  } catch (const std::invalid_argument& error) {
    throw InvalidItem(error.what());
  }
}

Item complete_item(const Contract& contract, Item item) {
  reject_unknown_operands(contract, item);
  add_missing_operands(contract, item);
  validate_sizes(contract, item.sizes);
  check_input_lengths(contract, item);
  check_item_limits(contract, item.sizes);
  return item;
}

Answer compute(const Contract& contract, const Item& item, Detail detail) {
  if (!contract.reference) {
    throw CannotRun(fmt::format("{} has no reference: only vectors can judge it", contract.name));
  }
  if (detail == Detail::rounds && builtin_function(contract) != nullptr &&
      call_cost(contract, item.sizes) > kMaxTracedCost) {
    throw CannotRun(fmt::format("{} with {} has too many rounds to list", contract.name,
                                describe(contract, item.sizes)));
  }
  reference::Trace trace(detail);
  std::vector<Bytes> outputs =
      contract.reference->outputs(contract, item, detail == Detail::none ? nullptr : &trace);
  return {.outputs = std::move(outputs), .stages = trace.take()};
}

std::vector<OracleAnswer> ask_oracles(const Contract& contract, const Item& item) {
  std::vector<OracleAnswer> answers;
  if (item_count(contract, item.sizes) != 1) return answers;
  for (const Oracle& oracle : contract.oracles) {
    if (auto output = oracle.answer(item)) answers.push_back({oracle.name, std::move(*output)});
  }
  return answers;
}

}  // namespace assay
