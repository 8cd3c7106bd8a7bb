#pragma once

#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include "harness/model/report.h"

namespace assay::report {

// Pairs of a key and the values that have it, in the order in which the keys first appear.
template <class T, class KeyOf>
auto group_by(const std::vector<T>& values, KeyOf key_for) {
  using Key = std::decay_t<std::invoke_result_t<KeyOf, const T&>>;
  std::vector<std::pair<Key, std::vector<T>>> groups;
  std::map<Key, std::size_t> places;
  for (const T& value : values) {
    const auto [place, is_new] = places.emplace(key_for(value), groups.size());
    if (is_new) groups.emplace_back(place->first, std::vector<T>{});
    groups[place->second].second.push_back(value);
  }
  return groups;
}

inline std::vector<const Row*> rows_of(const Report& report) {
  std::vector<const Row*> rows;
  rows.reserve(report.results.size());
  for (const Row& row : report.results) rows.push_back(&row);
  return rows;
}

}  // namespace assay::report
