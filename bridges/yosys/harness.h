// The Verilog around a module that is synthesised: it sets the parameters and ties the settings.
#pragma once

#include "bridges/verilator/module.h"
#include "tlm/util/arena.h"

#define SL_HARNESS_MODULE "sectorlab_harness"

typedef struct sl_harness {
  sl_block_shape shape;
  bool ties_settings; // the settings get their values from `pins`, and are not inputs
  sl_any_pins pins;
} sl_harness;

// Returns the harness around `top`, or NULL on failure. `parameters` is a NULL-terminated list of
// further NAME=VALUE pairs, or NULL.
const char *sl_harness_text(sl_arena *arena, const sl_harness *harness, const char *top,
                            const char *const *parameters, sl_error *error);
