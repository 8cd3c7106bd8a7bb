#include "harness/contracts/user.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "harness/base/text.h"
#include "harness/contracts/algorithms/algorithms.h"
#include "harness/contracts/cases.h"
#include "harness/contracts/items.h"
#include "harness/contracts/user/formula.h"
#include "harness/contracts/winners.h"

namespace assay {
namespace {

using Fields = std::vector<std::string_view>;

std::uint64_t positive_field(std::string_view text, const char* what) {
  const auto number = parse_unsigned(text);
  if (!number || *number == 0 || *number > 1 << 20) {
    throw UsageError(fmt::format("{} must be 1 to {}, not '{}'", what, 1 << 20, printable(text)));
  }
  return *number;
}

// If a buffer is a plain multiple of one size, that size follows from the buffer's bytes.
void infer_length(BufferArgument& buffer, const Formula& formula) {
  if (formula.names().size() != 1) return;
  const std::string& name = *formula.names().begin();
  try {
    const std::uint64_t unit = buffer.item_bytes({{name, 1}});
    for (const std::uint64_t value : {0, 2, 3, 1001}) {
      if (unit == 0 || buffer.item_bytes({{name, value}}) != unit * value) return;
    }
    buffer.length = name;
    buffer.unit_bytes = unit;
  } catch (const std::invalid_argument&) {
    buffer.length.clear();  // a formula that fails somewhere is no plain multiple
  }
}

class DescriptionReader {
 public:
  explicit DescriptionReader(const std::string& algorithm)
      : contract_{.name = algorithm, .summary = "An algorithm of your own"} {}

  Contract read(std::string_view description) {
    const Fields lines = split(description, '\n');
    if (lines.front() != "assay-contract/1") {
      throw UsageError(
          "it is not in the form assay-contract/1; build it with this assay's <assay/contract.h>");
    }
    for (const std::string_view line : std::span(lines).subspan(1)) {
      if (!line.empty()) read_line(split(line, '\t'));
    }
    check_whole();
    set_tolerances();
    contract_.check = [formulas = formulas_](const Sizes& sizes) {
      for (const Formula& formula : formulas) formula(sizes);
    };
    if (!contract_.cost) {
      contract_.cost = [shape = contract_](const Sizes& sizes) {
        return 2000 + 50 * item_footprint(shape, sizes);
      };
    }
    return contract_;
  }

 private:
  void read_line(const Fields& f) {
    const auto is = [&](std::string_view keyword, std::size_t fields) {
      return f[0] == keyword && f.size() == fields;
    };
    if (is("input", 4) || is("output", 4)) return add(buffer(f));
    if (is("float", 2)) return make_float(f[1]);
    if (is("tolerance", 3)) {
      tolerances_[f[1]] = parse_unsigned(f[2]).value_or(0);
      return;
    }
    if (is("elements", 3)) return add(arg::elements(std::string(f[1]), parse_domain(f[2])));
    if (is("length", 4)) {
      const std::uint64_t block = positive_field(f[3], "a block");
      return add(arg::length(std::string(f[1]), parse_domain(f[2]), block + block / 4, block));
    }
    if (is("parameter", 4)) return add(parameter(f));
    if (is("count", 2)) {
      if (!contract_.batch.empty()) throw UsageError("it has two counts");
      contract_.batch = f[1];
      return add(arg::count(contract_.batch));
    }
    if (!is("cost", 2))
      throw UsageError(fmt::format("its '{}' line cannot be read", printable(f[0])));
    contract_.cost = [formula = formulas_.emplace_back(f[1])](const Sizes& sizes) {
      return 20 + double(formula(sizes));
    };
  }

  BufferArgument buffer(const Fields& f) {
    const std::uint64_t element = positive_field(f[2], "an element's size");
    const Formula& formula = formulas_.emplace_back(f[3]);
    BufferArgument result{
        .name = std::string(f[1]),
        .role = f[0] == "input" ? Role::input : Role::output,
        .item_bytes =
            [=](const Sizes& sizes) { return saturating_product(element, formula(sizes)); },
        .word_bytes = element == 4 || element == 8 ? unsigned(element) : 1,
        .element_bytes = element};
    infer_length(result, formula);
    return result;
  }

  BufferArgument* buffer_named(std::string_view name) {
    const auto found = std::ranges::find(contract_.arguments, name, &Argument::name);
    return found == contract_.arguments.end() ? nullptr : found->as_buffer();
  }

  void make_float(std::string_view name) {
    BufferArgument* buffer = buffer_named(name);
    if (buffer == nullptr || buffer->word_bytes == 1)
      throw UsageError(fmt::format("'{}' is no buffer of float or double", printable(name)));
    buffer->is_float = true;
  }

  void set_tolerances() {
    for (const auto& [name, ulps] : tolerances_) {
      BufferArgument* output = buffer_named(name);
      if (output == nullptr || output->role != Role::output || !output->is_float) {
        throw UsageError(fmt::format(
            "a tolerance is for an output of float or double, which '{}' is not", printable(name)));
      }
      // Any more, and numbers of opposite signs could pass for equal.
      if (ulps >> (8 * output->word_bytes - 2) != 0)
        throw UsageError(fmt::format("the tolerance of '{}' is negative or too large", name));
      output->tolerance = ulps;
    }
  }

