#include "harness/worker/volume_call.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "harness/worker/host_code.h"

namespace assay::worker {
namespace {

constexpr std::uint64_t kUnset = ~std::uint64_t{0};

template <class Words>
ByteView bytes_of_words(const Words& words) {
  return {reinterpret_cast<const std::uint8_t*>(std::data(words)), 8 * std::size(words)};
}

Address allocate_for_volume(runtime::Runtime& runtime, std::uint64_t bytes,
                            const std::string& name) {
  try {
    return runtime.memory.allocate({.size = bytes, .name = name});
  } catch (const runtime::ApiError&) {
    throw CannotRun(fmt::format("the device has no room for the {} bytes of {}", bytes, name));
  }
}

// The kernels of support/portable/batches.cpp, and the trusted kernel if there is one.
class TrustedSide {
 public:
  // The words that those kernels lower from kUnset. Each output has one after these.
  enum Word { out_of_heap, gave_up, first_difference };
  static constexpr std::size_t kWords = first_difference + std::tuple_size_v<Arguments>;
  // For static constructors, and as much again for tables that are made on first use.
  static constexpr std::uint64_t kLastingHeapBytes = 4 << 20;

  TrustedSide(runtime::Runtime& runtime, const VolumeRequest& request)
      : device_(runtime.device),
        module_(device_.load(request.kernels)),
        words_(allocate_for_volume(runtime, 8 * kWords, "the results")),
        heap_(allocate_for_volume(runtime, 2 * kLastingHeapBytes, "the reference's heap")) {
    clear_words();
    launch("assay_start", 1, {words_, heap_, kLastingHeapBytes});
    if (request.trusted_library.empty()) return;
    runtime.modules.add_images(request.trusted_modules);
    entry_point =
        dlsym(open_library(path_holding(request.trusted_library)), request.trusted_symbol.c_str());
    if (entry_point == nullptr) throw CannotRun("it does not export " + request.trusted_symbol);
  }

  void launch(const std::string& name, std::uint64_t threads,
              std::initializer_list<std::uint64_t> parameters) {
    if (!kernels_.contains(name)) kernels_[name] = device_.kernel(module_, name).value().id;
    const ByteView bytes = bytes_of_words(parameters);
    device_.launch({.kernel = kernels_[name],
                    .grid = {std::uint32_t((threads - 1) / kVolumeBlockThreads + 1)},
                    .block = {std::uint32_t(std::min(threads, kVolumeBlockThreads))},
                    .parameters = {bytes.begin(), bytes.end()}});
  }

  // One thread makes the first call, so that no two race to fill a table.
  void launch_for_items(const std::string& name, Address table, const VolumeRequest& request,
                        Address heap) {
    if (!kernels_.contains(name)) {
      const std::uint64_t half = kLastingHeapBytes / 2;
      launch(name, 1,
             {table, 1, heap_ + kLastingHeapBytes + (name == "assay_prepare" ? half : 0), half});
      device_.fill(word(out_of_heap), 0xff, 8, 0);
    }
    launch(name, request.threads, {table, request.items, heap, request.heap_bytes});
  }

  Address word(std::size_t index) const { return words_ + 8 * index; }
  void clear_words() { device_.fill(words_, 0xff, 8 * kWords, 0); }

  std::array<std::uint64_t, kWords> read_words() {
    std::array<std::uint64_t, kWords> words{};
    device_.read({reinterpret_cast<std::uint8_t*>(words.data()), sizeof words}, words_, 0);
    device_.synchronize();
    return words;
  }

  void* entry_point = nullptr;

