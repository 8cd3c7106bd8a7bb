#include <algorithm>

#include "harness/contracts/cases/candidates.h"

namespace assay {
namespace {

const Purpose kBlockEdge = {Fault::final_block_boundary, "a length at or near the end of a block"};
const Purpose kTileEdge = {Fault::tile_boundary, "a length at or near the end of a warp or a tile"};

void add_values(Candidates& candidates, Priority priority, const Purpose& purpose,
                const SizeArgument& size, const std::vector<std::uint64_t>& values) {
  for (const std::uint64_t value : values)
    candidates.add({priority, purpose, {{size.name, value}}, size.name});
}

// Every length through two blocks and a byte. Several lengths go through theirs in the same cases,
// in unrelated orders, which costs no more than the longest alone and tries more pairs.
void sweep_lengths(Candidates& candidates, const std::vector<const SizeArgument*>& lengths) {
  std::vector<std::vector<std::uint64_t>> sweeps;
  std::size_t longest = 0;
  for (const SizeArgument* length : lengths) {
    const std::uint64_t blocks = candidates.depth() == Depth::deep ? 4 : 2;
    const std::uint64_t end = blocks * length->block + 2;
    auto values =
        candidates.space().first_values(*length, end - std::min(length->domain.min, length->block));
    for (std::size_t i = values.size(); i > 1 && !sweeps.empty(); --i) {
      std::swap(values[i - 1], values[candidates.random().below(i)]);
    }
    if (values.empty()) return;
    longest = std::max(longest, values.size());
    sweeps.push_back(std::move(values));
  }
  for (std::size_t i = 0; i < longest; ++i) {
    Sizes sizes;
    for (std::size_t k = 0; k < lengths.size(); ++k)
      sizes[lengths[k]->name] = sweeps[k][i % sweeps[k].size()];
    candidates.add({kStandard,
                    {Fault::final_block_boundary, "every length through two blocks and a byte"},
                    sizes,
                    lengths.front()->name});
  }
}

// An empty message with a key, a full block with none, and so on.
void pair_lengths(Candidates& candidates, const SizeArgument& a, const SizeArgument& b) {
  for (const std::uint64_t value_a : {a.domain.min, a.domain.min + 1, a.block, 2 * a.block}) {
    for (const std::uint64_t value_b : {b.domain.min, b.domain.min + 1, b.block, 2 * b.block}) {
      const bool both_least = value_a == a.domain.min && value_b == b.domain.min;
      candidates.add({both_least ? kQuick : kStandard,
                      {Fault::final_block_boundary, "two lengths at their edges together"},
                      {{a.name, value_a}, {b.name, value_b}},
                      a.name});
    }
  }
}

}  // namespace

void propose_length_edges(Candidates& candidates) {
  const std::vector<const SizeArgument*> lengths = candidates.sizes_of(SizeKind::length);
  for (const SizeArgument* length : lengths) {
    const std::uint64_t block = length->block;
    // Merkle-Damgard padding needs an eighth of a block for the length.
    add_values(candidates, kQuick, kBlockEdge, *length,
               {0, block, 2 * block + 1, 3, block - block / 8, block - 1, block + 1, 2 * block});
  }
  sweep_lengths(candidates, lengths);
  for (std::size_t a = 0; a < lengths.size(); ++a) {
    for (std::size_t b = a + 1; b < lengths.size(); ++b)
      pair_lengths(candidates, *lengths[a], *lengths[b]);
  }
  for (const SizeArgument* length : lengths) {
    add_values(candidates, kStandard, {Fault::narrow_length, "a length near 256"}, *length,
               {255, 256, 257});
    add_values(candidates, kStandard,
               {Fault::final_block_boundary, "an end of the allowed lengths"}, *length,
               candidates.space().ends(*length));
  }
}

void propose_element_edges(Candidates& candidates) {
  for (const SizeArgument* size : candidates.sizes_of(SizeKind::elements)) {
    add_values(candidates, kQuickThenForced, kTileEdge, *size, {2 * 1024 + 3, 1});
    add_values(candidates, kQuick, kTileEdge, *size, {32, 257, 1024, 9 * 1024 + 5});
    add_values(
        candidates, kStandard, kTileEdge, *size,
        candidates.space().first_values(*size, candidates.depth() == Depth::deep ? 1100 : 9));
    for (std::uint64_t edge = 16; edge <= 1 << 14; edge *= 2) {
      add_values(candidates, kStandard, kTileEdge, *size,
                 {edge - 1, edge, edge + 1, edge + edge / 2});
    }
    // Kernels for a single array often take a path of their own.
    for (const std::uint64_t value : {1, 33, 1024, 4099, 32768}) {
      Sizes sizes = {{size->name, value}};
      if (!candidates.contract().batch.empty()) sizes[candidates.contract().batch] = 1;
      candidates.add({kStandard, kTileEdge, sizes, size->name});
    }
    add_values(candidates, kStandard, {Fault::tile_boundary, "an end of the allowed lengths"},
               *size, candidates.space().ends(*size));
  }
}

void propose_parameters(Candidates& candidates) {
  const Purpose kPurpose = {Fault::hard_coded_parameter, "one parameter varied alone"};
  for (const SizeArgument* size : candidates.sizes_of(SizeKind::parameter)) {
    const std::uint64_t home = size->default_value.value_or(size->usual);
    add_values(candidates, kQuick, kPurpose, *size, candidates.space().first_values(*size, 2));
    add_values(candidates, kStandardForced, kPurpose, *size, {home});
    add_values(candidates, kStandard, kPurpose, *size, {2 * home});
    add_values(candidates, kStandard, kPurpose, *size, candidates.space().first_values(*size, 10));
    add_values(candidates, kStandard, kPurpose, *size, {33, 257, 4 * home});
    add_values(candidates, kStandard, kPurpose, *size, candidates.space().ends(*size));
    add_values(candidates, kDeep, {Fault::narrow_length, "a parameter past 16 bits"}, *size,
               {8 * home, 65536, 65537});
  }
}

void propose_fills(Candidates& candidates) {
  const Contract& contract = candidates.contract();
  if (contract.searched != nullptr) return;  // its cases choose their own targets
  const std::pair<Fill, Purpose> fills[] = {
      {Fill::ones, {Fault::sign_extension, "every byte is 0xff"}},
      {Fill::high_bits, {Fault::sign_extension, "every byte has its top bit set"}},
      {Fill::zeros, {Fault::uninitialised_global, "every byte is zero"}},
      {Fill::counting, {Fault::byte_order, "the bytes count upward"}},
      {Fill::extremes, {Fault::carry, "words at the ends of their range"}}};
  // Scratchpads are often laid out in groups of eight, so these end where other batches do not.
  std::uint64_t width = 26;
  for (const auto& [fill, purpose] : fills) {
    Sizes sizes = candidates.default_parameters();
    if (contract.scratch_bytes && !contract.batch.empty()) sizes[contract.batch] = width++;
    candidates.add({kStandard, purpose, sizes, "", fill});
    if (fill != Fill::ones && fill != Fill::extremes) continue;
    for (const SizeArgument* length : candidates.sizes_of(SizeKind::length)) {
      for (const std::uint64_t past : {1, 2, 3}) {
        candidates.add(
            {kStandard, purpose, {{length->name, length->block + past}}, length->name, fill});
      }
    }
    for (const SizeArgument* size : candidates.sizes_of(SizeKind::elements)) {
      candidates.add({kStandard, purpose, {{size->name, 9 * 1024 + 5}}, size->name, fill});
    }
  }
}

void propose_random(Candidates& candidates, std::uint64_t count, unsigned reach) {
  Random& random = candidates.random();
  // Each order of magnitude is as likely as the next.
  const auto draw = [&](unsigned bits) {
    return random.below(std::uint64_t{2} << random.below(bits));
  };
  for (std::uint64_t i = 0; i < count; ++i) {
    Sizes sizes;
    const auto draw_each = [&](SizeKind kind, unsigned bits) {
      for (const SizeArgument* size : candidates.sizes_of(kind)) {
        const std::uint64_t first = candidates.space().at_least(*size, 0).value_or(0);
        const std::uint64_t span =
            candidates.space().at_most(*size, kUnbounded).value_or(first) - first;
        const bool narrow = span < std::uint64_t{1} << bits;
        sizes[size->name] = first + (narrow ? random.below(span + 1) : draw(bits));
      }
    };
    draw_each(SizeKind::batch, reach - 1);
    draw_each(SizeKind::length, reach);
    draw_each(SizeKind::elements, reach + 4);
    draw_each(SizeKind::parameter, reach - 4);
    // A `finish` keeps a case whose sizes repeat: its data are still new.
    candidates.add({.priority = kQuick,
                    .purpose = {Fault::random, "seeded sizes and data"},
                    .sizes = sizes,
                    .finish = [](Case&) {}});
  }
}

}  // namespace assay
