#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/ptx/module.h"

namespace assay::ptx {

// The names that are visible at a point of the text, which must outlive this.
class Scopes {
 public:
  Scopes() { open(); }

  void open() { scopes_.emplace_back(); }
  // Resolves the labels that this scope defines, in the instructions from `first` on.
  void close(Module& module, std::uint32_t first);
  std::size_t depth() const { return scopes_.size(); }

  void declare_variable(std::string_view name, std::uint32_t index);
  // Always in the outermost scope.
  void declare_function(std::string_view name, std::uint32_t index);
  // %r<5> is %r0 to %r4.
  void declare_registers(std::string_view name, Type type, std::optional<std::uint32_t> count);
  // A vector register is its components: name.x, name.y and so on.
  void declare_vector(std::string_view name, Type type, std::uint32_t components);
  void define_label(std::string_view name, std::uint32_t instruction);
  void define_targets(std::string_view name, const std::vector<std::string_view>& labels);

  // A register joins `function` when it is first used. A label is unknown until its scope closes.
  Operand resolve(std::string_view word, Function* function);

 private:
  struct Registers {
    Type type;
    std::uint32_t count = 0;       // 0: the name stands alone
    std::uint32_t components = 0;  // 0: not a vector
  };
  struct Scope {
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, Registers> registers;
    std::unordered_map<std::string, std::uint32_t> used_registers;
    std::map<std::string, std::uint32_t, std::less<>> labels;
  };

  static const Registers* find_registers(const Scope& scope, std::string_view name);
  static Operand use_register(Scope& scope, std::string name, Type type, Function& function);
  static std::optional<Operand> resolve_register(Scope& scope, std::string_view word,
                                                 Function& function);

  std::vector<Scope> scopes_;
};

}  // namespace assay::ptx
