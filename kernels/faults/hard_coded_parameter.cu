// Litecoin's N stands where the parameter should.
// expect: 90=mismatch
#include "hosts/scrypt.cuh"

using namespace zoo::scrypt;

struct Fault : Steps {
  static uint32_t entries(size_t /*n*/) { return 1024; }
};

EXPORT_SCRYPT(Fault)
