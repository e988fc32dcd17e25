#include "bridges/verilator/file_list.h"

#include "bridges/verilator/sources.h"
#include "tlm/util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct reader {
  sl_arena *arena;
  sl_text text;
  sl_words *variables;
  sl_list_word **end;
  uint64_t comment_line; // on which the open /* comment began; 0 outside one
} reader;

static size_t blank_length(const char *at) {
  return isspace((unsigned char)*at) ? 1 : sl_starts_with(at, NO_BREAK_SPACE) ? 2 : 0;
}

// Returns where the line's next word starts, or its end.
static char *skip_to_word(reader *self, char *at) {
  while (*at) {
    if (self->comment_line) {
      char *end = strstr(at, "*/");
      at = end ? end + 2 : at + strlen(at);
      self->comment_line = end ? 0 : self->comment_line;
    } else if (sl_starts_with(at, "/*")) {
      self->comment_line = self->text.line;
      at += 2;
    } else if (*at == '#' || sl_starts_with(at, "//")) {
      at += strlen(at);
    } else if (blank_length(at)) {
      at += blank_length(at);
    } else if (*at == '\\' && (!at[1] || blank_length(at + 1))) { // continues the line
      at++;
    } else {
      break;
    }
  }
  return at;
}

// Within a word, // and /* may also be part of a path: ${ROOT}//a.sv, or rtl/*.sv.
static bool ends_word(const char *word, const char *at) {
  if (blank_length(at) || (*at == '\\' && !at[1]))
    return true;
  return (sl_starts_with(at, "//") || sl_starts_with(at, "/*")) &&
         (blank_length(at + 2) || sl_kind_of_file(word) != SL_OTHER_FILE);
}

// Copies the word at `at` without its quotes, and returns where it ends; NULL if a quote is open.
static char *copy_word(char *at, char *word) {
  const char *closing = NULL;
  for (char *end = word; *at && (closing || !ends_word(word, at)); *end = '\0') {
    if (*at == '\\' && (at[1] == '"' || at[1] == ' ')) {
      *end++ = at[1];
      at += 2;
    } else if (closing ? sl_starts_with(at, closing) : *at == '"' || sl_starts_with(at, "'\"")) {
      bool stays = closing ? closing[1] : *at == '\'';
      if (stays)
        *end++ = '"';
      at += 1 + stays;
      closing = closing ? NULL : stays ? "\"'" : "\"";
    } else {
      *end++ = *at++;
    }
  }
  return closing ? NULL : at;
}

static const char *value_of(reader *self, const char *name) {
  const char *value = getenv(name);
  if (value)
    sl_words_add_once(self->variables, sl_arena_format(self->arena, "%s=%s", name, value));
  return value;
}

// Returns the word with its variables replaced, or NULL on failure.
static const char *expand(reader *self, const char *word, sl_error *error) {
  // The value of a macro or a parameter may call a function such as $clog2.
  bool is_verilog = sl_starts_with(word, "+define+") || (*word == '-' && strchr("DG", word[1]));
  const char *done = "", *home = getenv("HOME");
  if (home && sl_starts_with(word, "~/"))
    done = home, word++;
  for (const char *dollar; (dollar = strchr(word, '$'));) {
    int closing = dollar[1] == '{' ? '}' : dollar[1] == '(' ? ')' : 0;
    const char *start = dollar + 1 + (closing != 0), *end = start;
    while (isalnum((unsigned char)*end) || *end == '_')
      end++;
    if (closing && (*end != closing || end == start)) {
      sl_error_set_at(error, self->text.name, self->text.line,
                      "'%.100s' is not a variable such as ${NAME}", dollar);
      return NULL;
    }
    const char *name = sl_arena_format(self->arena, "%.*s", (int)(end - start), start);
    const char *value = value_of(self, name);
    if (!value && *name && (closing || !is_verilog)) {
      sl_error_set_at(error, self->text.name, self->text.line,
                      "the environment variable %.100s is not set", name);
      return NULL;
    }
    done = sl_arena_format(self->arena, "%s%.*s%s", done, (int)((value ? dollar : end) - word),
                           word, value ? value : "");
    word = end + (closing != 0);
  }
  return sl_arena_format(self->arena, "%s%s", done, word);
}

static bool read_line(reader *self, char *at, sl_error *error) {
  char *text = sl_arena_alloc(self->arena, strlen(at) + 1, 1);
  while (text && *(at = skip_to_word(self, at))) {
    *text = '\0';
    if (!(at = copy_word(at, text)))
      return sl_fail_at(error, self->text.name, self->text.line, "a quote is not closed");
    const char *expanded = expand(self, text, error);
    if (!expanded)
      return false;
    sl_list_word *word = *expanded ? sl_arena_alloc(self->arena, 1, sizeof *word) : NULL;
    if (!word)
      continue;
    *word = (sl_list_word){expanded, self->text.line, NULL};
    *self->end = word;
    self->end = &word->next;
  }
  return !self->arena->failed || sl_fail_memory(error);
}

bool sl_file_list_read(const char *path, sl_list_word **first, sl_words *variables,
                       sl_error *error) {
  reader self = {.arena = variables->arena, .variables = variables, .end = first};
  *first = NULL;
  bool ok = sl_text_open(&self.text, path, error);
  for (char *line; ok && (line = sl_text_line(&self.text));)
    ok = read_line(&self, line, error);
  sl_text_close(&self.text);
  return ok && (!self.comment_line ||
                sl_fail_at(error, path, self.comment_line, "this /* comment is not closed"));
}
