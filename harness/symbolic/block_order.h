#pragma once

#include <vector>

#include "harness/symbolic/code.h"

namespace assay::symbolic {

// Ops of which only the last ends a block. Its targets are other blocks.
using BasicBlock = std::vector<Op>;

// Joins the blocks that the first one reaches, with ops for targets. Every jump goes forward but
// one for each loop, which is the loop's last op. The last block, where the routine ends, stays
// last.
std::vector<Op> in_running_order(std::vector<BasicBlock> blocks);

}  // namespace assay::symbolic