 private:
  Device& device_;
  ModuleId module_;
  Address words_, heap_;
  std::map<std::string, KernelId> kernels_;
};

class VolumeCall {
 public:
  VolumeCall(runtime::Runtime& runtime, TrustedSide& trusted, const Request& request,
             Heartbeat& heartbeat)
      : runtime_(runtime), trusted_(trusted), request_(request.volume), heartbeat_(heartbeat) {
    const std::vector<CallArgument>& arguments = request.call.arguments;
    std::array<std::uint64_t, 2 * std::tuple_size_v<Arguments>> table{};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const CallArgument& argument = arguments[i];
      const bool is_size = argument.role == Role::size, is_output = argument.role == Role::output;
      tested_arguments_.at(i) = is_size ? argument.value : allocate(argument.value, argument.name);
      trusted_arguments_[i] = is_output ? allocate(argument.value, "the trusted " + argument.name)
                                        : tested_arguments_[i];
      table[2 * i] = trusted_arguments_[i];
      table[2 * i + 1] = argument.item_bytes;
      if (is_size) continue;
      (is_output ? outputs_ : inputs_)
          .push_back({tested_arguments_[i], trusted_arguments_[i], argument.item_bytes});
    }
    if (request_.search) take_search_arguments();
    table_ = allocate(sizeof table, "the reference's arguments");
    heap_ = allocate(request_.threads * request_.heap_bytes, "the reference's heaps");
    runtime.device.write(table_, bytes_of_words(table), 0);
    trusted_.clear_words();
    runtime.device.synchronize();
  }

  VolumeOutcome run(void* entry_point) {
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(request_.seconds);
    while (run_batch(entry_point, heartbeat_.right_batches)) {
      if (++heartbeat_.right_batches == request_.most_batches ||
          std::chrono::steady_clock::now() >= deadline)
        break;
    }
    heartbeat_.runs_trusted_side = false;
    for (const Address address : allocations_) runtime_.memory.release(address);
    runtime_.device.check_guards();
    return std::move(outcome_);
  }

 private:
  struct DrawnBuffer {
    Address tested = 0, trusted = 0;
    std::uint64_t item_bytes = 0;
  };

  Address allocate(std::uint64_t bytes, const std::string& name) {
    return allocations_.emplace_back(allocate_for_volume(runtime_, bytes, name));
  }

  enum SearchArgument { list, header, target, first_nonce, nonces, swaps };

  void take_search_arguments() {
    const std::vector<CallArgument>& arguments = request_.search->arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const CallArgument& argument = arguments[i];
      tested_arguments_[i] =
          argument.role == Role::size ? argument.value : allocate(argument.value, argument.name);
    }
    runtime_.device.write(tested_arguments_[target], arguments[target].data, 0);
  }

  // Enough to fill a card, with a few words each.
  static std::uint64_t threads_for(std::uint64_t bytes) {
    return round_up(std::clamp<std::uint64_t>(bytes / 64, 1, 1 << 20), kVolumeBlockThreads);
  }

  void draw(std::uint64_t batch) {
    std::uint64_t total = 0, offset = 0;
    for (const DrawnBuffer& input : inputs_) total += input.item_bytes;
    for (const auto& [address, same, item_bytes] : inputs_) {
      if (item_bytes == 0) continue;
      trusted_.launch(
          "assay_draw", threads_for(request_.items * item_bytes),
          {address, request_.items, item_bytes, std::exchange(offset, offset + item_bytes),
           request_.first + batch * request_.items, 8 * std::min<std::uint64_t>(total, 8)});
    }
    if (request_.prepares) trusted_.launch_for_items("assay_prepare", table_, request_, heap_);
    for (const DrawnBuffer& output : outputs_) {
      if (output.item_bytes != 0)
        runtime_.device.fill(output.tested, outcome_.poison, request_.items * output.item_bytes, 0);
    }
  }

  void draw_search(std::uint64_t batch) {
    const Arguments& given = tested_arguments_;
    const std::uint64_t items = request_.items;
    trusted_.launch("assay_draw", kVolumeBlockThreads,
                    {given[header], 1, 80, 0, request_.first + batch * items, 64});
    trusted_.launch("assay_headers", threads_for(80 * items),
                    {inputs_[0].tested, given[header], items, given[first_nonce], given[swaps]});
    runtime_.device.fill(given[list], outcome_.poison, 4 * (items + 1), 0);
    runtime_.device.fill(outputs_[0].tested, 0, 32 * items, 0);
  }

