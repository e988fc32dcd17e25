#include "lab/hash/samples.h"

#include "tlm/arena.h"
#include "tlm/bits.h"
#include "tlm/util/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ADDRESS, GROUP, COLUMNS };
static const char *const column_names[COLUMNS] = {"address", "group"};

typedef struct row {
  uint64_t address;
  const char *label;
  uint32_t line, number;
} row;

typedef struct reader {
  sl_text text;
  sl_csv_record record;
  char delimiter;
  size_t columns[COLUMNS], width; // of the header
  row *rows;
  size_t count, capacity;
} reader;

// How many fields have that name, and where the last is.
static size_t find_column(const sl_csv_record *record, const char *name, size_t *column) {
  size_t found = 0;
  for (size_t i = 0; i < record->count; i++) {
    const char *heading = record->fields[i];
    if (strcasecmp(heading + strspn(heading, "# "), name) != 0)
      continue;
    *column = i;
    found++;
  }
  return found;
}

// Sets the delimiter if the line is the header.
static bool try_header(reader *in, const char *line, char delimiter, sl_error *error) {
  char *copy = strdup(line);
  bool split = copy && sl_csv_split(&in->record, copy, delimiter);
  size_t found[COLUMNS] = {0};
  for (size_t i = 0; split && i < COLUMNS; i++)
    found[i] = find_column(&in->record, column_names[i], &in->columns[i]);
  in->width = in->record.count;
  free(copy);
  if (!split)
    return sl_fail_memory(error);
  if (found[ADDRESS] && found[GROUP])
    in->delimiter = delimiter;
  return found[ADDRESS] * found[GROUP] <= 1 ||
         sl_fail_at(error, in->text.name, in->text.line, "two columns are called %s",
                    column_names[found[GROUP] > 1]);
}

// Passes over a title, or a program's output.
static bool read_header(reader *in, sl_error *error) {
  enum { MOST_LINES = 1000 };
  const char *first = NULL;
  uint64_t first_line = 1;
  for (char *line; in->text.line < MOST_LINES && (line = sl_text_line(&in->text));) {
    for (const char *delimiter = ",;\t|"; *delimiter && !in->delimiter; delimiter++)
      if (!try_header(in, line, *delimiter, error))
        return false;
    if (in->delimiter)
      return true;
    if (!first && *sl_trim(line)) {
      first = line;
      first_line = in->text.line;
    }
  }
  if (!first)
    return sl_fail_at(error, in->text.name, 1, "the file is empty; expected `address,group`");
  return sl_fail_at(error, in->text.name, first_line,
                    "expected a header with the columns `address,group`, not '%.60s'", first);
}

// The length of the thousands separator at `text`, or 0.
static size_t separator_length(const char *text) {
  static const char *const separators[] = {",",           ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF",
                                           "\xE2\x80\x99"};
  for (size_t i = 0; i < SL_COUNT(separators); i++)
    if (!strncmp(text, separators[i], strlen(separators[i])))
      return strlen(separators[i]);
  return 0;
}

// A whole number as a spreadsheet shows it: 1,234,567 or 1234567.00. Doubles would lose bits.
static bool parse_formatted(const char *text, uint64_t *value) {
  static const char decimal[] = "0123456789";
  char digits[32] = "";
  size_t used = strspn(text, decimal);
  if (!used || used >= sizeof digits)
    return false;
  memcpy(digits, text, used);
  bool may_be_grouped = used <= 3 && *text != '0';
  text += used;
  for (size_t gap; may_be_grouped && (gap = separator_length(text)); text += gap + 3, used += 3) {
    if (strspn(text + gap, decimal) != 3 || used + 3 >= sizeof digits)
      break;
    memcpy(digits + used, text + gap, 3);
  }
  if ((*text == '.' || *text == ',') && text[1] == '0')
    text += 1 + strspn(text + 1, "0");
  return !*text && sl_parse_u64(digits, value);
}

