#include "harness/compile/device_marks.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <vector>

#include "harness/base/text.h"
#include "harness/compile/line_markers.h"

namespace assay {
namespace {

// Of libstdc++, a few headers have what std::vector and std::unique_ptr need and is not constexpr.
bool is_left_alone(std::string_view path, bool is_system_header) {
  for (const char* name :
       {"/new_allocator.h", "/stl_uninitialized.h", "/stl_construct.h", "/unique_ptr.h"}) {
    if (path.ends_with(name)) return false;
  }
  return is_system_header || path.ends_with("assay/contract.h");
}

class DeviceMarker {
 public:
  explicit DeviceMarker(std::string_view text) : text_(text) {
    std::set<std::string, std::less<>> libraries;
    for (const auto& [path, is_system_header] : included_files(text)) {
      if (is_left_alone(path, is_system_header)) libraries.insert(path);
    }
    bool is_library = false;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("# ")) {
        const std::size_t open = line.find('"') + 1;
        is_library = libraries.contains(line.substr(open, line.rfind('"') - open));
      } else if (is_library) {
        mark_function_object(trim(line));
      } else if (!line.starts_with('#')) {
        read_tokens(line);
      }
    }
  }

  std::string marked() {
    for (std::size_t at = 0; at < tokens_.size();) at = mark_scope(at, false);
    std::string result;
    std::size_t done = 0;
    for (const auto& [place, edit] : edits_) {
      const std::size_t offset = place - text_.data();
      (result += text_.substr(done, offset - done)) += edit.added;
      done = offset + edit.dropped;
    }
    return result += text_.substr(done);
  }

 private:
  struct Edit {
    std::string_view added;
    std::size_t dropped = 0;
  };

  // nvcc takes no inline variable for the device.
  void mark_variable(std::string_view first_word) {
    edits_[first_word.data()] = {"__attribute__((device)) ",
                                 first_word == "inline" ? first_word.size() : 0};
  }

  // Such as std::ranges::copy.
  void mark_function_object(std::string_view line) {
    if (line.starts_with("inline constexpr ") && line.ends_with("{};"))
      mark_variable(line.substr(0, 6));
  }

  void replace(std::size_t at, std::string_view with) {
    edits_[word(at).data()] = {with, word(at).size()};
  }

  void read_tokens(std::string_view line) {
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    for (std::size_t at = 0, end = 0; at < line.size(); at = end) {
      const char first = line[at];
      end = at + 1;
      if (first == '"' || first == '\'') {
        while (end < line.size() && line[end] != first) end += line[end] == '\\' ? 2 : 1;
        ++end;
      } else if (in_word(first)) {
        const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
        while (end < line.size() && (in_word(line[end]) || (is_number && line[end] == '\''))) ++end;
      }
      if (std::isspace(static_cast<unsigned char>(first)) == 0)
        tokens_.push_back(line.substr(at, end - at));
    }
  }

  std::string_view word(std::size_t at) const { return at < tokens_.size() ? tokens_[at] : ";"; }

  bool is_any(std::size_t at, std::initializer_list<std::string_view> words) const {
    return std::ranges::count(words, word(at)) != 0;
  }

  // Past the token, or past the whole group that it opens.
  std::size_t after(std::size_t at) const {
    int depth = 0;
    do {
      depth += is_any(at, {"(", "[", "{"}) ? 1 : is_any(at, {")", "]", "}"}) ? -1 : 0;
    } while (++at < tokens_.size() && depth > 0);
    return at;
  }

  std::size_t after_angles(std::size_t at) const {
    int depth = 0;
    do {
      depth += word(at) == "<" ? 1 : word(at) == ">" ? -1 : 0;
      at = after(at);
    } while (at < tokens_.size() && depth > 0);
    return at;
  }

  // From `requires`, past the terms that && and || join.
  std::size_t after_constraint(std::size_t at) const {
    for (++at;; at += 2) {
      if (word(at) == "requires") {
        while (!is_any(at, {"{", ";"})) at = after(at);
      }
      while (word(at) == ":" || word(at + 1) == ":") ++at;
      at = after(at);
      if (word(at) == "<") at = after_angles(at);
      if (!is_any(at, {"&", "|", ":"})) return at;
    }
  }

  // Past the closing brace.
  std::size_t mark_scope(std::size_t at, bool in_class) {
    while (at < tokens_.size() && word(at) != "}") at = mark_declaration(at, in_class);
    return at + 1;
  }