  static SizeArgument parameter(const Fields& f) {
    const Domain domain = parse_domain(f[2]);
    const auto usual = parse_unsigned(f[3]);
    if (!usual || !domain.contains(*usual)) {
      throw UsageError(fmt::format("the usual value of '{}' must be {}, not {}", printable(f[1]),
                                   describe(domain), printable(f[3])));
    }
    return arg::with_default(arg::parameter(std::string(f[1]), domain, *usual), *usual);
  }

  void add(Argument argument) {
    const std::string& name = argument.name();
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || !std::ranges::all_of(name, in_name) || std::isdigit(name.front()) != 0) {
      throw UsageError(fmt::format("'{}' is not a name", printable(name)));
    }
    for (const std::string_view taken : {"tcId", "comment", "flags", "result", "stages"}) {
      if (name == taken)
        throw UsageError(fmt::format(
            "'{}' is a field of every vector, so give that argument another name", name));
    }
    if (contract_.find(name) != nullptr)
      throw UsageError(fmt::format("two arguments are named '{}'", name));
    contract_.arguments.push_back(std::move(argument));
  }

  void check_whole() const {
    if (contract_.outputs().empty())
      throw UsageError("it has no output, so nothing could be compared");
    for (const Formula& formula : formulas_) {
      for (const std::string& name : formula.names()) {
        if (contract_.find_size(name) == nullptr)
          throw UsageError(fmt::format("a formula uses '{}', which is not one of its sizes", name));
        if (name == contract_.batch) {
          throw UsageError(
              fmt::format("a formula is about one item, so it cannot use the count '{0}'; if the "
                          "whole call is one item, declare '{0}' with elements()",
                          name));
        }
      }
    }
  }

  Contract contract_;
  std::vector<Formula> formulas_;
  std::map<std::string_view, std::uint64_t> tolerances_;
};

// Nothing that we know of the built-in function holds for the user's, but its arguments and cost.
Contract with_builtin_arguments(const std::string& name) {
  Contract contract = contract_named(name);
  if (contract.searched != nullptr)
    throw UsageError(fmt::format("{} is a search, whose reference cannot be replaced", name));
  contract.oracles.clear();
  contract.mistakes.clear();
  contract.portable.reset();
  return contract;
}

}  // namespace

std::string description_symbol(std::string_view algorithm) {
  return "describe_assay_" + std::string(algorithm);
}

Contract described_contract(const std::string& algorithm, std::string_view description) {
  try {
    return DescriptionReader(algorithm).read(description);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("ASSAY_CONTRACT({}): {}", printable(algorithm), error.what()));
  }
}

Contract simple_contract(const std::string& algorithm, std::uint64_t out_length) {
  if (out_length == 0) throw UsageError("--out-length must be at least 1");
  // The block is not known. Every length through 257 passes two blocks of most hashes.
  const std::string description = fmt::format(
      "assay-contract/"
      "1\noutput\tout\t1\t{}\ninput\tin\t1\tlength\ncount\tcount\nlength\tlength\t0..\t128\n",
      out_length);
  return described_contract(algorithm, description);
}

std::string searched_name(const std::string& algorithm) {
  constexpr std::string_view kSuffix = "_search";
  return algorithm.ends_with(kSuffix) ? algorithm.substr(0, algorithm.size() - kSuffix.size()) : "";
}

Contract user_search_contract(const UserAlgorithm& search, const Contract& hash) {
  try {
    if (hash.inputs().size() != 1 || hash.outputs().size() != 1)
      throw UsageError("it must have one input and one output");
    const std::uint64_t bytes = hash.outputs().front()->item_bytes(header_item(hash, {}).sizes);
    if (bytes != 32) throw UsageError(fmt::format("its answer has {}", counted(bytes, "byte")));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("assay_{} needs a hash from 80 bytes to 32, and {} is none: {}",
                                 search.name, hash.name, error.what()));
  }
  Contract contract = search_contract(hash);
  contract.user_algorithm = std::make_shared<UserAlgorithm>(search);
  return contract;
}

Contract user_contract(const UserAlgorithm& algorithm, std::shared_ptr<const Reference> reference) {
  const std::string& name = algorithm.name;
  Contract contract = !algorithm.description.empty()
                          ? described_contract(name, algorithm.description)
                      : algorithm.out_length != 0 ? simple_contract(name, algorithm.out_length)
                                                  : with_builtin_arguments(name);
  contract.reference = std::move(reference);
  contract.cost = [cost = contract.cost, scale = algorithm.cost_scale](const Sizes& sizes) {
    return scale * cost(sizes);
  };
  contract.user_algorithm = std::make_shared<UserAlgorithm>(algorithm);
  return contract;
}

}  // namespace assay
