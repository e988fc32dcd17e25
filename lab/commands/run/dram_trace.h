// --dram-trace: what reaches the DRAM controllers, in the order in which they take it, as the
// LoadStoreTrace front end of Ramulator 2 reads it. A line is "LD 0x..." or "ST 0x...", with the
// physical address of one sector.
#pragma once

#include "models/gpu/monitor/monitor.h"
#include "tlm/util/output_file.h"

// All zeros is one that is not open.
typedef struct lab_dram_trace {
  sl_listener listener;
  sl_output_file file;
  uint64_t lines;
} lab_dram_trace;

bool lab_dram_trace_open(lab_dram_trace *trace, const char *path, sl_gpu *gpu, sl_error *error);

// Gives the file its name, unless the run has failed, for the format cannot mark a cut trace.
// `error` keeps its failure. `flushed_sectors` were written between kernels, past the controllers.
void lab_dram_trace_close(lab_dram_trace *trace, uint64_t flushed_sectors, sl_error *error);
