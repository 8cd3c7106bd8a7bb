#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <set>

#include "harness/plan/build_matrix.h"
#include "harness/plan/plan.h"
#include "harness/volume/entry_run.h"

// Fresh inputs in bulk, for faults that few inputs show.
namespace assay::volume {

class Volume {
 public:
  // For the rows that have passed on this backend, which is a GPU but in tests.
  Volume(const CheckSettings& settings, Session& session, const std::vector<Variant>& variants,
         const Report& report, Backend backend);

  // Whether any entry point has neither failed nor had all its inputs.
  bool has_work() const;
  // Shares the time out on each runner. It goes on until each runner has spent `least_seconds` on
  // inputs, beside compiling and loading.
  void run(std::chrono::steady_clock::time_point deadline, double least_seconds);
  void add_failures_to(std::set<EntryName>& failed) const;
  // Once, at the end.
  void add_to(Report& report, const std::vector<std::string>& repeat_options);

 private:
  struct Entry {
    const WorkUnit* unit = nullptr;
    BuildMatrix* matrix = nullptr;
    BuildMatrix::Group group;
    const Contract* contract = nullptr;
    std::vector<Row> rows;                // the matrix's
    std::map<Capability, EntryRun> runs;  // by the first capability that each speaks for
    double seconds = 0;
    bool is_over = false, has_failed = false;
  };

  void add_entries(const WorkUnit& unit, const Report& report);
  // Returns the seconds that it spent on inputs.
  double take_turn(Entry& entry, double seconds);

  const CheckSettings& settings_;
  Session& session_;
  std::optional<diagnose::Diagnoser> diagnoser_;
  std::vector<WorkUnit> units_;
  std::vector<Runner> runners_;
  std::deque<BuildMatrix> matrices_;
  std::deque<Entry> entries_;
  std::set<std::string> notes_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace assay::volume
