#include "harness/worker/entry_call.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "harness/worker/host_code.h"

namespace assay::worker {
namespace {

using runtime::Runtime;

struct Buffer {
  const CallArgument* argument = nullptr;
  AddressRange range;
  Bytes expanded;  // an input's bytes, if they come from a pool

  ByteView given() const { return expanded.empty() ? argument->data : expanded; }

  bool is_output() const { return argument->role == Role::output; }
};

class EntryCall {
 public:
  EntryCall(Runtime& runtime, const Call& call) : runtime_(runtime), call_(call) {
    if (call.arguments.size() > arguments_.size())
      throw CannotRun("the entry point has too many arguments");
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const CallArgument& argument = call.arguments[i];
      arguments_[i] = argument.role == Role::size ? argument.value : make_buffer(argument);
    }
    runtime.device.hand_over_arguments();
  }

  const Arguments& arguments() const { return arguments_; }

  void run(void* entry_point) {
    invoke(entry_point, arguments_);
    const std::lock_guard lock(runtime_.mutex);
    runtime_.watch.unprotect();
    runtime_.captures.clear();
    runtime_.streams.synchronize_stream(0);
    check_nothing_is_running();
    runtime_.streams.synchronize();
    runtime_.watch.protect();
    runtime_.note_progress();
  }

  double seconds_to_run(void* entry_point) {
    runtime_.lines.pause(true);
    const auto start = std::chrono::steady_clock::now();
    run(entry_point);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    runtime_.lines.pause(false);
    return elapsed.count();
  }

  void finish(Outcome& outcome) {
    for (const Buffer& buffer : buffers_) note_sampled(buffer, outcome);
    for (const Buffer& buffer : buffers_) {
      if (!buffer.is_output()) {
        check_unchanged(buffer);
      } else if (call_.returns_outputs) {
        note_undefined(buffer, outcome);
        read(outcome.outputs.emplace_back(large_bytes(buffer.argument->value)), buffer.range.begin);
      }
      check_bytes_before(buffer);
      runtime_.memory.release(buffer.range.begin - buffer.argument->offset);
    }
    runtime_.device.check_guards();
  }

 private:
  Address make_buffer(const CallArgument& argument) {
    Address begin = 0;
    try {
      begin = argument.offset + runtime_.memory.allocate({.size = argument.offset + argument.value,
                                                          .name = argument.name});
    } catch (const runtime::ApiError&) {
      throw CannotRun(fmt::format("the device has no room for the {} bytes of {}", argument.value,
                                  argument.name));
    }
    Buffer& buffer = buffers_.emplace_back(Buffer{&argument, {begin, begin + argument.value}});
    if (!buffer.is_output() && argument.value != 0) {
      if (argument.data.size() != argument.value) buffer.expanded = expand(argument, call_.seed);
      runtime_.device.write(begin, buffer.given(), 0);
    }
    runtime_.device.note_argument(begin, !buffer.is_output() ? ArgumentUse::input
                                         : argument.counted  ? ArgumentUse::list
                                                             : ArgumentUse::output);
    runtime_.note_progress();
    return begin;
  }

  void read(std::span<std::uint8_t> to, Address from) {
    if (!to.empty()) runtime_.device.read(to, from, 0);
    runtime_.device.synchronize();
    runtime_.note_progress();
  }

  void check_nothing_is_running() {
    for (const Buffer& buffer : buffers_) {
      // The caller may now overwrite or free any of its buffers.
      std::optional<runtime::Conflict> conflict =
          runtime_.streams.unfinished_use(buffer.range, buffer.is_output());
      if (!conflict) continue;
      conflict->later_writes = !buffer.is_output();
      runtime_.streams.report(
          *conflict, "the caller", {},
          "The caller waits for the default stream alone. Before returning, synchronize "
          "with the other stream, or have the default stream wait for an event in it.");
      return;
    }
  }

  // In pieces, so that a large input needs no second copy.
  void check_unchanged(const Buffer& input) {
    constexpr std::size_t kPieceBytes = 8 << 20;
    const ByteView given = input.given();
    Bytes now = large_bytes(std::min(given.size(), kPieceBytes));
    for (std::size_t offset = 0; offset < given.size(); offset += now.size()) {
      now.resize(std::min(now.size(), given.size() - offset));
      read(now, input.range.begin + offset);
      if (std::equal(now.data(), now.data() + now.size(), &given[offset])) continue;
      const auto [is, was] = std::mismatch(now.begin(), now.end(), &given[offset]);
      return report_change(input, was - given.data(), *is);
    }
  }

