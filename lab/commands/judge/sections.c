#include "lab/commands/judge/sections.h"

#include "tlm/util/bits.h"
#include "tlm/util/ini.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAME_BYTES = 48, MAX_LINE_BYTES = 4096 };

static const char BLANKS[] = " \t";

typedef struct reader {
  sl_text *text;
  sl_arena *arena;
  lab_section *head, *last;
  size_t section_count;
} reader;

const lab_entry *lab_section_find(const lab_section *section, const char *key) {
  const lab_entry *entry = section->entries;
  while (entry && strcmp(entry->key, key) != 0)
    entry = entry->next;
  return entry;
}

static bool check_name(const reader *in, lab_section_kind kind, const char *name, sl_error *error) {
  size_t length = 0;
  while (isalnum((unsigned char)name[length]) ||
         (length && name[length] && strchr("-_.", name[length])))
    length++;
  if (!length || name[length] || length > MAX_NAME_BYTES)
    return sl_fail(
        error, SL_BAD_INPUT,
        "'%.60s' cannot be a name; use 1 to %d letters and digits, with - _ or . between", name,
        MAX_NAME_BYTES);
  for (const lab_section *other = in->head->next; other; other = other->next)
    if (other->kind == kind && !strcmp(other->name, name))
      return sl_fail(error, SL_BAD_INPUT, "the name %s is taken on line %" PRIu64, name,
                     other->line);
  return true;
}

static bool read_heading(reader *in, char *word, sl_error *error) {
  size_t length = strcspn(word, BLANKS);
  bool is_hypothesis = length == strlen("hypothesis") && !strncasecmp(word, "hypothesis", length);
  bool is_evidence = length == strlen("evidence") && !strncasecmp(word, "evidence", length);
  if (!(is_hypothesis || is_evidence) || !word[length])
    return sl_fail(error, SL_BAD_INPUT,
                   "expected [hypothesis NAME] or [evidence NAME], not '[%.60s]'", word);
  lab_section section = {.kind = is_hypothesis ? LAB_HYPOTHESIS : LAB_EVIDENCE,
                         .name = sl_trim(word + length),
                         .line = in->text->line};
  if (in->section_count++ == LAB_MAX_SECTIONS)
    return sl_fail(error, SL_BAD_INPUT, "a study has at most %d sections", LAB_MAX_SECTIONS);
  if (!check_name(in, section.kind, section.name, error))
    return false;
  in->last->next = sl_arena_alloc(in->arena, 1, sizeof section);
  if (!in->last->next)
    return sl_fail_memory(error);
  in->last = in->last->next;
  *in->last = section;
  return true;
}

// Only the keys that list Verilog files, folders and parameters may be repeated.
static bool may_repeat(const char *key) {
  return !strncmp(key, "rtl", 3) && strncmp(key, "rtl_top", 7) != 0;
}

