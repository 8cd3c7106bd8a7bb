#include "harness/volume/device_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/contracts/items.h"
#include "harness/contracts/user.h"
#include "harness/contracts/winners.h"
#include "harness/plan/reference_ptx.h"

namespace assay::volume {
namespace {

constexpr double kMiB = 1 << 20;
constexpr const char* kOtherAnswers = "its answers on the device differ from those on the host";

// With no toolkit, the driver assembles it.
std::string assembled(const JobSpec& spec, std::string ptx) {
  auto* compilation = dynamic_cast<Compilation*>(spec.source);
  if (spec.runner->backend == Backend::emulator || compilation == nullptr) return ptx;
  try {
    return compilation->assemble({.modules = {ptx}}, spec.runner->gpu.capability).modules.front();
  } catch (const BuildError& error) {
    throw CannotRun(fmt::format("it does not assemble: {}", error.what()));
  }
}

VolumeRequest trusted_side_of(const JobSpec& spec, const Contract& contract) {
  if (contract.batch.empty()) throw CannotRun("a call is one item, so it has no threads to use");
  VolumeRequest side{.kernels = assembled(spec, volume_ptx(*spec.variant, contract).ptx)};
  const UserAlgorithm* user = contract.user_algorithm.get();
  if (user == nullptr || user->judge != UserAlgorithm::Judge::kernel) return side;
  if (spec.runner->backend == Backend::gpu && user->capability > spec.runner->gpu.capability)
    throw CannotRun("it needs a newer GPU");
  side.trusted_library = user->library;
  side.trusted_symbol = "assay_" + user->name;
  for (const std::string& ptx : user->ptx) side.trusted_modules.push_back(assembled(spec, ptx));
  return side;
}

std::string trouble_in(const Outcome& outcome) {
  if (!outcome.cannot_run.empty()) return outcome.cannot_run;
  return outcome.findings.empty() ? "it did not run to its end" : outcome.findings.back().message;
}

}  // namespace

DeviceRun::DeviceRun(const JobSpec& spec, const Job& job, CaseRequest request)
    : job_(job),
      contract_(*job.calls().contract),
      trusted_(contract_.searched != nullptr ? *contract_.searched : contract_),
      request_(std::move(request)),
      trusted_side_(trusted_side_of(spec, trusted_)) {
  worker_.use_registers(job.registers);
  Request load{.action = Request::Action::load, .load = job.load, .seed = job.seed};
  load.load.may_overlap |= contract_.user_algorithm && contract_.user_algorithm->may_overlap;
  if (const Outcome loaded = worker_.ask(load, {.seconds = 120}); loaded.worker_ends)
    throw CannotRun(trouble_in(loaded));
}

Request DeviceRun::request_for(const Draw& draw, double seconds) {
  constexpr double kSampledCost = 1e6, kMostSampled = 256;
  const bool on_gpu = request_.target == Target::gpu;
  const std::uint64_t items = call_width(contract_, draw.sizes);
  Item empty{contract_.searched != nullptr ? header_item(trusted_, draw.sizes).sizes : draw.sizes};
  empty.sizes[trusted_.batch] = items;
  for (const BufferArgument* input : trusted_.inputs()) empty.inputs[input->name];
  Request request{.action = Request::Action::call_in_volume,
                  .call = call_of(trusted_, empty),
                  .volume = std::exchange(trusted_side_, {}),
                  .seed = job_.seed};
  request.hang_budget = hang_budget_for(request.call.cost, true);
  VolumeRequest& volume = request.volume;
  if (contract_.searched != nullptr)
    volume.search = make_call(contract_, case_of(contract_, draw, 0, items));
  volume.prepares = prepares_inputs(contract_);
  for (const BufferArgument* output : contract_.outputs())
    volume.floats.push_back(
        {output->is_float ? output->word_bytes : 0, output->tolerance.value_or(0)});
  volume.items = items;
  volume.first = draw.next;
  volume.most_batches = (draw.left - 1) / volume.items + 1;
  volume.seconds = seconds;
  volume.heap_bytes = draw.heap_bytes;
  const std::uint64_t heaps = (on_gpu ? request_.gpu_free_bytes / 4 : 64 << 20) /
                              std::max<std::uint64_t>(draw.heap_bytes, 1);
  if (heaps < kVolumeBlockThreads) throw CannotRun("it needs too much memory for each item");
  volume.threads =
      round_up(std::min({volume.items, heaps, on_gpu ? 4 * request_.gpu_threads : 256}),
               kVolumeBlockThreads);
  volume.sampled_items = std::min(
      volume.items,
      std::uint64_t(std::clamp(kSampledCost / contract_.cost(draw.sizes), 2.0, kMostSampled)));
  return request;
}

Item DeviceRun::drawn_on_host(const Draw& draw, std::uint64_t first, std::uint64_t items) const {
  if (contract_.searched == nullptr)
    return pool_of(contract_, case_of(contract_, draw, first, items));
  const reference::NonceRange nonces = nonce_range(draw.sizes);
  const std::uint64_t index = first % nonces.count;
  const Item search = pool_of(contract_, case_of(contract_, draw, first - index, nonces.count));
  Item batch = header_item(trusted_, draw.sizes);
  batch.sizes[trusted_.batch] = items;
  Bytes& headers = batch.inputs.begin()->second = {};
  for (std::uint64_t i = index; i < index + items; ++i)
    reference::append(
        headers, reference::with_nonce(search.inputs.at("header"), nonces.first + i, nonces.swap));
  return batch;
}

void DeviceRun::hold_against_host(const Item& batch, const DeviceItems& items) const {
  for (std::size_t i = 0; i < items.inputs.size(); ++i) {
    if (items.inputs[i] != batch.inputs.at(trusted_.inputs()[i]->name))
      throw CannotRun("its inputs on the device differ from those on the host");
  }
  const std::vector<Bytes> expected = compute(trusted_, batch).outputs;
  for (std::size_t i = 0; i < items.trusted.size(); ++i) {
    // An error of its own would add to the kernel's tolerance.
    BufferArgument exact = *trusted_.outputs()[i];
    exact.tolerance.reset();
    if (!trusted_.comparator->agree(exact, expected[i], items.trusted[i]))
      throw CannotRun(kOtherAnswers);
  }
}

Batches DeviceRun::confirm_winner(const Draw& draw, const DeviceItems& nonce) const {
  hold_against_host(drawn_on_host(draw, nonce.first, 1), nonce);
  const reference::NonceRange nonces = nonce_range(draw.sizes);
  const std::uint64_t index = nonce.first % nonces.count;
  Case alone = case_of(contract_, draw, nonce.first - index, 1);
  alone.inputs = pool_of(contract_, alone).inputs;
  alone.sizes["first_nonce"] = std::uint32_t(nonces.first + index);
  Batches batches{.findings = {{.message = fmt::format("the list of winners is wrong, with {}",
                                                       describe(contract_, draw.sizes)),
                                .details = {fmt::format("at the nonce {:#010x} of the header {}",
                                                        alone.sizes["first_nonce"],
                                                        to_hex(alone.inputs["header"]))},
                                .topic = "out"}}};
  if (allows(request_.only, alone.sizes)) batches.suspects = {alone};
  return batches;
}

// The host's reference has the last word, on the input as the host draws it.
Batches DeviceRun::confirm(const Draw& draw, const VolumeOutcome& outcome) const {
  if (contract_.searched != nullptr) return confirm_winner(draw, *outcome.difference);
  Case alone = case_of(contract_, draw, outcome.difference->first, 1);
  alone.inputs = pool_of(contract_, alone).inputs;
  Batches batches{.findings =
                      compare_outputs(contract_, alone, expected_outputs(contract_, alone, {}, 1),
                                      outcome.difference->actual, {}, outcome.poison)};
  if (batches.findings.empty()) throw CannotRun(kOtherAnswers);
  alone.pool = 1;
  alone.sizes = batch_of(contract_, request_, draw.sizes, {});
  batches.suspects = {alone};
  return batches;
}

Batches DeviceRun::run(Draw& draw, double seconds, std::uint64_t most_items) {
  const bool on_gpu = request_.target == Target::gpu;
  double bytes = on_gpu ? std::min(1024 * kMiB, double(request_.gpu_free_bytes) / 8) : kMiB / 2;
  // Beside each word of a search's list are a header and a hash.
  if (contract_.searched != nullptr) bytes *= 4.0 / (4 + 80 + 32);
  draw.sizes = batch_of(contract_, request_, draw.sizes,
                        {on_gpu ? 2e11 : 1e7, bytes, std::min(most_items, draw.left)});
  const Request request = request_for(draw, seconds);
  Outcome outcome = worker_.ask(
      request, {.seconds = 600,
                .stalled_seconds = job_.timeout_seconds.value_or(30 + request.call.cost / 2e9)});
  const std::uint64_t items = request.volume.items, right_items = worker_.right_batches() * items;
  if (outcome.worker_ends && (worker_.runs_trusted_side() || !has_error(outcome.findings)))
    throw CannotRun(trouble_in(outcome));
  if (outcome.volume.is_out_of_heap)
    draw.heap_bytes = std::max<std::uint64_t>(4 * draw.heap_bytes, 4096);

  accept(job_.accepted, outcome.findings);
  Batches batches;
  if (has_error(outcome.findings)) {
    batches.findings = std::move(outcome.findings);
  } else if (outcome.volume.difference) {
    batches = confirm(draw, outcome.volume);
  } else if (right_items == 0 && !outcome.volume.is_out_of_heap) {
    throw CannotRun("an accepted finding ends each batch");
  }
  if (!batches.findings.empty()) {
    batches.suspects.push_back(case_of(contract_, draw, right_items, items));
  } else if (right_items != 0) {
    hold_against_host(drawn_on_host(draw, 0, request.volume.sampled_items), outcome.volume.sample);
  }
  batches.right_items = right_items;
  return batches;
}

}  // namespace assay::volume
