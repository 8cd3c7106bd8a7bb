#include "harness/symbolic/thread.h"

#include <algorithm>
#include <set>

namespace assay::symbolic {
namespace {

std::uint32_t other_outcome(std::uint32_t outcome) {
  return outcome % 2 == 1 ? outcome + 1 : outcome - 1;
}

}  // namespace

Frame::Frame(std::uint32_t index, const Routine& code)
    : function(index),
      routine(&code),
      registers(code.registers),
      locals(code.local_bytes),
      parameters(code.parameter_bytes) {}

int compare_places(const Path& a, const Path& b) {
  for (std::size_t depth = 0; depth < std::min(a.stack.size(), b.stack.size()); ++depth) {
    const Frame &one = a.stack[depth], &other = b.stack[depth];
    if (one.function != other.function) return one.function < other.function ? -1 : 1;
    if (one.next != other.next) return one.next < other.next ? -1 : 1;
  }
  return static_cast<int>(a.stack.size()) - static_cast<int>(b.stack.size());
}

Thread::Thread(terms::Graph& graph, Memory& memory, unsigned index, Frame first)
    : graph_(graph), memory_(memory), index_(index) {
  paths.push_back({this});
  paths.back().stack.push_back(std::move(first));
}

Value Thread::condition_below(const Path& path, std::uint32_t ancestor) const {
  Value any(1, 0);
  for (const std::uint32_t outcome : path.outcomes) {
    std::vector<std::uint32_t> chain;
    for (std::uint32_t at = outcome; at != ancestor; at = outcomes_[at].parent) chain.push_back(at);
    // From the top, so that paths share the terms for what they have in common.
    Value all(1, 1);
    for (auto at = chain.rbegin(); at != chain.rend(); ++at) all = all & outcomes_[*at].condition;
    any = any | all;
  }
  return any;
}

Path* Thread::branch(Path& path, const Value& condition, std::uint32_t target) {
  constexpr std::uint32_t kDeepest = 1100, kMostOutcomes = 1 << 16;
  const auto go_one_way = [&](bool holds) {
    if (holds) path.frame().next = target;
    return holds ? nullptr : &path;
  };
  if (condition.is_known()) return go_one_way(condition.number() != 0);
  const TruthTable table = table_of_condition(graph_, condition.term());
  IndexSet& possible = path.possible.try_emplace(table.index, ~IndexSet()).first->second;
  if ((possible & table.holds).none()) return go_one_way(false);
  if ((possible & table.fails).none()) return go_one_way(true);

  Path& taken = paths.emplace_back(path);
  taken.frame().next = target;
  taken.possible[table.index] &= table.holds;
  possible &= table.fails;
  const Value fails = ~condition;
  for (std::size_t i = 0; i < path.outcomes.size(); ++i) {
    const std::uint32_t parent = path.outcomes[i], depth = outcomes_[parent].depth + 1;
    if (depth > kDeepest || outcomes_.size() > kMostOutcomes)
      throw OutOfBudget("how often a loop runs depends on the data");
    taken.outcomes[i] = outcomes_.size();
    path.outcomes[i] = outcomes_.size() + 1;
    outcomes_.insert(outcomes_.end(), {{parent, depth, condition}, {parent, depth, fails}});
  }
  return &path;
}

std::uint32_t Thread::common_ancestor(const Path& a, const Path& b) const {
  std::uint32_t common = a.outcomes[0];
  for (const Path* path : {&a, &b}) {
    for (std::uint32_t at : path->outcomes) {
      while (at != common) (at > common ? at : common) = outcomes_[std::max(at, common)].parent;
    }
  }
  return common;
}

void Thread::join_stores(const Value& condition, Path& into, const Path& other) {
  constexpr std::size_t kWord = 8;
  std::map<Address, std::uint8_t> words;  // and which of their bytes either path has stored
  for (const Path* path : {static_cast<const Path*>(&into), &other}) {
    for (const auto& stored : path->stores)
      words[stored.first - stored.first % kWord] |= 1 << stored.first % kWord;
  }
  const auto cell_for = [&](const Path& path, Address address) {
    const auto stored = path.stores.find(address);
    return stored != path.stores.end() ? stored->second : memory_.get(address);
  };
  for (const auto& [word, stored] : words) {
    std::array<Cell, kWord> own, others;
    for (std::size_t i = 0; i < kWord; ++i) {
      if ((stored >> i & 1) == 0) continue;
      own[i] = cell_for(into, word + i);
      others[i] = cell_for(other, word + i);
    }
    join_cells(graph_, condition, own, others);
    for (std::size_t i = 0; i < kWord; ++i) {
      if ((stored >> i & 1) != 0) into.stores[word + i] = own[i];
    }
  }
}

void Thread::join(Path& into, Path& other) {
  if (!other.is_ruled_out) {
    const std::uint32_t ancestor = common_ancestor(into, other);
    const Value condition = into.outcomes.size() <= other.outcomes.size()
                                ? condition_below(into, ancestor)
                                : ~condition_below(other, ancestor);
    for (std::size_t depth = 0; depth < into.stack.size(); ++depth) {
      Frame &own = into.stack[depth], &theirs = other.stack[depth];
      for (std::uint32_t i = 0; i < own.routine->lasting_registers; ++i) {
        Value &a = own.registers[i], &b = theirs.registers[i];
        if (a.is_same(b)) continue;
        if (!a.is_set()) a = {graph_, graph_.unknown(b.width())};
        if (!b.is_set()) b = {graph_, graph_.unknown(a.width())};
        a = select(condition, a, b);
      }
      join_cells(graph_, condition, own.locals, theirs.locals);
      join_cells(graph_, condition, own.parameters, theirs.parameters);
    }
    join_stores(condition, into, other);
    std::erase_if(into.possible,
                  [&](const auto& known) { return !other.possible.contains(known.first); });
    for (auto& [index, values] : into.possible) values |= other.possible[index];
    into.waits = false;
  }
  std::set<std::uint32_t> both(into.outcomes.begin(), into.outcomes.end());
  for (std::uint32_t at : other.outcomes) {
    while (at != 0 && both.erase(other_outcome(at)) != 0) at = outcomes_[at].parent;
    both.insert(at);
  }
  into.outcomes.assign(both.begin(), both.end());
}

void Thread::join_paths() {
  if (paths.size() < 2) return;
  for (auto path = paths.begin(); path != paths.end();) {
    // The inputs of one that is ruled out no longer matter, so any other may take them over. Its
    // sibling keeps the condition short.
    const auto takes_over = [&](const Path& other) {
      if (&other == &*path || other.is_ruled_out) return false;
      if (!path->is_ruled_out) return compare_places(other, *path) == 0;
      return std::ranges::count(other.outcomes, other_outcome(path->outcomes.back())) != 0;
    };
    auto into = std::ranges::find_if(paths, takes_over);
    if (into == paths.end() && path->is_ruled_out)
      into = std::ranges::find(paths, false, &Path::is_ruled_out);
    if (into == paths.end()) {
      ++path;
      continue;
    }
    join(*into, *path);
    path = paths.erase(path);
  }
  if (!is_whole()) return;
  for (const auto& [address, cell] : paths.front().stores) memory_.set(address, cell);
  paths.front().stores.clear();
  paths.front().possible.clear();
  outcomes_.resize(1);
}

}  // namespace assay::symbolic
