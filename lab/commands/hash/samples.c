#include "lab/commands/hash/samples.h"

#include "lab/commands/hash/sample_layout.h"
#include "tlm/util/arena.h"
#include "tlm/util/bits.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char DECIMAL[] = "0123456789", HEXADECIMAL[] = "0123456789abcdefABCDEF";

typedef struct row {
  const char *address, *label;
  uint32_t line, number;
} row;

typedef struct reader {
  sl_text text;
  sl_csv_record record;
  lab_sample_layout layout;
  row *rows;
  size_t count, capacity;
} reader;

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
  char digits[32] = "";
  size_t used = strspn(text, DECIMAL);
  if (!used || used >= sizeof digits)
    return false;
  memcpy(digits, text, used);
  bool may_be_grouped = used <= 3 && *text != '0';
  text += used;
  for (size_t gap; may_be_grouped && (gap = separator_length(text)); text += gap + 3, used += 3) {
    if (strspn(text + gap, DECIMAL) != 3 || used + 3 >= sizeof digits)
      break;
    memcpy(digits + used, text + gap, 3);
  }
  if ((*text == '.' || *text == ',') && text[1] == '0')
    text += 1 + strspn(text + 1, "0");
  return !*text && sl_parse_u64(digits, value);
}

static bool parse_bare_hexadecimal(const char *text, uint64_t *value) {
  errno = 0;
  *value = strtoull(text, NULL, 16);
  return *text && !text[strspn(text, HEXADECIMAL)] && !errno;
}

static bool parse_address(const char *text, unsigned radix, uint64_t *value) {
  if (radix == 16 && strncasecmp(text, "0x", 2) != 0)
    return parse_bare_hexadecimal(text, value);
  return sl_parse_u64(text, value) || parse_formatted(text, value);
}

static const char *why_no_address(const char *text) {
  const char *exponent = strpbrk(text, "eE");
  if (!*text)
    return "the field is empty";
  if (isdigit((unsigned char)*text) && exponent && (exponent[1] == '+' || strpbrk(text, ".,")))
    return "a spreadsheet may have rounded it; format the column as text, and export it again";
  return "give a decimal or hexadecimal number of up to 64 bits";
}

// Decides whether addresses without 0x are decimal or hexadecimal. Letters in a tenth of them mean
// hexadecimal; fewer may be slips. Without letters they are decimal, unless only the hexadecimal
// reading aligns them to sectors.
static bool choose_radix(const reader *in, unsigned *radix, sl_error *error) {
  enum { SECTOR_BYTES = 32 };
  size_t bare = 0, with_letters = 0;
  const row *first_with_letters = NULL, *unaligned_in_decimal = NULL;
  bool aligned_in_hexadecimal = true;
  for (const row *at = in->rows; at < in->rows + in->count; at++) {
    uint64_t hexadecimal = 0, decimal = 0;
    if (!parse_bare_hexadecimal(at->address, &hexadecimal))
      continue;
    bare++;
    aligned_in_hexadecimal &= hexadecimal % SECTOR_BYTES == 0;
    if (!sl_parse_u64(at->address, &decimal))
      first_with_letters = with_letters++ ? first_with_letters : at;
    else if (decimal % SECTOR_BYTES && !unaligned_in_decimal)
      unaligned_in_decimal = at;
  }
  *radix = with_letters && 10 * with_letters >= bare ? 16 : 10;
  const row *doubtful = with_letters             ? first_with_letters
                        : aligned_in_hexadecimal ? unaligned_in_decimal
                                                 : NULL;
  return *radix == 16 || !doubtful ||
         sl_fail_at(error, in->text.name, doubtful->line,
                    "'%.60s' suggests hexadecimal, but the addresses could be decimal; put 0x "
                    "before each, or give --radix 16 or --radix 10",
                    doubtful->address);
}

static bool add_row(reader *in, uint64_t line, sl_error *error) {
  const char *name = in->text.name;
  row fresh = {.address = sl_csv_field(&in->record, in->layout.address_column),
               .label = sl_csv_field(&in->record, in->layout.group_column),
               .line = (uint32_t)line,
               .number = (uint32_t)in->count};
  fresh.address += *fresh.address == '\''; // it keeps a spreadsheet from converting the value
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
  return line[0] == '#' && (!line[1] || line[1] == ' ' || !strchr(line, in->layout.delimiter));
}

// Passes over empty rows, comments, and the header of a file that was appended.
static bool read_row(reader *in, char *line, sl_error *error) {
  uint64_t number = in->text.line;
  if (number <= in->layout.lines_before_rows || is_comment(in, line))
    return true;
  if (sl_csv_has_open_quote(line) && !sl_csv_close_quote(&in->text, line, error))
    return false;
  if (!lab_split_sample(&in->record, line, in->layout.delimiter))
    return sl_fail_memory(error);
  size_t filled = sl_csv_filled_count(&in->record);
  const char *address = sl_csv_field(&in->record, in->layout.address_column);
  const char *heading = in->layout.address_heading;
  if (!filled || (*heading && !strcasecmp(address + strspn(address, "# "), heading)))
    return true;
  if (filled > in->layout.width)
    return sl_fail_at(error, in->text.name, number, "this row has %zu fields, and the %s %zu",
                      filled, *heading ? "header" : "first", in->layout.width);
  return add_row(in, number, error);
}

static int compare_labels(const void *left, const void *right) {
  return strcmp(((const row *)left)->label, ((const row *)right)->label);
}

static bool make_samples(reader *in, unsigned radix, lab_samples *samples, sl_error *error) {
  if (!in->count)
    return sl_fail_at(error, in->text.name, in->text.line, "no samples follow the header");
  if (!radix && !choose_radix(in, &radix, error))
    return false;
  lab_sample *list = calloc(in->count, sizeof *list);
  if (!list)
    return sl_fail_memory(error);
  for (const row *at = in->rows; at < in->rows + in->count; at++) {
    list[at->number].line = at->line;
    if (parse_address(at->address, radix, &list[at->number].address))
      continue;
    free(list);
    return sl_fail_at(error, in->text.name, at->line, "'%.60s' is not an address: %s", at->address,
                      why_no_address(at->address));
  }
  *samples = (lab_samples){list, in->count, 0};
  qsort(in->rows, in->count, sizeof *in->rows, compare_labels);
  for (const row *at = in->rows; at < in->rows + in->count; at++) {
    samples->groups += at == in->rows || compare_labels(at - 1, at) != 0;
    list[at->number].group = samples->groups - 1;
  }
  return true;
}

bool lab_samples_read(lab_samples *samples, const char *path, unsigned radix, sl_warnings *notes,
                      sl_error *error) {
  *samples = (lab_samples){0};
  reader in = {0};
  bool ok = sl_text_open(&in.text, path, error) &&
            lab_find_sample_layout(&in.layout, &in.text, notes, error);
  for (char *line; ok && (line = sl_text_line(&in.text));)
    ok = read_row(&in, line, error);
  ok = ok && make_samples(&in, radix, samples, error);
  free(in.rows);
  free(in.record.fields);
  sl_text_close(&in.text);
  return ok;
}
