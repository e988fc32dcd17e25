// The lexer of config and study files, whose lines are `[SECTION]` or `KEY = VALUE`, each with an
// optional `# comment`. A value may be in single or double quotes, which protect a `#`.
#pragma once

#include "tlm/util/text.h"

typedef enum sl_ini_kind { SL_INI_BLANK, SL_INI_SECTION, SL_INI_ENTRY, SL_INI_OTHER } sl_ini_kind;

// Where a `#` outside quotes starts a comment. The second keeps a web address whole.
typedef enum sl_ini_comments { SL_COMMENTS_ANYWHERE, SL_COMMENTS_BETWEEN_WORDS } sl_ini_comments;

typedef struct sl_ini_line {
  sl_ini_kind kind;
  char *name;    // the section or the key, trimmed; of any other line, its text
  char *value;   // of an entry, without its quotes
  char *comment; // what follows the `#`, or NULL
  size_t length; // of the line without its comment and outer blanks
} sl_ini_line;

// Cuts the line up in place.
sl_ini_line sl_ini_split(char *line, sl_ini_comments comments);

// For a list with commas between its values: fails, with only the cause, if a comma seems to group
// the digits of one number. That is so in `1,024`, and in `16,384, 32,768`, but not in `64,128`.
bool sl_check_list_commas(const char *list, sl_error *error);
