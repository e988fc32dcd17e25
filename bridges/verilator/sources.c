#include "bridges/verilator/sources.h"

#include "tlm/util/file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define SPACES " \t\r\n"

bool sl_is_dpi_source(const char *path) {
  const char *end = strrchr(path, '.');
  return end && (!strcmp(end, ".c") || !strcmp(end, ".cc") || !strcmp(end, ".cpp") ||
                 !strcmp(end, ".cxx"));
}

static bool is_in_name(char letter) {
  return isalnum((unsigned char)letter) || letter == '_' || letter == '$';
}

size_t sl_name_length(const char *text) {
  size_t length = 0;
  while (is_in_name(text[length]))
    length++;
  return length;
}

bool sl_check_parameters(const char *const *parameters, sl_error *error) {
  for (; parameters && *parameters; parameters++) {
    const char *end = *parameters + sl_name_length(*parameters);
    if (end == *parameters || *end != '=' || !end[1])
      return sl_fail(error, SL_BAD_INPUT,
                     "the Verilog parameter '%s' is not of the form NAME=VALUE", *parameters);
  }
  return true;
}

char *sl_product_read(sl_arena *arena, const char *folder, const char *name, sl_error *error) {
  size_t size;
  char *text = sl_file_read(arena, sl_arena_format(arena, "%s/%s", folder, name), &size);
  if (!text)
    sl_error_set(error, SL_SYSTEM, "cannot read %s/%s: %s", folder, name, strerror(errno));
  return text;
}

// The file with spaces for its comments; empty if it cannot be read, which Verilator then reports.
static const char *code_of(sl_arena *arena, const char *path) {
  size_t size;
  char *code = sl_file_read(arena, path, &size);
  for (char *at = code; at && *(at += strcspn(at, "/\""));) {
    if (*at == '"') {
      at += 1 + strcspn(at + 1, "\"\n");
      at += *at != '\0';
      continue;
    }
    const char *end = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    size_t length = end ? (size_t)(end + 2 - at) : at[1] == '/' ? strcspn(at, "\n") : 0;
    memset(at, ' ', length);
    at++;
  }
  return code ? code : "";
}

// What follows the next use of a word and the spaces after it, or NULL.
static const char *after_word(const char *code, const char *word) {
  size_t length = strlen(word);
  for (const char *at = code; (at = strstr(at, word)); at++)
    if ((at == code || !is_in_name(at[-1])) && !is_in_name(at[length]))
      return at + length + strspn(at + length, SPACES);
  return NULL;
}

static bool uses_package_of(sl_arena *arena, const char *user, const char *code) {
  while ((code = after_word(code, "package"))) {
    if (!strncmp(code, "automatic ", strlen("automatic ")))
      code = after_word(code, "automatic");
    const char *name = sl_arena_format(arena, "%.*s", (int)strcspn(code, ";" SPACES), code);
    for (const char *at = user; *name && (at = after_word(at, name));)
      if (!strncmp(at, "::", 2))
        return true;
  }
  return false;
}

// Places a file after those that it needs. `codes` has NULL for each file that is placed or being
// placed. NOLINTNEXTLINE(misc-no-recursion): each call sets one of `codes` to NULL
static void place(sl_words files, const char **codes, size_t file, sl_words *sorted) {
  const char *code = codes[file];
  codes[file] = NULL;
  for (size_t other = 0; other < files.count; other++)
    if (codes[other] && uses_package_of(files.arena, code, codes[other]))
      place(files, codes, other, sorted);
  sl_words_add(sorted, files.items[file]);
}

sl_words sl_packages_first(sl_arena *arena, const char *const *files) {
  sl_words verilog = {.arena = arena}, codes = {.arena = arena}, sorted = {.arena = arena};
  for (; *files; files++) {
    if (sl_is_dpi_source(*files))
      continue;
    sl_words_add(&verilog, *files);
    sl_words_add(&codes, code_of(arena, *files));
  }
  for (size_t file = 0; !arena->failed && file < verilog.count; file++)
    if (codes.items[file])
      place(verilog, codes.items, file, &sorted);
  return sorted;
}

bool sl_has_impure_imports(sl_words files) {
  for (size_t i = 0; i < files.count; i++) {
    const char *at = code_of(files.arena, files.items[i]);
    while ((at = after_word(at, "import"))) {
      const char *property = at + strcspn(at, SPACES);
      if (!strncmp(at, "\"DPI", strlen("\"DPI")) &&
          strncmp(property + strspn(property, SPACES), "pure", strlen("pure")) != 0)
        return true;
    }
  }
  return false;
}
