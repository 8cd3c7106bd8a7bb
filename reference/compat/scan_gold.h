/* The CUDA scan sample's reference. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Scans each of `batchSize` arrays of `arrayLength` words exclusively. Sums wrap. `dst` may be
   `src`, and nothing is written if either size is zero. */
void scanExclusiveHost(unsigned* dst, const unsigned* src, unsigned batchSize,
                       unsigned arrayLength);

#ifdef __cplusplus
}
#endif
