#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <vector>

#include "harness/symbolic/cells.h"
#include "harness/symbolic/code.h"
#include "harness/symbolic/memory.h"
#include "harness/symbolic/truth_table.h"

namespace assay::symbolic {

struct Frame {
  std::uint32_t function = 0;
  const Routine* routine = nullptr;
  std::uint32_t next = 0;  // an op; in a caller, the call
  std::vector<Value> registers;
  std::vector<Cell> locals, parameters;

  Frame(std::uint32_t index, const Routine& code);
};

class Thread;

// A thread as it is for some of the inputs.
struct Path {
  Thread* thread = nullptr;
  std::vector<Frame> stack;
  std::vector<std::uint32_t> outcomes = {0};  // of the thread's branches: it is here after any one
  // What it has stored while the thread had other paths. Memory gets it once they have all joined.
  std::map<Address, Cell> stores;
  // The values that its branches leave to some short terms.
  std::map<terms::Term, IndexSet> possible;
  unsigned rare_turns = 0;  // of the loop that it is in, which the sample input does not make
  bool waits = false;
  bool is_ruled_out = false;

  Frame& frame() { return stack.back(); }
  const Op& op() const { return stack.back().routine->ops[stack.back().next]; }
};

// Negative if `a` is behind `b`, and 0 if they are at the same op of the same calls.
int compare_places(const Path& a, const Path& b);

// One thread. A branch on data parts it into paths, which between them cover every input once.
class Thread {
 public:
  Thread(terms::Graph& graph, Memory& memory, unsigned index, Frame first);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  unsigned index() const { return index_; }
  bool is_whole() const { return paths.size() == 1; }
  bool has_ended() const { return paths.empty(); }

  // For which inputs the thread takes this path.
  Value condition_of(const Path& path) const { return condition_below(path, 0); }
  // Sends the path to `target` for the inputs that meet the condition, and returns it for the rest.
  // Null if there are none.
  Path* branch(Path& path, const Value& condition, std::uint32_t target);
  // Joins the paths that are at one place, and drops those that are ruled out.
  void join_paths();

  std::list<Path> paths;
  Address polled = 0;
  std::uint32_t polls = 0;

 private:
  // A node of the tree of branches. The two outcomes of one are numbered 2n - 1 and 2n.
  struct Outcome {
    std::uint32_t parent = 0, depth = 0;
    Value condition;
  };

  Value condition_below(const Path& path, std::uint32_t ancestor) const;
  std::uint32_t common_ancestor(const Path& a, const Path& b) const;
  void join(Path& into, Path& other);
  void join_stores(const Value& condition, Path& into, const Path& other);

  terms::Graph& graph_;
  Memory& memory_;
  unsigned index_;
  std::vector<Outcome> outcomes_{1};
};

}  // namespace assay::symbolic
