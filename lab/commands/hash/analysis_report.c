// An analysis as a table with a heat map, as JSON, and as a page.
#include "bridges/verilator/inputs.h"
#include "lab/commands/hash/analysis.h"

#include "lab/cli/outcome.h"
#include "lab/report/html/plot.h"

#include <inttypes.h>
#include <math.h>

enum { NAME_WIDTH = 28 };

static const lab_map_names *names_of(const lab_analysis *analysis) {
  return lab_map_names_of(analysis->map->role);
}

// The name of the user's module, or else the map's kind in the config.
static lab_text kind_of(const lab_map *map) {
  if (map->rtl.files[0])
    return lab_shortened(sl_rtl_name_of(&map->source).text, 60);
  char word[SL_PARAM_PRINT_BYTES];
  sl_error unused;
  const char *key = lab_map_names_of(map->role)->kind_key;
  sl_param_print(sl_param_find(sl_config_keys, key, &unused), &map->chip.config, word);
  return lab_shortened(word, 40);
}

static lab_text title_of(const lab_analysis *analysis) {
  const lab_map *map = analysis->map;
  return lab_text_of("%s of %s (%s)", names_of(analysis)->option,
                     lab_shortened(map->chip.config.name, 40).text, kind_of(map).text);
}

static lab_text shape_of(const lab_analysis *analysis) {
  const lab_map *map = analysis->map;
  const lab_map_names *names = names_of(analysis);
  return lab_text_of(
      "%s %s%s%s", lab_grouped(map->indices).text, map->indices == 1 ? names->place : names->places,
      map->ways ? lab_text_of(" of %u way%s", map->ways, map->ways > 1 ? "s" : "").text : "",
      map->units > 1 ? lab_text_of(" in each of %u %ss", map->units, names->unit).text : "");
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
    return lab_text_of("Lines in each %s, over its room", names->place);
  return lab_text_of("Lines in the fullest of each %s %s, over its room", lab_grouped(run).text,
                     names->places);
}

static lab_text name_of(const lab_pattern *pattern) {
  if (pattern->kind != LAB_KERNEL)
    return lab_text_of("%s", pattern->name);
  return lab_shortened(lab_text_of("%" PRIu64 " %s", pattern->number, pattern->name).text,
                       NAME_WIDTH);
}

static const char *row_noun(const lab_analysis *analysis) {
  return analysis->input ? "kernel" : "stride";
}

static json_t *report_patterns(const lab_analysis *analysis, lab_table table) {
  uint32_t places = lab_map_places(analysis->map);
  lab_text used = lab_text_of("%s used", names_of(analysis)->places);
  for (size_t i = 0; i < analysis->count; i++) {
    const lab_pattern *row = &analysis->patterns[i];
    double percent = lab_pattern_conflict_percent(row),
           by_requests = lab_pattern_request_imbalance(row, places);
    json_t *heat = json_array();
    for (uint32_t cell = 0; cell < lab_heat_cells(places); cell++)
      json_array_append_new(heat, json_integer(row->heat[cell]));
    if (row->kind == LAB_KERNEL)
      LAB_CELLS(&table, {"name", LAB_TEXT(row->name)}, {"id", LAB_COUNT(row->number)},
                {"requests", LAB_COUNT(row->requests)},
                {"request_imbalance", LAB_DECIMAL(by_requests, 2)});
    LAB_ROW(&table, {"stride_bytes", LAB_COUNT(row->number), .is_omitted = row->kind != LAB_STRIDE},
            {NULL, row_noun(analysis), LAB_TEXT(name_of(row).text)},
            {"lines", "lines", LAB_COUNT(row->lines), .width = 10},
            {"places_used", used.text, LAB_COUNT(row->used), .width = 10},
            {"fullest", "fullest", LAB_COUNT(row->fullest), .width = 10},
            {"imbalance", "imbalance", LAB_DECIMAL(lab_pattern_imbalance(row), 2), .width = 10},
            {"room", LAB_COUNT(row->room)}, {"conflicts", LAB_COUNT(row->conflicts)},
            {NULL, "conflicts", LAB_PERCENT(percent), .width = 10,
             .style = percent >= 25 ? "poor"
                      : percent > 0 ? "fair"
                                    : "good"},
            {NULL, "by requests", LAB_DECIMAL(by_requests, 2), .is_omitted = !analysis->input},
            {"heat", LAB_NESTED(heat)});
  }
  return lab_table_end(&table);
}

static char shade_of(uint64_t load, uint64_t room) {
  static const char shades[] = " .:+*#";
  return shades[(load > 0) + (load > room) + (2 * load > 3 * room) + (load > 2 * room) +
                (load > 4 * room)];
}

void lab_analysis_print_table(const lab_analysis *analysis) {
  printf("%s: %s\n%s\n%s\n\n", title_of(analysis).text, shape_of(analysis).text,
         meaning_of_rows(analysis), meaning_of_conflicts(analysis));
  report_patterns(analysis, (lab_table){.format = LAB_TABLE});
  printf("\n%s:\n. up to 1   : 1.5   + 2   * 4   # more\n\n", meaning_of_cells(analysis).text);
  lab_table heat_map = {.omits_headings = true};
  for (size_t i = 0; i < analysis->count; i++) {
    const lab_pattern *row = &analysis->patterns[i];
    char shades[LAB_HEAT_CELLS + 1] = "";
    for (uint32_t cell = 0; cell < lab_heat_cells(lab_map_places(analysis->map)); cell++)
      shades[cell] = shade_of(row->heat[cell], row->room);
    LAB_ROW(&heat_map, {NULL, row_noun(analysis), LAB_TEXT(name_of(row).text)},
            {NULL, "", LAB_TEXT(lab_text_of("|%s|", shades).text), .gap = 1});
  }
  lab_table_end(&heat_map);
}

