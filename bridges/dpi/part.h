// What is behind a handle of sectorlab/dpi.h. It knows a block only by its descriptor.
#pragma once

#include "bridges/testbench/lockstep.h"
#include "models/blocks/stimulus.h"

typedef enum sl_dpi_job {
  SL_DPI_MODEL,
  SL_DPI_CONTRACT,
  SL_DPI_LOCKSTEP,
  SL_DPI_STIMULUS
} sl_dpi_job;

typedef struct sl_dpi_part {
  sl_any_pins pins; // as the test bench sees them
  sl_port_list ports;
  sl_error error;
  uint64_t checked_cycles;

  sl_dpi_job job;
  sl_block_site site;
  sl_clock clock;
  sl_block *block;  // the model, or the monitor that checks; NULL for stimulus
  sl_any_pins last; // of a clocked block, at the edge before
  bool has_been_reset;
  sl_lockstep_tally tally;
  sl_traffic traffic;

  uint32_t latency_cycles;
  uint64_t steady_cycles; // since the last reset or change of the settings
  sl_any_pins *stages;    // the pins of each of the last `latency_cycles`, by cycle modulo that
  sl_arena arena;
} sl_dpi_part;

// The ports of a handle for that shape: with all optional inputs, and always with `rst_ni`.
sl_port_list sl_dpi_ports_of(const sl_block_shape *shape);

// Each fails into `self->error`. The part starts as zeros, and must be closed even after a failure.
bool sl_dpi_part_open(sl_dpi_part *self, sl_dpi_job job, const sl_block_shape *shape,
                      uint32_t latency_cycles, const char *name);
bool sl_dpi_part_tick(sl_dpi_part *self);
void sl_dpi_part_close(sl_dpi_part *self);

// For stimulus: starts it anew.
void sl_dpi_part_seed(sl_dpi_part *self, uint64_t seed);

// For a model. False for inputs that the block need not take.
bool sl_dpi_part_evaluate(sl_dpi_part *self);
