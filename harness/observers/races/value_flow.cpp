#include "harness/observers/races/value_flow.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

namespace assay::observers {
namespace {

// Recursion ends here, and a value that gets this far is given the benefit of the doubt.
constexpr unsigned kDeepestCall = 6;
constexpr std::uint64_t kLargestScalar = 8;

// A flag is tested for a value, a sign or a bit. Other comparisons are arithmetic on data.
bool is_test(const ptx::Instruction& instruction) {
  if (instruction.opcode != "setp" && instruction.opcode != "set") return false;
  return std::ranges::any_of(std::array{"eq", "ne", "equ", "neu"},
                             [&](const char* word) { return has_modifier(instruction, word); }) ||
         std::ranges::count(instruction.operands, ptx::Operand::Kind::integer,
                            &ptx::Operand::kind) != 0;
}

// Whether it makes one value of several, as a reduction does.
bool combines(const ptx::Instruction& instruction) {
  constexpr std::array kOpcodes = {"add", "addc", "mul", "mad", "fma", "min", "max"};
  return std::ranges::count(kOpcodes, instruction.opcode) != 0 &&
         std::ranges::count(instruction.operands, ptx::Operand::Kind::reg, &ptx::Operand::kind) > 2;
}

std::size_t position_in(const ptx::Module& module, const std::vector<ptx::Operand>& list,
                        const ptx::Variable& variable) {
  return std::ranges::find_if(list,
                              [&](const ptx::Operand& operand) {
                                return operand.kind == ptx::Operand::Kind::variable &&
                                       &module.variables[operand.index] == &variable;
                              }) -
         list.begin();
}

}  // namespace

ValueUse ValueFlow::Evidence::use() const {
  if (guessed) return ValueUse::guess;
  if (awaited && !(combined && loop_stores)) return ValueUse::awaited;
  if (written_back) return ValueUse::update;
  if (lost) return ValueUse::flag;
  if (stored) return tested ? ValueUse::mailbox : ValueUse::data;
  if (combined && compared) return ValueUse::mailbox;
  return tested ? ValueUse::flag : ValueUse::bound;
}

void ValueFlow::Evidence::add(const Evidence& other) {
  for (const auto fact : {&Evidence::awaited, &Evidence::tested, &Evidence::compared,
                          &Evidence::guessed, &Evidence::stored, &Evidence::written_back,
                          &Evidence::combined, &Evidence::loop_stores, &Evidence::lost})
    this->*fact |= other.*fact;
}

// The part of a value's way that lies in one function. Past a test, only its outcome goes on, which
// is no longer the data.
class ValueFlow::Walk {
 public:
  // `source` brings the value into the function, unless that is passed it.
  Walk(ValueFlow& flow, const ptx::Function& function, std::optional<std::uint32_t> source,
       Evidence& evidence, unsigned depth)
      : flow_(flow),
        module_(flow.module_),
        function_(function),
        def_use_(flow.def_use(function)),
        source_(source),
        evidence_(evidence),
        depth_(depth) {}

  void add_results(std::uint32_t index, bool is_outcome) {
    const ptx::Instruction& instruction = module_.instructions[index];
    for (const std::uint32_t reg : results_of(instruction)) {
      if (reached_.emplace(reg, is_outcome).second) pending_.emplace_back(reg, is_outcome);
    }
    if (instruction.opcode != "call") return;
    if (const ptx::Operand* results = Call(module_, instruction).results) {
      for (const ptx::Operand& result : results->elements) add_parameter(result, is_outcome);
    }
  }

  void run() {
    while (!pending_.empty()) {
      const auto [reg, is_outcome] = pending_.back();
      pending_.pop_back();
      for (const std::uint32_t reader : def_use_.readers(reg)) read(reader, reg, is_outcome);
    }
  }

  // A function that returns the value may serve flags and data alike. The optimised build, which
  // inlines it, tells them apart.
  ValueUse use_by_callers() {
    run();
    if (evidence_.compared && !evidence_.tested && stores_to_source())
      evidence_.written_back = true;
    if (returned_.empty() || flow_.calls_of(function_).empty()) return evidence_.use();
    if (depth_ == kDeepestCall) return ValueUse::flag;
    ValueUse use = ValueUse::update;
    for (const std::uint32_t call : flow_.calls_of(function_)) {
      Evidence evidence = evidence_;
      Walk caller(flow_, flow_.function_at(call), call, evidence, depth_ + 1);
      for (const bool is_outcome : returned_) caller.add_results(call, is_outcome);
      use = std::max(use, caller.use_by_callers());
    }
    return use;
  }

