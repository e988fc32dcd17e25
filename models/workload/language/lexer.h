// Cuts a kernel file into lines of tokens, and pairs each block's first line with its `end`.
#pragma once

#include "models/workload/language/program.h"

typedef enum sl_token_kind {
  SL_TOKEN_END, // of the line
  SL_TOKEN_NAME,
  SL_TOKEN_NUMBER,
  SL_TOKEN_STRING, // `text` is without the quotes
  SL_TOKEN_SIGN,
} sl_token_kind;

typedef struct sl_token {
  sl_token_kind kind;
  const char *text;
  int64_t value; // of a number; of a name, a hash
} sl_token;

// A line that holds a statement.
typedef struct sl_source_line {
  const sl_token *tokens;
  const char *comment; // may be empty
  uint32_t number;
  uint32_t partner; // if it opens a block, the index of its `else` or `end`; else 0
  uint32_t copies;  // the accesses that have been compiled from it in this launch
} sl_source_line;

typedef struct sl_source {
  sl_source_line *lines;
  uint32_t count;
  const char *summary;
} sl_source;

// The result points into `arena` and into `text`.
bool sl_kernel_lex(sl_source *source, sl_text *text, sl_arena *arena, sl_error *error);

// The whole of `text` as a decimal or 0x number below 2^63, perhaps with KiB, MiB or GiB.
bool sl_kernel_number(const char *text, int64_t *value);

static inline bool sl_token_is(const sl_token *token, const char *text) {
  return token->kind != SL_TOKEN_STRING && token->text[0] == text[0] && !strcmp(token->text, text);
}

// The word that starts a statement, or "=" for an assignment.
static inline const char *sl_line_keyword(const sl_source_line *line) {
  return sl_token_is(&line->tokens[1], "=") || line->tokens[0].kind == SL_TOKEN_STRING
             ? "="
             : line->tokens[0].text;
}
