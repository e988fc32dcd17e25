#include "bridges/verilator/sources.h"

#include "tlm/util/bits.h"
#include "tlm/util/file.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#define SPACES " \t\r\n"

sl_source_kind sl_kind_of_file(const char *path) {
  static const char *const suffixes[][6] = {
      [SL_VERILOG_FILE] = {".v", ".sv", ".vh", ".svh"},
      [SL_DPI_SOURCE] = {".c", ".cc", ".cpp", ".cxx"},
      [SL_VERILATOR_CONFIG] = {".vlt"},
      [SL_FILE_LIST] = {".f", ".F", ".flist", ".Flist", ".vc"},
      [SL_VHDL_FILE] = {".vhd", ".vhdl"}};
  const char *end = strrchr(path, '.');
  for (sl_source_kind kind = 0; end && kind < SL_COUNT(suffixes); kind++)
    for (const char *const *suffix = suffixes[kind]; *suffix; suffix++)
      if (!strcmp(end, *suffix))
        return kind;
  return SL_OTHER_FILE;
}

const char *sl_folder_of(sl_arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? sl_arena_format(arena, "%.*s", slash == path ? 1 : (int)(slash - path), path)
               : ".";
}

const char *sl_path_in(sl_arena *arena, const char *folder, const char *name) {
  bool stands_alone = *name == '/' || !*folder || !strcmp(folder, ".");
  return sl_arena_format(arena, "%s%s%s", stands_alone ? "" : folder, stands_alone ? "" : "/",
                         name);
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

size_t sl_string_length(const char *text) {
  size_t length = 1;
  while (text[length] && text[length] != '"' && text[length] != '\n')
    length += text[length] == '\\' && text[length + 1] ? 2 : 1;
  return length + (text[length] == '"');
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

const char *sl_code_of(sl_arena *arena, const char *path) {
  size_t size;
  char *code = sl_file_read(arena, path, &size);
  for (char *at = code; at && *(at += strcspn(at, "/\""));) {
    if (*at == '"') {
      at += sl_string_length(at);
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

bool sl_has_impure_imports(sl_words files) {
  for (size_t i = 0; i < files.count; i++) {
    const char *at = sl_code_of(files.arena, files.items[i]);
    while ((at = after_word(at, "import"))) {
      const char *property = at + strcspn(at, SPACES);
      if (!strncmp(at, "\"DPI", strlen("\"DPI")) &&
          strncmp(property + strspn(property, SPACES), "pure", strlen("pure")) != 0)
        return true;
    }
  }
  return false;
}
