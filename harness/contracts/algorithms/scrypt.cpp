#include "reference/scrypt.h"

#include "harness/contracts/algorithms/algorithms.h"
#include "harness/contracts/oracles/sodium.h"

namespace assay {
namespace {

// Cases about other sizes use a small N, which makes them 64 times cheaper than the coins' 1024.
SizeArgument scrypt_n() {
  return arg::with_default(arg::parameter("n", {2, std::uint64_t{1} << 32, 1, true}, 16), 1024);
}

reference::ScryptCost scrypt_cost(const Sizes& sizes) {
  if (!sizes.contains("r")) return {.n = sizes.at("n")};
  return {sizes.at("n"), sizes.at("r"), sizes.at("p")};
}

double romix_instructions(const Sizes& sizes) {
  const auto [n, r, p] = scrypt_cost(sizes);
  return 1800 * double(n) * double(r) * double(p);
}

double romix_bytes(const Sizes& sizes) {
  const auto [n, r, p] = scrypt_cost(sizes);
  return 128 * double(r) * double(n + p - 1);
}

// Gives the contract its reference and oracles, from the way in which it names scrypt's operands.
Contract whole_scrypt(Contract contract, ScryptOperands (*operands)(const Item&)) {
  contract.reference = builtin_reference([=](const Item& item, reference::Trace* trace) {
    const ScryptOperands o = operands(item);
    return reference::scrypt(o.password, o.salt, o.cost, o.out_length, trace);
  });
  contract.oracles = {
      {"OpenSSL", [=](const Item& item) { return openssl::scrypt(operands(item)); }},
      {"libsodium", [=](const Item& item) { return sodium::scrypt(operands(item)); }}};
  contract.cost = [](const Sizes& sizes) { return romix_instructions(sizes) + 35000; };
  contract.scratch_bytes = romix_bytes;
  return contract;
}

PortableReference portable_scrypt(std::string expression) {
  return {{"cores.cpp", "scrypt.cpp", "sha256.cpp"}, std::move(expression)};
}

Contract scrypt_core_contract() {
  return {.name = "scrypt_core",
          .summary = "scrypt's ROMix with r = 1 (RFC 7914, section 5): 32 words to 32",
          .arguments = {arg::output(128, 4), arg::input("in", 128, 4), arg::count(), scrypt_n()},
          .batch = "count",
          .reference = builtin_reference([](const Item& item, reference::Trace* trace) {
            using namespace reference;
            return to_bytes(words_of(
                ro_mix(to_blocks(item.inputs.at("in")), item.sizes.at("n"), kSalsa20_8, trace)));
          }),
          .oracles = {{"libsodium",
                       [](const Item& item) {
                         return sodium::ro_mix(item.inputs.at("in"), item.sizes.at("n"));
                       }}},
          .cost = romix_instructions,
          .scratch_bytes = romix_bytes,
          .portable = portable_scrypt("to_bytes(words_of(ro_mix(to_blocks(in), n)))")};
}

Contract scrypt_pow_contract() {
  return whole_scrypt(
      {.name = "scrypt_pow",
       .summary = "Litecoin's proof of work: scrypt of an 80-byte header",
       .arguments = {arg::output(32), arg::input("in", 80), arg::count(), scrypt_n()},
       .batch = "count",
       .portable = portable_scrypt("scrypt_pow(in, n)")},
      [](const Item& item) {
        const Bytes& header = item.inputs.at("in");
        return ScryptOperands{header, header, scrypt_cost(item.sizes), 32};
      });
}

Contract general_scrypt_contract() {
  constexpr Domain kFactor = {1, (1 << 30) - 1};
  SizeArgument n = scrypt_n();
  n.default_value.reset();
  return whole_scrypt(
      {.name = "scrypt",
       .summary = "scrypt (RFC 7914) with any parameters",
       .has_entry_point = false,
       .arguments = {arg::output("out_length"), arg::input("password", "password_length"),
                     arg::input("salt", "salt_length"), arg::length("password_length", {}, 13, 64),
                     arg::length("salt_length", {}, 16, 64), n, arg::parameter("r", kFactor, 2),
                     arg::parameter("p", kFactor, 2),
                     arg::length("out_length", {1, 32 * std::uint64_t{0xffffffff}}, 64, 32)},
       .check = [](const Sizes& sizes) { reference::check_scrypt_cost(scrypt_cost(sizes)); }},
      [](const Item& item) {
        return ScryptOperands{item.inputs.at("password"), item.inputs.at("salt"),
                              scrypt_cost(item.sizes), item.sizes.at("out_length")};
      });
}

}  // namespace

std::vector<Contract> scrypt_contracts() {
  return {scrypt_core_contract(), scrypt_pow_contract(), general_scrypt_contract()};
}

}  // namespace assay
