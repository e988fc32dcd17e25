// All that crosses between C and a Verilated module: one table of functions. Each compiled module
// exports one, whether it is linked into the program or loaded at run time.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct sl_shim_instance sl_shim_instance;

// What one call made the module say. The texts last until the next call on the instance.
typedef struct sl_shim_report {
  const char *printed; // by $display and the like, or NULL
  const char *failure; // why the module has stopped for good, or NULL
} sl_shim_report;

typedef struct sl_shim {
  // The ports but for the clock, ending with NULL.
  const char *const *port_names;
  // `offsets` says where each of those ports is in the pins. NULL if there is no memory.
  sl_shim_instance *(*create)(const char *name, const uint32_t *offsets);
  // Copies the inputs in, lets the logic settle, and copies the outputs back. The first call
  // resets the module before that. `cycle` becomes $time.
  sl_shim_report (*evaluate)(sl_shim_instance *instance, void *pins, uint64_t cycle);
  // A rising edge of the clock.
  sl_shim_report (*tick)(sl_shim_instance *instance);
  // Runs the module's final blocks.
  sl_shim_report (*finish)(sl_shim_instance *instance);
  void (*destroy)(sl_shim_instance *instance);
} sl_shim;
