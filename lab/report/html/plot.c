#include "lab/report/html/plot.h"

#include "lab/report/html/axis.h"

#include <math.h>
#include <string.h>

// In pixels.
enum { TOP = 12, RIGHT = 18, BOTTOM = 38, LEFT = 52, LETTER_WIDTH = 7, LETTER_HEIGHT = 13 };
enum { MAX_LETTERS = 18 };  // of a row's or column's name on an axis
enum { MAX_STAGGERED = 8 }; // columns

// The area inside the axes.
typedef struct frame {
  FILE *to;
  double left, width, height;
  double right, bottom; // margins beyond the usual ones
} frame;

static double x_at(const frame *area, double place) {
  return area->left + place * area->width;
}

static double y_at(const frame *area, double place) {
  return TOP + (1 - place) * area->height;
}

static const char *or_empty(const char *text) {
  return text ? text : "";
}

// Plots with named rows keep their size; the others fill their place in the page.
static void begin(const frame *area, const char *kind, const lab_plot_titles *titles) {
  double width = area->left + area->width + RIGHT + area->right;
  double height = TOP + area->height + BOTTOM + area->bottom;
  lab_html(area->to, "<figure class=\"%s\"><figcaption>%s<small>%s</small></figcaption>\n", kind,
           or_empty(titles->title), or_empty(titles->subtitle));
  lab_html(area->to, "<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %.0f %.0f\"",
           or_empty(titles->title), width, height);
  if (!strcmp(kind, "heat") || !strcmp(kind, "ratios"))
    lab_html(area->to, " width=\"%.0f\"", width);
  lab_html(area->to, ">\n<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>\n",
           x_at(area, 0.5), height - 4, or_empty(titles->x));
  lab_html(area->to,
           "<text transform=\"translate(10 %.1f) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
           y_at(area, 0.5), or_empty(titles->y));
}

static void draw_line(const frame *area, const char *style, double x1, double y1, double x2,
                      double y2) {
  lab_html(area->to, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>", style, x_at(area, x1),
           y_at(area, y1), x_at(area, x2), y_at(area, y2));
}

static void label_x(const frame *area, double place, const char *text) {
  lab_html(area->to, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%s</text>\n",
           x_at(area, place), y_at(area, 0) + 17, text);
}

static void label_y(const frame *area, double place, const char *text) {
  lab_html(area->to, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", area->left - 7,
           y_at(area, place) + 4, text);
}

static void draw_ticks(const frame *area, const lab_axis *axis, bool on_both_axes) {
  for (unsigned tick = 0; tick <= axis->steps; tick++) {
    double place = (double)tick / axis->steps;
    draw_line(area, "grid", 0, place, 1, place);
    label_y(area, place, lab_axis_label(axis, tick).text);
    if (on_both_axes) {
      draw_line(area, "grid", place, 0, place, 1);
      label_x(area, place, lab_axis_label(axis, tick).text);
    }
  }
}

static lab_axis scatter_axis(const lab_scatter_point *points, size_t count) {
  double least = INFINITY, most = 0;
  bool has_zero = false;
  for (size_t i = 0; i < 2 * count; i++) {
    double value = i % 2 ? points[i / 2].x : points[i / 2].y;
    if (!isfinite(value))
      continue;
    has_zero |= value <= 0;
    least = value > 0 ? fmin(least, value) : least;
    most = fmax(most, value);
  }
  return most > 10 * least ? lab_axis_logarithmic(least, most, has_zero) : lab_axis_linear(most);
}

static void draw_band(const frame *area, const lab_axis *axis, double tolerance) {
  double above = 1 + tolerance, below = 1 - tolerance;
  double decades = axis->step * axis->steps;
  bool is_linear = !axis->is_logarithmic;
  double up = is_linear ? 0 : log10(above) / decades;
  double down = is_linear ? 0 : -log10(below) / decades;
  const double corners[][2] = {{0, 0},
                               {0, up},
                               {is_linear ? 1 / above : 1 - up, 1},
                               {1, 1},
                               {1, is_linear ? below : 1 - down},
                               {down, 0}};
  fputs("<polygon class=\"band\" points=\"", area->to);
  for (size_t i = 0; i < sizeof corners / sizeof *corners; i++)
    lab_html(area->to, "%.1f,%.1f ", x_at(area, corners[i][0]), y_at(area, corners[i][1]));
  fputs("\"/>\n", area->to);
}

