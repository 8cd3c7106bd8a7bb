// The length goes to constant memory on the first call alone.
// expect: 90=mismatch
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  static void set_length(size_t length) {
    static bool is_set = false;
    if (!is_set) Steps::set_length(length);
    is_set = true;
  }
};

EXPORT_BLAKE2S(Fault)
