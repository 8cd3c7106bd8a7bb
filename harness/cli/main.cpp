#include "harness/cli/commands.h"

int main(int argc, char** argv) {
  using namespace assay::cli;
  return static_cast<int>(run_program(argc, argv, [](Command program) {
    add_check(program);
    add_prove(program);
    add_replay(program);
    add_new(program);
    add_run(program);
    add_bench(program);
    add_mutate(program);
    add_hash(program);
    add_vectors(program);
    add_list(program);
    add_devices(program);
    add_build(program);
    add_merge(program);
    add_manual(program);
    add_completion(program);
  }));
}
