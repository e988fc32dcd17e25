#include "bridges/accelsim/config_import.h"

#include "tlm/util/bits.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"

// A value may start with a dash too, but then it is a number.
static bool is_option_name(const char *word) {
  return word[0] == '-' && (word[1] | 0x20) >= 'a' && (word[1] | 0x20) <= 'z';
}

bool sl_is_gpgpusim_config(const sl_text *text) {
  for (const char *at = text->next;;) {
    at += strspn(at, " \t\r\n" NO_BREAK_SPACE);
    if (*at != '#')
      return is_option_name(at);
    at += strcspn(at, "\r\n");
  }
}

static sl_import_option *find(sl_import *in, const char *name) {
  for (size_t i = 0; i < in->count; i++)
    if (!strcmp(in->options[i].name, name))
      return &in->options[i];
  return NULL;
}

typedef struct splitter {
  sl_import *in;
  const sl_text *text;
  sl_import_option *open; // the option that the next word is the value of, or NULL
  bool in_quotes;
} splitter;

static void add_to_value(splitter *split, const char *word) {
  char *value = split->open->value;
  for (size_t length = strlen(value); *word; word++) {
    if (*word == '"')
      split->in_quotes = !split->in_quotes;
    else if (length + 1 < SL_IMPORT_VALUE_BYTES)
      value[length++] = *word;
    else
      split->open->too_long = true;
  }
  if (!split->in_quotes)
    split->open = NULL;
}

static bool add_word(splitter *split, const char *word) {
  sl_import *in = split->in;
  uint64_t line = split->text->line;
  if (!is_option_name(word)) {
    if (!split->open)
      return sl_fail_at(in->error, in->file, line,
                        "expected an option such as -gpgpu_n_mem, not '%.60s'; a value with "
                        "spaces needs quotes",
                        word);
    add_to_value(split, word);
    return true;
  }
  if (split->in_quotes)
    return true; // only options that we ignore hold such words
  split->open = find(in, word);
  if (!split->open && in->count == SL_IMPORT_MAX_OPTIONS)
    return sl_fail_at(in->error, in->file, line, "the limit is %d options", SL_IMPORT_MAX_OPTIONS);
  if (!split->open)
    split->open = &in->options[in->count++];
  *split->open = (sl_import_option){.name = word, .line = line};
  return true;
}

bool sl_import_split(sl_import *in, sl_text *text) {
  splitter split = {.in = in, .text = text};
  for (char *line, *rest; (line = sl_text_line(text));) {
    line[strcspn(line, "#")] = '\0';
    for (char *gap = line; (gap = strstr(gap, NO_BREAK_SPACE));)
      gap[0] = gap[1] = ' ';
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
      if (!add_word(&split, word))
        return false;
  }
  return !split.in_quotes || sl_fail_at(in->error, in->file, split.open->line,
                                        "%.60s: its quote is never closed", split.open->name);
}

bool sl_import_has(sl_import *in, const char *name) {
  return find(in, name);
}

// If the file's path is too long to fit, its start is cut off.
static void add_warning(sl_import *in, const sl_error *warning) {
  assert(in->notes->warning_count < SL_IMPORT_MAX_WARNINGS);
  size_t size = strlen(warning->message) + 1, kept = sl_min(size, sizeof *in->notes->warnings);
  memcpy(in->notes->warnings[in->notes->warning_count++], warning->message + size - kept, kept);
}

// GPGPU-Sim's defaults for these options describe no real GPU, so leaving one out is a mistake.
static void warn_if_essential(sl_import *in, const char *name, const char *initial) {
  static const char *const essentials[][2] = {
      {"-gpgpu_clock_domains", "clock rate"},
      {"-gpgpu_n_clusters", "number of SM clusters"},
      {"-gpgpu_n_cores_per_cluster", "number of SMs in a cluster"},
      {"-gpgpu_shader_core_pipeline", "number of threads in an SM"},
      {"-gpgpu_shader_registers", "number of registers"},
      {"-gpgpu_num_sched_per_core", "number of warp schedulers"},
      {"-gpgpu_shmem_size", "shared memory size"},
      {"-gpgpu_smem_latency", "shared memory latency"},
      {"-gpgpu_cache:dl1", "L1 cache"},
      {"-gpgpu_l1_latency", "L1 latency"},
      {"-gpgpu_cache:dl2", "L2 cache"},
      {"-gpgpu_l2_rop_latency", "L2 latency"},
      {"-gpgpu_n_mem", "number of DRAM channels"},
      {"-gpgpu_dram_buswidth", "DRAM bus width"},
      {"-gpgpu_dram_timing_opt", "DRAM timing"},
      {"-dram_latency", "DRAM latency"},
  };
  for (size_t i = 0; i < SL_COUNT(essentials); i++) {
    if (strcmp(essentials[i][0], name) != 0)
      continue;
    sl_error warning;
    sl_error_set_at(&warning, in->file, 0, "no %s was given, so GPGPU-Sim's default is used: %s %s",
                    essentials[i][1], name, initial);
    add_warning(in, &warning);
  }
}

