#include "lab/cli/output.h"

#include "lab/cli/arguments.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool take_format(lab_format last, void *format, const char *value, sl_error *error) {
  const char *words[] = {"table", "json", "csv", "accelsim", NULL};
  words[last + 1] = NULL;
  unsigned index = 0;
  bool known = sl_take_choice(value, words, &index, error);
  *(lab_format *)format = (lab_format)index;
#ifdef SL_WITHOUT_JSON
  if (known && index == LAB_JSON)
    return sl_fail(error, SL_BAD_INPUT, "this build has left out JSON; build with jansson");
#endif
  return known;
}

bool lab_take_table_or_json(void *format, const char *value, sl_error *error) {
  return take_format(LAB_JSON, format, value, error);
}

bool lab_take_table_json_or_csv(void *format, const char *value, sl_error *error) {
  return take_format(LAB_CSV, format, value, error);
}

bool lab_take_any_format(void *format, const char *value, sl_error *error) {
  return take_format(LAB_ACCELSIM, format, value, error);
}

static bool status_shown;

void lab_clear_status(void) {
  if (status_shown)
    fputs("\r\033[K", stderr);
  status_shown = false;
}

// A log gets the line after a minute, and then whenever the time has doubled.
static bool is_due_in_log(void) {
  static time_t start, seconds = 60;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  start = start ? start : now.tv_sec;
  if (now.tv_sec - start < seconds)
    return false;
  seconds = 2 * (now.tv_sec - start);
  return true;
}

void lab_status(const char *format, ...) {
  bool is_terminal = isatty(STDERR_FILENO);
  if (!is_terminal && !is_due_in_log())
    return;
  char line[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  lab_clear_status();
  if (is_terminal)
    fputs(line, stderr);
  else
    lab_say("note", "still running: %s", line);
  status_shown = is_terminal;
}

void lab_say(const char *kind, const char *format, ...) {
  char message[sizeof(sl_error)];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  for (char *at = message; *at; at++) // it may quote a damaged file
    if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
      *at = '?';
  lab_clear_status();
  fflush(stdout);
  fprintf(stderr, "sectorlab: %s: %s\n", kind, message);
}

void lab_keep_first_error(sl_error *error, const sl_error *later) {
  if (error->status == SL_OK)
    *error = *later;
  else
    lab_say("error", "%s", later->message);
}

lab_text lab_grouped(uint64_t number) {
  char digits[24];
  int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
  lab_text grouped = {""};
  for (int i = 0, used = 0; i < count; i++) {
    if (i && (count - i) % 3 == 0)
      grouped.text[used++] = ',';
    grouped.text[used++] = digits[i];
  }
  return grouped;
}

lab_text lab_count(uint64_t number, const char *noun) {
  lab_text counted = lab_grouped(number);
  size_t used = strlen(counted.text);
  snprintf(counted.text + used, sizeof counted.text - used, " %s%s", noun, number == 1 ? "" : "s");
  return counted;
}

lab_text lab_shortened(const char *name, size_t width) {
  lab_text shown = {""};
  size_t length = strlen(name), kept = length <= width ? length : width - 3;
  while (kept && ((unsigned char)name[kept] & 0xC0) == 0x80) // not within a UTF-8 character
    kept--;
  snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)kept, name, kept < length ? "..." : "");
  for (char *at = shown.text; *at; at++)
    if (iscntrl((unsigned char)*at))
      *at = '?';
  return shown;
}

void lab_csv_text(FILE *to, const char *text) {
  const char *first = text + strspn(text, " ");
  bool formula = *first && strchr("=+-@\t\r", *first), quoted = strpbrk(text, ",;\"\r\n");
  fputs(quoted ? "\"" : "", to);
  fputs(formula ? "'" : "", to);
  for (; *text; text++) {
    if (*text == '"')
      fputc('"', to);
    fputc(*text, to);
  }
  fputs(quoted ? "\"" : "", to);
}

// jansson leaves out whatever it has no memory for, and goes on.
static bool json_lacks_memory;

static void *take_for_json(size_t size) {
  void *memory = malloc(size);
  json_lacks_memory |= !memory;
  return memory;
}

void lab_json_start(void) {
  json_set_alloc_funcs(take_for_json, free);
}

json_t *lab_json_text(const char *text) {
  json_t *string = json_string(text);
  char *plain = string ? NULL : strdup(text);
  json_lacks_memory |= !string && !plain;
  if (!plain)
    return string;
  for (char *at = plain; *at; at++)
    if ((unsigned char)*at >= 0x80)
      *at = '?';
  string = json_string(plain);
  free(plain);
  return string;
}

json_t *lab_json_number(double value) {
  if (!isfinite(value))
    return json_null();
  return value == floor(value) && fabs(value) < 0x1p62 ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

bool lab_json_write(FILE *to, json_t *value, bool indented, sl_error *error) {
  size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(12) | (indented ? JSON_INDENT(2) : 0);
  char *text = json_dumps(value, flags);
  json_decref(value);
  bool is_whole = text && !json_lacks_memory;
  if (is_whole)
    fprintf(to, "%s%s", text, indented ? "\n" : "");
  free(text);
  return is_whole || sl_fail_memory(error);
}
