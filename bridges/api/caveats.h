// What a user should know about a config and about the kernels that ran on it, as warnings.
#pragma once

#include "bridges/accelsim/config.h"
#include "models/gpu/gpu.h"
#include "tlm/util/warnings.h"

// For a settled config.
void sl_warn_of_config(const sl_config *config, const sl_gpgpusim_notes *notes,
                       sl_warnings *warnings);

// Totals over a run's kernels, so that a kind of instruction gets one warning. Starts as zeros.
typedef struct sl_caveats {
  uint64_t unknown_instructions, unmodelled_instructions;
} sl_caveats;

void sl_warn_of_kernel(sl_caveats *caveats, const sl_config *config, const sl_kernel_result *kernel,
                       sl_warnings *warnings);

// After the last kernel, or a failure.
void sl_warn_of_totals(const sl_caveats *caveats, sl_warnings *warnings);
