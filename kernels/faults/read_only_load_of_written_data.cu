// Both phases run in one launch, so the read-only cache is asked for what that launch wrote.
// expect: 30=none 32=read-only-load
#include "hosts/scrypt.cuh"

using namespace zoo::scrypt;

struct Fault : Steps {
  template <class S>
  static void queue(const Job& job) {
    run_phases<S, kFill | kRevisit><<<grid_for(job.count, kThreads), kThreads>>>(job);
  }
};

EXPORT_SCRYPT(Fault)
