#include <stdlib.h>
#include <string.h>

int getpagesize(void) __attribute__((const));

void assay_sum(unsigned char* out, const unsigned char* in, size_t count, size_t length) {
  unsigned char* copy = malloc(length + 1);
  for (size_t i = 0; i < count; ++i) {
    unsigned words[length / 4 + 1];
    memcpy(words, in + i * length, length);
    memcpy(copy, words, length);
    memmove(copy + 1, copy, length);
    out[i] = length == 999 ? getpagesize() : 0;
    for (size_t j = 1; j <= length; ++j) out[i] += j * copy[j];
  }
  free(copy);
}
