// Finds outputs that depend on the power-on state, on an X or on a signal that nothing drives.
//
// Verilator has only 0 and 1, so each such value is made up when an instance is made. The instance
// whose outputs are used has them all at 0. Shadow instances get other values and the same inputs,
// and must give the same outputs. One shadow has all ones, which finds any single bit, and lasts as
// long as the block. A thorough check adds shadows with random values, for bits that matter only
// together; they end after the first evaluations. All values are the same in every run.
#pragma once

#include "bridges/verilator/module.h"

typedef struct sl_unknowns_check {
  bool is_thorough;
  bool all_outputs_matter; // or else only those to which the contract gives a meaning
} sl_unknowns_check;

// A monitor of `inner`, an instance of the module, that fails once an output is unknown.
sl_block *sl_unknowns_create(const sl_module *module, const sl_block_site *site,
                             const sl_rtl_options *options, sl_unknowns_check check,
                             sl_block *inner);
