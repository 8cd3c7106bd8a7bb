#include "harness/contracts/items.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay {

std::uint64_t item_count(const Contract& contract, const Sizes& sizes) {
  return contract.batch.empty() ? 1 : sizes.at(contract.batch);
}

const SizeArgument* width_argument(const Contract& contract) {
  return contract.first_size(SizeKind::batch);
}

std::uint64_t call_width(const Contract& contract, const Sizes& sizes) {
  const SizeArgument* width = width_argument(contract);
  return width == nullptr ? 1 : sizes.at(width->name);
}

std::uint64_t buffer_bytes(const Contract& contract, const BufferArgument& buffer,
                           const Sizes& sizes) {
  return saturating_product(buffer.item_bytes(sizes), item_count(contract, sizes));
}

std::uint64_t input_bytes_of_item(const Contract& contract, const Sizes& sizes) {
  std::uint64_t bytes = 0;
  for (const BufferArgument* input : contract.inputs()) bytes += input->item_bytes(sizes);
  return bytes;
}

double item_footprint(const Contract& contract, const Sizes& sizes) {
  double bytes = 0;
  for (const Argument& argument : contract.arguments) {
    if (const BufferArgument* buffer = argument.as_buffer())
      bytes += double(buffer->item_bytes(sizes));
  }
  return bytes;
}

double call_footprint(const Contract& contract, const Sizes& sizes) {
  return item_footprint(contract, sizes) * double(item_count(contract, sizes));
}

double call_scratch(const Contract& contract, const Sizes& sizes) {
  if (!contract.scratch_bytes) return 0;
  return contract.scratch_bytes(sizes) * std::max(32.0, double(call_width(contract, sizes)));
}

double call_cost(const Contract& contract, const Sizes& sizes) {
  return contract.cost(sizes) * double(call_width(contract, sizes));
}

Item item_at(const Contract& contract, const Item& batch, std::uint64_t index) {
  Item item{.sizes = batch.sizes};
  if (!contract.batch.empty()) item.sizes[contract.batch] = 1;
  for (const auto& [name, bytes] : batch.inputs) {
    const std::uint64_t size = contract.find_buffer(name)->item_bytes(batch.sizes);
    const ByteView part = ByteView(bytes).subspan(index * size, size);
    item.inputs[name].assign(part.begin(), part.end());
  }
  return item;
}

std::vector<Bytes> split_outputs(const Contract& contract, const Sizes& sizes, Bytes answers) {
  const std::vector<const BufferArgument*> arguments = contract.outputs();
  std::vector<Bytes> outputs(arguments.size());
  std::uint64_t total = answers.size();
  if (contract.searched == nullptr) {
    total = 0;
    for (const BufferArgument* output : arguments) total += buffer_bytes(contract, *output, sizes);
  }
  if (answers.size() < total) {
    throw UsageError(fmt::format("the answer for {} with {} has {} bytes, and needs {}",
                                 contract.name, describe(contract, sizes), answers.size(), total));
  }
  answers.resize(total);
  if (outputs.size() == 1) {
    outputs[0] = std::move(answers);
    return outputs;
  }
  for (auto next = answers.begin(); next != answers.end();) {
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const auto end = next + arguments[k]->item_bytes(sizes);
      outputs[k].insert(outputs[k].end(), next, end);
      next = end;
    }
  }
  return outputs;
}

}  // namespace assay