void lab_plot_scatter(FILE *to, const lab_plot_titles *titles, const lab_scatter_point *points,
                      size_t count, double tolerance) {
  const frame area = {to, LEFT, .width = 210, .height = 210};
  lab_axis axis = scatter_axis(points, count);
  begin(&area, "scatter", titles);
  draw_ticks(&area, &axis, true);
  draw_band(&area, &axis, tolerance);
  draw_line(&area, "diagonal", 0, 0, 1, 1);
  fputs("<g style=\"color: var(--series0)\">\n", to);
  for (size_t i = 0; i < count; i++) {
    const lab_scatter_point *point = &points[i];
    if (isfinite(point->x) && isfinite(point->y))
      lab_html(to,
               "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>%s</title></circle>\n",
               point->flagged ? "flagged" : "point", x_at(&area, lab_axis_place(&axis, point->x)),
               y_at(&area, lab_axis_place(&axis, point->y)), or_empty(point->label));
  }
  fputs("</g></svg></figure>\n", to);
}

static lab_text name_of(const char *const *names, size_t index, size_t letters) {
  return names ? lab_shortened(names[index], letters) : lab_grouped(index);
}

static double widest_name(const char *const *names, size_t count) {
  size_t letters = 1;
  for (size_t i = 0; i < count; i++) {
    size_t length = strlen(name_of(names, i, MAX_LETTERS).text);
    letters = length > letters ? length : letters;
  }
  return (double)letters * LETTER_WIDTH;
}

static double middle_of(size_t index, size_t count) {
  return ((double)index + 0.5) / (double)count;
}

// How many columns a name is wide.
static size_t name_span(const frame *area, const lab_plot_grid *grid) {
  double needed = (widest_name(grid->column_names, grid->columns) + 4) * (double)grid->columns;
  return (size_t)ceil(needed / area->width);
}

// A few long names, such as those of files, take turns on several lines.
static void make_room_for_names(frame *area, const lab_plot_grid *grid) {
  if (grid->columns <= MAX_STAGGERED)
    area->bottom = (double)(name_span(area, grid) - 1) * LETTER_HEIGHT;
}

// Names as many columns as there is room for.
static void label_columns(const frame *area, const lab_plot_grid *grid) {
  size_t span = name_span(area, grid);
  for (size_t i = 0; i<grid->columns; i += area->bottom> 0 ? 1 : span) {
    frame line = *area;
    line.height += (double)(i % span) * LETTER_HEIGHT;
    label_x(&line, middle_of(i, grid->columns), name_of(grid->column_names, i, MAX_LETTERS).text);
  }
}

typedef struct range {
  double least, most;
} range;

static range range_of(const lab_plot_grid *grid) {
  range all = {INFINITY, 0};
  for (size_t i = 0; i < grid->rows * grid->columns; i++)
    if (isfinite(grid->values[i]))
      all = (range){fmin(all.least, grid->values[i]), fmax(all.most, grid->values[i])};
  return grid->is_zoomed && all.least < all.most ? all : (range){0, all.most};
}

static void write_tooltip(FILE *to, const lab_plot_grid *grid, size_t row, size_t column) {
  fputs("<title>", to);
  if (grid->rows > 1)
    lab_html(to, "%s, ", name_of(grid->row_names, row, 120).text);
  lab_html(to, "%s: %.10g</title>", name_of(grid->column_names, column, 120).text,
           grid->values[row * grid->columns + column]);
}

