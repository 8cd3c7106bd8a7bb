#include "reference/compat/scan_gold.h"

int main(void) {
  const unsigned in[3] = {1, 2, 3};
  unsigned out[3];
  scanExclusiveHost(out, in, 1, 3);
  return out[0] == 0 && out[1] == 1 && out[2] == 3 ? 0 : 1;
}
