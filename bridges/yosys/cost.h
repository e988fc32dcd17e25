// What a block costs in generic gates, as Yosys synthesises it. That takes `yosys` on the PATH.
//
// There is no cell library, placement or timing behind the figures: they serve to compare designs.
#pragma once

#include "bridges/yosys/harness.h"
#include "tlm/util/warnings.h"

typedef struct sl_cost {
  uint64_t cells;       // inverters, two-input gates and two-way multiplexers
  uint64_t flip_flops;  // and latches; their enables and synchronous resets are among the cells
  uint64_t memory_bits; // of arrays that are left as RAM, whose decoders are not counted
  uint64_t depth_cells; // on the longest path between ports, flip-flops and RAM
  char tool[64];        // Yosys's name and version, and "with read_slang" if that read the module
} sl_cost;

// Synthesises the user's module, or ours if `source` is NULL. Yosys's warnings are added to
// `warnings`, and its errors make the message.
bool sl_cost_measure(const sl_harness *harness, const sl_rtl_source *source, sl_cost *cost,
                     sl_warnings *warnings, sl_error *error);
