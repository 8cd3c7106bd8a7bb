#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/model/call.h"
#include "harness/model/case.h"

namespace assay {

// One item's operands: what `assay hash` takes, and what a vector holds.
struct Item {
  Sizes sizes;
  std::map<std::string, Bytes, std::less<>> inputs;
};

struct Argument {
  std::string name;
  Role role = Role::size;
  // For a buffer: the bytes of one item.
  std::function<std::uint64_t(const Sizes&)> item_bytes;
};

// An algorithm as data. It alone drives calls, cases, `hash`, vector fields and --only.
struct Contract {
  std::string name;
  std::string summary;
  bool has_entry_point = true;
  std::vector<Argument> arguments;  // in the entry point's order
  // The size that counts items, such as "count". Empty if a call is one item, as a search is.
  std::string batch;
};

// Null if there is no such algorithm.
const Contract* find_contract(std::string_view name);
std::vector<const Contract*> all_contracts();

}  // namespace assay
