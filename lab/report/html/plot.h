// Plots for a page, as inline SVG. Each is one figure; several go in a div of the class "plots".
// Every mark has a tooltip, and a value that is not finite leaves a gap.
#pragma once

#include "lab/report/html/page.h"

// Any of them may be NULL.
typedef struct lab_plot_titles {
  const char *title, *subtitle, *x, *y;
} lab_plot_titles;

typedef struct lab_scatter_point {
  double x, y; // not negative
  const char *label;
  bool flagged; // drawn as a red ring
} lab_scatter_point;

// Two quantities that should be equal: both axes have one scale, logarithmic if the values span
// more than a factor of 10. It shows the diagonal, and a band of `tolerance` (0.1 for 10%).
void lab_plot_scatter(FILE *to, const lab_plot_titles *titles, const lab_scatter_point *points,
                      size_t count, double tolerance);

// Values in named rows and columns.
typedef struct lab_plot_grid {
  size_t rows, columns;
  const char *const *row_names, *const *column_names; // NULL numbers them from 0
  const double *values;                               // row after row
  bool is_zoomed;    // the scale spans the values, and need not start at 0
  bool is_unordered; // the columns are mere names, so no line joins them
} lab_plot_grid;

enum { LAB_PLOT_COLOURS = 8 }; // lines beyond these repeat them

// A line for each row, over evenly spaced columns. Several rows get a legend.
void lab_plot_lines(FILE *to, const lab_plot_titles *titles, const lab_plot_grid *grid);

// A cell for each value: the larger, the darker.
void lab_plot_heat_map(FILE *to, const lab_plot_titles *titles, const lab_plot_grid *grid);

typedef struct lab_ratio {
  const char *name, *note; // the note may be NULL
  double value;
  double band;   // so far to either side of 1 is noise; may be NAN
  bool is_noise; // drawn hollow
} lab_ratio;

// A row for each ratio: a stem from 1 to its value, over its band. The scale spans both.
void lab_plot_ratios(FILE *to, const lab_plot_titles *titles, const lab_ratio *ratios,
                     size_t count);
