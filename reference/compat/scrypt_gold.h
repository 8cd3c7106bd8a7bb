/* CudaMiner's reference for the scrypt core. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* scryptROMix of RFC 7914 with r = 1 and N = 1024. `idata` and `reference` have 32 words, and may
   be the same buffer. `V` has 32 * 1024 words, and is left holding the scratchpad. */
void computeGold(const uint32_t* idata, uint32_t* reference, uint32_t* V);

#ifdef __cplusplus
}
#endif
