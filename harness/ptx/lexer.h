#pragma once

#include <cstdint>
#include <string_view>

#include "harness/ptx/module.h"

namespace assay::ptx {

struct Token {
  // A word takes in its dots and double colons: "ld.global.L1::evict_last", "%tid.x", ".reg".
  enum class Kind : std::uint8_t { end, word, number, string, symbol };
  Kind kind = Kind::end;
  std::string_view text;
  TextRange range;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  Token next();
  bool at(std::string_view text) const { return token_.text == text; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);
  // Where the last token that was taken ends.
  std::uint32_t taken_end() const { return taken_end_; }

  [[noreturn]] void fail(std::string_view expected) const;

 private:
  char at_offset(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  std::size_t skip_space(std::size_t offset) const;
  std::size_t end_of_word(std::size_t offset) const;
  std::size_t end_of_number(std::size_t offset) const;
  std::size_t end_of_string(std::size_t offset) const;
  void scan();

  std::string_view text_;
  Token token_;
  std::uint32_t taken_end_ = 0;
};

// The contents of a string token, without its quotes and escapes.
std::string unquote(std::string_view token);

}  // namespace assay::ptx
