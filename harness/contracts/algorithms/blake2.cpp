#include "harness/contracts/algorithms/algorithms.h"
#include "harness/contracts/oracles/sodium.h"
#include "reference/blake2s.h"

namespace assay {
namespace {

// The plain and keyed forms are the general one with operands left out.
Blake2Operands blake2_operands(const Item& item) {
  const auto bytes = [&](std::string_view name) {
    const auto found = item.inputs.find(name);
    return found == item.inputs.end() ? ByteView() : ByteView(found->second);
  };
  const auto out_length = item.sizes.find("out_length");
  return {bytes("in"), bytes("key"), bytes("salt"), bytes("personal"),
          out_length == item.sizes.end() ? 32 : out_length->second};
}

// `widest` is the longest key and digest: 32 bytes for BLAKE2s, and 64 for BLAKE2b.
std::vector<Argument> keyed_arguments(std::uint64_t widest) {
  return {arg::output("out_length"),
          arg::input("in", "length"),
          arg::optional(arg::input("key", "key_length")),
          arg::count(),
          arg::length("length", {}, 80, 2 * widest),
          arg::length("key_length", {0, widest}, widest, widest),
          arg::with_default(arg::length("out_length", {1, widest}, widest, widest), widest)};
}

Contract with_salt(Contract keyed, std::string name, std::string summary, std::uint64_t longest) {
  keyed.name = std::move(name);
  keyed.summary = std::move(summary);
  keyed.has_entry_point = false;
  keyed.portable.reset();
  for (const std::string field : {"salt", "personal"}) {
    keyed.arguments.emplace_back(arg::optional(arg::input(field, field + "_length")));
    keyed.arguments.emplace_back(arg::length(field + "_length", {0, longest}, longest, longest));
  }
  return keyed;
}

double blake2_blocks(const Sizes& sizes, std::uint64_t block) {
  const std::uint64_t whole = sizes.at("length") / block;
  return double(whole) + (sizes.contains("key_length") ? 2 : 1);
}

}  // namespace

std::vector<Contract> blake2_contracts() {
  const Contract plain{
      .name = "blake2s",
      .summary = "BLAKE2s-256 (RFC 7693) of a message of any length",
      .arguments = {arg::output(32), arg::input("in", "length"), arg::count(),
                    arg::length("length", {}, 80, 64)},
      .batch = "count",
      .reference = builtin_reference([](const Item& item, reference::Trace* trace) {
        const Blake2Operands o = blake2_operands(item);
        return reference::blake2s(o.message, {o.key, o.out_length, o.salt, o.personal}, trace);
      }),
      .oracles = {{"OpenSSL",
                   [](const Item& item) { return openssl::blake2s(blake2_operands(item)); }}},
      .cost = [](const Sizes& sizes) { return 1400 * blake2_blocks(sizes, 64); },
      .portable = {{{"blake2s.cpp"}, "blake2s(in)"}}};

  Contract keyed = plain;
  keyed.name = "blake2s_keyed";
  keyed.summary = "BLAKE2s with a key of 0 to 32 bytes and a digest of 1 to 32";
  keyed.arguments = keyed_arguments(32);
  keyed.portable->expression = "blake2s(in, {key, out_length})";

  const Contract wide{
      .name = "blake2b_keyed",
      .summary = "BLAKE2b with a key of 0 to 64 bytes and a digest of 1 to 64",
      .arguments = keyed_arguments(64),
      .batch = "count",
      .reference = builtin_reference(
          [](const Item& item, reference::Trace*) {
            return sodium::blake2b(blake2_operands(item));
          },
          "libsodium"),
      .oracles = {{"OpenSSL",
                   [](const Item& item) { return openssl::blake2b(blake2_operands(item)); }}},
      .cost = [](const Sizes& sizes) { return 3200 * blake2_blocks(sizes, 128); },
      .portable = {{{"blake2b.cpp"}, "blake2b(in, key, out_length)"}}};

  return {plain, keyed,
          with_salt(keyed, "blake2s_general", "BLAKE2s with a key, a salt and personalisation", 8),
          wide,
          with_salt(wide, "blake2b_general", "BLAKE2b with a key, a salt and personalisation", 16)};
}

}  // namespace assay
