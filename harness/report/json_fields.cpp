#include "harness/report/json_fields.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "harness/model/text.h"

namespace assay::report {
namespace {

// The library would keep the last of them, whichever was meant.
void reject_repeated_names(const std::string& text) {
  using Event = Json::parse_event_t;
  std::vector<std::set<std::string>> open;
  // Objects are dropped as they end, or the library would search a list again for each element.
  std::ignore = Json::parse(text, [&](int /*depth*/, Event event, const Json& parsed) {
    if (event == Event::object_start) open.emplace_back();
    if (event == Event::key && !open.back().insert(parsed.get<std::string>()).second)
      throw UsageError(fmt::format("{} is given twice in one object", parsed.dump()));
    if (event == Event::object_end) open.pop_back();
    return event != Event::object_end;
  });
}

}  // namespace

void Fields::allow_only(const std::vector<std::string>& known) const {
  for (const std::string& name : names()) {
    if (std::ranges::count(known, name) != 0) continue;
    reject(name, fmt::format("is not a field; did you mean '{}'?", nearest(name, known)));
  }
}

Json parse_json(const std::string& text) {
  // The library takes a zero byte for the end of the text.
  if (text.find('\0') != std::string::npos) {
    throw UsageError(
        "not JSON: it holds a zero byte, as UTF-16 and archives do. Save it as plain UTF-8");
  }
  try {
    reject_repeated_names(text);
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string what = error.what();
    throw UsageError("not JSON: " + what.substr(what.find("] ") + 2));
  }
}

}  // namespace assay::report
