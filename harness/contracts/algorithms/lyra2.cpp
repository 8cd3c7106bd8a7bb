#include "reference/lyra2.h"

#include "harness/contracts/algorithms/algorithms.h"

namespace assay {
namespace {

using reference::Lyra2Parameters;
using reference::Lyra2Variant;

double lyra2_cells(const Lyra2Parameters& p) { return double(p.rows) * double(p.cols); }

double lyra2_instructions(const Lyra2Parameters& p) {
  return 220 * (24 + double(p.out_length) / 8) + 350 * lyra2_cells(p) * (double(p.t) + 1);
}

Contract coin_contract(std::string name, const std::string& coin, Lyra2Variant variant) {
  const Lyra2Parameters parameters = reference::coin_parameters(variant);
  return {.name = std::move(name),
          .summary = "The Lyra2 stage of " + coin + ": 32 bytes to 32",
          .arguments = {arg::output(32), arg::input("in", 32), arg::count()},
          .batch = "count",
          .reference = builtin_reference([=](const Item& item, reference::Trace* trace) {
            const Bytes& in = item.inputs.at("in");
            return reference::lyra2(in, in, parameters, trace);
          }),
          .cost = [=](const Sizes&) { return lyra2_instructions(parameters); },
          .scratch_bytes = [=](const Sizes&) { return 96 * lyra2_cells(parameters); },
          .portable = {{{"lyra2.cpp"},
                        "lyra2(in, in, coin_parameters(Lyra2Variant(" +
                            std::to_string(int(variant)) + ")))"}}};
}

Lyra2Parameters lyra2_parameters(const Sizes& sizes) {
  return {Lyra2Variant(sizes.at("variant")), sizes.at("t"), sizes.at("rows"), sizes.at("cols"),
          sizes.at("out_length")};
}

Contract general_lyra2_contract() {
  SizeArgument variant = arg::parameter("variant", {0, 3}, 1);
  variant.value_names = {"lyra2re", "lyra2rev2", "lyra2rev3", "lyra2z"};
  return {
      .name = "lyra2",
      .summary = "The coins' Lyra2 with any parameters",
      .has_entry_point = false,
      .arguments = {arg::output("out_length"), variant, arg::input("password", "password_length"),
                    arg::input("salt", "salt_length"), arg::length("password_length", {}, 32, 64),
                    arg::length("salt_length", {}, 32, 64), arg::parameter("t", {.min = 1}, 2),
                    arg::parameter("rows", {4, 0xffffffff}, 8),
                    arg::parameter("cols", {1, 0xffffffff}, 4),
                    arg::length("out_length", {.min = 1}, 32, 96)},
      .reference = builtin_reference([](const Item& item, reference::Trace* trace) {
        return reference::lyra2(item.inputs.at("password"), item.inputs.at("salt"),
                                lyra2_parameters(item.sizes), trace);
      }),
      .check =
          [](const Sizes& sizes) {
            reference::check_lyra2(lyra2_parameters(sizes),
                                   sizes.at("password_length") + sizes.at("salt_length"));
          },
      .cost = [](const Sizes& sizes) { return lyra2_instructions(lyra2_parameters(sizes)); },
      .scratch_bytes =
          [](const Sizes& sizes) { return 96 * lyra2_cells(lyra2_parameters(sizes)); }};
}

}  // namespace

std::vector<Contract> lyra2_contracts() {
  return {coin_contract("lyra2_re", "Lyra2RE", Lyra2Variant::re),
          coin_contract("lyra2_rev2", "Lyra2REv2", Lyra2Variant::rev2),
          coin_contract("lyra2_rev3", "Lyra2REv3", Lyra2Variant::rev3),
          coin_contract("lyra2_z", "Lyra2Z", Lyra2Variant::z), general_lyra2_contract()};
}

}  // namespace assay
