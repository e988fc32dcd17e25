// The axes of a sweep that vary Verilog: `rtl.BLOCK=c,rtl,FILE,...` and `rtl.BLOCK.PARAMETER=...`.
//
// A file joins what the options, such as --rtl-define, say about its block. `c` is our reference
// model, to which none of that applies. `rtl` is the module of the options, or else ours.
#pragma once

#include "bridges/yosys/cost.h"
#include "lab/commands/sweep/plan.h"

bool lab_is_module_key(const char *key);

// Gives an axis with such a key its kind, block, parameter and roles.
bool lab_modules_read_key(lab_sweep_axis *axis, sl_arena *arena, sl_error *error);

// Checks the axes, and makes the plan's `rtl_variants`.
bool lab_modules_complete(lab_sweep_plan *plan, sl_error *error);

const sl_rtl_settings *lab_modules_of(const lab_sweep_plan *plan, size_t point);

// Whether the axis is a parameter of a block for which this point has no module of the user's.
bool lab_modules_ignore(const lab_sweep_plan *plan, size_t point, size_t axis);

// Synthesises one instance of each of the plan's `costed_roles`: their cells add up, and the
// longest path counts. For `c` that is our Verilog. A failure only leaves a warning.
bool lab_modules_cost(const lab_sweep_plan *plan, size_t point, const sl_config *config,
                      sl_cost *cost);