 private:
  void read(std::uint32_t index, std::uint32_t reg, bool is_outcome) {
    const ptx::Instruction& reader = module_.instructions[index];
    const auto mentions = [&](const ptx::Operand& operand) {
      return std::ranges::count(registers_in(operand), reg) != 0;
    };
    const ptx::Operand* address = address_of(reader);
    if (reader.guard && mentions(*reader.guard)) {
      evidence_.compared = true;
      if (source_ && def_use_.steers_loop(index, *source_)) {
        evidence_.awaited = true;
        evidence_.loop_stores |= def_use_.loop_stores(*source_);
      }
      if (address == nullptr && reader.opcode != "call") add_results(index, is_outcome);
    } else if (address == nullptr) {
      evidence_.tested |= is_test(reader);
      evidence_.combined |= !is_outcome && combines(reader);
      add_results(index, is_outcome || is_test(reader));
    } else if (reader.opcode == "st" && !mentions(*address)) {
      store(reader, is_outcome);
    } else if (has_modifier(reader, "cas") && reader.operands.size() > 2 &&
               mentions(reader.operands[2])) {
      evidence_.guessed |= !is_outcome;
    } else {
      evidence_.stored |= !is_outcome;
    }
  }

  void store(const ptx::Instruction& store, bool is_outcome) {
    const ptx::Variable* variable = def_use_.variable_at(*address_of(store));
    if (!is_outcome && is_at_source(store)) evidence_.written_back = true;
    const bool is_local = has_modifier(store, "local");
    if (variable == nullptr || (is_local && variable->space != ptx::Space::local)) {
      evidence_.lost |= is_local;
      evidence_.stored |= !is_outcome;
    } else if (has_modifier(store, "param")) {
      pass_on(*variable, is_outcome);
    } else if (!is_local && flow_.may_be_local(function_, *variable, 0)) {
      // Unoptimised code hands such a variable round by reference.
      evidence_.lost = true;
      if (variable->space == ptx::Space::local) add_loads(*variable, is_outcome);
    } else {
      const bool is_followed = variable->space == ptx::Space::local ||
                               (variable->space == ptx::Space::shared && !variable->is_extern &&
                                variable->bytes <= kLargestScalar);
      if (!is_followed || !add_loads(*variable, is_outcome)) evidence_.stored |= !is_outcome;
    }
  }

  bool add_loads(const ptx::Variable& variable, bool is_outcome) {
    if (reached_variables_.emplace(&variable, is_outcome).second) {
      for (const std::uint32_t load : def_use_.readers(variable)) add_results(load, is_outcome);
    }
    return !def_use_.readers(variable).empty();
  }

  void add_parameter(const ptx::Operand& parameter, bool is_outcome) {
    if (parameter.kind != ptx::Operand::Kind::variable) return;
    for (const std::uint32_t load : def_use_.readers(module_.variables[parameter.index])) {
      if (has_modifier(module_.instructions[load], "param")) add_results(load, is_outcome);
    }
  }

  void pass_on(const ptx::Variable& parameter, bool is_outcome) {
    if (position_in(module_, function_.results, parameter) < function_.results.size()) {
      returned_.insert(is_outcome);
      return;
    }
    for (const std::uint32_t index : def_use_.readers(parameter)) {
      const Call call(module_, module_.instructions[index]);
      if (call.arguments == nullptr) continue;
      const std::size_t position = position_in(module_, call.arguments->elements, parameter);
      if (call.callee == nullptr || !call.callee->has_body || depth_ == kDeepestCall ||
          position >= call.callee->parameters.size()) {
        evidence_.lost = true;
        continue;
      }
      const Passage& passage = passage_through(*call.callee, position, is_outcome);
      evidence_.add(passage.evidence);
      for (const bool returns_outcome : passage.returned) add_results(index, returns_outcome);
    }
  }

  // Unoptimised code calls the same small functions from everywhere.
  const Passage& passage_through(const ptx::Function& function, std::size_t parameter,
                                 bool is_outcome) {
    const auto [entry, is_new] =
        flow_.passages_.try_emplace({&function, parameter, is_outcome, depth_});
    Passage& passage = entry->second;
    if (!is_new) return passage;
    Walk callee(flow_, function, std::nullopt, passage.evidence, depth_ + 1);
    callee.add_parameter(function.parameters[parameter], is_outcome);
    callee.run();
    passage.returned = callee.returned_;
    return passage;
  }

  bool is_at_source(const ptx::Instruction& store) const {
    return source_ && def_use_.have_same_address(module_.instructions[*source_], store);
  }

  bool stores_to_source() const {
    for (std::uint32_t i = source_.value_or(function_.end); i < function_.end; ++i) {
      const ptx::Instruction& other = module_.instructions[i];
      if (other.opcode == "st" && is_at_source(other)) return true;
    }
    return false;
  }

