// A sweep's results as an HTML page: the designs compared, a plot for each of the main metrics that
// differs, and a table.
#pragma once

#include "lab/commands/sweep/results.h"
#include "tlm/util/output_file.h"

bool lab_sweep_write_page(const lab_results *results, const sl_output *page, sl_error *error);
