// Every form that has a meaning here must give the answers that a GPU gave.
#include <gmock/gmock.h>

#include <cstring>
#include <set>

#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/conformance/answers.h"
#include "harness/conformance/kernel.h"
#include "harness/conformance/operands.h"
#include "harness/conformance/trial.h"
#include "harness/symbolic/decoder.h"
#include "harness/symbolic/device.h"
#include "harness/terms/evaluate.h"

namespace assay::symbolic {
namespace {

using conformance::Form;
using conformance::kBlockThreads;
using conformance::Outputs;
using conformance::Values;
using testing::IsEmpty;

std::unique_ptr<SymbolicDevice> device_for(const Form& form) {
  const bool lockstep = form.target < 70 || form.statement.starts_with("activemask");
  return make_symbolic_device({.info = {.free_bytes = 1 << 30}, .lockstep = lockstep});
}

Outputs with_known_operands(const Form& form) {
  const auto device = device_for(form);
  return conformance::run_form(*device, device->load(conformance::module_for({&form, 1})), 0, form);
}

// One block runs on unknown operands, and its terms are evaluated on those of each block.
Outputs with_unknown_operands(const Form& form) {
  constexpr std::uint64_t kBytes = kBlockThreads * sizeof(Values);
  const auto device = device_for(form);
  const std::array<std::uint64_t, 4> buffers = {device->allocate(kBytes, "inputs"),
                                                device->allocate(kBytes, "outputs"),
                                                device->allocate(kBytes, "cells")};
  for (const Address zeroed : {buffers[1], buffers[2]}) device->fill(zeroed, 0, kBytes, 0);
  device->bind({.arguments = {{"inputs", Role::input, kBytes}, {"outputs", Role::output, kBytes}}},
               buffers);
  const ModuleId module = device->load(conformance::module_for({&form, 1}));
  Launch launch{.kernel = device->kernel(module, conformance::kernel_name(0)).value().id,
                .block = {kBlockThreads},
                .parameters = Bytes(sizeof buffers)};
  std::memcpy(launch.parameters.data(), buffers.data(), sizeof buffers);
  device->launch(launch);

  terms::Graph graph;
  const terms::Loaded loaded = terms::load(device->result().program, graph);
  const std::vector<Values>& cases = conformance::operands_for(form.inputs);
  Outputs outputs;
  for (std::size_t first = 0; first < cases.size(); first += kBlockThreads) {
    const auto* operands = reinterpret_cast<const std::uint8_t*>(&cases[first]);
    terms::Evaluator value_of(graph, Bytes(operands, operands + kBytes));
    for (const terms::Term condition : loaded.forbidden) {
      if (value_of(condition) != 0) throw CannotRun("a case takes a path that is refused");
    }
    for (std::size_t word = 0; word < kBytes / 8; ++word) {
      if (word % Values().size() >= form.outputs.size()) continue;
      std::uint64_t& output = outputs.emplace_back();
      for (std::size_t byte = 0; byte < 8; ++byte)
        output |= static_cast<std::uint64_t>(value_of(loaded.outputs[8 * word + byte])) << 8 * byte;
    }
  }
  return outputs;
}

bool is_decoded(const Form& form) {
  LoadedModule module{ptx::parse(conformance::module_for({&form, 1}))};
  module.addresses.resize(module.parsed.variables.size());
  Lines lines;
  const auto is_refused = [](const Op& op) {
    return op.refusal.find("no meaning") != op.refusal.npos;
  };
  return std::ranges::none_of(routine_of(module, module.parsed.functions.size() - 1, lines).ops,
                              is_refused);
}

struct Trial {
  std::vector<std::string> faults;
  std::set<std::string> opcodes;  // of the statements that gave the GPU's answer
};

Trial try_forms(const std::vector<Form>& forms, const conformance::Answers& answers) {
  Trial trial;
  for (const Form& form : forms) {
    if (!is_decoded(form)) continue;
    const std::uint64_t recorded = answers.by_form.at(form.name()).answer;
    const auto hold = [&](const Outputs& outputs, const char* how) {
      if (conformance::answer_digest(outputs) != recorded)
        trial.faults.push_back(form.name() + how);
    };
    try {
      hold(with_known_operands(form), " differs on known operands");
      // The others depend on their block, or on a texture.
      if (!form.inputs.empty() && !form.texture && !form.statement.starts_with("ldu"))
        hold(with_unknown_operands(form), " differs on unknown operands");
    } catch (const CannotRun& error) {
      // Of textures, only four channels of integers have a meaning that is all there is to know.
      if (!form.texture) trial.faults.push_back(form.name() + ": " + error.what());
      continue;
    }
    for (const ptx::Instruction& instruction :
         ptx::parse(conformance::module_for({&form, 1})).instructions)
      trial.opcodes.insert(instruction.opcode);
  }
  return trial;
}

conformance::Answers gpu_answers() {
  return conformance::parse_answers(read_file(ASSAY_SOURCE_DIR "/vectors/ptx/answers.tsv"));
}

TEST(Meanings, AreTheRecordedAnswersOfTheGpu) {
  const Trial trial = try_forms(conformance::all_forms(), gpu_answers());
  EXPECT_THAT(trial.faults, IsEmpty()) << testing::PrintToString(trial.faults.size());
  for (const auto& known : instruction_set())
    EXPECT_THAT(trial.opcodes, testing::Contains(known.first));
}

TEST(Meanings, AreSeenToDifferFromAWrongAnswer) {
  std::vector<Form> forms = conformance::all_forms();
  std::erase_if(forms, [](const Form& form) { return !form.statement.starts_with("subc.cc.u32"); });
  conformance::Answers answers = gpu_answers();
  answers.by_form.at(forms.at(0).name()).answer ^= 1;
  EXPECT_THAT(try_forms(forms, answers).faults, testing::SizeIs(2));
}

}  // namespace
}  // namespace assay::symbolic
