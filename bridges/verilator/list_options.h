// What the options in a file list, and those of --verilator-arg, mean to us.
#pragma once

#include <stdbool.h>

typedef enum sl_list_meaning {
  SL_LIST_UNKNOWN,
  SL_LIST_NESTED,        // a list whose paths start at the working directory
  SL_LIST_NESTED_BESIDE, // a list whose paths start at its own folder
  SL_LIST_FOLDER,
  SL_LIST_LIBRARY_FILE,
  SL_LIST_SUFFIX,
  SL_LIST_DEFINE,
  SL_LIST_PARAMETER,
  SL_LIST_TOP,
  SL_LIST_FOR_VERILATOR, // goes to Verilator as it is
  SL_LIST_OURS,          // decides how the module is built or checked, which is our business
} sl_list_meaning;

typedef struct sl_list_option {
  sl_list_meaning meaning;
  const char *value; // within the word; or NULL
  bool takes_next_word;
  bool has_several_values; // joined by +
} sl_list_option;

// For a word that starts with - or +.
sl_list_option sl_list_option_of(const char *word);