static void draw_series(const frame *area, const lab_axis *axis, const lab_plot_grid *grid,
                        size_t row) {
  const double *values = grid->values + row * grid->columns;
  lab_html(area->to, "<g style=\"color: var(--series%zu)\"><path class=\"line\" d=\"",
           row % LAB_PLOT_COLOURS);
  for (size_t i = 0; i < grid->columns && !grid->is_unordered; i++)
    if (isfinite(values[i]))
      lab_html(area->to, "%s%.1f %.1f", i && isfinite(values[i - 1]) ? "L" : "M",
               x_at(area, middle_of(i, grid->columns)),
               y_at(area, lab_axis_place(axis, values[i])));
  fputs("\"/>\n", area->to);
  for (size_t i = 0; i < grid->columns; i++) {
    if (!isfinite(values[i]))
      continue;
    lab_html(area->to, "<circle class=\"point\" cx=\"%.1f\" cy=\"%.1f\" r=\"%d\">",
             x_at(area, middle_of(i, grid->columns)), y_at(area, lab_axis_place(axis, values[i])),
             grid->columns > 32   ? 1
             : grid->is_unordered ? 5
                                  : 3);
    write_tooltip(area->to, grid, row, i);
    fputs("</circle>\n", area->to);
  }
  fputs("</g>\n", area->to);
}

void lab_plot_lines(FILE *to, const lab_plot_titles *titles, const lab_plot_grid *grid) {
  frame area = {to, LEFT + 14, .width = 296, .height = 180};
  range values = range_of(grid);
  lab_axis axis = lab_axis_between(values.least, values.most);
  make_room_for_names(&area, grid);
  begin(&area, "lines", titles);
  draw_ticks(&area, &axis, false);
  label_columns(&area, grid);
  for (size_t row = 0; row < grid->rows; row++)
    draw_series(&area, &axis, grid, row);
  fputs("</svg><div class=\"legend\">", to);
  for (size_t row = 0; grid->rows > 1 && row < grid->rows; row++)
    lab_html(to, "<span><b style=\"color: var(--series%zu)\">&#9679;</b> %s</span>",
             row % LAB_PLOT_COLOURS, name_of(grid->row_names, row, 120).text);
  fputs("</div></figure>\n", to);
}

static double shade_of(double value, range all) {
  return 0.06 + (value > all.least ? 0.94 * (value - all.least) / (all.most - all.least) : 0);
}

static void draw_shades(FILE *to, range all) {
  enum { SHADES = 5 };
  fputs("<div class=\"legend\">", to);
  for (int i = 0; i < (all.most > 0 ? SHADES : 1); i++) {
    double value = all.least + (all.most - all.least) * i / (SHADES - 1);
    lab_html(to, "<span><b style=\"color: var(--series0); opacity: %.2f\">&#9608;</b> %.6g</span>",
             shade_of(value, all), value);
  }
  fputs("</div>", to);
}

void lab_plot_heat_map(FILE *to, const lab_plot_titles *titles, const lab_plot_grid *grid) {
  double rows = (double)grid->rows, columns = (double)grid->columns;
  range all = range_of(grid);
  double cell_width = fmax(fmin(floor(1000 / columns), 56), 2);
  double cell_height = fmax(fmin(floor(640 / rows), 20), 2);
  const frame area = {to, 26 + widest_name(grid->row_names, grid->rows),
                      .width = cell_width * columns, .height = cell_height * rows};
  begin(&area, "heat", titles);
  label_columns(&area, grid);
  for (size_t row = 0; row < grid->rows; row += (size_t)ceil(LETTER_HEIGHT / cell_height))
    label_y(&area, 1 - middle_of(row, grid->rows), name_of(grid->row_names, row, MAX_LETTERS).text);
  double gap = fmin(cell_width, cell_height) > 6 ? 1 : 0;
  for (size_t i = 0; i < grid->rows * grid->columns; i++) {
    size_t row = i / grid->columns, column = i % grid->columns;
    if (!isfinite(grid->values[i]))
      continue;
    lab_html(to,
             "<rect class=\"cell\" x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\""
             " fill-opacity=\"%.2f\">",
             area.left + (double)column * cell_width, TOP + (double)row * cell_height,
             cell_width - gap, cell_height - gap, shade_of(grid->values[i], all));
    write_tooltip(to, grid, row, column);
    fputs("</rect>\n", to);
  }
  fputs("</svg>", to);
  draw_shades(to, all);
  fputs("</figure>\n", to);
}

