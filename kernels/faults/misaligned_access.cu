// Every message is read a word at a time, though only the first is sure to be aligned.
// expect: 90=misaligned
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static bool can_load_words(const uint8_t* /*bytes*/) { return true; }
};

EXPORT_BLAKE2S(Fault)
