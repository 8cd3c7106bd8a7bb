#pragma once

// A large launch is first tried behind the conflict filter, which shows cheaply that no two threads
// touch the same bytes, one of them writing, with no barrier, __syncwarp() or lockstep between. The
// filter never reports anything. On any doubt memory is put back, and the launch runs again with
// more care.
namespace assay::emulator {

// Thrown to give up an attempt.
enum class Rerun {
  same_way,           // the filter has learnt that a buffer needs closer tracking
  noting_every_read,  // or that shared memory does
  another_way,
};

}  // namespace assay::emulator
