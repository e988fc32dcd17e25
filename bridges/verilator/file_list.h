// The words of a file list: the file of options and paths that simulators take with -f.
//
// Words are split at white space, except within double quotes, which are dropped as Verilator drops
// them; \" and '"..."' give a quote that stays. Comments are //, /* */ and #. $NAME, ${NAME} and
// $(NAME) come from the environment.
#pragma once

#include "tlm/util/words.h"

typedef struct sl_list_word {
  const char *text;
  uint64_t line;
  struct sl_list_word *next; // or NULL
} sl_list_word;

// Reads the words into the arena of `variables`, to which it adds each NAME=VALUE that it has used.
bool sl_file_list_read(const char *path, sl_list_word **first, sl_words *variables,
                       sl_error *error);
