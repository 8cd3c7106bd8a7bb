// A case's bytes. An item depends only on the seed, the argument and its own index, so a case can
// lose items or length and keep the rest.
#include <fmt/core.h>

#include <algorithm>

#include "harness/contracts/cases.h"
#include "harness/contracts/items.h"
#include "reference/words.h"

namespace assay {
namespace {

// Word by word, values at which carries, signs and masks go wrong.
void make_extreme_words(std::span<std::uint8_t> bytes) {
  constexpr std::uint32_t kWords[] = {0,          1,          0x7fffffff, 0x80000000,
                                      0xffffffff, 0xffffffff, 0xffff,     0xffff0000};
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i, word >>= 8) {
    if (i % 4 == 0) word = kWords[bytes[i] % std::size(kWords)];
    bytes[i] = std::uint8_t(word);
  }
}

void apply_fill(std::span<std::uint8_t> bytes, Fill fill, std::uint64_t index) {
  switch (fill) {
    case Fill::random:
    case Fill::distinct:
      return;
    case Fill::zeros:
    case Fill::ones:
      std::ranges::fill(bytes, fill == Fill::ones ? 0xff : 0);
      return;
    case Fill::high_bits:
      for (std::uint8_t& byte : bytes) byte |= 0x80;
      return;
    case Fill::counting:
      for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = std::uint8_t(index + i);
      return;
    case Fill::extremes:
      // The other fills ride along, since a costly hash can afford only one such case.
      constexpr Fill kRiders[] = {Fill::ones, Fill::zeros, Fill::high_bits};
      if (index >= 1 && index <= std::size(kRiders))
        return apply_fill(bytes, kRiders[index - 1], index);
      return make_extreme_words(bytes);
  }
}

// An item's inputs are one run of bytes, in the order of the arguments.
Bytes distinct_bytes(const Contract& contract, const Case& test_case, const BufferArgument& input,
                     std::uint64_t first, std::uint64_t items) {
  const std::uint64_t size = input.item_bytes(test_case.sizes);
  const auto bits =
      unsigned(8 * std::min<std::uint64_t>(input_bytes_of_item(contract, test_case.sizes), 8));
  std::uint64_t offset = 0;
  for (const BufferArgument* earlier : contract.inputs()) {
    if (earlier == &input) break;
    offset += earlier->item_bytes(test_case.sizes);
  }
  Bytes bytes = large_bytes(saturating_product(items, size));
  std::uint8_t* next = bytes.data();
  for (std::uint64_t item = first; item < first + items; ++item) {
    for (std::uint64_t at = offset, word = 0; at < offset + size; ++at) {
      if (at == offset || at % 8 == 0) word = distinct_word(test_case.seed + item, at / 8, bits);
      *next++ = std::uint8_t(word >> 8 * (at % 8));
    }
  }
  return bytes;
}

// Items `first` to `first + items` of the pool.
Bytes input_bytes(const Contract& contract, const Case& test_case, const Argument& argument,
                  std::uint64_t first, std::uint64_t items) {
  const BufferArgument& input = *argument.as_buffer();
  const std::uint64_t size = input.item_bytes(test_case.sizes);
  if (const auto given = test_case.inputs.find(input.name); given != test_case.inputs.end()) {
    if (given->second.size() < saturating_product(first + items, size)) {
      throw UsageError(fmt::format("the case's '{}' has too few bytes for {}", input.name,
                                   describe(contract, test_case.sizes)));
    }
    const ByteView part = ByteView(given->second).subspan(first * size, items * size);
    return {part.begin(), part.end()};
  }
  if (test_case.fill == Fill::distinct)
    return distinct_bytes(contract, test_case, input, first, items);
  // The order of the pool uses the case's seed itself. An input's stream goes by its place among
  // all the arguments, sizes included.
  const std::uint64_t stream = derive_seed(~test_case.seed, &argument - contract.arguments.data());
  Bytes bytes = large_bytes(saturating_product(items, size));
  for (std::uint64_t i = 0; i < items && size != 0; ++i) {
    const std::span item = std::span(bytes).subspan(i * size, size);
    Random(derive_seed(stream, first + i)).fill(item);
    apply_fill(item, test_case.fill, first + i);
    if (contract.shape_input && test_case.fill == Fill::random)
      contract.shape_input(item, first + i);
  }
  return bytes;
}

Item items_from(const Contract& contract, const Case& test_case, std::uint64_t first,
                std::uint64_t items) {
  Item batch{.sizes = test_case.sizes};
  if (!contract.batch.empty()) batch.sizes[contract.batch] = items;
  for (const Argument& argument : contract.arguments) {
    if (argument.role() == Role::input)
      batch.inputs[argument.name()] = input_bytes(contract, test_case, argument, first, items);
  }
  if (prepares_inputs(contract) && !test_case.expected)
    contract.reference->prepare(contract, batch);
  return batch;
}

}  // namespace

std::uint64_t batch_size(const Contract& contract, const Case& test_case) {
  return item_count(contract, test_case.sizes);
}

std::uint64_t pool_size(const Contract& contract, const Case& test_case) {
  const std::uint64_t batch = batch_size(contract, test_case);
  return test_case.pool == 0 ? batch : std::min(batch, test_case.pool);
}

Item pool_of(const Contract& contract, const Case& test_case) {
  return items_from(contract, test_case, 0, pool_size(contract, test_case));
}

Call call_of(const Contract& contract, Item batch) {
  Call call{.cost = call_cost(contract, batch.sizes)};
  for (const Argument& argument : contract.arguments) {
    CallArgument& passed =
        call.arguments.emplace_back(CallArgument{argument.name(), argument.role()});
    const BufferArgument* buffer = argument.as_buffer();
    if (buffer == nullptr) {
      passed.value = batch.sizes.at(argument.name());
      continue;
    }
    passed.value = buffer_bytes(contract, *buffer, batch.sizes);
    passed.item_bytes = buffer->item_bytes(batch.sizes);
    if (buffer->role == Role::input) {
      passed.data = std::move(batch.inputs.at(buffer->name));
    } else {
      passed.counted = contract.searched != nullptr;
    }
  }
  return call;
}

Call make_call(const Contract& contract, const Case& test_case) {
  validate_sizes(contract, test_case.sizes);
  Call call = call_of(contract, {test_case.sizes, pool_of(contract, test_case).inputs});
  call.seed = test_case.seed;
  call.sample_blocks = test_case.sample_blocks;
  for (CallArgument& argument : call.arguments) {
    if (const auto offset = test_case.offsets.find(argument.name);
        offset != test_case.offsets.end())
      argument.offset = offset->second;
  }
  return call;
}

Item item_of(const Contract& contract, const Case& test_case, std::uint64_t index) {
  return items_from(contract, test_case, index, 1);
}

std::vector<Item> items_of(const Contract& contract, const Case& test_case) {
  std::vector<Item> items(pool_size(contract, test_case));
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = item_of(contract, test_case, i);
  return items;
}

Case known_answer(const Contract& contract, const Item& item, const std::vector<Bytes>& outputs,
                  std::string purpose) {
  const std::uint64_t items = item_count(contract, item.sizes);
  Bytes expected;
  for (std::uint64_t i = 0; i < items; ++i) {
    for (const ByteView output : outputs) {
      const std::size_t size = output.size() / items;
      reference::append(expected, output.subspan(i * size, size));
    }
  }
  return {.purpose = std::move(purpose),
          .sizes = item.sizes,
          .pool = items,
          .inputs = item.inputs,
          .expected = std::move(expected)};
}

}  // namespace assay
