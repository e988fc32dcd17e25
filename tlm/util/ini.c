#include "tlm/util/ini.h"

#include <string.h>

// Returns the comment's text, or NULL. `quote` closes the line's value, or is NULL.
static char *cut_comment(char *line, char *quote, sl_ini_comments comments) {
  for (char *at = quote ? quote : line; (at = strchr(at, '#')); at++) {
    if (comments == SL_COMMENTS_ANYWHERE || at == line || strchr(" \t]", at[-1]) ||
        at - 1 == quote) {
      *at = '\0';
      return at + 1;
    }
  }
  return NULL;
}

sl_ini_line sl_ini_split(char *line, sl_ini_comments comments) {
  line = sl_trim(line);
  char *equals = line + strcspn(line, "=#");
  char *quote = *equals == '=' ? (char *)sl_closing_quote(sl_trim(equals + 1)) : NULL;
  sl_ini_line parts = {.comment = cut_comment(line, quote, comments)};
  parts.name = line = sl_trim(line);
  parts.length = strlen(line);
  if ((equals = strchr(line, '='))) {
    *equals = '\0';
    parts.kind = SL_INI_ENTRY;
    parts.name = sl_trim(line);
    parts.value = sl_trim(equals + 1) + (quote ? 1 : 0);
    if (quote)
      *quote = '\0';
  } else if (*line == '[' && line[parts.length - 1] == ']') {
    line[parts.length - 1] = '\0';
    parts.kind = SL_INI_SECTION;
    parts.name = sl_trim(line + 1);
  } else if (*line) {
    parts.kind = SL_INI_OTHER;
  }
  return parts;
}

bool sl_check_list_commas(const char *list, sl_error *error) {
  static const char DIGITS[] = "0123456789";
  bool has_spaced_commas = strstr(list, ", ");
  for (const char *word = list; *word; word += strcspn(word, ", "), word += strspn(word, ", ")) {
    const char *number = word + (*word == '-'), *comma = number + strspn(number, DIGITS);
    if (comma > number && comma <= number + 3 && *number != '0' && *comma == ',' &&
        strspn(comma + 1, DIGITS) == 3 && (comma[1] == '0' || has_spaced_commas))
      return sl_fail(error, SL_BAD_INPUT,
                     "'%.*s' may be one number or two; write numbers with no commas, and put the "
                     "same separator between all values",
                     (int)(comma + 4 - word), word);
  }
  return true;
}
