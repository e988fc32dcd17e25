#include "tlm/util/csv.h"

#include "tlm/util/arena.h"

#include <string.h>

// Ends the field that starts at `from`, and returns the next one's start, or NULL.
static char *cut_field(char *from, char delimiter) {
  char *to = from;
  from += strspn(from, " ");
  from += from[0] == '=' && from[1] == '"'; // ="007" keeps a spreadsheet from converting a value
  if (*from == '"') {
    for (from++; *from && (from[0] != '"' || from[1] == '"'); from += *from == '"' ? 2 : 1)
      *to++ = *from;
    from += *from == '"';
  }
  while (*from && *from != delimiter)
    *to++ = *from++;
  char *next = *from ? from + 1 : NULL;
  *to = '\0';
  return next;
}

bool sl_csv_split(sl_csv_record *record, char *line, char delimiter) {
  record->count = 0;
  for (char *field = line, *next; field; field = next) {
    char **fields = sl_grown(record->fields, record->count, &record->capacity, sizeof *fields);
    if (!fields)
      return false;
    record->fields = fields;
    next = cut_field(field, delimiter);
    fields[record->count++] = sl_trim(field);
  }
  return true;
}

bool sl_csv_has_open_quote(const char *text) {
  bool is_open = false;
  for (; *text; text++)
    is_open ^= *text == '"';
  return is_open;
}

bool sl_csv_close_quote(sl_text *text, char *line, sl_error *error) {
  enum { MAX_RECORD_LINES = 100 };
  uint64_t first_line = text->line;
  char *end = line + strlen(line);
  for (int lines = 1; lines < MAX_RECORD_LINES; lines++) {
    char *next = sl_text_line(text);
    if (!next)
      break;
    memset(end, ' ', (size_t)(next - end));
    end = next + strlen(next);
    if (sl_csv_has_open_quote(next))
      return true;
  }
  return sl_fail_at(error, text->name, first_line,
                    "a quote is never closed; is the file cut short?");
}

size_t sl_csv_filled_count(const sl_csv_record *record) {
  size_t count = record->count;
  while (count && !*record->fields[count - 1])
    count--;
  return count;
}
