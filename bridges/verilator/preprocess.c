#include "bridges/verilator/preprocess.h"

#include "bridges/verilator/sources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

// Bounds on includes and macros within each other.
enum { MAX_DEPTH = 16, MAX_ADDED_BYTES = 8 << 20 };

typedef struct pass {
  sl_preprocessor *shared;
  FILE *to;
  const char *path; // of the innermost file
  unsigned depth;
  uint64_t open[MAX_DEPTH]; // by depth: a hash of the macro or include that is being followed
  size_t added_bytes;       // by includes and macros
  unsigned open_ifs, skipping_from; // the latter counts as the former does, and is 0 in live code
  bool has_chosen;                  // a branch of the `ifdef that is being skipped was live
  bool defines_macros;
} pass;

uint64_t sl_name_key(const char *text) {
  return XXH3_64bits(text, sl_name_length(text));
}

static void define(sl_preprocessor *self, const char *name, const char *text) {
  const char **macro = sl_index_add(&self->macros, sl_name_key(name));
  if (macro)
    *macro = text;
  self->arena->failed |= !macro;
}

static const char *text_of(const sl_preprocessor *self, const char *name) {
  const char **macro = sl_index_find(&self->macros, sl_name_key(name));
  return macro ? *macro : NULL;
}

sl_preprocessor sl_preprocessor_start(sl_arena *arena, const sl_rtl_source *source,
                                      const char *tool) {
  sl_preprocessor self = {arena, source->include_folders, {.record_bytes = sizeof(char *)}};
  define(&self, tool, "");
  for (const char *const *pair = source->defines; pair && *pair; pair++)
    define(&self, *pair, strchr(*pair, '=') ? strchr(*pair, '=') + 1 : "");
  return self;
}

void sl_preprocessor_free(sl_preprocessor *self) {
  sl_index_free(&self->macros);
}

// Whether the directive is one of the `ifdef family, which it then follows.
static bool follow_condition(pass *self, const char *directive, const char *name) {
  bool is_else = sl_is_word(directive, "else"), is_negated = sl_is_word(directive, "ifndef");
  bool holds = is_else || (text_of(self->shared, name) != NULL) != is_negated;
  if (is_negated || sl_is_word(directive, "ifdef")) {
    self->open_ifs++;
    if (!self->skipping_from && !holds)
      self->skipping_from = self->open_ifs, self->has_chosen = false;
  } else if (is_else || sl_is_word(directive, "elsif")) {
    if (!self->skipping_from)
      self->skipping_from = self->open_ifs, self->has_chosen = true;
    else if (self->skipping_from == self->open_ifs && !self->has_chosen && holds)
      self->skipping_from = 0;
  } else if (sl_is_word(directive, "endif")) {
    if (self->skipping_from == self->open_ifs)
      self->skipping_from = 0;
    self->open_ifs -= self->open_ifs != 0;
  } else {
    return false;
  }
  return true;
}

// Takes a definition, from its name on, and returns its end.
static const char *take_definition(pass *self, const char *name) {
  const char *text = name + sl_name_length(name), *end = text + strcspn(text, "\n");
  while (*end && (end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\')))
    end += 1 + strcspn(end + 1, "\n");
  if (self->skipping_from)
    return end;
  define(self->shared, name, sl_arena_format(self->shared->arena, "%.*s", (int)(end - text), text));
  self->defines_macros |= self->depth == 1 && text + strspn(text, " \t\r") < end;
  return end;
}

static const char *find_include(const pass *self, const char *quoted) {
  sl_arena *arena = self->shared->arena;
  const char *name = sl_arena_format(arena, "%.*s", (int)strcspn(quoted + 1, "\"\n"), quoted + 1);
  for (const char *const *folder = self->shared->folders; folder && *folder; folder++)
    if (access(sl_path_in(arena, *folder, name), F_OK) == 0)
      return sl_path_in(arena, *folder, name);
  return access(name, F_OK) == 0 ? name : sl_path_in(arena, sl_folder_of(arena, self->path), name);
}

// False for a macro or an include within itself.
static bool enter(pass *self, uint64_t key) {
  for (unsigned depth = 1; depth < self->depth; depth++)
    if (self->open[depth] == key)
      return false;
  self->open[self->depth] = key;
  return true;
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it
static void copy_code(pass *self, const char *at);

// Follows the directive or the macro after a backtick, and returns where the code goes on.
static const char *follow(pass *self, const char *word) {
  const char *end = word + sl_name_length(word), *operand = end + strspn(end, " \t");
  if (sl_is_word(word, "define"))
    return take_definition(self, operand);
  if (follow_condition(self, word, operand))
    return sl_is_word(word, "else") || sl_is_word(word, "endif")
               ? end
               : operand + sl_name_length(operand);
  if (self->skipping_from || self->depth >= MAX_DEPTH || self->added_bytes >= MAX_ADDED_BYTES)
    return end;
  if (sl_is_word(word, "undef")) {
    define(self->shared, operand, NULL);
    return operand + sl_name_length(operand);
  }
  bool is_include = sl_is_word(word, "include") && *operand == '"';
  if (!enter(self,
             is_include ? XXH3_64bits(operand, sl_string_length(operand)) : sl_name_key(word)))
    return end;
  const char *outer = self->path, *text = text_of(self->shared, word);
  if (is_include)
    text = sl_code_of(self->shared->arena, self->path = find_include(self, operand));
  self->added_bytes += text ? strlen(text) : 0;
  if (text)
    copy_code(self, text);
  self->path = outer;
  return end;
}

static void copy_code(pass *self, const char *at) {
  self->depth++;
  while (*at) {
    size_t length = strcspn(at, "`\"");
    if (!self->skipping_from)
      fwrite(at, 1, length, self->to);
    fputc(' ', self->to);
    at += length;
    at = *at == '`' ? follow(self, at + 1) : *at ? at + sl_string_length(at) : at;
  }
  self->depth--;
}
// NOLINTEND(misc-no-recursion)

const char *sl_preprocess(sl_preprocessor *self, const char *path, bool *defines_macros) {
  char *text = NULL;
  size_t size = 0;
  pass state = {.shared = self, .to = open_memstream(&text, &size), .path = path};
  if (state.to)
    copy_code(&state, sl_code_of(self->arena, path));
  bool is_whole = state.to && !ferror(state.to);
  is_whole = state.to && fclose(state.to) == 0 && is_whole && text;
  self->arena->failed |= !is_whole;
  const char *code = is_whole ? sl_arena_format(self->arena, "%s", text) : "";
  free(text);
  *defines_macros = state.defines_macros;
  return code;
}
