#include "harness/worker/server.h"

int main() { assay::worker::serve(); }
