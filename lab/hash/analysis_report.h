// An analysis as a table with a heat map, as JSON, and as a page.
#pragma once

#include "lab/hash/analysis.h"

void lab_analysis_print_table(const lab_analysis *analysis);
bool lab_analysis_print_json(const lab_analysis *analysis, sl_error *error);
bool lab_analysis_write_page(const lab_analysis *analysis, const char *path, sl_error *error);
