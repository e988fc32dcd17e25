// Expressions, with C's operators and precedence.
#include "models/workload/language/parser.h"

#include <inttypes.h>

static sl_value apply(sl_parser *parser, sl_step_kind kind, sl_value a, sl_value b) {
  return sl_value_apply(parser, kind, a, b, sl_constant(0));
}

static sl_value negate(sl_parser *parser, sl_value value) {
  return sl_value_multiply(parser, value, sl_constant(-1));
}

static sl_value extent(uint32_t size) {
  return (sl_value){.offset = size, .from_parameter = true};
}

// A thread's place in its block, or a block's in the grid, with x running fastest.
static sl_value linear_id(sl_parser *parser, sl_kernel_id first, const uint32_t *sizes) {
  sl_value id = sl_constant(0);
  for (unsigned axis = 3; axis--;)
    if (!axis || sizes[axis] > 1)
      id = sl_value_add(parser, sl_value_multiply(parser, id, extent(sizes[axis])),
                        sl_slot_value(sl_code_id(parser, first + axis)));
  return id;
}

enum { BLOCK_DIM = SL_IDS, GRID_DIM = BLOCK_DIM + 3, TID = GRID_DIM + 3, LANE, WARP, BUILTINS };

static const char *const builtin_names[BUILTINS] = {
    "threadIdx.x", "threadIdx.y", "threadIdx.z", "blockIdx.x", "blockIdx.y",
    "blockIdx.z",  "blockDim.x",  "blockDim.y",  "blockDim.z", "gridDim.x",
    "gridDim.y",   "gridDim.z",   "tid",         "lane",       "warp"};

static unsigned find_builtin(const sl_token *name) {
  unsigned which = 0;
  while (which < BUILTINS && !sl_token_is(name, builtin_names[which]))
    which++;
  return which;
}

bool sl_is_builtin_name(const sl_token *name) {
  return find_builtin(name) < BUILTINS;
}

void sl_offer_builtin_names(sl_suggestion *suggestion) {
  for (unsigned which = 0; which < BUILTINS; which++)
    sl_suggestion_offer(suggestion, builtin_names[which]);
}

static sl_value builtin(sl_parser *parser, unsigned which) {
  if (!parser->launch) {
    sl_parser_fail(parser, "'%s' has a value only inside a launch", builtin_names[which]);
    return sl_constant(0);
  }
  const sl_launch *launch = &parser->launch->command.launch;
  parser->shape_used = true;
  if (which < BLOCK_DIM)
    return sl_slot_value(sl_code_id(parser, which));
  if (which < TID)
    return extent(which < GRID_DIM ? launch->block[which - BLOCK_DIM]
                                   : launch->grid[which - GRID_DIM]);
  if (which != TID)
    return apply(parser, which == LANE ? SL_STEP_REMAINDER : SL_STEP_DIVIDE,
                 linear_id(parser, SL_ID_THREAD, launch->block), sl_constant(SL_WARP_LANES));
  sl_value first = sl_value_multiply(parser, linear_id(parser, SL_ID_BLOCK, launch->grid),
                                     extent(sl_launch_threads(launch)));
  return sl_value_add(parser, first, linear_id(parser, SL_ID_THREAD, launch->block));
}

static sl_value call(sl_parser *parser) {
  static const char *const names[] = {"min", "max", "divide_up", "random", "shuffle"};
  static const sl_step_kind kinds[] = {SL_STEP_MIN, SL_STEP_MAX, SL_STEP_DIVIDE, SL_STEP_RANDOM,
                                       SL_STEP_SHUFFLE};
  sl_step_kind kind = kinds[sl_parser_choice(parser, "a function", names, SL_COUNT(names))];
  sl_value arguments[3] = {0};
  for (int i = 0; i < (kind >= SL_STEP_RANDOM ? 3 : 2); i++) {
    sl_parser_expect(parser, i ? "," : "(");
    arguments[i] = sl_parse_expression(parser);
  }
  sl_parser_expect(parser, ")");
  if (kind == SL_STEP_DIVIDE)
    arguments[0] =
        sl_value_add(parser, arguments[0], sl_value_add(parser, arguments[1], sl_constant(-1)));
  return sl_value_apply(parser, kind, arguments[0], arguments[1], arguments[2]);
}

static sl_value length_of_array(sl_parser *parser) {
  sl_parser_expect(parser, "length");
  sl_parser_expect(parser, "(");
  const sl_symbol *symbol = sl_parse_array_name(parser);
  sl_parser_expect(parser, ")");
  return (sl_value){.offset = symbol ? (int64_t)sl_kernel_elements(symbol->array) : 0,
                    .from_parameter = true};
}

static sl_value named(sl_parser *parser) {
  if (sl_token_is(parser->token + 1, "("))
    return sl_token_is(parser->token, "length") ? length_of_array(parser) : call(parser);
  if (sl_is_builtin_name(parser->token))
    return builtin(parser, find_builtin(sl_parser_next(parser)));
  const sl_symbol *symbol = sl_symbol_read(parser);
  if (!symbol)
    return sl_constant(0);
  if (symbol->kind == SL_SYMBOL_ARRAY)
    sl_parser_fail(parser, "'%s' is an array: read it with 'load'", symbol->name->text);
  else if (symbol->kind >= SL_SYMBOL_DATA)
    sl_parser_fail(parser,
                   "the value of '%s' is not known: wait for it with 'after', combine it with "
                   "'compute', or give its buffer contents with 'holds'",
                   symbol->name->text);
  return symbol->value;
}

