// Cuts each phase into short launches, so that a GPU with a display can draw between them.
#include "core.cuh"

using namespace kernels;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  romix::Schedule schedule;
  schedule.steps_per_launch = 100;  // Divides no N, so the last launch of a phase is shorter.
  scrypt::core<scrypt::OneThread>(out, in, count, n, schedule);
}
