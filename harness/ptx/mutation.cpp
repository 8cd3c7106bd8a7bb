#include "harness/ptx/mutation.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace assay::ptx {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

// The start of a mnemonic, and what it becomes. The first that fits is taken.
using Rewrite = std::pair<std::string_view, std::string_view>;

constexpr auto kOperatorRewrites = std::to_array<Rewrite>({
    {"add.", "sub."},
    {"sub.", "add."},
    {"addc.", "add."},
    {"subc.", "sub."},
    {"madc.", "mad."},
    {"and.", "or."},
    {"or.", "and."},
    {"xor.", "or."},
    {"not.", "mov."},
    {"min.", "max."},
    {"max.", "min."},
    {"neg.s", "mov.s"},
    {"abs.", "neg."},
    {"mul.lo.", "mul.hi."},
    {"mul.hi.", "mul.lo."},
    {"mad.lo.", "mad.hi."},
    {"mad.hi.", "mad.lo."},
    {"mul.f", "add.f"},
    {"mul.rn.", "add.rn."},
    {"div.u", "rem.u"},
    {"div.s", "rem.s"},
    {"rem.", "div."},
    {"shl.b", "shr.u"},
    {"shr.u", "shl.b"},
    {"shr.s", "shl.b"},
    {"shr.b", "shl.b"},
    {"shf.l.", "shf.r."},
    {"shf.r.", "shf.l."},
    {"shfl.sync.up.", "shfl.sync.down."},
    {"shfl.sync.down.", "shfl.sync.up."},
    {"shfl.up.", "shfl.down."},
    {"shfl.down.", "shfl.up."},
});

constexpr auto kComparisonRewrites = std::to_array<Rewrite>({
    {"setp.eq.", "setp.ne."},
    {"setp.ne.", "setp.eq."},
    {"setp.lt.", "setp.le."},
    {"setp.le.", "setp.lt."},
    {"setp.gt.", "setp.ge."},
    {"setp.ge.", "setp.gt."},
    {"setp.lo.", "setp.ls."},
    {"setp.ls.", "setp.lo."},
    {"setp.hi.", "setp.hs."},
    {"setp.hs.", "setp.hi."},
});

// By register: its value, if all that ever writes it is one move of a constant. That is how the
// compiler hands a constant to an intrinsic.
using KnownValues = std::vector<std::optional<std::uint64_t>>;

KnownValues known_values(const Module& module, const Function& function) {
  KnownValues values(function.registers.size());
  std::vector<bool> is_written(values.size());
  const auto note_write = [&](const Operand& target, std::optional<std::uint64_t> value) {
    if (target.kind != Operand::Kind::reg) return;
    values[target.index] = is_written[target.index] ? std::nullopt : value;
    is_written[target.index] = true;
  };
  for (const Operand& parameter : function.parameters) note_write(parameter, {});
  for (std::uint32_t index = function.begin; index < function.end; ++index) {
    const Instruction& instruction = module.instructions[index];
    const std::vector<Operand>& operands = instruction.operands;
    if (operands.empty()) continue;
    const bool moves_constant =
        instruction.opcode == "mov" && operands.back().kind == Operand::Kind::integer;
    note_write(operands[0], moves_constant ? std::optional(operands.back().value) : std::nullopt);
    for (const Operand& element : operands[0].elements) note_write(element, {});
  }
  return values;
}

// Lists the mutations of one instruction.
class Mutator {
 public:
  Mutator(const Module& module, std::uint32_t index, const KnownValues& known,
          std::vector<Mutation>& mutations)
      : module_(module),
        known_(known),
        index_(index),
        instruction_(module.instructions[index]),
        opcode_(instruction_.opcode),
        operands_(instruction_.operands),
        mutations_(mutations) {}

  void list(bool lockstep) {
    change_constants();
    if (!other_operator_is_the_same()) rewrite("operator", kOperatorRewrites);
    rewrite("comparison", kComparisonRewrites);
    change_predicate();
    if (is_among(opcode_, {"ld", "st", "atom", "red"}) && !has("param")) change_access();
    if (is_among(opcode_, {"bar", "barrier"}) && !has("red") && !(lockstep && has("warp")))
      add("barrier", "");
    if (is_among(opcode_, {"membar", "fence"})) add("fence", "");
  }