enum { RATIO_ROW_HEIGHT = 22, MAX_RATIO_LETTERS = 48 };

static lab_text ratio_label(const lab_ratio *ratio) {
  if (!isfinite(ratio->value))
    return lab_text_of("-");
  return lab_text_of("%.3f%s%s", ratio->value, ratio->note ? "; " : "", or_empty(ratio->note));
}

static void draw_ratio(const frame *area, const lab_axis *axis, const lab_ratio *ratio,
                       double place) {
  double y = y_at(area, place);
  label_y(area, place, lab_shortened(ratio->name, MAX_RATIO_LETTERS).text);
  lab_html(area->to, "<text x=\"%.1f\" y=\"%.1f\">%s</text>\n", x_at(area, 1) + 12, y + 4,
           ratio_label(ratio).text);
  if (!isfinite(ratio->value))
    return;
  bool has_band = isfinite(ratio->band);
  double left = x_at(area, lab_axis_place(axis, has_band ? 1 - ratio->band : 1));
  if (has_band)
    lab_html(area->to,
             "<rect class=\"noise\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"14\">"
             "<title>noise: 1 +- %.4f</title></rect>\n",
             left, y - 7, x_at(area, lab_axis_place(axis, 1 + ratio->band)) - left, ratio->band);
  const char *colour = !has_band          ? "series0"
                       : ratio->is_noise  ? "faint"
                       : ratio->value > 1 ? "good"
                                          : "poor";
  lab_html(area->to, "<g style=\"color: var(--%s)\">", colour);
  draw_line(area, "line", lab_axis_place(axis, 1), place, lab_axis_place(axis, ratio->value),
            place);
  lab_html(area->to,
           "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>%s: %.4f</title></circle>"
           "</g>\n",
           ratio->is_noise ? "hollow" : "solid", x_at(area, lab_axis_place(axis, ratio->value)), y,
           ratio->name, ratio->value);
}

void lab_plot_ratios(FILE *to, const lab_plot_titles *titles, const lab_ratio *ratios,
                     size_t count) {
  frame area = {to, .width = 260, .height = RATIO_ROW_HEIGHT * (double)count};
  range all = {1, 1};
  for (const lab_ratio *ratio = ratios; ratio < ratios + count; ratio++) {
    size_t letters = strlen(lab_shortened(ratio->name, MAX_RATIO_LETTERS).text);
    area.left = fmax(area.left, 12 + (double)letters * LETTER_WIDTH);
    area.right = fmax(area.right, (double)strlen(ratio_label(ratio).text) * LETTER_WIDTH);
    if (isfinite(ratio->value)) // fmin and fmax pass over a NAN
      all = (range){fmin(fmin(all.least, ratio->value), fmax(1 - fmax(ratio->band, 0), 0)),
                    fmax(fmax(all.most, ratio->value), 1 + ratio->band)};
  }
  lab_axis axis = lab_axis_between(all.least, all.most);
  unsigned tick_of_one = (unsigned)lround(lab_axis_place(&axis, 1) * axis.steps);
  begin(&area, "ratios", titles);
  for (unsigned tick = 0; tick <= axis.steps; tick++) {
    double place = (double)tick / axis.steps;
    draw_line(&area, "grid", place, 0, place, 1);
    if (axis.steps <= 5 || tick % 2 == tick_of_one % 2)
      label_x(&area, place, lab_axis_label(&axis, tick).text);
  }
  draw_line(&area, "diagonal", lab_axis_place(&axis, 1), 0, lab_axis_place(&axis, 1), 1);
  for (size_t i = 0; i < count; i++)
    draw_ratio(&area, &axis, &ratios[i], 1 - middle_of(i, count));
  fputs("</svg></figure>\n", to);
}
