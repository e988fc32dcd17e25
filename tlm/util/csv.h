// The fields of one CSV record.
#pragma once

#include "tlm/util/text.h"

// Zeroed, it is empty.
typedef struct sl_csv_record {
  char **fields;
  size_t count, capacity;
} sl_csv_record;

// Cuts a line into fields in place, without their quotes and outer spaces. False: no memory.
bool sl_csv_split(sl_csv_record *record, char *line, char delimiter);

// Whether the text has an odd number of quotes, as a record has that goes on in the next line.
bool sl_csv_has_open_quote(const char *text);

// Joins the following lines to the text's current one, whose quote is open.
bool sl_csv_close_quote(sl_text *text, char *line, sl_error *error);

// The fields up to the last that is not empty. A spreadsheet pads every line with empty ones.
size_t sl_csv_filled_count(const sl_csv_record *record);

// The field, or "" if the record is shorter.
static inline const char *sl_csv_field(const sl_csv_record *record, size_t index) {
  return index < record->count ? record->fields[index] : "";
}