  // Past what must come before an execution space.
  std::size_t after_prefixes(std::size_t at) const {
    for (;;) {
      if (word(at) == "template" && word(at + 1) == "<") {
        at = after_angles(at + 1);
      } else if ((word(at) == "extern" && word(at + 1).starts_with('"')) ||
                 is_any(at, {"public", "protected", "private"})) {
        at += 2;
      } else if (word(at) == "requires") {
        at = after_constraint(at);
      } else if (is_any(at, {"[", "__extension__"})) {
        at = after(at);
      } else {
        return at;
      }
    }
  }

  // The first token that tells what is declared: a bracket, an initialiser or the end.
  std::size_t telling_token(std::size_t at) const {
    while (!is_any(at, {"(", "{", "=", ";", "}"})) {
      if (word(at) == "operator") {
        for (at += 2; !is_any(at, {"(", ";"});) ++at;
      } else if (is_any(at, {"__attribute__", "alignas", "decltype", "__declspec"})) {
        at = after(at + 1);
      } else {
        at = word(at) == "<" ? after_angles(at) : after(at);
      }
    }
    return at;
  }

  // In a constructor, a name and braces initialise a member.
  std::size_t after_function(std::size_t at) const {
    bool initialises = false;
    for (; !is_any(at, {";", "}"}); at = after(at)) {
      if (word(at) == "requires") at = after_constraint(at);
      if (word(at) == ";") break;
      initialises |= word(at) == ":" && is_any(at - 1, {")", "noexcept"});
      if (word(at) == "{" && (!initialises || is_any(at - 1, {")", "}", "."}))) return after(at);
    }
    return at + (word(at) == ";" ? 1 : 0);
  }

  bool mentions(std::size_t begin, std::size_t end,
                std::initializer_list<std::string_view> words) const {
    for (; begin < end; ++begin) {
      if (is_any(begin, words)) return true;
    }
    return false;
  }

  // What is marked already, and what only a host can do.
  bool stays_as_it_is(std::size_t begin, std::size_t end) const {
    for (std::size_t at = begin; at < end; ++at) {
      const bool has_space = is_any(at, {"device", "global", "constant", "shared", "managed"}) &&
                             word(at - 3) == "__attribute__";
      const bool launches = word(at) == "<" && word(at + 1) == "<" && word(at + 2) == "<";
      if (has_space || launches || word(at) == "ContractText") return true;
    }
    return false;
  }

  void replace_throws(std::size_t at, std::size_t end) {
    for (; at < end; ++at) {
      if (word(at) != "throw" || (word(at + 1) == "(" && word(at + 2) == ")")) continue;
      replace(at, "::assay_support::assay_give_up()");
      std::size_t last = at + 1;
      while (!is_any(last, {";", ")", "}"})) last = after(last);
      while (at + 1 < last) replace(++at, "");
    }
  }

  std::size_t mark_declaration(std::size_t at, bool in_class) {
    const std::size_t begin = after_prefixes(at), telling = telling_token(begin);
    if (begin >= tokens_.size() || word(begin) == "}") return begin;
    if (word(telling) == "{") {
      if (telling == begin || mentions(begin, telling, {"namespace"}))
        return mark_scope(telling + 1, false);
      if (is_any(begin + (word(begin) == "typedef" ? 1 : 0), {"class", "struct", "union"})) {
        std::size_t end = mark_scope(telling + 1, true);
        while (!is_any(end, {";", "}"})) end = after(end);
        return end;
      }
    }
    std::size_t end = telling;
    const bool is_function = word(telling) == "(" && word(telling + 1) != "*";
    while (!is_function && !is_any(end, {";", "}"})) end = after(end);
    end =
        std::max(is_function ? after_function(telling) : end + (word(end) == ";" ? 1 : 0), at + 1);
    if (stays_as_it_is(begin, end) ||
        is_any(begin, {";", "typedef", "using", "static_assert", "enum", "namespace", "template",
                       "concept", "class", "struct", "union"}))
      return end;
    if (is_function && !is_any(end - 2, {"default", "delete"})) {
      edits_[word(begin).data()] = {"__attribute__((host)) __attribute__((device)) "};
      replace_throws(telling, end);
    } else if (!is_function && !in_class) {
      mark_variable(word(begin));
    }
    return end;
  }

  std::string_view text_;
  std::vector<std::string_view> tokens_;  // but for the libraries'
  std::map<const char*, Edit> edits_;
};

}  // namespace

std::string marked_for_device(std::string_view text) {
  return replace_all(DeviceMarker(text).marked(), "\n#pragma GCC unroll", "\n#pragma unroll");
}

}  // namespace assay
