// The syntax of a study file: sections of KEY = VALUE lines. What the keys mean is in keys.c and
// reader.h.
#pragma once

#include "tlm/util/arena.h"
#include "tlm/util/text.h"

enum { LAB_MAX_SECTIONS = 4096, LAB_MAX_ENTRIES = 256, LAB_MAX_VALUES = 4096 };

typedef struct lab_entry {
  const char *key;   // in lower case
  const char *value; // not empty
  uint64_t line;
  struct lab_entry *next;
} lab_entry;

typedef enum lab_section_kind { LAB_HEAD, LAB_HYPOTHESIS, LAB_EVIDENCE } lab_section_kind;

typedef struct lab_section {
  lab_section_kind kind;
  const char *name;
  uint64_t line;
  lab_entry *entries;
  struct lab_section *next;
} lab_section;

// Fills in the head, which is what stands before the first section, and links the rest to it.
// They point into the text.
bool lab_sections_read(lab_section *head, sl_text *text, sl_arena *arena, sl_error *error);

// The entry of that key, or NULL.
const lab_entry *lab_section_find(const lab_section *section, const char *key);

typedef struct lab_values {
  const char **list;
  size_t count;
} lab_values;

// Spells out a list such as "0, 4 to 64 step 4" or "lru, fifo". A failure gives only the cause.
bool lab_values_parse(lab_values *values, const char *text, sl_arena *arena, sl_error *error);
