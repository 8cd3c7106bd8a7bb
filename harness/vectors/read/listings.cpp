// The two formats whose values have no names.

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "harness/model/text.h"
#include "harness/vectors/operands.h"
#include "harness/vectors/read/readers.h"

namespace assay::vectors {
namespace {

// scrypt("password", "NaCl", 1024, 8, 16, 64) =
Record read_call(std::string_view line, std::uint64_t number) {
  constexpr std::array<std::string_view, 6> kNames = {"password", "salt", "N", "r", "p", "length"};
  const auto malformed = [number] {
    return LineError(number, R"(expected scrypt("password", "salt", N, r, p, length) =)");
  };
  Record record{.line = number, .fields = {Field("algorithm", "scrypt", number)}};
  line.remove_prefix(line.find('(') + 1);
  for (const std::string_view name : kNames) {
    line = trim(line);
    const std::size_t quote = line.starts_with('"') ? line.find('"', 1) : 0;
    const std::size_t end = line.find(name == kNames.back() ? ')' : ',', quote);
    if (end == line.npos) throw malformed();
    record.fields.emplace_back(name, trim(line.substr(0, end)), number);
    line.remove_prefix(end + 1);
  }
  line = trim(line);
  if (!line.starts_with('=')) throw malformed();
  record.fields.emplace_back("output", trim(without_remark(line.substr(1))), number);
  return record;
}

// What stands above the first case is a title, unless it might be a damaged case.
bool is_title(std::string_view line) {
  std::size_t run = 0;
  for (const char letter : line) {
    run = std::isxdigit(static_cast<unsigned char>(letter)) != 0 ? run + 1 : 0;
    if (run == 16) return false;
  }
  return !looks_like_hex(line, 2);
}

// A line of the user's own is the first input that the command line does not give.
std::string first_open_input(const ReadOptions& options) {
  if (options.assumed == nullptr) return "in";
  const Item given = parse_operands(*family_of(*options.assumed).back(), options.defaults);
  for (const Argument* input : options.assumed->with_role(Role::input)) {
    if (!given.inputs.contains(input->name)) return input->name;
  }
  throw LineError(0, "the command line gives every input, which leaves none for these lines");
}

}  // namespace

bool is_tarsnap_call(std::string_view line) {
  const std::size_t open = line.substr(0, 16).find('(');
  return open != line.npos && key_of(line.substr(0, open)) == "scrypt" &&
         trim(line.substr(open + 1)).starts_with('"');
}

void read_tarsnap(std::string_view text, Binder& binder) {
  binder.set_format(tarsnap_dialect().name);
  std::optional<Record> record;
  for (Lines lines(text); lines.next();) {
    const std::string_view line = lines.text();
    if (line.empty() || is_comment(line)) continue;
    if (is_tarsnap_call(line)) {
      if (record) binder.take(*record, tarsnap_dialect());
      record = read_call(line, lines.number());
    } else if (!record && is_title(line)) {
      binder.add_header(line);
    } else if (record && looks_like_hex(line, 1)) {
      Field& output = record->fields.back();
      if (output.value.empty()) output.line = lines.number();
      output.value.append(" ").append(without_remark(line));
    } else {
      throw LineError(lines.number(), excerpt(line) + " is neither a call nor its output in hex");
    }
  }
  if (record) binder.take(*record, tarsnap_dialect());
}

void read_hex_lines(std::string_view text, Binder& binder) {
  const bool headers = !binder.options().inputs_only;
  const std::string name = headers ? "header" : first_open_input(binder.options());
  binder.set_format(headers ? "block headers" : header_dialect().name);
  for (Lines lines(text); lines.next();) {
    const std::string_view line = lines.text();
    if (line.empty()) continue;
    if (binder.count() == 0 && (is_comment(line) || (headers && is_title(line)))) {
      binder.add_header(is_comment(line) ? comment_text(line) : line);
    } else if (!is_comment(line)) {
      const std::string_view hex = line.starts_with("text:") ? line : without_remark(line);
      Record record{.line = lines.number(), .fields = {Field(name, hex, lines.number())}};
      if (hex.size() < line.size()) record.comment = comment_text(line.substr(hex.size()));
      if (headers) record.fields.emplace_back("flags", kMeetsTarget, lines.number());
      binder.take(record, header_dialect());
    }
  }
}

}  // namespace assay::vectors
