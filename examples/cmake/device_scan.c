#include <stdio.h>

#include "kernels/compat/scan.h"

int main(void) {
  printf("A short scan takes %u to %u words.\n", MIN_SHORT_ARRAY_SIZE, MAX_SHORT_ARRAY_SIZE);
  return 0;
}