  void check_bytes_before(const Buffer& slice) {
    Bytes before(slice.argument->offset);
    if (before.empty()) return;
    read(before, slice.range.begin - before.size());
    const auto is_poison = [&](std::uint8_t byte) { return byte == runtime_.memory.poison(); };
    if (std::ranges::all_of(before, is_poison)) return;
    const std::string& name = slice.argument->name;
    runtime_.log.add(
        {.kind = Kind::out_of_bounds,
         .message = fmt::format("write before {}, which is a slice that starts {} bytes "
                                "into a larger buffer",
                                name, before.size()),
         .advice = "Was its address rounded down for a wide store?",
         .topic = name});
  }

  void report_change(const Buffer& input, std::size_t offset, std::uint8_t value) {
    const std::string& name = input.argument->name;
    runtime_.log.add(
        {.kind = Kind::input_modified,
         .message = fmt::format("the input {0} was changed: {0}+{1} was {2:#04x} and is {3:#04x}",
                                name, offset, input.given()[offset], value),
         .advice = "The caller may use its inputs again. Allocate scratch memory instead.",
         .topic = name});
  }

  void note_sampled(const Buffer& buffer, Outcome& outcome) {
    if (!buffer.is_output()) return;
    const auto ranges = runtime_.device.determined_bytes(buffer.range);
    if (!ranges) return;
    std::vector<ByteRange>& determined = outcome.determined.emplace_back();
    for (const auto [begin, end] : *ranges)
      determined.push_back({begin - buffer.range.begin, end - buffer.range.begin});
  }

  void note_undefined(const Buffer& output, Outcome& outcome) {
    if (output.argument->value == 0) return;
    const std::vector<UndefinedBytes> runs = runtime_.device.undefined_bytes(output.range);
    for (const bool computed : {true, false}) {
      const auto run = std::find_if(runs.begin(), runs.end(), [&](const UndefinedBytes& bytes) {
        return bytes.computed == computed;
      });
      if (run == runs.end()) continue;
      const std::string where = runtime_.memory.describe(run->range.begin);
      Finding finding = run->finding;
      if (computed) {
        finding.details.push_back("It reaches the output at " + where);
        runtime_.lines.resolve(finding);
      } else {
        finding = {.kind = Kind::unwritten_output,
                   .message = fmt::format("nothing gave {} a value", where),
                   .advice = "Every byte of the output must be written."};
      }
      outcome.undefined_outputs.push_back(
          {outcome.outputs.size(), run->range.begin - output.range.begin, finding});
    }
  }

  Runtime& runtime_;
  const Call& call_;
  Arguments arguments_{};
  std::vector<Buffer> buffers_;
};

void note_kept(Runtime& runtime, bool describe, Outcome& outcome) {
  const runtime::Allocation* newest = nullptr;
  for (const auto& [begin, allocation] : runtime.memory.live()) {
    if (allocation.line.empty()) continue;
    outcome.kept.push_back({allocation.serial, allocation.size});
    if (newest == nullptr || allocation.serial > newest->serial) newest = &allocation;
  }
  if (newest == nullptr || !describe) return;
  outcome.leak = Finding{
      .kind = Kind::leak,
      .message = fmt::format("every call leaves another allocation behind, the last of {} bytes",
                             newest->size),
      .file = newest->line,
      .advice = "Free it before returning, or keep one and use it again."};
  runtime.lines.resolve(*outcome.leak);
}

}  // namespace

Outcome call_entry_point(Runtime& runtime, void* entry_point, const Request& request) {
  Outcome outcome;
  EntryCall call(runtime, request.call);
  call.run(entry_point);
  while (outcome.seconds.size() < request.timed_repeats)
    outcome.seconds.push_back(call.seconds_to_run(entry_point));
  call.finish(outcome);
  note_kept(runtime, request.suspects_leak, outcome);
  return outcome;
}

Outcome call_symbolically(Runtime& runtime, symbolic::SymbolicDevice& device, void* entry_point,
                          const Call& call) {
  EntryCall made(runtime, call);
  device.bind(call, made.arguments());
  made.run(entry_point);
  return {};
}

}  // namespace assay::worker
