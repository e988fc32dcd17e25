// The statements that move and combine data: accesses, pointer chases and compute steps.
#include "models/workload/language/parser.h"

typedef struct target {
  const sl_token *name; // NULL if the result has none
  int64_t index;
} target;

// [NAME =] or [NAME[INDEX] =]
static target parse_target(sl_parser *parser) {
  const sl_token *token = parser->token;
  while (token->kind != SL_TOKEN_END && !sl_token_is(token, "="))
    token++;
  if (token->kind == SL_TOKEN_END)
    return (target){0};
  target result = {.name = sl_parser_name(parser)};
  result.index = sl_parse_name_index(parser);
  sl_parser_expect(parser, "=");
  return result;
}

// The slot for a result. A name that is set again gets a new one, so that it need not wait for its
// old value, unless it comes from outside a loop or condition and must be the same afterwards.
static uint32_t bind(sl_parser *parser, target result, sl_symbol_kind kind) {
  sl_symbol *old = result.name ? sl_symbol_find(parser, result.name, result.index) : NULL;
  bool same_block = old && old->depth == parser->code.depth;
  if (old && ((old->kind == SL_SYMBOL_VARIABLE && kind == SL_SYMBOL_LOADED) ||
              (old->kind == SL_SYMBOL_DATA && kind == SL_SYMBOL_DATA && !same_block)))
    return old->value.slot;
  sl_value value = sl_slot_value(sl_code_slot(parser));
  if (old && same_block && (old->kind == SL_SYMBOL_DATA || old->kind == SL_SYMBOL_LOADED)) {
    old->kind = kind;
    old->value = value;
  } else if (old) {
    sl_parser_fail(parser, "'%s', from line %u, cannot take this result: %s", old->name->text,
                   old->line,
                   kind == SL_SYMBOL_LOADED ? "declare it with 'var', or choose another name"
                                            : "choose another name");
  } else if (result.name) {
    sl_symbol_define(parser, result.name, result.index, (sl_symbol){.kind = kind, .value = value});
  }
  return value.slot;
}

// Something to wait for: data, a cursor or any number.
static sl_operand parse_input(sl_parser *parser) {
  const sl_token *start = parser->token;
  if (start->kind == SL_TOKEN_NAME && !sl_is_builtin_name(start) && !sl_token_is(start + 1, "(")) {
    const sl_symbol *symbol = sl_symbol_read(parser);
    if (!symbol)
      return (sl_operand){0};
    bool is_alone = parser->token->kind != SL_TOKEN_SIGN || strchr(",)", parser->token->text[0]);
    if (is_alone && (symbol->kind == SL_SYMBOL_DATA || symbol->kind == SL_SYMBOL_CURSOR))
      return (sl_operand){.slot = symbol->value.slot};
    parser->token = start;
  }
  return sl_value_operand(parser, sl_parse_expression(parser));
}

static void parse_inputs(sl_parser *parser, sl_step *step, unsigned first, const char *what) {
  unsigned next = first;
  do {
    if (next == SL_INST_SOURCES) {
      sl_parser_fail(parser, "%s takes at most %u values", what, SL_INST_SOURCES - first);
      return;
    }
    step->operands[next++] = parse_input(parser);
  } while (sl_parser_accept(parser, ","));
}

// ARRAY[INDEX]. The step has no array after a failure.
static sl_step parse_place(sl_parser *parser, sl_step_kind kind, sl_inst_kind inst) {
  const sl_symbol *symbol = sl_parse_array_name(parser);
  sl_step step = {.kind = kind, .repeats = 1};
  sl_inst_set_kind(&step.inst, inst);
  sl_parser_expect(parser, "[");
  sl_value index = sl_parse_expression(parser);
  sl_parser_expect(parser, "]");
  if (!symbol || parser->failed)
    return step;
  const sl_kernel_array *array = symbol->array;
  if (array->is_ring != (kind == SL_STEP_CURSOR))
    sl_parser_fail(parser,
                   array->is_ring ? "'%s' is a ring: walk it with 'cursor' and 'chase'"
                                  : "'%s' is not a ring",
                   symbol->name->text);
  else if (array->has_contents && kind != SL_STEP_LOAD)
    sl_parser_fail(parser, "'%s' has contents, so it can only be read", symbol->name->text);
  else if (array->space == SL_KERNEL_CONSTANT && kind != SL_STEP_LOAD)
    sl_parser_fail(parser, "'%s' is constant, so it can only be read", symbol->name->text);
  step.array = array;
  step.variant = (uint32_t)array->element_bytes;
  step.operands[0] =
      array->is_ring ? sl_value_operand(parser, index) : sl_value_address(parser, array, index);
  return step;
}

