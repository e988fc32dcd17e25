#include "models/workload/language/lexer.h"

typedef struct lexer_state {
  sl_source *source;
  sl_text *text;
  sl_error *error;
  sl_token *next_token;
  char *next_text;
  uint32_t open[SL_KERNEL_MAX_DEPTH], depth; // the lines whose blocks have not ended
} lexer_state;

#define fail(lexer, ...)                                                                           \
  sl_fail_at((lexer)->error, (lexer)->text->name, (lexer)->text->line, __VA_ARGS__)

bool sl_kernel_number(const char *text, int64_t *value) {
  static const char units[][4] = {"KiB", "MiB", "GiB"};
  char digits[32];
  size_t length = strlen(text);
  unsigned shift = 0;
  for (unsigned i = 0; i < SL_COUNT(units); i++)
    if (length > 3 && !strcmp(text + length - 3, units[i]))
      shift = 10 * (i + 1);
  length -= shift ? 3 : 0;
  if (length >= sizeof digits)
    return false;
  memcpy(digits, text, length);
  digits[length] = '\0';
  uint64_t number;
  if (!sl_parse_u64(digits, &number) || number > (uint64_t)INT64_MAX >> shift)
    return false;
  *value = (int64_t)(number << shift);
  return true;
}

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// A single point belongs to a word, as in threadIdx.x; two make a range.
static size_t word_length(const char *at) {
  size_t length = 0;
  while (is_letter(at[length]) || is_digit(at[length]) ||
         (at[length] == '.' && at[length + 1] != '.'))
    length++;
  return length;
}

