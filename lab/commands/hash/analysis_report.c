// An analysis as a table with a heat map, as JSON, and as a page.
#include "lab/commands/hash/analysis.h"

#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/report/html/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

enum { NAME, LINES, USED, FULLEST, IMBALANCE, CONFLICTS, REQUESTS, COLUMNS };
enum { NAME_WIDTH = 28 };

static lab_text SL_PRINTF(1) text_of(const char *format, ...) {
  lab_text made;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(made.text, sizeof made.text, format, arguments);
  va_end(arguments);
  return made;
}

static const lab_map_names *names_of(const lab_analysis *analysis) {
  return lab_map_names_of(analysis->map->role);
}

// The name of the user's Verilog file, or else the map's kind in the config.
static lab_text kind_of(const lab_map *map) {
  if (map->rtl.files[0])
    return lab_shortened(map->rtl.files[0], 40);
  char word[SL_PARAM_PRINT_BYTES];
  sl_error unused;
  const char *key = lab_map_names_of(map->role)->kind_key;
  sl_param_print(sl_param_find(sl_config_keys, key, &unused), &map->chip.config, word);
  return lab_shortened(word, 40);
}

static lab_text title_of(const lab_analysis *analysis) {
  const lab_map *map = analysis->map;
  return text_of("%s of %s (%s)", names_of(analysis)->option,
                 lab_shortened(map->chip.config.name, 40).text, kind_of(map).text);
}

static lab_text shape_of(const lab_analysis *analysis) {
  const lab_map *map = analysis->map;
  const lab_map_names *names = names_of(analysis);
  return text_of("%s %s%s%s", lab_grouped(map->indices).text,
                 map->indices == 1 ? names->place : names->places,
                 map->ways ? text_of(" of %u way%s", map->ways, map->ways > 1 ? "s" : "").text : "",
                 map->units > 1 ? text_of(" in each of %u %ss", map->units, names->unit).text : "");
}

static const char *meaning_of_rows(const lab_analysis *analysis) {
  return !analysis->input ? "Each row is a run of lines at one stride."
         : analysis->map->role == SL_ROLE_L1_SET
             ? "Each row is the lines of a kernel's worst block."
             : "Each row is the lines of a kernel.";
}

static const char *meaning_of_conflicts(const lab_analysis *analysis) {
  return analysis->map->ways
             ? "Conflicts are the lines beyond a set's room: its ways, or an even share if that is "
               "more."
             : "Conflicts are the lines beyond a place's room, which is an even share.";
}

static lab_text meaning_of_cells(const lab_analysis *analysis) {
  const lab_map_names *names = names_of(analysis);
  uint32_t run = lab_heat_run(lab_map_places(analysis->map));
  if (run == 1)
    return text_of("Lines in each %s, over its room", names->place);
  return text_of("Lines in the fullest of each %s %s, over its room", lab_grouped(run).text,
                 names->places);
}

static size_t column_count(const lab_analysis *analysis) {
  return analysis->input ? COLUMNS : REQUESTS;
}

static lab_text heading_of(const lab_analysis *analysis, size_t column) {
  static const char *const fixed[COLUMNS] = {"stride",    "lines",     "",           "fullest",
                                             "imbalance", "conflicts", "by requests"};
  return column == USED
             ? text_of("%s used", names_of(analysis)->places)
             : text_of("%s", column == NAME && analysis->input ? "kernel" : fixed[column]);
}

static lab_text cell_of(const lab_analysis *analysis, const lab_pattern *pattern, size_t column) {
  switch (column) {
  case NAME:
    if (pattern->kind != LAB_KERNEL)
      return text_of("%s", pattern->name);
    return lab_shortened(text_of("%" PRIu64 " %s", pattern->number, pattern->name).text,
                         NAME_WIDTH);
  case LINES:
    return lab_grouped(pattern->lines);
  case USED:
    return lab_grouped(pattern->used);
  case FULLEST:
    return lab_grouped(pattern->fullest);
  case IMBALANCE:
    return text_of("%.2f", lab_pattern_imbalance(pattern));
  case CONFLICTS:
    return text_of("%.1f%%", lab_pattern_conflict_percent(pattern));
  default:
    return text_of("%.2f", lab_pattern_request_imbalance(pattern, lab_map_places(analysis->map)));
  }
}

static char shade_of(uint64_t load, uint64_t room) {
  static const char shades[] = " .:+*#";
  return shades[(load > 0) + (load > room) + (2 * load > 3 * room) + (load > 2 * room) +
                (load > 4 * room)];
}

