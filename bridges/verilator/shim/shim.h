// All that crosses between C and a Verilated module: one table of functions. Each compiled module
// exports one, whether it is linked into the program or loaded at run time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sl_shim_instance sl_shim_instance;
struct sl_block;
struct sl_error;

// So that a tick costs one call, the shim's functions serve as the ops of an sl_block. The block is
// a struct of the host's, which has the pointer to its instance at this offset.
enum { SL_SHIM_INSTANCE_OFFSET = sizeof(void *) };

// What a module printed in one call, and why it stopped. The texts last until the next call on the
// instance.
typedef struct sl_shim_report {
  const char *printed; // by $display and the like, or NULL
  const char *failure; // why the module has stopped for good, or NULL
  bool is_bad_input;   // the cause is a data file that is missing or malformed
} sl_shim_report;

// What an instance needs from the C side.
typedef struct sl_shim_host {
  struct sl_block *block;
  const uint64_t *cycle; // becomes $time at each evaluation
  // Ends each call that has something to report, and gives its result.
  bool (*take_report)(struct sl_block *block, sl_shim_report report, struct sl_error *error);
  // Asked now and then while a call stays in a module's loops, with the turns that they have made
  // in that call. False stops the module for good. Only modules that are built at run time ask.
  bool (*watchdog)(struct sl_block *block, uint64_t turns);
  // Bits for a power-on value or an X. `site` numbers the place in the code that asks, and `cause`
  // is what to tell the user if that value reaches an output.
  uint64_t (*unknown)(struct sl_block *block, uint32_t site, const char *cause);
  // The path of a file that the module wants to read. It lasts until the next call.
  const char *(*find_file)(struct sl_block *block, const char *name);
  // A shadow is a copy with other power-on values (see unknowns.h). It writes no file,
  // runs no command, and goes on after $stop, $finish and assertions.
  bool is_shadow;
} sl_shim_host;

enum { SL_SHIM_TURNS_UNWATCHED = 1 << 12 }; // loop turns between two polls of the watchdog

// A signal inside a module: a little-endian integer that stays where it is.
typedef struct sl_shim_signal {
  const char *path; // below the top module, such as "fifo.data_q[3]"
  const void *bytes;
  uint32_t bits;
} sl_shim_signal;

enum { SL_SHIM_MAX_ELEMENTS = 1024 }; // a larger array is left out

// What is known of a module that was built at run time. The lists end with NULL.
typedef struct sl_shim_origin {
  const char *const *files;   // that it was built from
  const char *const *folders; // where its data files may be, besides the working directory
  uint32_t sites;             // that ask for unknown values
  bool reads_files, has_impure_imports;
  uint8_t optional_ports, latency_cycles; // as in sl_block_shape
  const char *warnings;                   // Verilator's
} sl_shim_origin;

typedef struct sl_shim {
  // NULL if there is no memory.
  sl_shim_instance *(*create)(const char *name, sl_shim_host host);
  // Copies the inputs in, lets the logic settle, and copies the outputs back. The first call
  // resets the module before that.
  bool (*evaluate)(struct sl_block *block, void *pins, struct sl_error *error);
  // A rising edge of the clock.
  bool (*tick)(struct sl_block *block, void *pins, struct sl_error *error);
  // Runs the module's final blocks.
  bool (*finish)(struct sl_block *block, struct sl_error *error);
  // How many signals there are besides the ports: none, unless the module was built to show them.
  size_t (*signals)(sl_shim_instance *instance, const sl_shim_signal **signals);
  void (*destroy)(sl_shim_instance *instance);
  sl_shim_origin origin; // all zeros if it is built in
} sl_shim;