static void parse_width(sl_parser *parser, sl_step *step) {
  if (step->array->is_ring || (step->array->has_contents && !step->target))
    sl_parser_fail(parser, "'%s' is read one whole element at a time", step->array->name);
  step->variant = (uint32_t)sl_parse_constant(parser, "the width", 1, 16);
  if (!sl_is_power_of_two(step->variant))
    sl_parser_fail(parser, "the width must be 1, 2, 4, 8 or 16 bytes");
}

static unsigned parse_fetch(sl_parser *parser) {
  int64_t bytes = sl_parse_constant(parser, "the size of the fetch", 64, 256);
  if (!sl_is_power_of_two((uint64_t)bytes))
    sl_parser_fail(parser, "a fetch has 64, 128 or 256 bytes");
  return sl_index_bits((uint64_t)bytes / 32) * SL_INST_FETCH_64;
}

static void parse_options(sl_parser *parser, sl_step *step) {
  enum { WIDTH, AFTER, IF, BYPASS, FETCH, NO_ALLOCATE, EVICT_FIRST, EVICT_LAST, LAST_USE };
  static const char *const names[] = {"width",       "after",      "if",
                                      "bypass",      "fetch",      "no_allocate",
                                      "evict_first", "evict_last", "last_use"};
  static const uint16_t flags[] = {[BYPASS] = SL_INST_BYPASS_L1,
                                   [NO_ALLOCATE] = SL_INST_NO_ALLOCATE,
                                   [EVICT_FIRST] = SL_INST_EVICT_FIRST,
                                   [EVICT_LAST] = SL_INST_EVICT_LAST,
                                   [LAST_USE] = SL_INST_EVICT_FIRST};
  bool is_global = step->array->space == SL_KERNEL_GLOBAL;
  bool loads = is_global && step->inst.kind == SL_INST_LOAD;
  bool has_priority = (loads && !step->target) || (is_global && step->inst.kind == SL_INST_STORE);
  while (parser->token->kind != SL_TOKEN_END) {
    unsigned option = sl_parser_choice(parser, "an option", names, SL_COUNT(names));
    unsigned l1_flags = step->inst.flags & (SL_INST_BYPASS_L1 | SL_INST_PRIORITY_MASK);
    if (option == WIDTH) {
      parse_width(parser, step);
    } else if (option == AFTER) {
      parse_inputs(parser, step, 2, "'after'");
    } else if (option == IF) {
      if (step->is_guarded)
        sl_parser_fail(parser, "an access has one 'if': join the conditions with &&");
      step->guard = sl_value_predicate(parser, sl_parse_expression(parser));
      step->is_guarded = true;
    } else if (option == BYPASS && !loads && step->inst.kind != SL_INST_PREFETCH) {
      sl_parser_fail(parser, "only a load from a buffer can bypass L1");
    } else if (option == FETCH) {
      if (!loads || step->inst.flags & SL_INST_FETCH_MASK)
        sl_parser_fail(parser, "only a load from a buffer can have a 'fetch', and only one");
      sl_inst_add_flags(&step->inst, parse_fetch(parser));
    } else if (option != BYPASS && !has_priority) {
      sl_parser_fail(parser, "'%s' is for a plain load or store of a buffer", names[option]);
    } else if (l1_flags && l1_flags != flags[option]) {
      sl_parser_fail(parser, "'%s' contradicts an earlier option", names[option]);
    }
    sl_inst_add_flags(&step->inst, flags[option]);
  }
}