static size_t sign_length(const char *at) {
  static const char pairs[][3] = {"..", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  for (size_t i = 0; i < SL_COUNT(pairs); i++)
    if (at[0] == pairs[i][0] && at[1] == pairs[i][1])
      return 2;
  return strchr("+-*/%&|^~!<>=?:,()[]", at[0]) ? 1 : 0;
}

static sl_token *add_token(lexer_state *lexer, sl_token_kind kind, const char *text,
                           size_t length) {
  sl_token *token = lexer->next_token++;
  *token = (sl_token){.kind = kind, .text = memcpy(lexer->next_text, text, length)};
  lexer->next_text += length + 1;
  for (size_t i = 0; kind == SL_TOKEN_NAME && i < length; i++)
    token->value = (int64_t)(sl_mix((uint64_t)token->value + (unsigned char)text[i]) >> 1);
  return token;
}

static bool read_token(lexer_state *lexer, char **position) {
  enum { LONGEST_WORD = 64 };
  char *at = *position;
  size_t length;
  if (*at == '"') {
    length = strcspn(at + 1, "\"");
    if (!at[length + 1])
      return fail(lexer, "the message has no closing quote");
    add_token(lexer, SL_TOKEN_STRING, at + 1, length);
    length += 2;
  } else if (is_letter(*at) || is_digit(*at)) {
    length = word_length(at);
    if (length > LONGEST_WORD)
      return fail(lexer, "a name or number has at most %d characters", LONGEST_WORD);
    sl_token *token = add_token(lexer, is_digit(*at) ? SL_TOKEN_NUMBER : SL_TOKEN_NAME, at, length);
    if (is_digit(*at) && !sl_kernel_number(token->text, &token->value))
      return fail(lexer, "'%s' is not a whole number below 2^63, such as 12, 0x80 or 4MiB",
                  token->text);
  } else if ((length = sign_length(at)) > 0) {
    add_token(lexer, SL_TOKEN_SIGN, at, length);
  } else if (*at > ' ' && *at <= '~') {
    return fail(lexer, "unexpected '%c'%s", *at,
                strchr("{};", *at) ? ": a statement ends with its line, and a block with 'end'"
                                   : "");
  } else {
    return fail(lexer,
                "unexpected byte 0x%02X: outside comments, use plain ASCII letters, "
                "quotes and signs",
                (unsigned char)*at);
  }
  *position = at + length;
  return true;
}

static bool pair_blocks(lexer_state *lexer, uint32_t index) {
  static const char *const openers[] = {"launch", "for", "unroll", "if", "else"};
  sl_source_line *lines = lexer->source->lines;
  const char *word = sl_line_keyword(&lines[index]);
  bool is_else = !strcmp(word, "else");
  if (is_else || !strcmp(word, "end")) {
    sl_source_line *opener = lexer->depth ? &lines[lexer->open[--lexer->depth]] : NULL;
    if (!opener || (is_else && strcmp(sl_line_keyword(opener), "if") != 0))
      return fail(lexer, is_else ? "this 'else' has no 'if'" : "this 'end' has no block to close");
    if (lines[index].tokens[1].kind != SL_TOKEN_END)
      return fail(lexer, "'%s' stands alone on its line", word);
    opener->partner = index;
  }
  for (size_t i = 0; i < SL_COUNT(openers); i++) {
    if (strcmp(word, openers[i]) != 0)
      continue;
    if (lexer->depth == SL_KERNEL_MAX_DEPTH)
      return fail(lexer, "blocks nest at most %d deep", SL_KERNEL_MAX_DEPTH);
    lexer->open[lexer->depth++] = index;
  }
  return true;
}

// This comes before the rest is read, which a later format may spell in other ways.
static bool check_format(lexer_state *lexer, const sl_token *tokens) {
  if (lexer->source->count)
    return fail(lexer, "'format' must be the first statement");
  if (!sl_check_format(tokens[1].text, lexer->error))
    return fail(lexer, "%s", lexer->error->message);
  return tokens[2].kind == SL_TOKEN_END || fail(lexer, "'format 1' stands alone on its line");
}

static bool read_line(lexer_state *lexer, char *at) {
  sl_source *source = lexer->source;
  if (lexer->text->line > SL_KERNEL_MAX_LINES)
    return fail(lexer, "a kernel file has at most %d lines", SL_KERNEL_MAX_LINES);
  sl_source_line line = {.tokens = lexer->next_token, .number = (uint32_t)lexer->text->line};
  for (at = sl_trim(at); *at && *at != '#';) {
    if (*at == ' ' || *at == '\t')
      at++;
    else if (!strncmp(at, "\xC2\xA0", 2)) // a no-break space
      at += 2;
    else if (!strncmp(at, "//", 2))
      return fail(lexer, "a comment starts with '#', and division is '/'");
    else if (!read_token(lexer, &at))
      return false;
  }
  line.comment = sl_trim(at + (*at == '#'));
  if (line.tokens == lexer->next_token) {
    if (line.number == 1)
      source->summary = line.comment;
    return true;
  }
  *lexer->next_token++ = (sl_token){.kind = SL_TOKEN_END, .text = ""};
  if (!strcmp(sl_line_keyword(&line), "format"))
    return check_format(lexer, line.tokens);
  source->lines[source->count] = line;
  return pair_blocks(lexer, source->count++);
}

bool sl_kernel_lex(sl_source *source, sl_text *text, sl_arena *arena, sl_error *error) {
  size_t size = strlen(text->next);
  if (size > SL_KERNEL_MAX_BYTES)
    return sl_fail_at(error, text->name, 0, "a kernel file has at most %d MiB",
                      SL_KERNEL_MAX_BYTES >> 20);
  // Every token takes a byte of the text, and so does every end of a line but the last.
  *source = (sl_source){.lines = sl_arena_alloc(arena, size / 2 + 1, sizeof(sl_source_line)),
                        .summary = ""};
  lexer_state lexer = {.source = source,
                       .text = text,
                       .error = error,
                       .next_token = sl_arena_alloc(arena, size + 1, sizeof(sl_token)),
                       .next_text = sl_arena_alloc(arena, size + 1, 2)};
  if (arena->failed)
    return sl_fail_memory(error);
  for (char *line; (line = sl_text_line(text));)
    if (!read_line(&lexer, line))
      return false;
  if (!lexer.depth)
    return true;
  const sl_source_line *opener = &source->lines[lexer.open[lexer.depth - 1]];
  return sl_fail_at(error, text->name, opener->number, "this '%s' has no 'end'",
                    sl_line_keyword(opener));
}
