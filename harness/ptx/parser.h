#pragma once

#include <map>
#include <tuple>

#include "harness/ptx/lexer.h"
#include "harness/ptx/module.h"
#include "harness/ptx/scopes.h"

namespace assay::ptx {

// Fills a module from its text. Use parse().
class Parser {
 public:
  explicit Parser(Module& module) : module_(module), lexer_(module.text) {}
  void parse_module();

 private:
  // What precedes the names in a declaration.
  struct Declaration {
    bool is_register = false;
    std::uint32_t components = 0;
    Variable variable;
  };

  // parser.cpp
  void parse_target();
  void parse_file();
  void parse_alias();
  void skip_past(std::string_view symbol);
  void skip_group(std::string_view open, std::string_view close);
  void parse_function(bool is_kernel);
  std::vector<Operand> parse_parameters();
  void parse_function_directives();
  void parse_block();
  void parse_statement();
  void parse_label(std::string_view name);
  void parse_location();

  // declarations.cpp
  bool at_declaration() const;
  Declaration parse_declaration();
  void parse_declarations(bool is_extern);
  std::string_view parse_declarator(const Declaration& declaration);
  void parse_initialiser(Variable& variable, std::vector<std::uint64_t> strides,
                         std::uint64_t& offset);
  void parse_initial_value(Variable& variable, std::uint64_t offset);
  Operand parse_initial_address();

  // operands.cpp
  void parse_instruction(std::optional<Operand> guard, std::uint32_t begin, const Token& mnemonic);
  Operand parse_operand(int depth, bool in_call);
  Operand parse_group(Operand::Kind kind, std::string_view close, int depth);
  Operand parse_address(int depth);
  Operand parse_name();

  Module& module_;
  Lexer lexer_;
  Scopes scopes_;
  std::optional<Function> function_;  // the one being read
  std::map<std::string, std::uint32_t, std::less<>> function_indices_;
  std::optional<std::uint32_t> location_;
  // The latest location at each file, line and column, which is what inlined_at refers to.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> latest_at_;
};

}  // namespace assay::ptx
