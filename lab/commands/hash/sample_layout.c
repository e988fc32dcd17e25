#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for strcasestr
#include "lab/commands/hash/sample_layout.h"

#include "tlm/util/arena.h"
#include "tlm/util/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 1000 }; // of titles or a program's output before the samples

// The first lines that are not blank, and room to split two of them.
typedef struct preview {
  const char *name;
  struct {
    const char *text;
    uint64_t number;
  } lines[MAX_LINES];
  size_t count;
  sl_csv_record header, row;
  sl_arena arena;
} preview;

bool lab_split_sample(sl_csv_record *record, char *line, char delimiter) {
  if (delimiter == ' ') {
    for (char *arrow = line; (arrow = strstr(arrow, "->"));)
      *arrow = ' ';
    char *to = line;
    for (const char *from = line; *from; from++)
      if (!strchr(" \t=>", *from))
        *to++ = *from;
      else if (to > line && to[-1] != ' ')
        *to++ = ' ';
    *to = '\0';
  }
  return sl_csv_split(record, line, delimiter);
}

// Returns the number of fields, or 0 if there is no such line.
static size_t split(preview *self, sl_csv_record *record, size_t index, char delimiter) {
  record->count = 0;
  if (index >= self->count)
    return 0;
  const char *text = self->lines[index].text;
  text += *text == '#' && record == &self->header;
  char *copy = sl_arena_alloc(&self->arena, strlen(text) + 1, 1);
  self->arena.failed |=
      !copy || !lab_split_sample(record, memcpy(copy, text, strlen(text) + 1), delimiter);
  return sl_csv_filled_count(record);
}

static bool is_address(const char *heading) {
  return !strcasecmp(heading, "address");
}

static bool is_group(const char *heading) {
  return !strcasecmp(heading, "group");
}

static bool is_like_address(const char *heading) {
  return strcasestr(heading, "addr") || !strcasecmp(heading, "pa") || !strcasecmp(heading, "va");
}

static bool is_like_group(const char *heading) {
  static const char *const words[] = {"group", "set", "slice", "bank", "channel", "label", "class"};
  bool found = false;
  for (size_t i = 0; i < SL_COUNT(words); i++)
    found |= strcasestr(heading, words[i]) != NULL;
  return found && !is_like_address(heading) && !strcasestr(heading, "offset");
}

// Returns how many headings match, and gives the column of the last.
static size_t find_column(const sl_csv_record *header, bool (*matches)(const char *),
                          size_t *column) {
  size_t found = 0;
  for (size_t i = 0; i < header->count; i++)
    if (matches(header->fields[i] + strspn(header->fields[i], "# "))) {
      *column = i;
      found++;
    }
  return found;
}

static bool use_header(preview *self, size_t index, char delimiter, lab_sample_layout *layout) {
  layout->delimiter = delimiter;
  layout->width = self->header.count;
  layout->lines_before_rows = self->lines[index].number;
  const char *heading = self->header.fields[layout->address_column];
  snprintf(layout->address_heading, sizeof layout->address_heading, "%s",
           heading + strspn(heading, "# "));
  return true;
}

// The try_ functions return true if they settle the layout, or find a fault.
static bool try_standard_header(preview *self, size_t index, char delimiter,
                                lab_sample_layout *layout, sl_error *error) {
  split(self, &self->header, index, delimiter);
  size_t addresses = find_column(&self->header, is_address, &layout->address_column);
  size_t groups = find_column(&self->header, is_group, &layout->group_column);
  if (addresses * groups > 1)
    sl_error_set_at(error, self->name, self->lines[index].number, "two columns are called %s",
                    groups > 1 ? "group" : "address");
  return addresses && groups && use_header(self, index, delimiter, layout);
}

// Whether the line has `width` fields, and something like a number in the column.
static bool is_sample(preview *self, size_t index, char delimiter, size_t width, size_t column) {
  if (split(self, &self->row, index, delimiter) != width)
    return false;
  const char *field = self->row.fields[column];
  return strpbrk(field, "0123456789") && !field[strspn(field, "0123456789abcdefABCDEFxX'.,+")];
}

