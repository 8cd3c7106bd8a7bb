#include "harness/symbolic/block_order.h"

#include <algorithm>
#include <map>
#include <set>

namespace assay::symbolic {
namespace {

using BlockSet = std::set<std::uint32_t>;

class BlockOrder {
 public:
  explicit BlockOrder(std::vector<BasicBlock>& blocks) : blocks_(blocks) {}

  // Puts the strongly connected components in order, and then the inside of each loop likewise.
  void add(std::uint32_t entry, const BlockSet& inside) {
    std::map<std::uint32_t, std::vector<std::uint32_t>> predecessors;
    std::vector<std::uint32_t> finished = postorder(entry, inside);
    for (const std::uint32_t block : finished) {
      for (const std::uint32_t next : targets_of(block)) predecessors[next].push_back(block);
    }
    std::ranges::reverse(finished);
    BlockSet placed;
    for (const std::uint32_t head : finished) {
      BlockSet component;
      for (std::vector<std::uint32_t> open = {head}; !open.empty();) {
        const std::uint32_t block = open.back();
        open.pop_back();
        if (!placed.insert(block).second) continue;
        component.insert(block);
        open.insert(open.end(), predecessors[block].begin(), predecessors[block].end());
      }
      if (!component.empty()) add_component(head, component);
    }
  }

  std::vector<std::uint32_t> order;

 private:
  std::vector<std::uint32_t>& targets_of(std::uint32_t block) {
    return blocks_[block].back().targets;
  }

  // The last target is followed first, which keeps the order of the text where there is a choice.
  std::vector<std::uint32_t> postorder(std::uint32_t entry, BlockSet unseen) {
    std::vector<std::uint32_t> finished;
    unseen.erase(entry);
    for (std::vector<std::uint32_t> trail = {entry}; !trail.empty();) {
      std::optional<std::uint32_t> next;
      for (const std::uint32_t target : targets_of(trail.back())) {
        if (unseen.contains(target)) next = std::max(next.value_or(0), target);
      }
      if (next) {
        unseen.erase(*next);
        trail.push_back(*next);
      } else {
        finished.push_back(trail.back());
        trail.pop_back();
      }
    }
    return finished;
  }

  void mark_only_way_out(const BlockSet& loop) {
    std::vector<Op*> ways_out;
    for (const std::uint32_t block : loop) {
      for (const std::uint32_t target : targets_of(block)) {
        if (!loop.contains(target)) ways_out.push_back(&blocks_[block].back());
      }
    }
    if (ways_out.size() != 1 || ways_out[0]->kind != Op::Kind::branch) return;
    ways_out[0]->target_in_loop = loop.contains(ways_out[0]->targets[0]) ? 0 : 1;
  }

  void add_component(std::uint32_t head, const BlockSet& component) {
    if (component.size() == 1 && std::ranges::count(targets_of(head), head) == 0)
      return order.push_back(head);
    mark_only_way_out(component);
    const auto way_back = static_cast<std::uint32_t>(blocks_.size());
    for (const std::uint32_t block : component)
      std::ranges::replace(targets_of(block), head, way_back);
    const std::uint32_t line = blocks_[head].back().line;
    blocks_.push_back({Op{.kind = Op::Kind::jump, .line = line, .targets = {head}}});
    add(head, component);
    order.push_back(way_back);
  }

  std::vector<BasicBlock>& blocks_;
};

}  // namespace

std::vector<Op> in_running_order(std::vector<BasicBlock> blocks) {
  const auto last = static_cast<std::uint32_t>(blocks.size() - 1);
  BlockSet others;
  for (std::uint32_t block = 0; block < last; ++block) others.insert(others.end(), block);
  BlockOrder sorted(blocks);
  if (last != 0) sorted.add(0, others);
  sorted.order.push_back(last);

  std::vector<Op> ops;
  std::vector<std::uint32_t> starts(blocks.size());
  for (const std::uint32_t block : sorted.order) {
    starts[block] = ops.size();
    std::ranges::move(blocks[block], std::back_inserter(ops));
  }
  for (Op& op : ops) {
    for (std::uint32_t& target : op.targets) target = starts[target];
  }
  return ops;
}

}  // namespace assay::symbolic
