// One self-contained HTML page: no script, and nothing that it has to fetch.
//
// Besides plain elements, the style knows these classes:
//   on text and cells:  number, name, prose, faint, good, fair, poor
//   on a div:           plots (a grid of figures), notice (a box for warnings)
#pragma once

#include "lab/report/table.h"
#include "tlm/util/output_file.h"

// Starts a page, whose title is also its heading. After a success, commit it: that fails, and
// leaves no file, if the report has lacked memory.
bool lab_page_open(sl_output_file *page, const sl_output *output, const char *title,
                   sl_error *error);
bool lab_page_commit(sl_output_file *page, sl_error *error);

// A box with the command's warnings, if there are any.
void lab_html_warnings(FILE *to);

// Like fprintf. The format is markup, and every %s is text: it is escaped for an element or a
// quoted attribute. The conversions are %s, %d, %u, %zu, PRIu64, %f and %g, without `*`.
void lab_html(FILE *to, const char *format, ...) SL_PRINTF(2);