  ValueFlow& flow_;
  const ptx::Module& module_;
  const ptx::Function& function_;
  const DefUse& def_use_;
  const std::optional<std::uint32_t> source_;
  Evidence& evidence_;
  const unsigned depth_;
  std::set<std::pair<std::uint32_t, bool>> reached_;  // registers, and whether as an outcome
  std::set<std::pair<const ptx::Variable*, bool>> reached_variables_;
  std::vector<std::pair<std::uint32_t, bool>> pending_;
  std::set<bool> returned_;
};

bool ValueFlow::is_read(std::uint32_t source) {
  return def_use(function_at(source)).is_result_read(source);
}

std::set<std::uint32_t> ValueFlow::dependents(std::uint32_t load) {
  const ptx::Function& function = function_at(load);
  return dependents_of(module_, function, def_use(function), {load});
}

std::set<std::uint32_t> ValueFlow::dependents_of_shuffles(std::uint32_t member) {
  const ptx::Function& function = function_at(member);
  Indices shuffles;
  for (std::uint32_t i = function.begin; i < function.end; ++i) {
    if (module_.instructions[i].opcode == "shfl") shuffles.push_back(i);
  }
  return dependents_of(module_, function, def_use(function), shuffles);
}

ValueUse ValueFlow::use_of_stored_word(std::uint32_t store) {
  const ptx::Function& function = function_at(store);
  ValueUse use = ValueUse::data;
  for (std::uint32_t i = function.begin; i < function.end; ++i) {
    const ptx::Instruction& load = module_.instructions[i];
    if (load.opcode == "ld" && has_modifier(load, "volatile") &&
        def_use(function).have_same_address(load, module_.instructions[store])) {
      use = std::max(use, use_of(i));
    }
  }
  return use;
}

ValueUse ValueFlow::use_of(std::uint32_t source) {
  if (module_.instructions[source].opcode == "st") return use_of_stored_word(source);
  Evidence evidence;
  Walk walk(*this, function_at(source), source, evidence, 0);
  walk.add_results(source, false);
  const ValueUse use = walk.use_by_callers();
  return use == ValueUse::mailbox && is_retried(source) ? ValueUse::awaited : use;
}

// The first try at a flag often stands before the loop that makes the rest.
bool ValueFlow::is_retried(std::uint32_t load) {
  const ptx::Instruction& first = module_.instructions[load];
  const ptx::Function& function = function_at(load);
  for (std::uint32_t i = load + 1; i < function.end; ++i) {
    const ptx::Instruction& next = module_.instructions[i];
    if (next.opcode == first.opcode && def_use(function).have_same_address(first, next)) {
      return use_of(i) == ValueUse::awaited;
    }
  }
  return false;
}

const DefUse& ValueFlow::def_use(const ptx::Function& function) {
  return def_uses_.try_emplace(&function, module_, function).first->second;
}

const ptx::Function& ValueFlow::function_at(std::uint32_t index) const {
  return *std::ranges::find_if(module_.functions, [&](const ptx::Function& function) {
    return function.begin <= index && index < function.end;
  });
}

const Indices& ValueFlow::calls_of(const ptx::Function& callee) {
  if (calls_.empty()) {
    for (std::uint32_t i = 0; i < module_.instructions.size(); ++i) {
      const ptx::Instruction& instruction = module_.instructions[i];
      if (instruction.opcode == "call") calls_[Call(module_, instruction).callee].push_back(i);
    }
  }
  return calls_[&callee];
}

// Whether `base` is a local variable, or a parameter for which some caller passes one's address.
bool ValueFlow::may_be_local(const ptx::Function& function, const ptx::Variable& base,
                             unsigned depth) {
  if (base.space != ptx::Space::param) return base.space == ptx::Space::local;
  if (depth == kDeepestCall) return true;
  const std::size_t position = position_in(module_, function.parameters, base);
  return std::ranges::any_of(calls_of(function), [&](std::uint32_t index) {
    const ptx::Operand* arguments = Call(module_, module_.instructions[index]).arguments;
    if (arguments == nullptr || position >= arguments->elements.size()) return false;
    const ptx::Function& caller = function_at(index);
    const DefUse& uses = def_use(caller);
    const ptx::Variable* argument = uses.variable_at(arguments->elements[position]);
    while (index-- > caller.begin) {
      const ptx::Instruction& store = module_.instructions[index];
      if (store.opcode != "st" || store.operands.size() < 2 ||
          uses.variable_at(store.operands[0]) != argument) {
        continue;
      }
      const ptx::Variable* passed = uses.variable_at(store.operands[1]);
      return passed != nullptr && may_be_local(caller, *passed, depth + 1);
    }
    return false;
  });
}

}  // namespace assay::observers
