#include "models/workload/language/parser.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const sl_token end_token = {.kind = SL_TOKEN_END, .text = ""};

void sl_parser_fail(sl_parser *parser, const char *format, ...) {
  parser->token = &end_token;
  if (parser->failed)
    return;
  char cause[sizeof parser->error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  sl_error_set_at(parser->error, parser->program->file, parser->line ? parser->line->number : 0,
                  "%s", cause);
  parser->failed = true;
}

void sl_parser_fail_unknown(sl_parser *parser, const char *what, const sl_suggestion *suggestion) {
  if (suggestion->best)
    sl_parser_fail(parser, "unknown %s '%s'; did you mean '%s'?", what, suggestion->word,
                   suggestion->best);
  else
    sl_parser_fail(parser, "unknown %s '%s'", what, suggestion->word);
}

void sl_parser_fail_expected(sl_parser *parser, const char *what) {
  if (parser->token->kind == SL_TOKEN_END)
    sl_parser_fail(parser, "expected %s, but the line ends", what);
  else
    sl_parser_fail(parser, "expected %s, but found '%s'", what, parser->token->text);
}

void *sl_parser_take(sl_parser *parser, size_t count, size_t size) {
  void *memory = sl_arena_alloc(&parser->program->arena, count, size);
  if (!memory) {
    sl_parser_fail(parser, "out of memory");
    parser->error->status = SL_SYSTEM;
  }
  return memory;
}

const char *sl_parser_keep(sl_parser *parser, const char *text) {
  size_t size = strlen(text) + 1;
  char *copy = sl_parser_take(parser, size, 1);
  return copy ? memcpy(copy, text, size) : "";
}

const sl_token *sl_parser_next(sl_parser *parser) {
  if (++parser->words_read > SL_KERNEL_MAX_WORDS)
    sl_parser_fail(parser, "unrolled, the file is longer than %d words: use 'for' inside a launch",
                   SL_KERNEL_MAX_WORDS);
  return parser->token->kind == SL_TOKEN_END ? parser->token : parser->token++;
}

bool sl_parser_accept(sl_parser *parser, const char *text) {
  if (!sl_token_is(parser->token, text))
    return false;
  sl_parser_next(parser);
  return true;
}

void sl_parser_expect(sl_parser *parser, const char *text) {
  if (sl_parser_accept(parser, text))
    return;
  char quoted[32];
  snprintf(quoted, sizeof quoted, "'%s'", text);
  sl_parser_fail_expected(parser, quoted);
}

void sl_parser_expect_end(sl_parser *parser) {
  if (parser->token->kind != SL_TOKEN_END)
    sl_parser_fail_expected(parser, "the end of the line");
}

const sl_token *sl_parser_name(sl_parser *parser) {
  if (parser->token->kind != SL_TOKEN_NAME)
    sl_parser_fail_expected(parser, "a name");
  return sl_parser_next(parser);
}

unsigned sl_parser_choice(sl_parser *parser, const char *what, const char *const *words,
                          size_t count) {
  for (unsigned i = 0; i < count; i++)
    if (sl_parser_accept(parser, words[i]))
      return i;
  sl_error list = {0};
  for (size_t i = 0; i < count; i++)
    sl_error_append(&list, "%s%s%s", i ? ", " : what, i ? "" : " (", words[i]);
  sl_error_append(&list, ")");
  sl_parser_fail_expected(parser, list.message);
  return 0;
}

static bool has_name(const sl_symbol *symbol, const sl_token *name) {
  return symbol->name->value == name->value && !strcmp(symbol->name->text, name->text);
}

static sl_symbol *find_any(sl_parser *parser, const sl_token *name) {
  for (uint32_t i = parser->symbol_count; i--;)
    if (has_name(&parser->symbols[i], name))
      return &parser->symbols[i];
  return NULL;
}

sl_symbol *sl_symbol_find(sl_parser *parser, const sl_token *name, int64_t index) {
  for (uint32_t i = parser->symbol_count; i--;)
    if (parser->symbols[i].index == index && has_name(&parser->symbols[i], name))
      return &parser->symbols[i];
  return NULL;
}

sl_symbol *sl_symbol_read(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_symbol *symbol = find_any(parser, name);
  if (!symbol) {
    sl_suggestion suggestion = {.word = name->text};
    for (uint32_t i = 0; i < parser->symbol_count; i++)
      sl_suggestion_offer(&suggestion, parser->symbols[i].name->text);
    sl_offer_builtin_names(&suggestion);
    sl_parser_fail_unknown(parser, "name", &suggestion);
  } else if (symbol->index != SL_NO_INDEX) {
    int64_t index = sl_parse_name_index(parser);
    symbol = sl_symbol_find(parser, name, index);
    if (index == SL_NO_INDEX)
      sl_parser_fail(parser, "'%s' needs an index, as in %s[0]", name->text, name->text);
    else if (!symbol)
      sl_parser_fail(parser, "%s[%" PRId64 "] has not been set", name->text, index);
  }
  return parser->failed ? NULL : symbol;
}

void sl_symbol_define(sl_parser *parser, const sl_token *name, int64_t index, sl_symbol symbol) {
  const sl_symbol *other =
      index == SL_NO_INDEX ? find_any(parser, name) : sl_symbol_find(parser, name, SL_NO_INDEX);
  if (other)
    sl_parser_fail(parser, "'%s' is already defined, on line %u", name->text, other->line);
  if (sl_is_builtin_name(name))
    sl_parser_fail(parser, "'%s' is built in: choose another name", name->text);
  if (strchr(name->text, '.'))
    sl_parser_fail(parser, "'%s': a name has only letters, digits and '_'", name->text);
  if (parser->symbol_count == SL_KERNEL_MAX_NAMES)
    sl_parser_fail(parser, "at most %d names can be in scope", SL_KERNEL_MAX_NAMES);
  if (parser->failed)
    return;
  symbol.name = name;
  symbol.index = index;
  symbol.line = parser->line->number;
  symbol.depth = parser->code.depth;
  parser->symbols[parser->symbol_count++] = symbol;
}
