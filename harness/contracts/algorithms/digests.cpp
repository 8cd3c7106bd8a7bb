#include <cmath>
#include <utility>

#include "harness/contracts/algorithms/algorithms.h"
#include "harness/contracts/oracles/sodium.h"
#include "reference/blake2s.h"
#include "reference/sha256.h"

namespace assay {
namespace {

// Where we have a reference of our own, which reports stages, OpenSSL becomes its oracle.
void replace_openssl(Contract& contract, ItemFunction ours) {
  const ItemFunction openssl = *builtin_function(contract);
  contract.reference = builtin_reference(std::move(ours));
  contract.oracles.insert(contract.oracles.begin(),
                          {"OpenSSL", [=](const Item& item) { return openssl(item, nullptr); }});
}

double digest_instructions(const openssl::Digest& digest, double bytes) {
  const auto block = double(digest.block_bytes);
  return 40 * block * (std::ceil(bytes / block) + 1);
}

Bytes truncated(Bytes mac, const Item& item) {
  mac.resize(item.sizes.at("out_length"));
  return mac;
}

std::optional<PortableReference> portable_digest(const std::string& name,
                                                 const std::string& out_length) {
  if (name == "sha256") return {{{"sha256.cpp"}, "sha256(in)"}};
  if (name == "sha384" || name == "sha512") return {{{"sha512.cpp"}, name + "(in)"}};
  if (name == "blake2s256") return {{{"blake2s.cpp"}, "blake2s(in)"}};
  if (name == "blake2b512") return {{{"blake2b.cpp"}, "blake2b(in)"}};
  if (name.starts_with("sha3_")) return {{{"sha3.cpp"}, "sha3(in, " + name.substr(5) + ")"}};
  if (name == "shake128" || name == "shake256")
    return {{{"sha3.cpp"}, "shake(in, " + name.substr(5) + ", " + out_length + ")"}};
  return std::nullopt;
}

Contract plain_digest_contract(const openssl::Digest& digest) {
  Contract contract{.name = digest.name,
                    .summary = digest.title + " of a message of any length",
                    .arguments = {arg::output(digest.out_bytes), arg::input("in", "length"),
                                  arg::count(), arg::length("length", {}, 80, digest.block_bytes)},
                    .batch = "count",
                    .reference = builtin_reference(
                        [&](const Item& item, reference::Trace*) {
                          return digest.hash(item.inputs.at("in"), digest.out_bytes);
                        },
                        "OpenSSL"),
                    .cost =
                        [&](const Sizes& sizes) {
                          return digest_instructions(digest, double(sizes.at("length")));
                        },
                    .portable = portable_digest(digest.name, std::to_string(digest.out_bytes))};
  if (digest.name == "sha256" || digest.name == "sha512") {
    contract.oracles = {{"libsodium", [&](const Item& item) {
                           return sodium::sha2(item.inputs.at("in"), digest.out_bytes);
                         }}};
  }
  if (digest.name == "blake2b512") {
    contract.oracles = {{"libsodium", [](const Item& item) {
                           return sodium::blake2b(
                               {.message = item.inputs.at("in"), .out_length = 64});
                         }}};
  }
  if (digest.name == "sha256") {
    replace_openssl(contract, [](const Item& item, reference::Trace* trace) {
      return reference::sha256(item.inputs.at("in"), trace);
    });
  }
  if (digest.name == "blake2s256") {
    replace_openssl(contract, [](const Item& item, reference::Trace* trace) {
      return reference::blake2s(item.inputs.at("in"), {}, trace);
    });
  }
  return contract;
}

Contract extendable_contract(const openssl::Digest& digest) {
  Contract contract = plain_digest_contract(digest);
  contract.name += "_xof";
  contract.portable = portable_digest(digest.name, "out_length");
  contract.summary = digest.title + " with an output of any length";
  contract.arguments.front() = arg::output("out_length");
  contract.arguments.emplace_back(
      arg::length("out_length", {.min = 1}, digest.out_bytes, digest.block_bytes));
  contract.reference = builtin_reference(
      [&](const Item& item, reference::Trace*) {
        return digest.hash(item.inputs.at("in"), item.sizes.at("out_length"));
      },
      "OpenSSL");
  contract.cost = [&](const Sizes& sizes) {
    return digest_instructions(digest, double(sizes.at("length")) + double(sizes.at("out_length")));
  };
  return contract;
}

Contract hmac_contract(const openssl::Digest& digest) {
  const std::uint64_t whole = digest.out_bytes;
  Contract contract{
      .name = "hmac_" + digest.name,
      .summary = "HMAC (RFC 2104) with " + digest.title,
      .arguments = {arg::output("out_length"), arg::input("in", "length"),
                    arg::input("key", "key_length"), arg::count(),
                    arg::length("length", {}, 80, digest.block_bytes),
                    arg::length("key_length", {}, 32, digest.block_bytes),
                    arg::with_default(arg::length("out_length", {1, whole}, whole, whole), whole)},
      .batch = "count",
      .reference = builtin_reference(
          [&](const Item& item, reference::Trace*) {
            return truncated(digest.hmac(item.inputs.at("key"), item.inputs.at("in")), item);
          },
          "OpenSSL"),
      .cost = [&](const Sizes& sizes) {
        return digest_instructions(digest, double(sizes.at("length")) +
                                               double(sizes.at("key_length")) +
                                               3 * double(digest.block_bytes));
      }};
  if (digest.name == "sha256") {
    contract.portable = {{"sha256.cpp"}, "hmac_sha256(key, in)"};
    contract.oracles = {
        {"libsodium", [](const Item& item) {
           return truncated(sodium::hmac_sha256(item.inputs.at("key"), item.inputs.at("in")), item);
         }}};
    replace_openssl(contract, [](const Item& item, reference::Trace* trace) {
      return truncated(reference::hmac_sha256(item.inputs.at("key"), item.inputs.at("in"), trace),
                       item);
    });
  }
  return contract;
}

Contract pbkdf2_contract(const openssl::Digest& digest) {
  constexpr Domain kPositiveInt = {1, 0x7fffffff};  // what OpenSSL takes
  Contract contract{
      .name = "pbkdf2_hmac_" + digest.name,
      .summary = "PBKDF2 (RFC 8018) with HMAC and " + digest.title,
      .arguments = {arg::output("out_length"), arg::input("password", "password_length"),
                    arg::input("salt", "salt_length"), arg::count(),
                    arg::length("password_length", {}, 13, digest.block_bytes),
                    arg::length("salt_length", {}, 16, digest.block_bytes),
                    arg::parameter("iterations", kPositiveInt, 2),
                    arg::length("out_length", kPositiveInt, digest.out_bytes, digest.out_bytes)},
      .batch = "count",
      .reference = builtin_reference(
          [&](const Item& item, reference::Trace*) {
            return digest.pbkdf2(item.inputs.at("password"), item.inputs.at("salt"),
                                 item.sizes.at("iterations"), item.sizes.at("out_length"));
          },
          "OpenSSL"),
      .cost = [&](const Sizes& sizes) {
        const double parts = std::ceil(double(sizes.at("out_length")) / double(digest.out_bytes));
        const double chained = 2 * double(digest.block_bytes) * double(sizes.at("iterations"));
        return digest_instructions(digest, double(sizes.at("password_length")) +
                                               parts * (double(sizes.at("salt_length")) + chained));
      }};
  if (digest.name == "sha256") {
    contract.portable = {{"sha256.cpp"},
                         "pbkdf2_hmac_sha256(password, salt, iterations, out_length)"};
    replace_openssl(contract, [](const Item& item, reference::Trace* trace) {
      return reference::pbkdf2_hmac_sha256(item.inputs.at("password"), item.inputs.at("salt"),
                                           item.sizes.at("iterations"), item.sizes.at("out_length"),
                                           trace);
    });
  }
  return contract;
}

}  // namespace

std::vector<Contract> digest_contracts(const openssl::Digest& digest) {
  if (!digest.extendable) return {plain_digest_contract(digest)};
  return {plain_digest_contract(digest), extendable_contract(digest)};
}

std::vector<Contract> mac_contracts(const openssl::Digest& digest) {
  if (digest.extendable) return {};  // HMAC is not defined over these
  return {hmac_contract(digest), pbkdf2_contract(digest)};
}

}  // namespace assay
