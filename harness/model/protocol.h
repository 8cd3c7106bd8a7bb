#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/archive.h"
#include "harness/model/build.h"
#include "harness/model/call.h"
#include "harness/model/report.h"
#include "harness/model/volume.h"

// What passes between assay and a worker: a Request, then Replies up to its Outcome, and so
// on.
namespace assay {

inline constexpr int kChannelDescriptor = 3;
inline constexpr int kHeartbeatDescriptor = 4;

// Shared memory, so that assay can read it when the worker is stuck or dead.
struct Heartbeat {
  std::atomic<std::uint64_t> progress;
  // In this request, host code was given bytes that a sample of blocks does not determine.
  std::atomic<bool> saw_undetermined;
  // In this request, the driver refused something for want of memory.
  std::atomic<bool> lacked_gpu_memory;
  std::atomic<std::uint64_t> launches;
  // Warp instructions of the emulated launches that have ended, whatever was tried first.
  std::atomic<std::uint64_t> instructions;
  // The name of the kernel that is being emulated, while `is_in_kernel` holds.
  std::atomic<bool> is_in_kernel;
  std::array<char, 128> kernel;
  // In a volume request: the batches that agreed, and whether code that is not under test runs now.
  std::atomic<std::uint64_t> right_batches;
  std::atomic<bool> runs_trusted_side;
  // The code has no kernel at all, and has made a copy.
  std::atomic<bool> only_copies;
  // Set, after the reason, by a process that cannot go on and cannot use the channel.
  std::atomic<bool> has_given_up;
  std::array<char, 256> cannot_run;
  // By place in LoadRequest::capabilities: this one would have been given another answer than the
  // first was, so the run says nothing about it.
  std::array<std::atomic<bool>, kCapabilities.size() * kCapabilities.size()> needs_own_run;
};

// What the emulator records besides its findings. model/probe.h has the shape of each record.
// The last two put the symbolic device in its place, whose record is a symbolic::Run.
enum class Probe { none, coverage, values, terms, terms_near_input };

// The code that later requests run.
struct LoadRequest {
  Backend backend = Backend::emulator;
  int gpu = 0;
  std::vector<Capability> capabilities;  // the run is that of the first
  std::string library;
  bool may_overlap = false;
  std::vector<std::string> modules;
  std::vector<std::string> library_folders;
  std::string symbol;  // an entry point, or "main"
  Probe probe = Probe::none;
  unsigned threads = 1;  // for one emulated launch; 0 is one, with no conflict filter
};

// Lets a program run again as it first did, and leave the user's files alone.
struct FileCopies {
  std::string folder;     // empty: no copies are kept
  bool is_rerun = false;  // it works on the copies; a first run makes them before each change

