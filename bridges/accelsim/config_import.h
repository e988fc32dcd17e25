// The state of an import: a file's options, and functions that turn them into config keys.
//
// Reading an option makes it the current one. Keys, failures and warnings name it as their source.
// The first failure is kept, and after it reading gives values that are safe to compute with, so
// callers need not check each step.
#pragma once

#include "bridges/accelsim/config.h"

enum { SL_IMPORT_MAX_OPTIONS = 1024, SL_IMPORT_VALUE_BYTES = 256 };

typedef struct sl_import_option {
  const char *name; // with its dash
  uint64_t line;    // 0 if the file does not have it
  bool used, too_long;
  char value[SL_IMPORT_VALUE_BYTES]; // without quotes and white space
} sl_import_option;

typedef struct sl_import {
  sl_config *config;
  sl_gpgpusim_notes *notes;
  const char *file;
  sl_error *error;
  bool failed;
  sl_import_option current;
  size_t count;
  sl_import_option options[SL_IMPORT_MAX_OPTIONS];
} sl_import;

// Splits the text into options. Of two with one name the later counts, as in GPGPU-Sim.
bool sl_import_split(sl_import *in, sl_text *text);

bool sl_import_has(sl_import *in, const char *name);

// These read an option, or take `initial` if the file does not have it.
const char *sl_import_text(sl_import *in, const char *name, const char *initial);
uint32_t sl_import_whole(sl_import *in, const char *name, const char *initial, uint32_t min,
                         uint32_t max);
bool sl_import_flag(sl_import *in, const char *name, const char *initial);

// The current value, cut at colons, commas and semicolons. Fields past the last are empty.
typedef struct sl_import_fields {
  unsigned count;
  char text[SL_LIST_MAX][SL_IMPORT_VALUE_BYTES];
} sl_import_fields;

void sl_import_cut(sl_import *in, sl_import_fields *fields);

// A number within the current value. `what` names it in a failure.
uint32_t sl_import_number(sl_import *in, const char *text, const char *what, uint32_t min,
                          uint32_t max);

void sl_import_set(sl_import *in, const char *key, const char *value);
void sl_import_set_whole(sl_import *in, const char *key, uint64_t value);
// For the size of a queue or table. One above the key's maximum is lowered to it, with a warning.
void sl_import_set_depth(sl_import *in, const char *key, const char *value);
void sl_import_set_list(sl_import *in, const char *key, const sl_number_list *list);
void sl_import_fail(sl_import *in, const char *format, ...) SL_PRINTF(2);
void sl_import_warn(sl_import *in, const char *format, ...) SL_PRINTF(2);

// config_cache.c and config_dram.c. Call them after the clocks are set, and in this order.
void sl_import_caches(sl_import *in);
void sl_import_dram(sl_import *in);
