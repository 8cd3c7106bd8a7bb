#include <limits>

#include "harness/emulator/decode/builder.h"

// Lanes that part at a branch must meet again before any code that both paths lead to. So blocks
// are put in a topological order in which each loop is contiguous and ends in its only way back.
namespace assay::emulator {
namespace {

constexpr u32 kUnreached = std::numeric_limits<u32>::max();
using Edges = std::vector<std::vector<u32>>;

std::vector<u32> reverse_postorder(Edges successors) {
  // Taking the last block first keeps the order of the text where the graph leaves a choice.
  for (std::vector<u32>& next : successors) std::ranges::sort(next);
  std::vector<bool> seen(successors.size());
  std::vector<u32> order, path = {0};
  seen[0] = true;
  while (!path.empty()) {
    std::vector<u32>& next = successors[path.back()];
    if (next.empty()) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    if (!seen[next.back()]) path.push_back(next.back());
    seen[next.back()] = true;
    next.pop_back();
  }
  std::ranges::reverse(order);
  return order;
}

// A block's sort key is the rank of each loop's head around it, outermost first, and then its own.
void add_loop_to_keys(u32 head, const Edges& predecessors, const std::vector<u32>& rank,
                      Edges& keys) {
  for (std::vector<u32> pending = {head}; !pending.empty();) {
    const u32 block = pending.back();
    pending.pop_back();
    if (rank[block] < rank[head] || (!keys[block].empty() && keys[block].back() == rank[head])) {
      continue;
    }
    keys[block].push_back(rank[head]);
    pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
  }
}

}  // namespace

void order_blocks(std::vector<BasicBlock>& blocks, Program& program) {
  Edges successors, predecessors(blocks.size()), keys(blocks.size());
  for (const BasicBlock& block : blocks) successors.push_back(program.successors(block.back()));
  const std::vector<u32> reached = reverse_postorder(successors);
  std::vector<u32> rank(blocks.size(), kUnreached);
  for (u32 i = 0; i < reached.size(); ++i) {
    rank[reached[i]] = i;
    for (const u32 next : successors[reached[i]]) predecessors[next].push_back(reached[i]);
  }

  std::vector<u32> order = reached;
  for (const u32 head : reached) {
    std::vector<u32> tails = predecessors[head];
    std::erase_if(tails, [&](u32 block) { return rank[block] < rank[head]; });
    if (tails.empty()) continue;
    add_loop_to_keys(head, predecessors, rank, keys);
    const auto latch = static_cast<u32>(blocks.size());
    const Op& back = blocks[tails.back()].back();
    blocks.push_back({Op{.flow = Op::Flow::loop,
                         .in_toolkit = back.in_toolkit,
                         .instruction = back.instruction,
                         .target = head}});
    keys.push_back(keys[head]);
    rank.push_back(kUnreached);
    order.push_back(latch);
    for (const u32 tail : tails) {
      retarget(blocks[tail].back(), program, [&](u32 to) { return to == head ? latch : to; });
    }
  }

  for (const u32 block : order) keys[block].push_back(rank[block]);
  std::ranges::sort(order, [&](u32 a, u32 b) { return keys[a] < keys[b]; });
  std::vector<u32> place(blocks.size());
  for (u32 i = 0; i < order.size(); ++i) place[order[i]] = i;
  std::vector<BasicBlock> ordered;
  for (const u32 block : order) {
    retarget(blocks[block].back(), program, [&](u32 to) { return place[to]; });
    ordered.push_back(std::move(blocks[block]));
  }
  blocks = std::move(ordered);
}

}  // namespace assay::emulator