 private:
  bool has(std::string_view modifier) const {
    return std::ranges::count(instruction_.modifiers, modifier) != 0;
  }
  std::string_view text(const Operand& operand) const { return module_.text_of(operand.text); }

  // Of the last type that the mnemonic names.
  unsigned bits() const {
    const auto type =
        instruction_.modifiers.empty() ? std::nullopt : type_named(instruction_.modifiers.back());
    return type ? 8 * type->bytes : 0;
  }

  void add(std::string_view kind, std::string replacement) {
    mutations_.push_back({kind, index_, std::move(replacement)});
  }

  void replace(std::string_view kind, TextRange part, std::string_view with) {
    const TextRange whole = instruction_.text;
    const std::string edited = fmt::format("{}{}{}", module_.text_of({whole.begin, part.begin}),
                                           with, module_.text_of({part.end, whole.end}));
    std::string line;
    for (const char c : edited) {
      if (c > ' ' || !line.ends_with(' ')) line += std::max(c, ' ');
    }
    add(kind, std::move(line));
  }

  template <std::size_t N>
  void rewrite(std::string_view kind, const std::array<Rewrite, N>& rewrites) {
    const TextRange mnemonic = instruction_.mnemonic;
    for (const auto& [from, to] : rewrites) {
      if (module_.text_of(mnemonic).starts_with(from))
        return replace(kind, {mnemonic.begin, mnemonic.begin + std::uint32_t(from.size())}, to);
    }
  }

  std::optional<std::uint64_t> value_of(std::size_t place) const {
    if (place >= operands_.size()) return std::nullopt;
    const Operand& operand = operands_[place];
    if (operand.kind == Operand::Kind::integer) return operand.value;
    return operand.kind == Operand::Kind::reg ? known_[operand.index] : std::nullopt;
  }
  bool sources_are_equal() const {
    return operands_.size() > 2 && text(operands_[1]) == text(operands_[2]);
  }

  bool other_operator_is_the_same() const {
    if (opcode_ == "shf") {
      const std::uint64_t count = value_of(3).value_or(1) % 32;
      return count == 16 || (count == 0 && sources_are_equal());
    }
    if (is_among(opcode_, {"and", "or", "min", "max"})) return sources_are_equal();
    if (!value_of(2) || bits() == 0 || has("cc")) return false;
    const std::uint64_t value = *value_of(2) << (64 - bits());
    // The top bit alone is its own negative.
    if (is_among(opcode_, {"add", "sub"})) return value << 1 == 0;
    return is_among(opcode_, {"xor", "shl", "shr"}) && value == 0;
  }

  void change_constants() {
    const bool is_shift = is_among(opcode_, {"shl", "shr", "shf"});
    if (!is_shift &&
        !is_among(opcode_, {"add",  "addc", "sub", "subc", "mul", "mad",  "madc", "div",  "rem",
                            "min",  "max",  "and", "or",   "xor", "lop3", "mov",  "selp", "setp",
                            "prmt", "bfe",  "bfi", "shfl", "st",  "atom", "red"}))
      return;
    // The last operand of shfl.sync names the lanes that take part, and no data.
    const std::size_t end = operands_.size() - (opcode_ == "shfl" && has("sync") ? 1 : 0);
    for (std::size_t i = 1; i < end; ++i) {
      // A count in a register is changed for this one use. Its move gets a mutation of its own.
      const bool is_count = is_shift && i + 1 == end;
      if (is_count ? !value_of(i) : operands_[i].kind != Operand::Kind::integer) continue;
      const std::uint64_t value = *value_of(i);
      std::uint64_t changed = has("pred") ? std::uint64_t{value == 0} : value ^ 1;
      // A field often ends with its word, and would be no longer for a greater length.
      if (is_among(opcode_, {"bfi", "bfe"}) && i + 1 == end && value != 0) changed = value - 1;
      replace(is_count ? "shift" : "constant", operands_[i].text,
              std::to_string(static_cast<std::int64_t>(changed)));
    }
  }

