/* The device calls of the CUDA scan sample. A call that breaks a rule, or that CUDA refuses,
 * prints the cause and ends the process with status 1. */
#ifndef ASSAY_KERNELS_COMPAT_SCAN_H
#define ASSAY_KERNELS_COMPAT_SCAN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const unsigned MAX_BATCH_ELEMENTS;
extern const unsigned MIN_SHORT_ARRAY_SIZE;
extern const unsigned MAX_SHORT_ARRAY_SIZE;
extern const unsigned MIN_LARGE_ARRAY_SIZE;
extern const unsigned MAX_LARGE_ARRAY_SIZE;

/* Allocate and free the buffer that large scans share, on the current device. */
void initScan(void);
void closeScan(void);

/* Both queue their work on the default stream and return the threads in a block. The pointers are
 * device pointers, aligned to 16 bytes, and may be equal. `arrayLength` is a power of two within
 * the call's limits. For a short scan, batchSize * arrayLength is a multiple of 1024. */
size_t scanExclusiveShort(unsigned* dst, const unsigned* src, unsigned batchSize,
                          unsigned arrayLength);
size_t scanExclusiveLarge(unsigned* dst, const unsigned* src, unsigned batchSize,
                          unsigned arrayLength);

#ifdef __cplusplus
}
#endif

#endif