static void add_access(sl_parser *parser, sl_step step) {
  enum { PC_STEP = 16, COPIES = (1 << SL_KERNEL_PC_LINE_SHIFT) / PC_STEP };
  sl_kernel_space space = step.array->space;
  unsigned kind = step.inst.kind;
  if (sl_inst_is_atomic(step.inst) && space == SL_KERNEL_LOCAL)
    sl_parser_fail(parser, "local memory has no atomic operations");
  if (sl_inst_is_atomic(step.inst) && step.variant != 4 && step.variant != 8)
    sl_parser_fail(parser, "an atomic operation is 4 or 8 bytes wide, not %u", step.variant);
  if (space == SL_KERNEL_SHARED) {
    sl_shared_op op = (sl_shared_op)sl_min(kind - SL_INST_LOAD, SL_SHARED_ATOMIC);
    step.inst.kind = SL_INST_SHARED;
    sl_inst_add_flags(&step.inst, sl_shared_flags(op, step.variant));
  } else if (space != SL_KERNEL_GLOBAL) {
    sl_inst_set_kind(&step.inst, space == SL_KERNEL_CONSTANT ? SL_INST_CONSTANT : kind);
    sl_inst_add_flags(&step.inst, SL_INST_LOCAL);
  }
  step.inst.argument = (uint8_t)step.variant;
  step.pc =
      parser->line->number << SL_KERNEL_PC_LINE_SHIFT | parser->line->copies++ % COPIES * PC_STEP;
  sl_code_append(parser, step);
  parser->code.after_load |= kind == SL_INST_LOAD && space == SL_KERNEL_GLOBAL && step.result;
}

// [RESULT =] ARRAY[INDEX] OPTIONS
static void parse_read(sl_parser *parser, sl_step_kind kind, sl_inst_kind inst) {
  target result = parse_target(parser);
  sl_step step = parse_place(parser, kind, inst);
  if (!step.array)
    return;
  if (kind == SL_STEP_ATOMIC && sl_parser_accept(parser, ","))
    step.operands[1] = parse_input(parser);
  parse_options(parser, &step);
  step.result = bind(parser, result, step.array->has_contents ? SL_SYMBOL_LOADED : SL_SYMBOL_DATA);
  step.clears_result =
      step.is_guarded && step.array->has_contents && !parser->code.slots[step.result].changes;
  add_access(parser, step);
}

// ARRAY[INDEX] [= VALUE] OPTIONS
static void parse_write(sl_parser *parser, sl_step_kind kind, sl_inst_kind inst) {
  sl_step step = parse_place(parser, kind, inst);
  if (!step.array)
    return;
  if (sl_parser_accept(parser, kind == SL_STEP_STORE ? "=" : ","))
    step.operands[1] = parse_input(parser);
  parse_options(parser, &step);
  add_access(parser, step);
}

void sl_parse_load(sl_parser *parser) {
  parse_read(parser, SL_STEP_LOAD, SL_INST_LOAD);
}

void sl_parse_atomic(sl_parser *parser) {
  parse_read(parser, SL_STEP_ATOMIC, SL_INST_ATOMIC);
}

void sl_parse_store(sl_parser *parser) {
  parse_write(parser, SL_STEP_STORE, SL_INST_STORE);
}

void sl_parse_reduce(sl_parser *parser) {
  parse_write(parser, SL_STEP_REDUCE, SL_INST_REDUCTION);
}

// SHARED[INDEX] = BUFFER[INDEX] OPTIONS
void sl_parse_async(sl_parser *parser) {
  sl_step to = parse_place(parser, SL_STEP_STORE, SL_INST_STORE);
  sl_parser_expect(parser, "=");
  sl_step step = parse_place(parser, SL_STEP_LOAD, SL_INST_LOAD);
  if (!to.array || !step.array)
    return;
  if (to.array->space != SL_KERNEL_SHARED || step.array->space != SL_KERNEL_GLOBAL)
    sl_parser_fail(parser, "'async' copies from a buffer to a shared array");
  step.target = to.array;
  step.operands[1] = to.operands[0];
  step.inst.flags = SL_INST_ASYNC;
  parse_options(parser, &step);
  if (step.variant < (step.inst.flags & SL_INST_BYPASS_L1 ? 16 : 4))
    sl_parser_fail(parser, "an asynchronous copy is 4, 8 or 16 bytes wide, and 16 to bypass L1");
  add_access(parser, step);
}