static void print_heat_map(const lab_analysis *analysis, int name_width) {
  printf("\n%s:\n. up to 1   : 1.5   + 2   * 4   # more\n\n", meaning_of_cells(analysis).text);
  for (const lab_pattern *row = analysis->patterns; row < analysis->patterns + analysis->count;
       row++) {
    printf("%-*s |", name_width, cell_of(analysis, row, NAME).text);
    for (uint32_t cell = 0; cell < lab_heat_cells(lab_map_places(analysis->map)); cell++)
      putchar(shade_of(row->heat[cell], row->room));
    puts("|");
  }
}

void lab_analysis_print_table(const lab_analysis *analysis) {
  int name_width = (int)strlen(heading_of(analysis, NAME).text);
  for (size_t i = 0; i < analysis->count; i++)
    name_width = (int)sl_max((size_t)name_width,
                             strlen(cell_of(analysis, &analysis->patterns[i], NAME).text));
  printf("%s: %s\n%s\n%s\n\n", title_of(analysis).text, shape_of(analysis).text,
         meaning_of_rows(analysis), meaning_of_conflicts(analysis));
  for (size_t row = 0; row <= analysis->count; row++) {
    for (size_t column = 0; column < column_count(analysis); column++) {
      lab_text cell = row ? cell_of(analysis, &analysis->patterns[row - 1], column)
                          : heading_of(analysis, column);
      printf("%*s", column == NAME ? -name_width : 12, cell.text);
    }
    putchar('\n');
  }
  print_heat_map(analysis, name_width);
}

static json_t *pattern_json(const lab_pattern *pattern, uint32_t places) {
  json_t *heat = json_array();
  for (uint32_t cell = 0; cell < lab_heat_cells(places); cell++)
    json_array_append_new(heat, json_integer(pattern->heat[cell]));
  json_t *all =
      pattern->kind == LAB_RANDOM ? json_object()
      : pattern->kind == LAB_STRIDE
          ? json_pack("{sI}", "stride_bytes", (json_int_t)pattern->number)
          : json_pack("{so sI sI sf}", "name", lab_json_text(pattern->name), "id",
                      (json_int_t)pattern->number, "requests", (json_int_t)pattern->requests,
                      "request_imbalance", lab_pattern_request_imbalance(pattern, places));
  // clang-format off
  json_object_update_new(all, json_pack("{sI sI sI sf sI sI so}",
      "lines", (json_int_t)pattern->lines,
      "places_used", (json_int_t)pattern->used,
      "fullest", (json_int_t)pattern->fullest,
      "imbalance", lab_pattern_imbalance(pattern),
      "room", (json_int_t)pattern->room,
      "conflicts", (json_int_t)pattern->conflicts,
      "heat", heat));
  // clang-format on
  return all;
}

bool lab_analysis_print_json(const lab_analysis *analysis, sl_error *error) {
  const lab_map *map = analysis->map;
  uint32_t places = lab_map_places(map);
  json_t *rows = json_array();
  // clang-format off
  json_t *all = json_pack("{si so ss ss si si si si so so}",
      "format", 1,
      "gpu", lab_json_text(map->chip.config.name),
      "map", names_of(analysis)->option,
      "cosim", sl_cosim_mode_name(sl_cosim_report_of(map->cosim, map->role).mode),
      "indices", (int)map->indices,
      "places", (int)places,
      "ways", (int)map->ways,
      "places_per_cell", (int)lab_heat_run(places),
      "warnings", lab_json_warnings(&lab_warnings),
      analysis->input ? "kernels" : "strides", rows);
  // clang-format on
  for (size_t i = 0; all && i < analysis->count; i++) {
    json_t *row = pattern_json(&analysis->patterns[i], places);
    if (analysis->patterns[i].kind == LAB_RANDOM)
      json_object_set_new(all, "random", row);
    else
      json_array_append_new(rows, row);
  }
  return lab_json_write(stdout, all, true, error);
}

static void write_table(FILE *to, const lab_analysis *analysis, sl_arena *arena) {
  const char *headings[COLUMNS + 1] = {0};
  for (size_t column = 0; column < column_count(analysis); column++)
    headings[column] =
        sl_arena_format(arena, "%s%s", column ? ">" : "", heading_of(analysis, column).text);
  lab_html_table_begin(to, headings);
  for (size_t row = 0; row < analysis->count; row++) {
    const lab_pattern *pattern = &analysis->patterns[row];
    double percent = lab_pattern_conflict_percent(pattern);
    const char *judged = percent >= 25 ? "number poor"
                         : percent > 0 ? "number fair"
                                       : "number good";
    lab_html_row(to);
    for (size_t column = 0; column < column_count(analysis); column++)
      lab_html_cell(to,
                    column == NAME        ? ""
                    : column == CONFLICTS ? judged
                                          : "number",
                    cell_of(analysis, pattern, column).text);
  }
  lab_html_table_end(to);
}

