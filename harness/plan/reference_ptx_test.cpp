// A reference's PTX, run in the emulator, against the same reference on the host.
#include "harness/plan/reference_ptx.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "harness/contracts/items.h"
#include "harness/emulator/emulator.h"
#include "harness/plan/session.h"
#include "harness/plan/user_sources.h"
#include "reference/words.h"

namespace assay {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class ReferencePtx : public ::testing::Test {
 protected:
  // The buffers of `role`, after the kernel has run.
  static std::vector<Bytes> emulate(const PortablePtx& code, const char* kernel, const Call& call,
                                    Role role) {
    constexpr std::uint64_t kHeapBytes = 1 << 20;
    FindingLog log;
    const auto device = emulator::make_device({.capability = {90, 90}}, log);
    device->begin_call({});
    std::vector<std::uint64_t> values;
    std::vector<std::pair<Address, std::uint64_t>> wanted;
    for (const CallArgument& argument : call.arguments) {
      if (argument.role == Role::output && role == Role::input) continue;
      values.push_back(argument.role == Role::size
                           ? argument.value
                           : device->allocate(argument.value, argument.name));
      if (!argument.data.empty()) device->write(values.back(), argument.data, 0);
      if (argument.role == role) wanted.emplace_back(values.back(), argument.value);
    }
    values.insert(values.end(), {device->allocate(kHeapBytes, "heap"), kHeapBytes});
    device->launch({.kernel = device->kernel(device->load(code.ptx), kernel).value().id,
                    .parameters = reference::to_bytes(values)});
    std::vector<Bytes> buffers;
    for (const auto& [address, size] : wanted) device->read(buffers.emplace_back(size), address, 0);
    return buffers;
  }

  static Case usual_case(const Contract& contract, Fill fill = Fill::random) {
    Case usual{.seed = 5, .fill = fill};
    for (const SizeArgument* size : contract.sizes()) usual.sizes[size->name] = size->usual;
    return usual;
  }

  static void expect_agreement(const PortablePtx& code, const Contract& contract,
                               const Case& test_case) {
    EXPECT_EQ(emulate(code, kReferenceKernel, make_call(contract, test_case), Role::output),
              expected_outputs(contract, test_case, {}, 1).outputs)
        << contract.name << " with " << describe(contract, test_case.sizes);
  }

  void SetUp() override {
    variant_.file = ASSAY_SOURCE_DIR "/kernels/blake2s/plain.cu";
    attach_compilers(variant_, session_.compilers());
  }

  const Contract& users(const std::string& algorithm, const std::string& file) {
    variant_.options.reference = ASSAY_SOURCE_DIR "/" + file;
    return *UserSources(variant_.options, {}, *session_.compilers().front(), settings_,
                        session_.user_contracts(), {})
                .find(algorithm);
  }

  CheckSettings settings_{{.backend = Backend::emulator}};
  Session session_{settings_};
  Variant variant_;
};

TEST_F(ReferencePtx, OfBuiltinAlgorithmsAgrees) {
  std::vector<const Contract*> contracts;
  for (const char* name : {"blake2b_keyed", "shake128_xof", "primitive_rotl64"})
    contracts.push_back(&contract_named(name));
  if (std::getenv("ASSAY_TEST_ALL_REFERENCES") != nullptr) {
    contracts = all_contracts();
    for (const char* name : {"hmac_sha256", "pbkdf2_hmac_sha256"})
      contracts.push_back(&contract_named(name));
  }
  for (const Contract* contract : contracts) {
    if (contract->portable)
      expect_agreement(reference_ptx(variant_, *contract), *contract, usual_case(*contract));
  }
}

TEST_F(ReferencePtx, PreparesInputsAndKeepsARemainder) {
  const Contract& contract = users("field_product", "examples/prime_field/reference.cpp");
  const PortablePtx code = reference_ptx(variant_, contract);
  EXPECT_THAT(code.ptx, HasSubstr("rem.u64"));
  expect_agreement(code, contract, usual_case(contract));
  const Call call =
      call_of(contract, {{{"count", 1}}, {{"a", {2, 0, 0, 0x78}}, {"b", {9, 0, 0, 0}}}});
  EXPECT_THAT(emulate(code, kPrepareKernel, call, Role::input),
              ElementsAre(Bytes{1, 0, 0, 0}, Bytes{9, 0, 0, 0}));
}

TEST_F(ReferencePtx, DividesWideNumbersAndRunsStaticConstructors) {
  const Contract& contract = users("divide", "harness/plan/testdata/wide_reference.cpp");
  const PortablePtx code = reference_ptx(variant_, contract);
  for (const Fill fill : {Fill::random, Fill::extremes}) {
    Case many = usual_case(contract, fill);
    many.sizes["count"] = 1000;
    expect_agreement(code, contract, many);
  }
}

TEST_F(ReferencePtx, TakesCAndNamesWhatOnlyTheHostHas) {
  variant_.options.out_length = 1;
  const Contract& contract = users("sum", "harness/plan/testdata/sum_reference.c");
  const PortablePtx code = reference_ptx(variant_, contract);
  EXPECT_THAT(code.missing, ElementsAre("getpagesize"));
  Case one = usual_case(contract);
  expect_agreement(code, contract, one);
  one.sizes["length"] = 999;
  EXPECT_THROW(emulate(code, kReferenceKernel, make_call(contract, one), Role::output), DeviceLost);
}

TEST_F(ReferencePtx, SaysWhatIsMissing) {
  EXPECT_THAT([&] { reference_ptx(variant_, contract_named("md5")); },
              ThrowsMessage<CannotRun>(HasSubstr("no portable reference for md5")));
  setenv("ASSAY_CLANG", "none", 1);
  EXPECT_THAT([&] { reference_ptx(variant_, contract_named("sha512")); },
              ThrowsMessage<CannotRun>(HasSubstr("apt-get install clang llvm")));
  unsetenv("ASSAY_CLANG");
}

}  // namespace
}  // namespace assay
