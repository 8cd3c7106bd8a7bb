#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/archive.h"
#include "harness/base/bytes.h"
#include "harness/model/call.h"

// Batches of fresh inputs, which a worker draws, runs and compares on its device.
namespace assay {

struct FloatRule {
  std::uint64_t bytes = 0;  // of one float; 0 for an output that is compared bit for bit
  std::uint64_t ulps = 0;
};

// The sizes are those of the request's Call, whose inputs have no data.
struct VolumeRequest {
  // These are read from a worker's first request alone.
  std::string kernels;          // the module of support/portable/batches.cpp
  std::string trusted_library;  // empty unless a trusted kernel takes the place of its reference
  std::vector<std::string> trusted_modules;
  std::string trusted_symbol;

  // If the entry point is a search, its call, with a target that asks for a clear top bit. The
  // request's is then that of its hash, for as many headers as it has nonces.
  std::optional<Call> search;
  bool prepares = false;
  std::vector<FloatRule> floats;  // for each output
  std::uint64_t items = 0;        // in a batch
  std::uint64_t first = 0;        // the first item's number, for distinct_word()
  std::uint64_t most_batches = 1;
  double seconds = 0;            // after which no batch is begun
  std::uint64_t threads = 0;     // that run the reference, a multiple of kVolumeBlockThreads
  std::uint64_t heap_bytes = 0;  // for each of them; 0 gives a small heap in local memory
  std::uint64_t sampled_items = 0;
};

inline constexpr std::uint64_t kVolumeBlockThreads = 128;

// Some items in a row, as the device has them: one buffer for each input or output. What is actual
// of a search's nonce starts with a word that counts how often it was listed.
struct DeviceItems {
  std::uint64_t first = 0;  // among the request's items
  std::vector<Bytes> inputs, trusted, actual;
};

struct VolumeOutcome {
  bool is_out_of_heap = false;
  DeviceItems sample;                     // to hold the trusted side against the host's
  std::optional<DeviceItems> difference;  // one item of the batch that ended the request
  std::uint8_t poison = 0;                // of that batch's outputs
};

ASSAY_MEMBERS(FloatRule, bytes, ulps)
ASSAY_MEMBERS(VolumeRequest, kernels, trusted_library, trusted_modules, trusted_symbol, search,
              prepares, floats, items, first, most_batches, seconds, threads, heap_bytes,
              sampled_items)
ASSAY_MEMBERS(DeviceItems, first, inputs, trusted, actual)
ASSAY_MEMBERS(VolumeOutcome, is_out_of_heap, sample, difference, poison)

}  // namespace assay