static const char *why_no_address(const char *text) {
  const char *exponent = strpbrk(text, "eE");
  if (!*text)
    return "the field is empty";
  if (isdigit((unsigned char)*text) && exponent && (exponent[1] == '+' || strpbrk(text, ".,")))
    return "a spreadsheet may have rounded it; format the column as text, and export it again";
  if (!text[strspn(text, "0123456789abcdefABCDEF")] && strpbrk(text, "abcdefABCDEF"))
    return "put 0x before every hexadecimal address";
  return "give a decimal or 0x number of up to 64 bits";
}

static bool add_row(reader *in, uint64_t line, sl_error *error) {
  const char *name = in->text.name;
  const char *address = sl_csv_field(&in->record, in->columns[ADDRESS]);
  row fresh = {.label = sl_csv_field(&in->record, in->columns[GROUP]),
               .line = (uint32_t)line,
               .number = (uint32_t)in->count};
  address += *address == '\''; // it keeps a spreadsheet from converting the value
  if (!sl_parse_u64(address, &fresh.address) && !parse_formatted(address, &fresh.address))
    return sl_fail_at(error, name, line, "'%.60s' is not an address: %s", address,
                      why_no_address(address));
  if (!*fresh.label)
    return sl_fail_at(error, name, line, "this row has no group");
  if (in->count == LAB_MAX_SAMPLES)
    return sl_fail_at(error, name, line, "the limit is %d samples; a few thousand are enough",
                      LAB_MAX_SAMPLES);
  row *rows = sl_grown(in->rows, in->count, &in->capacity, sizeof fresh);
  if (!rows)
    return sl_fail_memory(error);
  in->rows = rows;
  rows[in->count++] = fresh;
  return true;
}

// Not a spreadsheet's #### or #REF!, nor a group such as #3.
static bool is_comment(const reader *in, const char *line) {
  return line[0] == '#' && (!line[1] || line[1] == ' ' || !strchr(line, in->delimiter));
}

// Passes over empty rows, comments, and the header of a file that was appended.
static bool read_row(reader *in, char *line, sl_error *error) {
  uint64_t number = in->text.line;
  if (is_comment(in, line))
    return true;
  if (sl_csv_has_open_quote(line) && !sl_csv_close_quote(&in->text, line, error))
    return false;
  if (!sl_csv_split(&in->record, line, in->delimiter))
    return sl_fail_memory(error);
  size_t filled = sl_csv_filled_count(&in->record), column = SIZE_MAX;
  if (!filled ||
      (find_column(&in->record, column_names[ADDRESS], &column) && column == in->columns[ADDRESS]))
    return true;
  if (filled > in->width)
    return sl_fail_at(error, in->text.name, number, "this row has %zu fields, and the header %zu",
                      filled, in->width);
  return add_row(in, number, error);
}

static int compare_labels(const void *left, const void *right) {
  return strcmp(((const row *)left)->label, ((const row *)right)->label);
}

static bool number_groups(reader *in, lab_samples *samples, sl_error *error) {
  if (!in->count)
    return sl_fail_at(error, in->text.name, in->text.line, "no samples follow the header");
  samples->list = calloc(in->count, sizeof *samples->list);
  if (!samples->list)
    return sl_fail_memory(error);
  qsort(in->rows, in->count, sizeof *in->rows, compare_labels);
  for (const row *at = in->rows; samples->count < in->count; at++, samples->count++) {
    samples->groups += at == in->rows || compare_labels(at - 1, at) != 0;
    samples->list[at->number] = (lab_sample){at->address, samples->groups - 1, at->line};
  }
  return true;
}

bool lab_samples_read(lab_samples *samples, const char *path, sl_error *error) {
  *samples = (lab_samples){0};
  reader in = {0};
  bool ok = sl_text_open(&in.text, path, error) && read_header(&in, error);
  for (char *line; ok && (line = sl_text_line(&in.text));)
    ok = read_row(&in, line, error);
  ok = ok && number_groups(&in, samples, error);
  free(in.rows);
  free(in.record.fields);
  sl_text_close(&in.text);
  return ok;
}
