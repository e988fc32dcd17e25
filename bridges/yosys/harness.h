// The Verilog around a module that is synthesised: it sets the parameters and ties the settings.
#pragma once

#include "bridges/verilator/module.h"
#include "models/blocks/any_pins.h"
#include "tlm/arena.h"

#define SL_HARNESS_MODULE "sectorlab_harness"

typedef struct sl_harness {
  sl_block_shape shape;
  bool ties_settings; // to their values on `pins`; or else they stay inputs
  sl_any_pins pins;
} sl_harness;

// Whether the port is an input that holds still while a GPU runs.
bool sl_port_is_setting(sl_block_kind kind, const sl_port *port);

// The harness around `top`, with further NAME=VALUE parameters (a list that ends with NULL, or
// NULL). On failure NULL.
const char *sl_harness_text(sl_arena *arena, const sl_harness *harness, const char *top,
                            const char *const *parameters, sl_error *error);
