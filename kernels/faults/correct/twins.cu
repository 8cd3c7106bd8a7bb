// The kernels that the faults are planted in, with none of their steps replaced.
// expect: 30=none 90=none
#include "../hosts/blake2s.cuh"
#include "../hosts/rotate.cuh"
#include "../hosts/scan.cuh"
#include "../hosts/scrypt.cuh"
#include "../hosts/search.cuh"

EXPORT_BLAKE2S(zoo::blake::Steps)
EXPORT_ROTATE(zoo::rotate::Steps)
EXPORT_SCAN(zoo::scan::Steps)
EXPORT_SCRYPT(zoo::scrypt::Steps)
EXPORT_SEARCH(zoo::search::Steps)