  // Below the folder, each copy has its file's whole path.
  static constexpr const char* kTree = "/files";
  // A run notes the times that it reads in the first of these, unless it finds them in the second.
  static constexpr const char *kTimesRead = "/times-read", *kTimesToReplay = "/times-to-replay";
};

struct Request {
  enum class Action {
    list_gpus,
    load,
    call,
    call_in_volume,
    run_program,
    unload,
    find_symbol,
    describe_reference,
    call_reference,
    prepare_inputs
  };
  Action action = Action::call;
  LoadRequest load;
  Call call;
  VolumeRequest volume;
  std::vector<std::string> program_arguments;
  std::uint8_t poison = 0xa5;
  std::uint64_t seed = 1;
  std::uint64_t hang_budget = 0;
  std::uint64_t timed_repeats = 0;  // further calls on the same buffers, before they are read
  bool suspects_leak = false;
  FileCopies file_copies;  // from a load on
};

// The first bytes of an output that the emulator knows to have no value.
struct UndefinedOutput {
  std::uint64_t output = 0;  // its place among the outputs
  std::uint64_t offset = 0;
  Finding finding;
};

struct ByteRange {
  std::uint64_t begin = 0, end = 0;
};

// One that the host code made, and had not freed when its call ended.
struct KeptAllocation {
  std::uint64_t serial = 0, bytes = 0;
};

struct Outcome {
  std::vector<Bytes> outputs;
  std::vector<UndefinedOutput> undefined_outputs;
  std::vector<Finding> findings;
  // Undefined bytes that were copied to the host. A fault only if the host relied on them.
  std::vector<Finding> undefined_copies;
  std::vector<KeptAllocation> kept;
  std::optional<Finding> leak;  // about the newest of those, if the request suspects one
  std::vector<double> seconds;  // one for each timed repeat
  std::vector<GpuRecord> gpus;
  VolumeOutcome volume;
  std::string cannot_run;            // the reason, if the request could not be carried out
  bool worker_ends = false;          // and the outputs are missing
  std::optional<int> exit_status;    // of a whole program
  std::string probed;                // the packed record of the load request's probe
  std::uint64_t launches = 0;        // of kernels, during the request
  std::vector<std::string> kernels;  // the symbols of those, each once
  // For each output, if only a sample of the blocks ran: the bytes that those determine.
  std::vector<std::vector<ByteRange>> determined;
};

struct Reply {
  enum class Type {
    outcome,
    findings_so_far,  // they stand if no outcome comes
    wants_registers   // the worker waits for a RegisterAnswer
  };
  Type type = Type::outcome;
  Outcome outcome;
  int capability = 0;  // whose registers are wanted
};

struct RegisterAnswer {
  RegisterCounts counts;
  std::string cannot_run;
};

ASSAY_MEMBERS(Capability, device, code, suffix)
ASSAY_MEMBERS(MismatchMap, items, words, items_per_row, words_per_column, rows)
ASSAY_MEMBERS(Cause::Line, file, number)
ASSAY_MEMBERS(Cause, key, after_line, before_line, lines, repeats)
ASSAY_MEMBERS(Finding, kind, severity, message, file, line, details, advice, repeat, count, topic,
              mismatch_map, needs_debug_build, in_debug_build, whose_fault, cause)
ASSAY_MEMBERS(GpuRecord, ordinal, name, capability, multiprocessors, total_bytes, free_bytes,
              driver)
ASSAY_MEMBERS(CallArgument, name, role, value, data, item_bytes, counted, offset)
ASSAY_MEMBERS(Call, arguments, seed, cost, sample_blocks, poisons_undetermined, returns_outputs)
ASSAY_MEMBERS(LoadRequest, backend, gpu, capabilities, library, may_overlap, modules,
              library_folders, symbol, probe, threads)
ASSAY_MEMBERS(FileCopies, folder, is_rerun)
ASSAY_MEMBERS(Request, action, load, call, volume, program_arguments, poison, seed, hang_budget,
              timed_repeats, suspects_leak, file_copies)
ASSAY_MEMBERS(UndefinedOutput, output, offset, finding)
ASSAY_MEMBERS(ByteRange, begin, end)
ASSAY_MEMBERS(KeptAllocation, serial, bytes)
ASSAY_MEMBERS(Outcome, outputs, undefined_outputs, findings, undefined_copies, kept, leak, seconds,
              gpus, volume, cannot_run, worker_ends, exit_status, probed, launches, kernels,
              determined)
ASSAY_MEMBERS(Reply, type, outcome, capability)
ASSAY_MEMBERS(RegisterAnswer, counts, cannot_run)

// The other end has gone, or has stalled in the middle of a message.
struct ChannelClosed : std::runtime_error {
  ChannelClosed() : std::runtime_error("the channel is closed") {}
};

// These use a socket, and throw ChannelClosed.
void send_request(int channel, const Request& request);
Request receive_request(int channel);
void send_reply(int channel, const Reply& reply);
Reply receive_reply(int channel);
void send_registers(int channel, const RegisterAnswer& answer);
RegisterAnswer receive_registers(int channel);

}  // namespace assay