static bool read_entry(reader *in, char *key, char *value, sl_error *error) {
  for (char *at = key; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  for (char *at = value; *at; at++)
    if (iscntrl((unsigned char)*at))
      *at = ' ';
  if (!*value)
    return sl_fail(error, SL_BAD_INPUT, "%.60s has no value", key);
  lab_entry **end = &in->last->entries;
  for (size_t count = 1; *end; end = &(*end)->next) {
    if (!strcmp((*end)->key, key) && !may_repeat(key))
      return sl_fail(error, SL_BAD_INPUT, "%.60s was already set on line %" PRIu64, key,
                     (*end)->line);
    if (count++ == LAB_MAX_ENTRIES)
      return sl_fail(error, SL_BAD_INPUT, "a section has at most %d keys", LAB_MAX_ENTRIES);
  }
  *end = sl_arena_alloc(in->arena, 1, sizeof **end);
  if (!*end)
    return sl_fail_memory(error);
  **end = (lab_entry){key, value, in->text->line, NULL};
  return true;
}

// The format is checked at once, since another one may have another syntax.
static bool read_line(reader *in, char *line, sl_error *error) {
  sl_ini_line parts = sl_ini_split(line, SL_COMMENTS_BETWEEN_WORDS);
  if (parts.length > MAX_LINE_BYTES)
    return sl_fail(error, SL_BAD_INPUT, "a line has at most %d bytes", MAX_LINE_BYTES);
  if (parts.kind == SL_INI_OTHER || (parts.kind == SL_INI_ENTRY && !*parts.name))
    return sl_fail(error, SL_BAD_INPUT,
                   "expected %s[hypothesis NAME] or [evidence NAME], not '%.60s'",
                   *parts.name == '[' ? "" : "KEY = VALUE, ", *parts.name ? parts.name : "=");
  if ((parts.kind == SL_INI_SECTION && !read_heading(in, parts.name, error)) ||
      (parts.kind == SL_INI_ENTRY && !read_entry(in, parts.name, sl_trim(parts.value), error)))
    return false;
  const lab_entry *format = lab_section_find(in->head, "format");
  return !format || sl_check_format(format->value, error);
}

bool lab_sections_read(lab_section *head, sl_text *text, sl_arena *arena, sl_error *error) {
  *head = (lab_section){.kind = LAB_HEAD, .name = "", .line = 1};
  reader in = {.text = text, .arena = arena, .head = head, .last = head};
  for (char *line; (line = sl_text_line(text));)
    if (!read_line(&in, line, error))
      return sl_fail_at(error, text->name, text->line, "%s", error->message);
  return true;
}

typedef struct sequence {
  uint64_t first, last, step;
} sequence;

static bool parse_sequence(char *text, sequence *numbers) {
  const char *words[6] = {0};
  char *rest = NULL;
  size_t count = 0;
  while (count < SL_COUNT(words) && (words[count] = strtok_r(count ? NULL : text, BLANKS, &rest)))
    count++;
  numbers->step = 1;
  bool has_step = count == 5 && !strcasecmp(words[3], "step");
  return (count == 3 || (has_step && sl_parse_u64(words[4], &numbers->step))) &&
         !strcasecmp(words[1], "to") && sl_parse_u64(words[0], &numbers->first) &&
         sl_parse_u64(words[2], &numbers->last) && numbers->first <= numbers->last && numbers->step;
}

static bool add_value(lab_values *values, const char *value, sl_error *error) {
  if (values->count == LAB_MAX_VALUES)
    return sl_fail(error, SL_BAD_INPUT, "a list has at most %d values", LAB_MAX_VALUES);
  for (size_t i = 0; i < values->count; i++)
    if (!strcmp(values->list[i], value))
      return sl_fail(error, SL_BAD_INPUT, "the list has %.60s twice", value);
  values->list[values->count++] = value;
  return true;
}

static bool add_item(lab_values *values, const char *item, sl_arena *arena, sl_error *error) {
  if (*item && !strpbrk(item, BLANKS))
    return add_value(values, sl_arena_format(arena, "%s", item), error);
  char copy[MAX_LINE_BYTES + 1];
  snprintf(copy, sizeof copy, "%s", item);
  sequence numbers;
  if (!parse_sequence(copy, &numbers))
    return sl_fail(
        error, SL_BAD_INPUT,
        "expected a value or FIRST to LAST [step N] with rising whole numbers, not '%.60s'", item);
  for (uint64_t value = numbers.first;; value += numbers.step) {
    if (!add_value(values, sl_arena_format(arena, "%" PRIu64, value), error))
      return false;
    if (numbers.last - value < numbers.step)
      return true;
  }
}

bool lab_values_parse(lab_values *values, const char *text, sl_arena *arena, sl_error *error) {
  char copy[MAX_LINE_BYTES + 1];
  if ((size_t)snprintf(copy, sizeof copy, "%s", text) >= sizeof copy)
    return sl_fail(error, SL_BAD_INPUT, "a list has at most %d bytes", MAX_LINE_BYTES);
  if (!sl_check_list_commas(text, error))
    return false;
  *values = (lab_values){.list = sl_arena_alloc(arena, LAB_MAX_VALUES, sizeof *values->list)};
  for (char *item = copy, *comma; values->list && item; item = comma) {
    comma = strchr(item, ',');
    if (comma)
      *comma++ = '\0';
    if (!add_item(values, sl_trim(item), arena, error))
      return false;
  }
  return (values->list && !arena->failed) || sl_fail_memory(error);
}
