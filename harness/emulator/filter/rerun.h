#pragma once

// A large launch is first tried behind the conflict filter, which shows cheaply that no two threads
// touch the same bytes, one of them writing, without a barrier or a __syncwarp() between. The filter
// never reports anything. On any doubt memory is put back, and the launch runs again with more care.
namespace assay::emulator {

// Thrown to give up an attempt. The reasons are in order of how much they rule out.
enum class Rerun {
  same_way,     // the filter has learnt that a buffer needs closer tracking
  interleaved,  // blocks may depend on each other
  unfiltered,   // the race checker must hear every access
};

}  // namespace assay::emulator
