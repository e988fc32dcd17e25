#include "tlm/util/text.h"

#include "tlm/util/bits.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fail_after(char *bytes, const char *name, const char *cause, sl_error *error) {
  uint64_t line = 1;
  for (const char *at = bytes; *at; at++)
    line += *at == '\n';
  free(bytes);
  return sl_fail_at(error, name, line, "%s", cause);
}

// Takes over `bytes`, which come from malloc and have room for one more.
static bool adopt(sl_text *text, char *bytes, size_t size, sl_error *error) {
  bytes[size] = '\0';
  if (!strncmp(bytes, "\xFF\xFE", 2) || !strncmp(bytes, "\xFE\xFF", 2)) {
    size_t room = size / 2 * 3;
    char *utf8 = calloc(room + 1, 1), *from = bytes, *to = utf8;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool is_open = (intptr_t)converter != -1;
    bool ok = is_open && utf8 && iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    if (is_open)
      iconv_close(converter);
    free(bytes);
    if (!utf8)
      return sl_fail_memory(error);
    if (!ok)
      return fail_after(utf8, text->name, "cannot read this as UTF-16; save it as UTF-8", error);
    bytes = utf8;
    size = (size_t)(to - utf8);
  }
  if (strlen(bytes) != size)
    return fail_after(bytes, text->name, "found a NUL byte: this is not a text file", error);
  text->bytes = bytes;
  text->next = bytes + (strncmp(bytes, "\xEF\xBB\xBF", 3) ? 0 : 3);
  return true;
}

bool sl_text_from_memory(sl_text *text, const char *name, const char *bytes, size_t size,
                         sl_error *error) {
  *text = (sl_text){.name = name};
  char *copy = malloc(size + 1);
  if (!copy)
    return sl_fail_memory(error);
  return adopt(text, size ? memcpy(copy, bytes, size) : copy, size, error);
}

// Reads to the end without asking for the size, so that pipes work too.
static bool read_all(FILE *file, const char *path, char **bytes, size_t *size, sl_error *error) {
  for (size_t capacity = 1 << 16; capacity <= SL_TEXT_MAX_BYTES; capacity *= 2) {
    char *larger = realloc(*bytes, capacity);
    if (!larger)
      return sl_fail_memory(error);
    *bytes = larger;
    *size += fread(larger + *size, 1, capacity - *size, file);
    if (ferror(file))
      return sl_fail_at(error, path, 0, "cannot read it: %s", strerror(errno));
    if (*size < capacity)
      return true;
  }
  return sl_fail_at(error, path, 0, "the limit for such a file is %d MiB", SL_TEXT_MAX_BYTES >> 20);
}

bool sl_text_open(sl_text *text, const char *path, sl_error *error) {
  *text = (sl_text){.name = path};
  FILE *file = fopen(path, "rb");
  if (!file)
    return sl_fail_at(error, path, 0, "cannot open it: %s", strerror(errno));
  char *bytes = NULL;
  size_t size = 0;
  bool ok = read_all(file, path, &bytes, &size, error);
  fclose(file);
  if (!ok)
    free(bytes);
  return ok && adopt(text, bytes, size, error);
}

void sl_text_close(sl_text *text) {
  free(text->bytes);
  text->bytes = text->next = NULL;
}

char *sl_text_line(sl_text *text) {
  char *line = text->next;
  if (!*line)
    return NULL;
  char *end = line + strcspn(line, "\r\n");
  text->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
  *end = '\0';
  text->line++;
  return line;
}

const sl_embedded *sl_embedded_find(const sl_embedded *list, const char *name) {
  for (; list->name; list++)
    if (!strcmp(list->name, name))
      return list;
  return NULL;
}

char *sl_trim(char *text) {
  static const char no_break_space[] = "\xC2\xA0";
  char *end = text + strlen(text);
  while (text < end) {
    if (isspace((unsigned char)text[0]))
      text++;
    else if (isspace((unsigned char)end[-1]))
      end--;
    else if (end - text >= 2 && !memcmp(text, no_break_space, 2))
      text += 2;
    else if (end - text >= 2 && !memcmp(end - 2, no_break_space, 2))
      end -= 2;
    else
      break;
  }
  *end = '\0';
  return text;
}

const char *sl_closing_quote(const char *text) {
  if (*text != '"' && *text != '\'')
    return NULL;
  for (const char *at = text; (at = strchr(at + 1, *text));)
    if (strchr("#", at[1 + strspn(at + 1, " \t")]))
      return at;
  return NULL;
}

bool sl_check_format(const char *number, sl_error *error) {
  uint64_t format = 0;
  if (!sl_parse_u64(number, &format) || !format)
    return sl_fail(error, SL_BAD_INPUT, "'%.40s' is not a format; the only one is 1", number);
  return format == 1 ||
         sl_fail(error, SL_BAD_INPUT,
                 "format %.40s needs a later sectorlab; this one reads format 1", number);
}

bool sl_parse_u64(const char *text, uint64_t *value) {
  bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  const char *digits = hex ? text + 2 : text;
  if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
    return false;
  errno = 0;
  *value = strtoull(digits, NULL, hex ? 16 : 10);
  return errno == 0;
}

bool sl_parse_decimal(const char *text, double *value) {
  double digits = 0, scale = 1;
  bool point = false, any = false;
  for (; *text; text++) {
    if (*text == '.' && !point) {
      point = true;
      continue;
    }
    if (!isdigit((unsigned char)*text))
      return false;
    any = true;
    digits = digits * 10 + (*text - '0');
    scale *= point ? 10 : 1;
  }
  *value = digits / scale;
  return any && digits < 1e300 && scale < 1e300;
}

enum { LONGEST_SUGGESTION = 63 };

// The number of letters to add, drop or change to turn one word into the other.
static size_t edit_distance(const char *word, const char *candidate, size_t length) {
  size_t row[LONGEST_SUGGESTION + 1];
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (; *word; word++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      bool same = tolower((unsigned char)*word) == tolower((unsigned char)candidate[j - 1]);
      size_t best = sl_min(diagonal + !same, sl_min(row[j], row[j - 1]) + 1);
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[length];
}

void sl_suggestion_offer(sl_suggestion *suggestion, const char *candidate) {
  size_t length = strlen(candidate);
  if (length > LONGEST_SUGGESTION)
    return;
  size_t distance = edit_distance(suggestion->word, candidate, length);
  if (distance <= 1 + length / 4 && (!suggestion->best || distance < suggestion->distance)) {
    suggestion->best = candidate;
    suggestion->distance = distance;
  }
}
