// Between the phases, the state waits in the caller's input.
// expect: 90=input-modified
#include "hosts/scrypt.cuh"

using namespace zoo::scrypt;

struct Fault : Steps {
  static Entry* parking(Entry* /*out*/, const Entry* in) { return const_cast<Entry*>(in); }
};

EXPORT_SCRYPT(Fault)
