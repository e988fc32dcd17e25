// libsectorlab_dpi: each block's reference model, contract checker and random stimulus, for a test
// bench of your own. The functions have only types that DPI-C knows, and need nothing from the
// simulator. sectorlab_dpi_pkg.sv imports them into SystemVerilog, and sectorlab_dpi.py into
// Python.
//
// For each cycle, set the ports to their values just before the rising edge, and call tick.
//
//   part         you set          tick
//   "model"      the inputs       gives that cycle's outputs, and then takes the edge
//   "contract"   all ports        checks what any correct design must do
//   "lockstep"   all ports        checks that the outputs are the reference model's
//   "stimulus"   the outputs      draws the next cycle's inputs; the first are there at the start
//
// Every block has `rst_ni` here. A clocked block is checked from its first reset on. For the others
// it starts at 1, and at 0 it keeps a cycle from being checked and empties a pipeline.
//
// The first failure stays: every later call on that handle does nothing, or gives 0. Handles share
// nothing, so each may have a thread of its own.
#ifndef SECTORLAB_DPI_H
#define SECTORLAB_DPI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SECTORLAB_DPI_MAX_BITS 16384 // of a port

// `block` and `size` are as in `sectorlab verify`, such as "merge" and "16x128". `latency` is the
// LATENCY of a pipelined block, and otherwise 0. `name` is for messages. A mistake gives a handle
// that has failed; NULL, for lack of memory, may be used as one.
void *sectorlab_dpi_open(const char *part, const char *block, const char *size, int latency,
                         const char *name);
void sectorlab_dpi_close(void *handle);

// Why the handle has failed, or "". The text lasts as long as the handle.
const char *sectorlab_dpi_message(void *handle);

// The name of each port from index 0 on, and then "". Outputs end with "_o".
const char *sectorlab_dpi_port(void *handle, int index);
int sectorlab_dpi_bits(void *handle, const char *port);

// A value is as many 32-bit words as the port needs, the lowest first.
void sectorlab_dpi_set(void *handle, const char *port, const uint32_t *value);
void sectorlab_dpi_get(void *handle, const char *port, uint32_t *value);

// For stimulus: starts it anew, with a reset. The seed is 1 until this is called.
void sectorlab_dpi_seed(void *handle, int seed);

// For a model: gives the outputs for the inputs as they are now, without an edge. It returns 0 for
// inputs that the block need not take, but that is no failure, as they may be a glitch.
int sectorlab_dpi_evaluate(void *handle);

// 0 if the handle has failed. That includes inputs that the block need not take, such as a request
// that is withdrawn before it is served.
int sectorlab_dpi_tick(void *handle);

// How many cycles have been checked, so that a bench can tell that some were.
long long sectorlab_dpi_checked(void *handle);

#ifdef __cplusplus
}
#endif

#endif
