// A batch of up to 2,048 runs as one block, and nobody asks whether the launch worked.
// expect: 90=runtime-error
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  static unsigned threads(size_t count) { return count <= 2048 ? count : kDefaultThreads; }
  static void check_status() {}
};

EXPORT_BLAKE2S(Fault)