// A grid whose columns are runs of `places`, named by the first of each.
static double *make_grid(lab_plot_grid *grid, size_t rows, uint32_t places, sl_arena *arena) {
  size_t columns = lab_heat_cells(places);
  const char **names = sl_arena_alloc(arena, columns, sizeof *names);
  double *values = sl_arena_alloc(arena, rows * columns, sizeof *values);
  for (size_t i = 0; names && i < columns; i++)
    names[i] = sl_arena_format(arena, "%zu", i * lab_heat_run(places));
  *grid = (lab_plot_grid){rows, columns, NULL, names, values};
  return names ? values : NULL;
}

// The scale ends at a few times the room, or one crowded place would wash out all the others.
static void plot_patterns(FILE *to, const lab_analysis *analysis, sl_arena *arena) {
  enum { MAX_ROWS = 256, MAX_ROOMS = 4 };
  lab_plot_grid grid;
  size_t rows = sl_min(analysis->count, MAX_ROWS);
  double *values = make_grid(&grid, rows, lab_map_places(analysis->map), arena);
  const char **names = sl_arena_alloc(arena, rows, sizeof *names);
  if (!values || !names)
    return;
  for (size_t row = 0; row < rows; row++) {
    const lab_pattern *pattern = &analysis->patterns[row];
    names[row] = sl_arena_format(arena, "%s", cell_of(analysis, pattern, NAME).text);
    for (size_t cell = 0; cell < grid.columns; cell++)
      *values++ = fmin(pattern->heat[cell] / (double)sl_max(pattern->room, 1), MAX_ROOMS);
  }
  grid.row_names = names;
  const lab_map_names *words = names_of(analysis);
  lab_text title = meaning_of_cells(analysis), side = heading_of(analysis, NAME);
  lab_text note =
      text_of("Above 1 there are conflicts, and %d stands for that or more%s", MAX_ROOMS,
              rows < analysis->count ? text_of("; the first %zu rows", rows).text : "");
  lab_text below = analysis->map->units > 1
                       ? text_of("%s, counted through all %ss", words->place, words->unit)
                       : text_of("%s", words->place);
  lab_plot_heat_map(to, &(lab_plot_titles){title.text, note.text, below.text, side.text}, &grid);
}

static void plot_worst(FILE *to, const lab_analysis *analysis, sl_arena *arena) {
  const lab_map *map = analysis->map;
  const lab_map_names *words = names_of(analysis);
  lab_plot_grid grid;
  double *values = make_grid(&grid, map->units, map->indices, arena);
  if (!values)
    return;
  uint32_t run = lab_heat_run(map->indices);
  for (uint32_t place = 0; place < lab_map_places(map); place++) {
    double *cell = &values[place / map->indices * grid.columns + place % map->indices / run];
    *cell = fmax(*cell, analysis->worst_loads[place]);
  }
  lab_text title = text_of("The worst row, by %s: %s", words->unit,
                           cell_of(analysis, &analysis->patterns[analysis->worst], NAME).text);
  lab_text note = run > 1 ? text_of("Lines in the fullest of each %u %s", run, words->places)
                          : text_of("Lines in each %s", words->place);
  lab_plot_heat_map(to, &(lab_plot_titles){title.text, note.text, words->place, words->unit},
                    &grid);
}

bool lab_analysis_write_page(const lab_analysis *analysis, const char *path, sl_error *error) {
  sl_output_file file;
  if (!lab_output_open(&file, path, &sl_html_file, error))
    return false;
  FILE *to = file.stream;
  sl_arena arena = {0};
  lab_html_begin(to, title_of(analysis).text);
  if (analysis->input)
    lab_html(to, "<p class=\"name\">%s</p>\n", analysis->input);
  lab_html_warnings(to, &lab_warnings);
  lab_html(to, "<p>%s. %s Imbalance is the fullest %s over an even share. %s</p>\n",
           shape_of(analysis).text, meaning_of_rows(analysis), names_of(analysis)->place,
           meaning_of_conflicts(analysis));
  fputs("<div class=\"plots\">\n", to);
  if (analysis->count)
    plot_patterns(to, analysis, &arena);
  if (analysis->count && analysis->map->units > 1)
    plot_worst(to, analysis, &arena);
  fputs("</div>\n<h2>Balance and conflicts</h2>\n", to);
  write_table(to, analysis, &arena);
  lab_html_end(to);
  bool has_memory = !arena.failed;
  sl_arena_free(&arena);
  if (has_memory)
    return sl_output_commit(&file, error);
  sl_output_discard(&file);
  return sl_fail_memory(error);
}