const char *sl_import_text(sl_import *in, const char *name, const char *initial) {
  sl_import_option *option = find(in, name);
  if (option) {
    option->used = true;
    in->current = *option;
  } else {
    in->current = (sl_import_option){.name = name};
    snprintf(in->current.value, sizeof in->current.value, "%s", initial);
    warn_if_essential(in, name, initial);
  }
  if (in->current.too_long)
    sl_import_fail(in, "the limit for a value is %d bytes", SL_IMPORT_VALUE_BYTES - 1);
  return in->current.value;
}

uint32_t sl_import_number(sl_import *in, const char *text, const char *what, uint32_t min,
                          uint32_t max) {
  uint64_t number = 0;
  if (sl_parse_u64(text, &number) && number >= min && number <= max)
    return (uint32_t)number;
  sl_import_fail(in, "%s must be a whole number from %u to %u, not '%s'", what, min, max, text);
  return min;
}

uint32_t sl_import_whole(sl_import *in, const char *name, const char *initial, uint32_t min,
                         uint32_t max) {
  return sl_import_number(in, sl_import_text(in, name, initial), "the value", min, max);
}

// A flag without a value is on.
bool sl_import_flag(sl_import *in, const char *name, const char *initial) {
  return !*sl_import_text(in, name, initial) || sl_import_whole(in, name, initial, 0, 1);
}

void sl_import_cut(sl_import *in, sl_import_fields *fields) {
  memset(fields, 0, sizeof *fields);
  for (const char *at = in->current.value; *at; at += *at != '\0') {
    if (fields->count == SL_LIST_MAX) {
      sl_import_fail(in, "the limit is %d fields", SL_LIST_MAX);
      return;
    }
    size_t length = strcspn(at, ":,;");
    memcpy(fields->text[fields->count++], at, length);
    at += length;
  }
}

static void write_place(const sl_import *in, char *place, size_t size) {
  if (in->current.line)
    snprintf(place, size, "%s:%" PRIu64, in->file, in->current.line);
  else
    snprintf(place, size, "%s", in->file);
}

// The current option by name, such as "-gpgpu_n_mem" or "the default of -gpgpu_n_mem".
static void write_source(const sl_import *in, char source[SL_PARAM_TEXT_BYTES]) {
  if (in->current.name)
    snprintf(source, SL_PARAM_TEXT_BYTES, "%s%s", in->current.line ? "" : "the default of ",
             in->current.name);
  else
    snprintf(source, SL_PARAM_TEXT_BYTES, "as in GPGPU-Sim");
}

void sl_import_set(sl_import *in, const char *key, const char *value) {
  if (in->failed)
    return;
  char place[sizeof in->error->message], source[SL_PARAM_TEXT_BYTES];
  write_place(in, place, sizeof place);
  write_source(in, source);
  in->failed = !sl_config_set(in->config, key, value, place, in->error);
  if (in->failed) {
    sl_error_append(in->error, " (it comes from %s)", source);
    return;
  }
  const sl_param *param = sl_param_find(sl_config_keys, key, in->error);
  memcpy(in->config->origins[param - sl_config_keys].source, source, sizeof source);
}

void sl_import_set_whole(sl_import *in, const char *key, uint64_t value) {
  sl_import_set_list(in, key, &(sl_number_list){1, {value}});
}

void sl_import_set_depth(sl_import *in, const char *key, const char *value) {
  sl_error unused;
  uint64_t depth = 0, max = sl_param_find(sl_config_keys, key, &unused)->max;
  if (!sl_parse_u64(value, &depth) || depth <= max) {
    sl_import_set(in, key, value);
    return;
  }
  sl_import_set_whole(in, key, max);
  sl_import_warn(in, "%s is %" PRIu64 ", the model's maximum, and not %" PRIu64, key, max, depth);
}

void sl_import_set_list(sl_import *in, const char *key, const sl_number_list *list) {
  static const sl_param any_list = {.type = SL_PARAM_LIST};
  char text[SL_PARAM_PRINT_BYTES];
  sl_param_print(&any_list, list, text);
  sl_import_set(in, key, text);
}

static void describe(const sl_import *in, sl_error *to, const char *format, va_list arguments) {
  char cause[512], source[SL_PARAM_TEXT_BYTES];
  vsnprintf(cause, sizeof cause, format, arguments);
  write_source(in, source);
  sl_error_set_at(to, in->file, in->current.line, "%s: %s", source, cause);
}

void sl_import_fail(sl_import *in, const char *format, ...) {
  if (in->failed)
    return;
  in->failed = true;
  va_list arguments;
  va_start(arguments, format);
  describe(in, in->error, format, arguments);
  va_end(arguments);
}

void sl_import_warn(sl_import *in, const char *format, ...) {
  sl_error warning;
  va_list arguments;
  va_start(arguments, format);
  describe(in, &warning, format, arguments);
  va_end(arguments);
  add_warning(in, &warning);
}