  void compare() {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const std::uint64_t bytes = request_.items * outputs_[i].item_bytes;
      trusted_.launch("assay_compare", threads_for(bytes),
                      {outputs_[i].tested, outputs_[i].trusted, bytes, request_.floats[i].bytes,
                       request_.floats[i].ulps, trusted_.word(TrustedSide::first_difference + i)});
    }
  }

  void compare_winners() {
    const std::uint64_t items = request_.items, threads = threads_for(32 * items);
    const auto [tallies, hashes, item_bytes] = outputs_[0];
    trusted_.launch("assay_tally", threads,
                    {tallies, tested_arguments_[list], items, tested_arguments_[first_nonce]});
    trusted_.launch("assay_compare_winners", threads,
                    {tallies, hashes, items, trusted_.word(TrustedSide::first_difference)});
  }

  void call(void* entry_point, const Arguments& arguments) {
    runtime_.device.hand_over_arguments();
    invoke(entry_point, arguments);
    const std::lock_guard lock(runtime_.mutex);
    runtime_.watch.unprotect();
    runtime_.captures.clear();
    runtime_.streams.synchronize();
    runtime_.watch.protect();
    runtime_.note_progress();
  }

  // False if the reference must be given a larger heap.
  bool has_trusted_side_ended(std::array<std::uint64_t, TrustedSide::kWords>& words) {
    words = trusted_.read_words();
    outcome_.is_out_of_heap = words[TrustedSide::out_of_heap] != kUnset;
    if (words[TrustedSide::gave_up] != kUnset)
      throw CannotRun("it threw, aborted, or called a function that only the host has");
    if (outcome_.is_out_of_heap) runtime_.log.take();  // about the answers that it did not write
    if (runtime_.log.has_error()) throw CannotRun(runtime_.log.findings().back().message);
    return !outcome_.is_out_of_heap;
  }

  // The code under test runs first, so that this batch's right answers are nowhere for it to find.
  bool run_batch(void* entry_point, std::uint64_t batch) {
    std::array<std::uint64_t, TrustedSide::kWords> words{};
    outcome_.poison = batch % 2 == 0 ? 0xa5 : 0x5a;
    request_.search ? draw_search(batch) : draw(batch);
    if ((request_.prepares || batch == 0) && !has_trusted_side_ended(words)) return false;

    heartbeat_.runs_trusted_side = false;
    call(entry_point, tested_arguments_);
    if (runtime_.log.has_error()) return false;
    heartbeat_.runs_trusted_side = true;

    if (trusted_.entry_point != nullptr) {
      call(trusted_.entry_point, trusted_arguments_);
    } else {
      trusted_.launch_for_items("assay_reference", table_, request_, heap_);
    }
    request_.search ? compare_winners() : compare();
    if (!has_trusted_side_ended(words)) return false;
    if (batch == 0) outcome_.sample = read_items(0, 0, request_.sampled_items);
    for (std::size_t i = 0; i < outputs_.size() && !outcome_.difference; ++i) {
      if (const std::uint64_t at = words[TrustedSide::first_difference + i]; at != kUnset)
        outcome_.difference = read_items(batch, at / outputs_[i].item_bytes, 1);
    }
    return !outcome_.difference;
  }

  DeviceItems read_items(std::uint64_t batch, std::uint64_t first, std::uint64_t count) {
    const auto read = [&](Address address, std::uint64_t item_bytes) {
      Bytes bytes(count * item_bytes);
      if (!bytes.empty()) runtime_.device.read(bytes, address + first * item_bytes, 0);
      runtime_.device.synchronize();
      return bytes;
    };
    DeviceItems items{.first = batch * request_.items + first};
    for (const DrawnBuffer& input : inputs_)
      items.inputs.push_back(read(input.tested, input.item_bytes));
    for (const DrawnBuffer& output : outputs_) {
      items.trusted.push_back(read(output.trusted, output.item_bytes));
      items.actual.push_back(read(output.tested, output.item_bytes));
    }
    return items;
  }

  runtime::Runtime& runtime_;
  TrustedSide& trusted_;
  const VolumeRequest& request_;
  Heartbeat& heartbeat_;
  Arguments tested_arguments_{}, trusted_arguments_{};
  std::vector<DrawnBuffer> inputs_, outputs_;
  std::vector<Address> allocations_;
  Address table_ = 0, heap_ = 0;
  VolumeOutcome outcome_;
};

}  // namespace

Outcome call_in_volume(runtime::Runtime& runtime, void* entry_point, const Request& request,
                       Heartbeat& heartbeat) {
  heartbeat.right_batches = 0;
  heartbeat.runs_trusted_side = true;
  static TrustedSide& trusted = *new TrustedSide(runtime, request.volume);
  return {.volume = VolumeCall(runtime, trusted, request, heartbeat).run(entry_point)};
}

}  // namespace assay::worker
