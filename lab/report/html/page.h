// One self-contained HTML page: no script, and nothing that it has to fetch.
//
// Besides plain elements, the style knows these classes:
//   on text and cells:  number, name, faint, good, fair, poor
//   on a div:           plots (a grid of figures), notice (a box for warnings)
#pragma once

#include "tlm/util/warnings.h"

#include <stdio.h>

// The title is also the page's heading.
void lab_html_begin(FILE *to, const char *title);
void lab_html_end(FILE *to);

// A box with the warnings, if there are any.
void lab_html_warnings(FILE *to, const sl_warnings *warnings);

// Like fprintf. The format is markup, and every %s is text: it is escaped for an element or a
// quoted attribute. The conversions are %s, %d, %u, %zu, PRIu64, %f and %g, without `*`.
void lab_html(FILE *to, const char *format, ...) SL_PRINTF(2);

// The headings end with NULL. One that starts with '>' is set to the right, as numbers are.
void lab_html_table_begin(FILE *to, const char *const *headings);
void lab_html_row(FILE *to);
void lab_html_cell(FILE *to, const char *classes, const char *text);
void lab_html_table_end(FILE *to);