// BUFFER[INDEX] OPTIONS
static void parse_cache_control(sl_parser *parser, sl_inst_kind kind) {
  sl_step step = parse_place(parser, SL_STEP_LOAD, kind);
  if (!step.array)
    return;
  if (step.array->space != SL_KERNEL_GLOBAL)
    sl_parser_fail(parser, "'%s' is not a buffer", step.array->name);
  if (kind == SL_INST_DISCARD && step.array->has_contents)
    sl_parser_fail(parser, "'%s' has contents, so it can only be read", step.array->name);
  parse_options(parser, &step);
  add_access(parser, step);
}

void sl_parse_prefetch(sl_parser *parser) {
  parse_cache_control(parser, SL_INST_PREFETCH);
}

void sl_parse_discard(sl_parser *parser) {
  parse_cache_control(parser, SL_INST_DISCARD);
}

void sl_parse_cursor(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_parser_expect(parser, "=");
  sl_step step = parse_place(parser, SL_STEP_CURSOR, SL_INST_ALU);
  step.result = sl_code_slot(parser);
  sl_code_append(parser, step);
  sl_symbol cursor = {
      .kind = SL_SYMBOL_CURSOR, .value = sl_slot_value(step.result), .array = step.array};
  sl_symbol_define(parser, name, SL_NO_INDEX, cursor);
}

void sl_parse_chase(sl_parser *parser) {
  const sl_symbol *cursor = sl_symbol_read(parser);
  if (cursor && cursor->kind != SL_SYMBOL_CURSOR)
    sl_parser_fail(parser, "'%s' is not a cursor: make one with 'cursor NAME = RING[0]'",
                   cursor->name->text);
  if (!cursor || parser->failed)
    return;
  sl_step step = {.kind = SL_STEP_CHASE,
                  .variant = sizeof(uint64_t),
                  .result = cursor->value.slot,
                  .operands = {{.slot = cursor->value.slot}},
                  .array = cursor->array,
                  .inst.kind = SL_INST_LOAD,
                  .repeats = 1};
  parse_options(parser, &step);
  add_access(parser, step);
}

// [RESULT =] UNIT(INPUTS) [times COUNT [independent]]
void sl_parse_compute(sl_parser *parser) {
  static const char *const names[] = {"int", "imad", "fp16", "fp32", "fp64",
                                      "sfu", "shfl", "bf16", "mma"};
  static const uint8_t kinds[SL_COUNT(names)] = {SL_INST_INTEGER, SL_INST_MULTIPLY, SL_INST_HALF,
                                                 SL_INST_FLOAT,   SL_INST_DOUBLE,   SL_INST_SLOW,
                                                 SL_INST_SPECIAL, SL_INST_HALF,     SL_INST_TENSOR};
  target result = parse_target(parser);
  sl_step step = {.kind = SL_STEP_COMPUTE, .repeats = 1};
  step.variant = sl_parser_choice(parser, "a unit", names, SL_COUNT(names));
  sl_inst_set_kind(&step.inst, kinds[step.variant]);
  step.inst.argument = step.variant == SL_UNIT_MMA ? SL_MMA_UNITS - 1 : 0;
  sl_parser_expect(parser, "(");
  if (!sl_token_is(parser->token, ")"))
    parse_inputs(parser, &step, 0, "'compute'");
  sl_parser_expect(parser, ")");
  if (sl_parser_accept(parser, "times")) {
    step.repeats = (uint32_t)sl_parse_constant(parser, "the count", 1, SL_KERNEL_MAX_REPEATS);
    step.is_independent = sl_parser_accept(parser, "independent");
  }
  step.result = bind(parser, result, SL_SYMBOL_DATA);
  sl_code_append(parser, step);
}
