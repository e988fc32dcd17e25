#include "lab/cli/output.h"

#include <ctype.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

static bool take_format(lab_format last, void *format, const char *value, sl_error *error) {
  const char *words[] = {"table", "json", "csv", "accelsim", NULL};
  words[last + 1] = NULL;
  unsigned index = 0;
  bool known = sl_take_choice(value, words, &index, error);
  *(lab_format *)format = (lab_format)index;
  return known;
}

bool lab_take_table_or_json(void *format, const char *value, sl_error *error) {
  return take_format(LAB_JSON, format, value, error);
}

static bool take_table_json_or_csv(void *format, const char *value, sl_error *error) {
  return take_format(LAB_CSV, format, value, error);
}

bool lab_take_any_format(void *format, const char *value, sl_error *error) {
  return take_format(LAB_ACCELSIM, format, value, error);
}

const lab_option lab_format_options[] = {
    {"--format", "FORMAT", "table (default) or json", lab_take_table_or_json, 0},
    {0},
};

const lab_option lab_csv_format_options[] = {
    {"--format", "FORMAT", "table (default), json or csv", take_table_json_or_csv, 0},
    {0},
};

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
