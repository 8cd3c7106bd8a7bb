#include <algorithm>
#include <future>

#include "harness/contracts/cases.h"
#include "harness/contracts/compare.h"
#include "harness/contracts/items.h"
#include "harness/contracts/winners.h"

namespace assay {
namespace {

// Cuts `count` pieces of work into ranges, and gives `work(first, end)` of each, in order.
template <class Work>
auto in_ranges(std::uint64_t count, double total_cost, unsigned threads, const Work& work) {
  constexpr double kWorthAThread = 5e6;
  const auto ranges =
      std::uint64_t(std::clamp(total_cost / kWorthAThread, 1.0, double(std::max(threads, 1U))));
  std::vector<std::future<decltype(work(0, 0))>> running;
  for (std::uint64_t i = 0; i < ranges; ++i) {
    running.push_back(std::async(i == 0 ? std::launch::deferred : std::launch::async,
                                 std::cref(work), count * i / ranges, count * (i + 1) / ranges));
  }
  std::vector<decltype(work(0, 0))> results(ranges);
  for (std::uint64_t i = 0; i < ranges; ++i) results[i] = running[i].get();
  return results;
}

Expected expected_winners(const Contract& search, const Case& test_case, const SearchRules& rules,
                          unsigned threads) {
  if (test_case.expected && rules.target_bits == 256) return {.outputs = {*test_case.expected}};
  const Item item = item_of(search, test_case, 0);
  const Bytes& header = item.inputs.at("header");
  const Bytes& target = item.inputs.at("target");
  const reference::NonceRange nonces = nonce_range(item.sizes);
  const auto try_range = [&](std::uint64_t first, std::uint64_t end) {
    constexpr std::uint64_t kAtOnce = 4096;
    std::pair<Nonces, Nonces> found;
    for (; first < end; first += kAtOnce) {
      std::vector<Bytes> headers;
      for (std::uint64_t i = first; i < std::min(first + kAtOnce, end); ++i)
        headers.push_back(reference::with_nonce(header, nonces.first + i, nonces.swap));
      auto nonce = std::uint32_t(nonces.first + first);
      for (const Bytes& hash : header_hashes(*search.searched, item.sizes, headers)) {
        if (reference::meets_target(hash, target, rules.target_bits))
          (reference::meets_target(hash, target) ? found.first : found.second).push_back(nonce);
        ++nonce;
      }
    }
    return found;
  };
  Nonces winners;
  Expected expected;
  for (const auto& [won, tied] :
       in_ranges(nonces.count, call_cost(search, item.sizes), threads, try_range)) {
    winners.insert(winners.end(), won.begin(), won.end());
    expected.tolerated.insert(expected.tolerated.end(), tied.begin(), tied.end());
  }
  expected.outputs = {test_case.expected.value_or(encode_winners(std::move(winners)))};
  return expected;
}

Bytes pool_answers(const Contract& contract, const ItemFunction& function, const Case& test_case,
                   unsigned threads) {
  const std::uint64_t pool = pool_size(contract, test_case);
  const auto answer_range = [&](std::uint64_t first, std::uint64_t end) {
    Bytes answers;
    for (std::uint64_t i = first; i < end; ++i) {
      const Bytes answer = function(item_of(contract, test_case, i), nullptr);
      answers.insert(answers.end(), answer.begin(), answer.end());
    }
    return answers;
  };
  Bytes all;
  for (const Bytes& answers :
       in_ranges(pool, contract.cost(test_case.sizes) * double(pool), threads, answer_range)) {
    all.insert(all.end(), answers.begin(), answers.end());
  }
  return all;
}

// A user's reference runs in a process for each thread that calls it.
std::vector<Bytes> distinct_answers(const Contract& contract, const Case& test_case,
                                    unsigned threads) {
  const std::uint64_t pool = pool_size(contract, test_case);
  const auto answer_range = [&](std::uint64_t first, std::uint64_t end) {
    if (first == end) return std::vector<Bytes>();
    Case part = test_case;
    part.seed += first;
    part.pool = end - first;
    return compute(contract, pool_of(contract, part)).outputs;
  };
  std::vector<Bytes> all(contract.outputs().size());
  for (const std::vector<Bytes>& outputs :
       in_ranges(pool, contract.cost(test_case.sizes) * double(pool), threads, answer_range)) {
    for (std::size_t i = 0; i < outputs.size(); ++i)
      all[i].insert(all[i].end(), outputs[i].begin(), outputs[i].end());
  }
  return all;
}

}  // namespace

Expected expected_outputs(const Contract& contract, const Case& test_case, const SearchRules& rules,
                          unsigned threads) {
  if (contract.searched != nullptr) return expected_winners(contract, test_case, rules, threads);
  Item pool{.sizes = test_case.sizes};
  if (!contract.batch.empty()) pool.sizes[contract.batch] = pool_size(contract, test_case);
  if (test_case.expected)
    return {.outputs = split_outputs(contract, pool.sizes, *test_case.expected)};
  if (const ItemFunction* function = builtin_function(contract)) {
    return {.outputs = split_outputs(contract, pool.sizes,
                                     pool_answers(contract, *function, test_case, threads))};
  }
  if (test_case.fill == Fill::distinct && test_case.inputs.empty())
    return {.outputs = distinct_answers(contract, test_case, threads)};
  return {.outputs = compute(contract, pool_of(contract, test_case)).outputs};
}

}  // namespace assay
