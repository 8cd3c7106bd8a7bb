#include "harness/compile/entry_points.h"

#include <algorithm>
#include <cctype>

namespace assay {
namespace {

constexpr std::string_view kEntryPrefix = "assay_";

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::size_t end_of_literal(std::string_view text, std::size_t start) {
  std::size_t end = start + 1;
  while (end < text.size() && text[end] != text[start] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, text.size());
}

// Words, literals and single marks, with comments and preprocessor lines left out.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  const auto after = [&](std::string_view mark, std::size_t from) {
    const std::size_t found = text.find(mark, from);
    return found == std::string_view::npos ? text.size() : found + mark.size();
  };
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    const char first = text[start];
    end = start + 1;
    if (first == '#' || text.substr(start, 2) == "//") {
      end = after("\n", start);
    } else if (text.substr(start, 2) == "/*") {
      end = after("*/", start + 2);
    } else if (std::isspace(static_cast<unsigned char>(first)) == 0) {
      const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
      while (is_word_character(first) && end < text.size() &&
             (is_word_character(text[end]) || (is_number && text[end] == '\''))) {
        ++end;
      }
      if (first == '"' || first == '\'') end = end_of_literal(text, start);
      tokens.push_back(text.substr(start, end - start));
    }
  }
  return tokens;
}

using Token = std::vector<std::string_view>::const_iterator;

bool ends_statement(std::string_view token) { return token == ";" || token == "{" || token == "}"; }

// Whether a parameter list and then a body start here.
bool starts_definition(Token token, Token end) {
  if (token == end || *token != "(") return false;
  for (int depth = 0; token != end && depth >= 0; ++token) {
    depth += (*token == "(" ? 1 : 0) - (*token == ")" ? 1 : 0);
    if (depth == 0 && ends_statement(*token)) return *token == "{";
  }
  return false;
}

}  // namespace

std::vector<EntryPoint> find_entry_points(std::string_view source) {
  const std::vector<std::string_view> tokens = tokens_of(source);
  std::vector<EntryPoint> found;
  auto statement = tokens.begin();
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (ends_statement(*token)) statement = token + 1;
    if (!token->starts_with(kEntryPrefix) || !starts_definition(token + 1, tokens.end())) continue;
    const auto says = [&](std::string_view word) {
      return std::find(statement, token, word) != token;
    };
    if (says("static") || says("template") || says("global") || says("__global__") ||
        says("device") || says("__device__")) {
      continue;
    }
    const std::string algorithm(token->substr(kEntryPrefix.size()));
    std::erase_if(found, [&](const EntryPoint& entry) { return entry.algorithm == algorithm; });
    found.push_back({algorithm, says("\"C\"")});
  }
  return found;
}

}  // namespace assay
