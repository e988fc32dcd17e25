#include "lab/commands/correlate/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct span {
  const char *start;
  size_t length;
} span;

// In the Itanium ABI a name is its length and its letters. N starts a run of them, the namespaces
// first; L marks a static function, and St stands for std.
static span from_mangled(const char *at) {
  span last = {0};
  bool is_nested = *at == 'N';
  at += is_nested;
  at += strncmp(at, "St", 2) == 0 ? 2 : 0;
  do {
    at += *at == 'L';
    if (!isdigit((unsigned char)*at))
      break;
    char *letters = NULL;
    size_t length = strtoul(at, &letters, 10);
    if (strnlen(letters, length) < length)
      break;
    last = (span){letters, length};
    at = letters + length;
  } while (is_nested);
  return last;
}

// The last word before the parameters that is outside all template arguments.
static span from_demangled(const char *at) {
  static const char anonymous[] = "(anonymous namespace)";
  span last = {0};
  for (size_t depth = 0; *at;) {
    size_t length = strcspn(at, " :<>(");
    if (length && !depth)
      last = (span){at, length};
    else if (strncmp(at, anonymous, sizeof anonymous - 1) == 0)
      length = sizeof anonymous - 1;
    else if (!depth && (*at == '(' || strncmp(at, " [", 2) == 0)) // nvprof adds " [NUMBER]"
      break;
    depth += *at == '<';
    depth -= *at == '>' && depth;
    at += length ? length : 1;
  }
  return last;
}

const char *lab_function_name(sl_arena *arena, const char *name) {
  span found = strncmp(name, "_Z", 2) == 0 ? from_mangled(name + 2) : from_demangled(name);
  return found.length ? sl_arena_format(arena, "%.*s", (int)found.length, found.start) : name;
}

const char *lab_name_words(sl_arena *arena, const char *function_name) {
  char *words = sl_arena_alloc(arena, 2 * strlen(function_name) + 3, 1), *to = words;
  if (!words)
    return "";
  *to++ = ' ';
  unsigned char before = '_';
  for (const unsigned char *at = (const unsigned char *)function_name; *at; before = *at++) {
    bool starts_word = (isupper(*at) && islower(before)) || !isdigit(*at) != !isdigit(before);
    if ((*at == '_' || starts_word) && to[-1] != ' ')
      *to++ = ' ';
    if (*at != '_')
      *to++ = (char)tolower(*at);
  }
  if (to[-1] != ' ')
    *to = ' ';
  return words;
}
