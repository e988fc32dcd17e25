// Parameters as a table. Parsing, range checks, printing and the manual all come from it.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

enum { SL_LIST_MAX = 32, SL_PARAM_TEXT_BYTES = 160, SL_PARAM_PRINT_BYTES = 20 * SL_LIST_MAX };

typedef enum sl_param_type {
  SL_PARAM_WHOLE,   // uint32_t
  SL_PARAM_DECIMAL, // double
  SL_PARAM_CHOICE,  // uint32_t, the index of a word
  SL_PARAM_LIST,    // sl_number_list
  SL_PARAM_MASKS,   // sl_number_list, printed in hexadecimal
  SL_PARAM_TEXT,    // char[SL_PARAM_TEXT_BYTES]
} sl_param_type;

typedef struct sl_number_list {
  uint32_t count;
  uint64_t values[SL_LIST_MAX];
} sl_number_list;

typedef struct sl_param {
  const char *key; // NULL ends a table; a unit is its last word
  size_t offset;   // in the struct of values
  sl_param_type type;
  uint32_t min, max;          // of a number, or of each in a list
  const char *const *choices; // ending with NULL
  const char *initial;
  const char *meaning;
} sl_param;

// Keys match in any letter case. An unknown one fails with the nearest key.
const sl_param *sl_param_find(const sl_param *table, const char *key, sl_error *error);

// A bad value fails with the key and what is allowed, and changes nothing.
bool sl_param_parse(const sl_param *param, void *values, const char *text, sl_error *error);

// Writes the value as sl_param_parse reads it.
void sl_param_print(const sl_param *param, const void *values, char text[SL_PARAM_PRINT_BYTES]);

// Writes what is allowed, such as "1 to 64" or "lru, fifo or random".
void sl_param_print_range(const sl_param *param, char text[SL_PARAM_PRINT_BYTES]);
