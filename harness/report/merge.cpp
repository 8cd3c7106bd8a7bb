#include "harness/report/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace assay::report {
namespace {

// Empty if the two are shards of one run.
std::string difference_between(const Report& a, const Report& b) {
  if (a.shard.count != b.shard.count)
    return fmt::format("one of {} shards, not of {}", b.shard.count, a.shard.count);
  if (a.version != b.version) return fmt::format("assay {}, not {}", b.version, a.version);
  if (a.seed != b.seed) return fmt::format("seed {}, not {}", b.seed, a.seed);
  if (a.depth != b.depth) return fmt::format("depth {}, not {}", b.depth, a.depth);
  if (a.toolkits != b.toolkits) {
    return fmt::format("CUDA {}, not {}", fmt::join(b.toolkits, " and "),
                       fmt::join(a.toolkits, " and "));
  }
  return a.plan == b.plan ? "" : "other sources or options";
}

void reject_foreign(const std::vector<ShardFile>& shards) {
  for (const ShardFile& shard : shards) {
    const std::string difference = difference_between(shards.front().report, shard.report);
    if (difference.empty()) continue;
    throw UsageError(fmt::format("{} is of another run than {}: {}", shard.path,
                                 shards.front().path, difference));
  }
}

// The plan cannot know a header that only some capabilities include.
void reject_changed_files(const std::vector<ShardFile>& shards) {
  std::map<std::string, std::pair<std::string, const ShardFile*>> first_seen;
  for (const ShardFile& shard : shards) {
    for (const VariantRecord& variant : shard.report.variants) {
      for (const auto& [file, hash] : variant.source_hashes) {
        const auto& [known, other] = first_seen.try_emplace(file, hash, &shard).first->second;
        if (known == hash) continue;
        throw UsageError(
            fmt::format("{} is of another run than {}: {} differs", shard.path, other->path, file));
      }
    }
  }
}

// The shards are in order.
void reject_repeated_or_missing(const std::vector<ShardFile>& shards) {
  const std::uint64_t count = shards.front().report.shard.count;
  std::vector<std::string> gaps;
  std::uint64_t next = 1;
  const auto skip_to = [&](std::uint64_t index) {
    if (index == next + 1) gaps.push_back(fmt::format("{}/{}", next, count));
    if (index > next + 1) gaps.push_back(fmt::format("{0}/{2} to {1}/{2}", next, index - 1, count));
    next = index + 1;
  };
  for (std::size_t i = 0; i < shards.size(); ++i) {
    const unsigned index = shards[i].report.shard.index;
    if (index < next) {
      throw UsageError(fmt::format("shard {}/{} is repeated: {} and {}", index, count,
                                   shards[i - 1].path, shards[i].path));
    }
    skip_to(index);
  }
  skip_to(count + 1);
  if (!gaps.empty()) throw UsageError(fmt::format("missing shard {}", fmt::join(gaps, ", ")));
}

void reject_shared_rows(const std::vector<ShardFile>& shards) {
  std::map<decltype(key_of(Row{})), const ShardFile*> owners;
  for (const ShardFile& shard : shards) {
    for (const Row& row : shard.report.results) {
      const auto [owner, is_new] = owners.emplace(key_of(row), &shard);
      if (is_new || (shard.report.shard.may_share_rows && owner->second != &shard)) continue;
      throw UsageError(fmt::format("the row of {} at {} is repeated: {} and {}", row.variant,
                                   to_string(row.capability), owner->second->path, shard.path));
    }
  }
}

template <class T, class NameOf>
void add_new(std::vector<T>& all, const std::vector<T>& more, NameOf name) {
  for (const T& value : more) {
    const auto same = [&](const T& other) { return name(other) == name(value); };
    if (std::none_of(all.begin(), all.end(), same)) all.push_back(value);
  }
}

// The worse verdict stands, with its findings.
void join_rows(Row& row, Row other) {
  if (row.verdict != Verdict::fail && other.verdict != Verdict::pass) std::swap(row, other);
  row.cases += other.cases;
  add_to(row.fresh_inputs, other.fresh_inputs);
  keep_largest(row.ulp_errors, other.ulp_errors);
  add_new(row.findings, other.findings, [](const Finding& finding) {
    return std::tie(finding.kind, finding.severity, finding.file, finding.line, finding.topic);
  });
}

void absorb(Report& whole, const Report& shard) {
  const auto itself = [](const std::string& text) { return text; };
  add_new(whole.notes, shard.notes, itself);
  add_new(whole.unmet, shard.unmet, itself);
  add_new(whole.variants, shard.variants, [](const VariantRecord& one) { return one.name; });
  for (const VariantRecord& variant : shard.variants) {
    VariantRecord& known = *std::ranges::find(whole.variants, variant.name, &VariantRecord::name);
    known.source_hashes.insert(variant.source_hashes.begin(), variant.source_hashes.end());
    if (known.conditional_lines.empty()) known.conditional_lines = variant.conditional_lines;
  }
  add_new(whole.gpus, shard.gpus, [](const GpuRecord& gpu) { return gpu.name + gpu.driver; });
  for (const Row& row : shard.results) {
    const auto is_same = [&](const Row& other) { return key_of(other) == key_of(row); };
    const auto shared = shard.shard.may_share_rows ? std::ranges::find_if(whole.results, is_same)
                                                   : whole.results.end();
    if (shared == whole.results.end()) {
      whole.results.push_back(row);
    } else {
      join_rows(*shared, row);
    }
  }
  for (const auto& [file, lines] : shard.excerpts)
    whole.excerpts[file].insert(lines.begin(), lines.end());
  whole.require_native |= shard.require_native;
  whole.seconds = std::max(whole.seconds, shard.seconds);  // shards run side by side
}

// With --backend auto, a runner that lost its GPU leaves no row to show that.
std::vector<std::string> notes_on_missing_gpus(const std::vector<ShardFile>& shards) {
  const auto has_gpu = [](const ShardFile& shard) { return !shard.report.gpus.empty(); };
  std::vector<std::string> notes;
  if (std::ranges::none_of(shards, has_gpu)) return notes;
  for (const ShardFile& shard : shards) {
    if (has_gpu(shard)) continue;
    notes.push_back(fmt::format("shard {}/{} had no GPU, though others had",
                                shard.report.shard.index, shard.report.shard.count));
  }
  return notes;
}

std::vector<std::string> without_shard(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i] == "--shard") {
      ++i;
    } else if (!command[i].starts_with("--shard=")) {
      words.push_back(command[i]);
    }
  }
  return words;
}

}  // namespace

Report merge(std::vector<ShardFile> shards) {
  if (shards.empty()) throw UsageError("there is no report to merge");
  reject_foreign(shards);
  reject_changed_files(shards);
  std::stable_sort(shards.begin(), shards.end(), [](const ShardFile& a, const ShardFile& b) {
    return a.report.shard.index < b.report.shard.index;
  });
  reject_repeated_or_missing(shards);
  reject_shared_rows(shards);

  const std::vector<std::string> notes = notes_on_missing_gpus(shards);
  Report whole = std::move(shards.front().report);
  for (std::size_t i = 1; i < shards.size(); ++i) absorb(whole, shards[i].report);
  whole.notes.insert(whole.notes.end(), notes.begin(), notes.end());
  for (VariantRecord& variant : whole.variants) {
    if (!has_row(whole, variant.name, Verdict::pass)) variant.conditional_lines.clear();
  }
  whole.shard = {};
  whole.command = without_shard(whole.command);
  sort_results(whole);
  return whole;
}

}  // namespace assay::report