// One of the next two lines may be damaged. It must then be reported, not taken for a title.
static bool try_other_header(preview *self, size_t index, char delimiter, lab_sample_layout *layout,
                             sl_warnings *notes, sl_error *error) {
  size_t width = split(self, &self->header, index, delimiter), *address = &layout->address_column;
  size_t addresses = find_column(&self->header, is_like_address, address);
  if (width < 2 || !addresses ||
      !(is_sample(self, index + 1, delimiter, width, *address) ||
        (!find_column(&self->row, is_like_address, &(size_t){0}) &&
         is_sample(self, index + 2, delimiter, width, *address))))
    return false;
  layout->group_column = !*address;
  if (addresses > 1 ||
      (width > 2 && find_column(&self->header, is_like_group, &layout->group_column) != 1))
    sl_error_set_at(error, self->name, self->lines[index].number,
                    "it is not clear which column holds the %s; call the two `address` and `group`",
                    addresses > 1 ? "addresses" : "groups");
  else
    sl_warn(notes, SL_NOTE, "%s: took the column '%.60s' as the address, and '%.60s' as the group",
            self->name, self->header.fields[*address], self->header.fields[layout->group_column]);
  return use_header(self, index, delimiter, layout);
}

// The address is the first of two columns, unless only the second has 0x.
static bool try_no_header(preview *self, size_t index, char delimiter, lab_sample_layout *layout,
                          sl_warnings *notes) {
  if (split(self, &self->row, index, delimiter) != 2)
    return false;
  size_t address = !strcasestr(self->row.fields[0], "0x") && strcasestr(self->row.fields[1], "0x");
  bool is_clear = !strncasecmp(self->row.fields[address], "0x", 2) || index + 1 == self->count;
  if (!is_sample(self, index, delimiter, 2, address) ||
      !(is_clear || is_sample(self, index + 1, delimiter, 2, address)))
    return false;
  *layout = (lab_sample_layout){delimiter, address, !address, 2, self->lines[index].number - 1, ""};
  sl_warn(notes, SL_NOTE,
          "%s: has no header; from line %" PRIu64 " on, took the %s column as the address",
          self->name, self->lines[index].number, address ? "second" : "first");
  return true;
}

static bool search(preview *self, lab_sample_layout *layout, sl_warnings *notes, sl_error *error) {
  for (size_t i = 0; i < self->count; i++)
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++)
      if (try_standard_header(self, i, *delimiter, layout, error))
        return error->status == SL_OK;
  for (size_t i = 0; i < self->count; i++)
    for (const char *delimiter = "\t;|,: "; *delimiter; delimiter++)
      if (try_other_header(self, i, *delimiter, layout, notes, error) ||
          try_no_header(self, i, *delimiter, layout, notes))
        return error->status == SL_OK;
  if (!self->count)
    return sl_fail_at(error, self->name, 1, "the file is empty; expected `address,group`");
  return sl_fail_at(error, self->name, self->lines[0].number,
                    "expected a header with the columns `address,group`, not '%.60s'",
                    self->lines[0].text);
}

bool lab_find_sample_layout(lab_sample_layout *layout, const sl_text *text, sl_warnings *notes,
                            sl_error *error) {
  char *bytes = strdup(text->next);
  if (!bytes)
    return sl_fail_memory(error);
  sl_text copy = {text->name, text->line, bytes, bytes};
  preview self = {.name = text->name};
  for (char *line; self.count < MAX_LINES && (line = sl_text_line(&copy));) {
    self.lines[self.count].text = line;
    self.lines[self.count].number = copy.line;
    self.count += line[strspn(line, " \t,;|")] != '\0';
  }
  bool ok = search(&self, layout, notes, error);
  ok = self.arena.failed ? sl_fail_memory(error) : ok;
  free(self.header.fields);
  free(self.row.fields);
  sl_arena_free(&self.arena);
  free(bytes);
  return ok;
}
