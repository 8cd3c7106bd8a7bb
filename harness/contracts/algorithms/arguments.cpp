#include "harness/contracts/algorithms/arguments.h"

namespace assay::arg {
namespace {

Argument as_output(Argument buffer) {
  buffer.role = Role::output;
  return buffer;
}

}  // namespace

Argument input(std::string name, std::uint64_t bytes, unsigned word_bytes) {
  return {.name = std::move(name),
          .role = Role::input,
          .item_bytes = [bytes](const Sizes&) { return bytes; },
          .word_bytes = word_bytes};
}

Argument input(std::string name, const std::string& length, std::uint64_t unit_bytes,
               unsigned word_bytes) {
  return {.name = std::move(name),
          .role = Role::input,
          .item_bytes =
              [=](const Sizes& sizes) { return saturating_product(sizes.at(length), unit_bytes); },
          .word_bytes = word_bytes,
          .length = length,
          .unit_bytes = unit_bytes};
}

Argument output(std::uint64_t bytes, unsigned word_bytes) {
  return as_output(input("out", bytes, word_bytes));
}

Argument output(const std::string& length, std::uint64_t unit_bytes, unsigned word_bytes) {
  return as_output(input("out", length, unit_bytes, word_bytes));
}

Argument optional(Argument input) {
  input.optional = true;
  return input;
}

Argument count(std::string name) {
  // Five items of an odd length start at every alignment, and leave most of a warp spare.
  return {.name = std::move(name), .kind = SizeKind::batch, .domain = {.min = 1}, .usual = 5};
}

Argument length(std::string name, Domain domain, std::uint64_t usual, std::uint64_t block) {
  return {.name = std::move(name),
          .kind = SizeKind::length,
          .domain = domain,
          .usual = usual,
          .block = block};
}

Argument elements(std::string name, Domain domain) {
  return {.name = std::move(name), .kind = SizeKind::elements, .domain = domain, .usual = 37};
}

Argument parameter(std::string name, Domain domain, std::uint64_t usual) {
  return {.name = std::move(name), .kind = SizeKind::parameter, .domain = domain, .usual = usual};
}

Argument with_default(Argument size, std::uint64_t value) {
  size.default_value = value;
  return size;
}

}  // namespace assay::arg
