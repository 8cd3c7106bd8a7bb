#include "reference/neoscrypt.h"

#include "harness/contracts/algorithms/algorithms.h"

namespace assay {

std::vector<Contract> neoscrypt_contracts() {
  // Two blocks of 128 bytes are a ring, so the lengths of the cases pass its end.
  constexpr std::uint64_t kHalfRing = 128;
  const std::vector<std::string> files = {"blake2s.cpp", "cores.cpp", "neoscrypt.cpp", "scrypt.cpp",
                                          "sha256.cpp"};
  const Contract fastkdf{
      .name = "fastkdf",
      .summary = "NeoScrypt's key derivation: 32 rounds of keyed BLAKE2s over two rings",
      .arguments = {arg::output("out_length"), arg::input("password", "password_length"),
                    arg::input("salt", "salt_length"), arg::count(),
                    arg::length("password_length", {.min = 64}, 80, kHalfRing),
                    arg::length("salt_length", {.min = 32}, 80, kHalfRing),
                    arg::length("out_length", {1, 256}, 256, kHalfRing)},
      .batch = "count",
      .reference = builtin_reference([](const Item& item, reference::Trace* trace) {
        return reference::fastkdf(item.inputs.at("password"), item.inputs.at("salt"),
                                  item.sizes.at("out_length"), trace);
      }),
      .cost = [](const Sizes&) { return 9e4; },
      .portable = {{files, "fastkdf(password, salt, out_length)"}}};
  const Contract neoscrypt{
      .name = "neoscrypt",
      .summary = "Feathercoin's proof of work: NeoScrypt of an 80-byte header",
      .arguments = {arg::output(32), arg::input("in", 80), arg::count()},
      .batch = "count",
      .reference = builtin_reference([](const Item& item, reference::Trace* trace) {
        return reference::neoscrypt(item.inputs.at("in"), trace);
      }),
      .cost = [](const Sizes&) { return 2.25e6; },
      .scratch_bytes = [](const Sizes&) { return 2 * 32768.0; },
      .portable = {{files, "neoscrypt(in)"}}};
  return {fastkdf, neoscrypt};
}

}  // namespace assay
