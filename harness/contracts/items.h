#pragma once

#include "harness/contracts/contract.h"

// How the items of a batch lie in its buffers, and what they cost.
namespace assay {

// The batch size, or 1 if a call is one item.
std::uint64_t item_count(const Contract& contract, const Sizes& sizes);

// The size that counts a call's independent pieces of work: items or nonces. Null if there is none.
const SizeArgument* width_argument(const Contract& contract);
std::uint64_t call_width(const Contract& contract, const Sizes& sizes);

std::uint64_t buffer_bytes(const Contract& contract, const BufferArgument& buffer,
                           const Sizes& sizes);

std::uint64_t input_bytes_of_item(const Contract& contract, const Sizes& sizes);

// The bytes of one item in all the buffers together.
double item_footprint(const Contract& contract, const Sizes& sizes);

// The same for all the items, and the bytes of a plain kernel's working memory for them.
double call_footprint(const Contract& contract, const Sizes& sizes);
double call_scratch(const Contract& contract, const Sizes& sizes);

double call_cost(const Contract& contract, const Sizes& sizes);

// One item of an Item that holds a whole batch.
Item item_at(const Contract& contract, const Item& batch, std::uint64_t index);

// From each item's outputs back to back, to one buffer for each output. Throws UsageError if there
// are too few bytes.
std::vector<Bytes> split_outputs(const Contract& contract, const Sizes& sizes, Bytes answers);

}  // namespace assay
