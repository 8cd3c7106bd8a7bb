#pragma once

#include "harness/cli/command.h"

// Each adds one command to the program, and lies in the file of that name.
namespace assay::cli {

void add_build(Command program);
void add_bench(Command program);
void add_check(Command program);
void add_completion(Command program);
void add_devices(Command program);
void add_hash(Command program);
void add_list(Command program);
void add_manual(Command program);
void add_merge(Command program);
void add_mutate(Command program);
void add_new(Command program);
void add_prove(Command program);
void add_replay(Command program);
void add_run(Command program);
void add_vectors(Command program);

}  // namespace assay::cli