  void change_predicate() {
    if (opcode_ == "selp" && operands_.size() == 4 && !sources_are_equal()) {
      replace("predicate", {operands_[1].text.begin, operands_[2].text.end},
              fmt::format("{}, {}", text(operands_[2]), text(operands_[1])));
    }
    if (!instruction_.guard) return;
    const TextRange guard{instruction_.text.begin, instruction_.mnemonic.begin};
    const std::string_view written = module_.text_of(guard);
    replace("predicate", guard,
            fmt::format("@{}{}", instruction_.guard->negated ? "" : "!",
                        written.substr(written.find_first_not_of("@! \t"))));
    // A check that was forgotten: the branch is never taken, or the instruction always runs.
    if (opcode_ == "bra") return add("predicate", "");
    replace("predicate", guard, "");
  }

  void change_access() {
    const auto address = std::ranges::find(operands_, Operand::Kind::address, &Operand::kind);
    if (address == operands_.end() || address->elements.size() != 1) return;
    const unsigned elements = has("v8") ? 8 : has("v4") ? 4 : has("v2") ? 2 : 1;
    const Operand& base = address->elements.front();
    replace("address", address->text,
            fmt::format("[{}+{}]",
                        base.kind == Operand::Kind::variable
                            ? std::string_view(module_.variables[base.index].name)
                            : text(base),
                        static_cast<std::int64_t>(address->value + elements * bits() / 8)));
    if (opcode_ == "st") add("store", "");
    if (opcode_ == "atom" || opcode_ == "red") make_plain(address - operands_.begin());
  }

  // PTX that gives %updated from %old, or nothing if this operation has no plain form here.
  std::string plain_update(std::size_t address) const {
    const std::string& type = instruction_.modifiers.back();
    const std::string_view operand = text(operands_[address + 1]);
    for (const std::string_view operation : {"add", "and", "or", "xor", "min", "max"}) {
      if (has(operation)) return fmt::format("{}.{} %updated, %old, {};", operation, type, operand);
    }
    if (has("exch")) return fmt::format("mov.{} %updated, {};", type, operand);
    const auto select = [&](std::string_view test, std::string_view then,
                            std::string_view otherwise) {
      return fmt::format("setp.{0}.{1} %chosen, %old, {2}; selp.{1} %updated, {3}, {4}, %chosen;",
                         test, type, operand, then, otherwise);
    };
    if (has("inc")) return "add.u32 %updated, %old, 1; " + select("ge", "0", "%updated");
    return has("cas") ? select("eq", text(operands_.at(address + 2)), "%old") : "";
  }

  void make_plain(std::size_t address) {
    if (address + 1 >= operands_.size() || (bits() != 32 && bits() != 64) || has("noftz")) return;
    const std::string update = plain_update(address);
    if (update.empty()) return;
    const std::string_view guard =
        module_.text_of({instruction_.text.begin, instruction_.mnemonic.begin});
    const std::string access = fmt::format("{}.b{}",
                                           has("global")   ? ".global"
                                           : has("shared") ? ".shared"
                                                           : "",
                                           bits());
    const bool has_result = address == 1 && operands_[0].kind == Operand::Kind::reg;
    add("atomic",
        fmt::format("{{ .reg .b{0} %old, %updated; .reg .pred %chosen; {1}ld{2} %old, {3}; {4} "
                    "{1}st{2} {3}, %updated; {5}}}",
                    bits(), guard, access, text(operands_[address]), update,
                    has_result
                        ? fmt::format("{}mov.b{} {}, %old; ", guard, bits(), text(operands_[0]))
                        : ""));
  }

  const Module& module_;
  const KnownValues& known_;
  const std::uint32_t index_;
  const Instruction& instruction_;
  const std::string& opcode_;
  const std::vector<Operand>& operands_;
  std::vector<Mutation>& mutations_;
};

}  // namespace

std::vector<Mutation> list_mutations(const Module& module, bool lockstep) {
  std::vector<Mutation> mutations;
  for (const Function& function : module.functions) {
    const KnownValues known = known_values(module, function);
    for (std::uint32_t index = function.begin; index < function.end; ++index)
      Mutator(module, index, known, mutations).list(lockstep);
  }
  return mutations;
}

std::string mutated_text(const Module& module, const Mutation& mutation) {
  const TextRange range = module.instructions.at(mutation.instruction).text;
  return std::string(module.text)
      .replace(range.begin, range.end - range.begin, mutation.replacement);
}

}  // namespace assay::ptx
