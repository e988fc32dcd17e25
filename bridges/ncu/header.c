#include "bridges/ncu/header.h"

#include "tlm/util/bits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// In lower case and without spaces. Of two names for one column, the earlier is preferred.
static const struct {
  const char *name;
  sl_ncu_column column;
} known[] = {
    {"id", SL_COLUMN_ID},
    {"processid", SL_COLUMN_PROCESS},
    {"kernelname", SL_COLUMN_KERNEL},
    {"demangledname", SL_COLUMN_KERNEL},
    {"functionname", SL_COLUMN_KERNEL},
    {"mangledname", SL_COLUMN_KERNEL},
    {"kernel", SL_COLUMN_KERNEL},
    {"gridsize", SL_COLUMN_GRID},
    {"blocksize", SL_COLUMN_BLOCK},
    {"device", SL_COLUMN_DEVICE},
    {"devicename", SL_COLUMN_DEVICE_NAME},
    {"cc", SL_COLUMN_CAPABILITY},
    {"invocations", SL_COLUMN_INVOCATIONS},
    {"sectionname", SL_COLUMN_SECTION},
    {"bodyitemlabel", SL_COLUMN_BODY_ITEM},
    {"metricname", SL_COLUMN_METRIC},
    {"eventname", SL_COLUMN_METRIC},
    {"metricunit", SL_COLUMN_UNIT},
    {"metricvalue", SL_COLUMN_VALUE},
    {"minimum", SL_COLUMN_MINIMUM},
    {"min", SL_COLUMN_MINIMUM},
    {"maximum", SL_COLUMN_MAXIMUM},
    {"max", SL_COLUMN_MAXIMUM},
    {"average", SL_COLUMN_AVERAGE},
    {"avg", SL_COLUMN_AVERAGE},
    {"processname", SL_COLUMN_IGNORED},
    {"hostname", SL_COLUMN_IGNORED},
    {"kerneltime", SL_COLUMN_IGNORED},
    {"time", SL_COLUMN_IGNORED},
    {"context", SL_COLUMN_IGNORED},
    {"stream", SL_COLUMN_IGNORED},
    {"correlationid", SL_COLUMN_IGNORED},
};

static bool is_named(const char *heading, const char *name) {
  for (; *heading; heading++)
    if (isalnum((unsigned char)*heading) && tolower((unsigned char)*heading) != *name++)
      return false;
  return !*name;
}

// Cuts the unit off "name [unit]".
static const char *cut_unit(char *heading) {
  char *open = strrchr(heading, '['), *close = open ? strchr(open, ']') : NULL;
  if (!close || close[1])
    return "";
  *open = *close = '\0';
  sl_trim(heading);
  return sl_trim(open + 1);
}

void sl_ncu_normalize_name(char *name) {
  char *open = strrchr(name, '(');
  size_t length = open ? strcspn(open + 1, " )") : 0;
  if (open && open > name && !strcmp(open + 1 + length, ")") && strchr(open, '_'))
    ((char *)memmove(name, open + 1, length))[length] = '\0';
  if (isupper((unsigned char)*name) && !strncmp(name + strcspn(name, "._ :"), "__", 2))
    for (; *name; name++)
      *name = (char)tolower((unsigned char)*name);
}

static void find_columns(sl_ncu_header *header, const sl_csv_record *record) {
  size_t rank[SL_COLUMNS];
  for (size_t column = 0; column < SL_COLUMNS; column++)
    header->index[column] = rank[column] = SL_NO_COLUMN;
  for (size_t i = 0; i < record->count; i++) {
    const char *unit = cut_unit(record->fields[i]), *name = record->fields[i];
    sl_ncu_normalize_name(record->fields[i]);
    size_t k = 0;
    while (k < SL_COUNT(known) && !is_named(name, known[k].name))
      k++;
    header->count = *name ? i + 1 : header->count;
    if (header->headings)
      header->headings[i] = (sl_ncu_heading){*name && k == SL_COUNT(known) ? name : NULL, unit};
    if (k < SL_COUNT(known) && k < rank[known[k].column]) {
      rank[known[k].column] = k;
      header->index[known[k].column] = i;
    }
  }
}

static bool has(const sl_ncu_header *header, sl_ncu_column column) {
  return header->index[column] != SL_NO_COLUMN;
}

static bool find_layout(sl_ncu_header *header, const sl_csv_record *record) {
  if (!has(header, SL_COLUMN_KERNEL))
    return false;
  header->is_nvprof = is_named(record->fields[header->index[SL_COLUMN_KERNEL]], "kernel") &&
                      has(header, SL_COLUMN_DEVICE);
  if (!has(header, SL_COLUMN_METRIC)) {
    header->layout = SL_NCU_WIDE;
    header->required = header->count;
    bool has_metrics = header->is_nvprof && has(header, SL_COLUMN_IGNORED);
    for (size_t i = 0; i < record->count; i++)
      has_metrics = has_metrics || strstr(record->fields[i], "__");
    return has_metrics || (has(header, SL_COLUMN_ID) && has(header, SL_COLUMN_GRID));
  }
  header->layout = has(header, SL_COLUMN_VALUE) ? SL_NCU_LONG : SL_NCU_SUMMARY;
  if (header->layout == SL_NCU_SUMMARY)
    header->index[SL_COLUMN_VALUE] = header->index[SL_COLUMN_AVERAGE];
  for (sl_ncu_column column = 0; column <= SL_COLUMN_VALUE; column++)
    if (has(header, column))
      header->required = sl_max(header->required, header->index[column] + 1);
  return has(header, SL_COLUMN_VALUE);
}

// A program whose output has no final newline leaves it in front of the header.
static const char *without_program_output(const char *line) {
  const char *start = strstr(line, "\"ID\",\"Process ID\"");
  return start && start > line && start[-1] != ',' ? start : line;
}

static bool parse_with(sl_ncu_header *header, char *line, sl_csv_record *scratch, sl_arena *arena) {
  if (!sl_csv_split(scratch, line, header->delimiter)) {
    arena->failed = true;
    return false;
  }
  find_columns(header, scratch);
  return find_layout(header, scratch);
}

bool sl_ncu_parse_header(sl_ncu_header *header, const char *line, sl_csv_record *scratch,
                         sl_arena *arena) {
  line = without_program_output(line);
  size_t size = strlen(line) + 1;
  for (const char *delimiter = ",;\t|"; *delimiter && !arena->failed; delimiter++) {
    if (!strchr(line, *delimiter))
      continue;
    // Try on a copy that goes away, as most lines are not headers.
    char *copy = strdup(line);
    arena->failed = !copy;
    bool found =
        copy && parse_with(&(sl_ncu_header){.delimiter = *delimiter}, copy, scratch, arena);
    free(copy);
    if (!found)
      continue;
    *header = (sl_ncu_header){.delimiter = *delimiter};
    header->headings = sl_arena_alloc(arena, scratch->count, sizeof *header->headings);
    char *kept = sl_arena_alloc(arena, size, 1);
    return kept && header->headings && parse_with(header, memcpy(kept, line, size), scratch, arena);
  }
  return false;
}