// Bounds the recursion of whatever `parse` reads.
static sl_value nested(sl_parser *parser, sl_value (*parse)(sl_parser *)) {
  if (parser->brackets > SL_KERNEL_MAX_DEPTH) {
    sl_parser_fail(parser, "an expression nests at most %d deep", SL_KERNEL_MAX_DEPTH);
    return sl_constant(0);
  }
  parser->brackets++;
  sl_value value = parse(parser);
  parser->brackets--;
  return parser->failed ? sl_constant(0) : value;
}

static sl_value unary(sl_parser *parser) {
  if (parser->token->kind == SL_TOKEN_NUMBER)
    return sl_constant(sl_parser_next(parser)->value);
  if (parser->token->kind == SL_TOKEN_NAME)
    return named(parser);
  if (sl_parser_accept(parser, "-"))
    return negate(parser, nested(parser, unary));
  if (sl_parser_accept(parser, "~"))
    return apply(parser, SL_STEP_XOR, nested(parser, unary), sl_constant(-1));
  if (sl_parser_accept(parser, "!"))
    return apply(parser, SL_STEP_EQUAL, nested(parser, unary), sl_constant(0));
  if (!sl_parser_accept(parser, "(")) {
    sl_parser_fail_expected(parser, "a number or a name");
    return sl_constant(0);
  }
  sl_value value = sl_parse_expression(parser);
  sl_parser_expect(parser, ")");
  return value;
}

typedef struct binary_operator {
  const char *sign;
  int precedence;
  sl_step_kind kind;
} binary_operator;

static const binary_operator operators[] = {
    {"||", 1, SL_STEP_EITHER},       {"&&", 2, SL_STEP_BOTH},        {"|", 3, SL_STEP_OR},
    {"^", 4, SL_STEP_XOR},           {"&", 5, SL_STEP_AND},          {"==", 6, SL_STEP_EQUAL},
    {"!=", 6, SL_STEP_NOT_EQUAL},    {"<", 7, SL_STEP_LESS},         {">", 7, SL_STEP_LESS},
    {"<=", 7, SL_STEP_LESS_EQUAL},   {">=", 7, SL_STEP_LESS_EQUAL},  {"<<", 8, SL_STEP_SHIFT_LEFT},
    {">>", 8, SL_STEP_SHIFT_RIGHT},  {"+", 9, SL_STEP_MULTIPLY_ADD}, {"-", 9, SL_STEP_MULTIPLY_ADD},
    {"*", 10, SL_STEP_MULTIPLY_ADD}, {"/", 10, SL_STEP_DIVIDE},      {"%", 10, SL_STEP_REMAINDER},
};

static sl_value combine(sl_parser *parser, const binary_operator *op, sl_value a, sl_value b) {
  if (op->sign[0] == '*')
    return sl_value_multiply(parser, a, b);
  if (op->kind == SL_STEP_MULTIPLY_ADD)
    return sl_value_add(parser, a, op->sign[0] == '-' ? negate(parser, b) : b);
  bool mirrored = op->sign[0] == '>' && op->kind != SL_STEP_SHIFT_RIGHT;
  return mirrored ? apply(parser, op->kind, b, a) : apply(parser, op->kind, a, b);
}

static sl_value binary(sl_parser *parser, int weakest) {
  sl_value value = unary(parser);
  for (;;) {
    const binary_operator *op = NULL;
    for (size_t i = 0; !op && i < SL_COUNT(operators); i++)
      if (operators[i].precedence >= weakest && sl_parser_accept(parser, operators[i].sign))
        op = &operators[i];
    if (!op)
      return value;
    value = combine(parser, op, value, binary(parser, op->precedence + 1));
  }
}

static sl_value conditional(sl_parser *parser) {
  sl_value condition = binary(parser, 1);
  if (!sl_parser_accept(parser, "?"))
    return condition;
  sl_value yes = sl_parse_expression(parser);
  sl_parser_expect(parser, ":");
  sl_value no = sl_parse_expression(parser);
  if (!condition.slot)
    return condition.offset ? yes : no;
  return sl_value_apply(parser, SL_STEP_SELECT, condition, yes, no);
}

sl_value sl_parse_expression(sl_parser *parser) {
  return nested(parser, conditional);
}

int64_t sl_parse_constant(sl_parser *parser, const char *what, int64_t least, int64_t most) {
  sl_value value = sl_parse_expression(parser);
  if (value.slot)
    sl_parser_fail(parser,
                   "%s must be a constant: made of numbers, parameters and 'unroll' indices", what);
  else if (value.offset < least && most == INT64_MAX)
    sl_parser_fail(parser, "%s is %" PRId64 ", but must be at least %" PRId64, what, value.offset,
                   least);
  else if (value.offset < least || value.offset > most)
    sl_parser_fail(parser, "%s is %" PRId64 ", but must be %" PRId64 " to %" PRId64, what,
                   value.offset, least, most);
  return parser->failed ? least : value.offset;
}

int64_t sl_parse_name_index(sl_parser *parser) {
  if (!sl_parser_accept(parser, "["))
    return SL_NO_INDEX;
  int64_t index = sl_parse_constant(parser, "the index of a name", 0, INT64_MAX);
  sl_parser_expect(parser, "]");
  return index;
}
