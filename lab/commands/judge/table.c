// The verdicts for a terminal: the matrix, each refutation, and the survivors.
#include "lab/commands/judge/verdicts.h"
#include "lab/commands/judge/words.h"

#include <string.h>

enum { PAGE_WIDTH = 100, VERDICT_WIDTH = 8, MAX_ROWS = 32 };

typedef struct layout {
  const lab_verdicts *verdicts;
  size_t rows[MAX_ROWS]; // all hypotheses, or of a large study the first survivors
  size_t row_count;
  int name_width;
} layout;

static layout lay_out(const lab_verdicts *verdicts) {
  const lab_study *study = verdicts->study;
  layout table = {.verdicts = verdicts, .name_width = (int)strlen("allowed from")};
  for (size_t i = 0; i < study->hypothesis_count && table.row_count < MAX_ROWS; i++) {
    if (study->hypothesis_count > MAX_ROWS && !lab_survives(verdicts, i))
      continue;
    table.rows[table.row_count++] = i;
    table.name_width = (int)sl_max((size_t)table.name_width, strlen(study->hypotheses[i].name));
  }
  return table;
}

static int column_width(const layout *table, size_t column) {
  const lab_observation *seen = &table->verdicts->study->observations[column];
  size_t width = sl_max(strlen(seen->name), strlen(lab_value_text(seen->allowed.low).text));
  width = sl_max(width, strlen(lab_value_text(seen->allowed.high).text));
  for (size_t i = 0; i < table->row_count; i++)
    width = sl_max(
        width,
        strlen(lab_prediction_text(lab_predicted(table->verdicts, table->rows[i], column)).text));
  return (int)width;
}

typedef enum line_kind { NAMES, LOWS, HIGHS, PREDICTIONS, COUNTS } line_kind;

static lab_text cell_text(const lab_verdicts *verdicts, line_kind kind, size_t row, size_t column) {
  const lab_observation *seen = &verdicts->study->observations[column];
  if (kind == NAMES)
    return lab_shortened(seen->name, 100);
  if (kind == LOWS || kind == HIGHS)
    return lab_value_text(kind == LOWS ? seen->allowed.low : seen->allowed.high);
  if (kind == PREDICTIONS)
    return lab_prediction_text(lab_predicted(verdicts, row, column));
  size_t refuted = 0;
  for (size_t i = 0; i < verdicts->study->hypothesis_count; i++)
    refuted += lab_refutes(verdicts, i, column);
  return lab_grouped(refuted);
}

static void print_line(const layout *table, line_kind kind, size_t row, size_t first, size_t end) {
  static const char *const labels[] = {"", "allowed from", "to", "", "refutes"};
  const lab_verdicts *verdicts = table->verdicts;
  bool is_row = kind == PREDICTIONS;
  printf("%-*s  %-*s", table->name_width,
         is_row ? verdicts->study->hypotheses[row].name : labels[kind], VERDICT_WIDTH,
         !is_row                       ? ""
         : lab_survives(verdicts, row) ? "survives"
                                       : "refuted");
  for (size_t column = first; column < end; column++) {
    printf(" %*s", column_width(table, column), cell_text(verdicts, kind, row, column).text);
    if (is_row && lab_refutes(verdicts, row, column))
      putchar('*');
    else if (column + 1 < end)
      putchar(' ');
  }
  puts(is_row ? lab_verdict_caveat(verdicts, row) : "");
}

// Columns that do not fit go on in another block.
static void print_matrix(const layout *table) {
  const lab_study *study = table->verdicts->study;
  for (size_t first = 0, end; first < study->observation_count; first = end) {
    int used = table->name_width + 2 + VERDICT_WIDTH + column_width(table, first) + 2;
    for (end = first + 1; end < study->observation_count; end++)
      if ((used += column_width(table, end) + 2) > PAGE_WIDTH)
        break;
    putchar('\n');
    for (line_kind kind = NAMES; kind < PREDICTIONS; kind++)
      print_line(table, kind, 0, first, end);
    for (size_t i = 0; i < table->row_count; i++)
      print_line(table, PREDICTIONS, table->rows[i], first, end);
    if (table->row_count < study->hypothesis_count)
      print_line(table, COUNTS, 0, first, end);
  }
  if (table->row_count < study->hypothesis_count)
    printf("\nOf more than %d hypotheses only survivors are listed, and at most that many;\n"
           "--report and --format json have them all.\n",
           MAX_ROWS);
  else if (table->verdicts->survivor_count < study->hypothesis_count)
    puts("* outside what the evidence allows");
}

static void print_refutation(const lab_verdicts *verdicts, size_t row, sl_arena *arena) {
  const lab_study *study = verdicts->study;
  size_t column = lab_first_refutation(verdicts, row);
  printf("\n%s is refuted by %s\n  %s\n", study->hypotheses[row].name,
         lab_refutation_text(arena, verdicts, row, column),
         lab_waveform_command(arena, &study->hypotheses[row], &study->observations[column]));
}

static void print_survivors(const layout *table, sl_arena *arena) {
  const lab_verdicts *verdicts = table->verdicts;
  printf("\n%s%s\n", lab_outcome_text(verdicts).text, verdicts->survivor_count ? ":" : ".");
  for (size_t i = 0; i < table->row_count; i++) {
    const lab_hypothesis *hypothesis = &verdicts->study->hypotheses[table->rows[i]];
    const char *about =
        *hypothesis->about ? hypothesis->about : lab_hypothesis_words(arena, hypothesis);
    if (lab_survives(verdicts, table->rows[i]))
      printf("  %s%s%s%s\n", hypothesis->name, *about ? ": " : "", about,
             lab_verdict_caveat(verdicts, table->rows[i]));
  }
  if (verdicts->survivor_count > 1)
    puts("`sectorlab decide` looks for the experiment that tells them apart.");
}

bool lab_verdicts_print_table(const lab_verdicts *verdicts, sl_error *error) {
  const lab_study *study = verdicts->study;
  sl_arena arena = {0};
  layout table = lay_out(verdicts);
  printf("%s%s%s\n", lab_shortened(study->name, 100).text, *study->about ? ": " : "", study->about);
  print_matrix(&table);
  for (size_t i = 0; i < table.row_count; i++)
    if (!lab_survives(verdicts, table.rows[i]))
      print_refutation(verdicts, table.rows[i], &arena);
  print_survivors(&table, &arena);
  bool ok = !arena.failed || sl_fail_memory(error);
  sl_arena_free(&arena);
  return ok;
}