// The last row of strides is the random baseline, which has a member of its own.
void lab_analysis_print_json(const lab_analysis *analysis) {
  const lab_map *map = analysis->map;
  json_t *rows = report_patterns(analysis, (lab_table){.format = LAB_JSON});
  json_t *random = analysis->input ? NULL : json_incref(json_array_get(rows, analysis->count - 1));
  if (random)
    json_array_remove(rows, analysis->count - 1);
  LAB_PRINT_JSON(
      {"gpu", LAB_TEXT(map->chip.config.name)}, {"map", LAB_TEXT(names_of(analysis)->option)},
      {"cosim", LAB_TEXT(sl_cosim_mode_name(sl_cosim_report_of(map->cosim, map->role).mode))},
      {"indices", LAB_COUNT(map->indices)}, {"places", LAB_COUNT(lab_map_places(map))},
      {"ways", LAB_COUNT(map->ways)},
      {"places_per_cell", LAB_COUNT(lab_heat_run(lab_map_places(map)))}, LAB_WARNINGS_CELL,
      {analysis->input ? "kernels" : "strides", LAB_NESTED(rows)},
      {"random", LAB_NESTED(random), .is_omitted = !random});
}

// A grid whose columns are runs of `places`, named by the first of each.
static double *make_grid(lab_plot_grid *grid, size_t rows, uint32_t places) {
  size_t columns = lab_heat_cells(places);
  const char **names = sl_arena_alloc(&lab_scratch, columns, sizeof *names);
  double *values = sl_arena_alloc(&lab_scratch, rows * columns, sizeof *values);
  for (size_t i = 0; names && i < columns; i++)
    names[i] = lab_printed("%zu", i * lab_heat_run(places));
  *grid = (lab_plot_grid){rows, columns, NULL, names, .values = values};
  return names ? values : NULL;
}

// The scale ends at a few times the room, or one crowded place would wash out all the others.
static void plot_patterns(FILE *to, const lab_analysis *analysis) {
  enum { MAX_ROWS = 256, MAX_ROOMS = 4 };
  lab_plot_grid grid;
  size_t rows = sl_min(analysis->count, MAX_ROWS);
  double *values = make_grid(&grid, rows, lab_map_places(analysis->map));
  const char **names = sl_arena_alloc(&lab_scratch, rows, sizeof *names);
  if (!values || !names)
    return;
  for (size_t row = 0; row < rows; row++) {
    const lab_pattern *pattern = &analysis->patterns[row];
    names[row] = lab_printed("%s", name_of(pattern).text);
    for (size_t cell = 0; cell < grid.columns; cell++)
      *values++ = fmin(pattern->heat[cell] / (double)sl_max(pattern->room, 1), MAX_ROOMS);
  }
  grid.row_names = names;
  const lab_map_names *words = names_of(analysis);
  lab_text title = meaning_of_cells(analysis);
  lab_text note =
      lab_text_of("Above 1 there are conflicts, and %d stands for that or more%s", MAX_ROOMS,
                  rows < analysis->count ? lab_text_of("; the first %zu rows", rows).text : "");
  lab_text below = analysis->map->units > 1
                       ? lab_text_of("%s, counted through all %ss", words->place, words->unit)
                       : lab_text_of("%s", words->place);
  lab_plot_heat_map(to, &(lab_plot_titles){title.text, note.text, below.text, row_noun(analysis)},
                    &grid);
}

static void plot_worst(FILE *to, const lab_analysis *analysis) {
  const lab_map *map = analysis->map;
  const lab_map_names *words = names_of(analysis);
  lab_plot_grid grid;
  double *values = make_grid(&grid, map->units, map->indices);
  if (!values)
    return;
  uint32_t run = lab_heat_run(map->indices);
  for (uint32_t place = 0; place < lab_map_places(map); place++) {
    double *cell = &values[place / map->indices * grid.columns + place % map->indices / run];
    *cell = fmax(*cell, analysis->worst_loads[place]);
  }
  lab_text title = lab_text_of("The worst row, by %s: %s", words->unit,
                               name_of(&analysis->patterns[analysis->worst]).text);
  lab_text note = run > 1 ? lab_text_of("Lines in the fullest of each %u %s", run, words->places)
                          : lab_text_of("Lines in each %s", words->place);
  lab_plot_heat_map(to, &(lab_plot_titles){title.text, note.text, words->place, words->unit},
                    &grid);
}

bool lab_analysis_write_page(const lab_analysis *analysis, const char *path, sl_error *error) {
  sl_output_file page;
  if (!lab_page_open(&page, &(sl_output){path, &sl_html_file, false}, title_of(analysis).text,
                     error))
    return false;
  FILE *to = page.stream;
  if (analysis->input)
    lab_html(to, "<p class=\"name\">%s</p>\n", analysis->input);
  lab_html_warnings(to);
  lab_html(to, "<p>%s. %s Imbalance is the fullest %s over an even share. %s</p>\n",
           shape_of(analysis).text, meaning_of_rows(analysis), names_of(analysis)->place,
           meaning_of_conflicts(analysis));
  fputs("<div class=\"plots\">\n", to);
  if (analysis->count)
    plot_patterns(to, analysis);
  if (analysis->count && analysis->map->units > 1)
    plot_worst(to, analysis);
  fputs("</div>\n", to);
  report_patterns(analysis, (lab_table){LAB_HTML, to, .title = "Balance and conflicts"});
  return lab_page_commit(&page, error);
}
