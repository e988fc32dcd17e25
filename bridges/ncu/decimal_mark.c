#include "bridges/ncu/decimal_mark.h"

#include "bridges/ncu/number.h"
#include "tlm/util/bits.h"

#include <fnmatch.h>
#include <string.h>

#define REMEDY "--decimal point or --decimal comma"

static bool is_count(const sl_ncu_cell *cell) {
  static const char *const sizes[] = {
      "device__attribute_*", "launch__grid_*", "launch__block_*", "launch__thread_count",
      "Grid Size",           "Block Size",     "Threads",         "Elapsed Cycles"};
  static const char *const totals[] = {"*.sum", "*.min", "*.max"};
  sl_unit_scale scale = sl_scale_of(cell->unit, false);
  if (cell->is_average || scale.exponent || scale.factor != 1 || strpbrk(scale.base, "/%"))
    return false;
  // Bytes and times without their unit may have been scaled.
  if (!*scale.base && (strstr(cell->metric, "bytes") || strstr(cell->metric, "time_")))
    return false;
  for (size_t i = 0; i < SL_COUNT(sizes); i++)
    if (fnmatch(sizes[i], cell->metric, 0) == 0)
      return true;
  for (size_t i = 0; i < SL_COUNT(totals); i++)
    if (fnmatch(totals[i], cell->metric, 0) == 0)
      return true;
  return false;
}

// The first cell of each kind, or one without text.
typedef struct evidence {
  sl_ncu_cell proves[SL_DECIMAL_COMMA + 1];
  // A count such as "16.000", which no profiler writes for 16, though a spreadsheet might.
  sl_ncu_cell suggests[SL_DECIMAL_COMMA + 1];
  sl_ncu_cell is_ambiguous;
} evidence;

// Where the cell belongs in `found`, or NULL if it reads the same either way.
static sl_ncu_cell *weigh(const sl_ncu_cell *cell, evidence *found) {
  if (!strpbrk(cell->text, ".,") || !sl_looks_like_number(cell->text))
    return NULL;
  sl_number by_point, by_comma;
  bool point = sl_parse_number(cell->text, SL_DECIMAL_POINT, &by_point);
  bool comma = sl_parse_number(cell->text, SL_DECIMAL_COMMA, &by_comma);
  if (point != comma)
    return &found->proves[point ? SL_DECIMAL_POINT : SL_DECIMAL_COMMA];
  if (!point || by_point.exponent == by_comma.exponent)
    return NULL;
  sl_decimal_mark whole = by_point.exponent ? SL_DECIMAL_COMMA : SL_DECIMAL_POINT;
  if (found->proves[whole].text)
    return NULL;
  if (*by_point.unit || !is_count(cell))
    return &found->is_ambiguous;
  bool is_round = strcmp(by_point.digits + strlen(by_point.digits) - 3, "000") == 0;
  return is_round ? &found->suggests[whole] : &found->proves[whole];
}

bool sl_ncu_settle_mark(sl_ncu_table *table, const char *path, sl_decimal_mark *mark,
                        sl_error *error) {
  evidence found = {0};
  for (size_t run = 0; run < table->run_count; run++) {
    if (!sl_ncu_split_cells(table, &table->runs[run], error))
      return false;
    for (size_t i = 0; i < table->cell_count; i++) {
      sl_ncu_cell *first = weigh(&table->cells[i], &found);
      if (first && !first->text)
        *first = table->cells[i];
    }
  }
  bool is_proved = found.proves[SL_DECIMAL_POINT].text || found.proves[SL_DECIMAL_COMMA].text;
  const sl_ncu_cell *point = &(is_proved ? found.proves : found.suggests)[SL_DECIMAL_POINT];
  const sl_ncu_cell *comma = &(is_proved ? found.proves : found.suggests)[SL_DECIMAL_COMMA];
  if (point->text && comma->text)
    return sl_fail_at(error, path, sl_max(point->line, comma->line),
                      "the numbers are of two locales: '%.40s' (%.100s, line %u) needs a decimal "
                      "point and '%.40s' (%.100s, line %u) a decimal comma. Export the file again, "
                      "or choose with " REMEDY,
                      point->text, point->metric, point->line, comma->text, comma->metric,
                      comma->line);
  const sl_ncu_cell *open = &found.is_ambiguous;
  if (!point->text && !comma->text && open->text)
    return sl_fail_at(error, path, open->line,
                      "'%.40s' (%.100s) is ambiguous: no number in the file shows whether '%c' "
                      "marks decimals or thousands. Name the decimal mark with " REMEDY,
                      open->text, open->metric, *strpbrk(open->text, ".,"));
  *mark = comma->text ? SL_DECIMAL_COMMA : SL_DECIMAL_POINT;
  return true;
}
