// A sweep's results as an HTML page: a plot for each of the main metrics, and a table.
#pragma once

#include "lab/sweep/results.h"

bool lab_sweep_write_page(const lab_results *results, const char *path, sl_error *error);
