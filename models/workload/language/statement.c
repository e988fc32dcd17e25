// The table of statements, and those for names and control flow.
#include "models/workload/language/arithmetic.h"
#include "models/workload/language/parser.h"

void sl_parse_block(sl_parser *parser, sl_source_line *opener, bool keep_results) {
  uint32_t kept = parser->symbol_count;
  parser->blocks++;
  sl_parse_lines(parser, (uint32_t)(opener - parser->source.lines) + 1, opener->partner);
  parser->blocks--;
  parser->line = opener;
  for (uint32_t i = kept; keep_results && i < parser->symbol_count; i++)
    if (parser->symbols[i].kind == SL_SYMBOL_DATA || parser->symbols[i].kind == SL_SYMBOL_LOADED)
      parser->symbols[kept++] = parser->symbols[i];
  parser->symbol_count = kept;
}

// A block that only some lanes run, or that runs many times: its results end with it.
static void parse_branch(sl_parser *parser, sl_source_line *opener) {
  uint32_t known = parser->code.known_count;
  parser->code.depth++;
  sl_parse_block(parser, opener, false);
  parser->code.depth--;
  parser->code.known_count = known;
}

static void forget(sl_parser *parser, uint32_t symbol) {
  if (parser->failed)
    return;
  memmove(&parser->symbols[symbol], &parser->symbols[symbol + 1],
          (--parser->symbol_count - symbol) * sizeof(sl_symbol));
}

static sl_step branch(sl_step_kind kind, sl_operand condition) {
  return (sl_step){
      .kind = kind, .operands = {condition}, .inst.kind = SL_INST_BRANCH, .repeats = 1};
}

static void parse_if(sl_parser *parser) {
  sl_source_line *opener = parser->line, *other = &parser->source.lines[opener->partner];
  sl_value condition = sl_parse_expression(parser);
  sl_parser_expect_end(parser);
  if (!condition.slot) {
    if (condition.offset || other->partner)
      sl_parse_block(parser, condition.offset ? opener : other, true);
    return;
  }
  sl_code_append(parser, branch(SL_STEP_IF, sl_value_predicate(parser, condition)));
  parse_branch(parser, opener);
  if (other->partner) {
    sl_code_append(parser, branch(SL_STEP_ELSE, (sl_operand){0}));
    parse_branch(parser, other);
  }
  sl_code_append(parser, (sl_step){.kind = SL_STEP_END_IF});
}

typedef struct range {
  const sl_token *name;
  sl_value first, end, step;
  bool is_constant;
  uint64_t trips; // if it is constant
} range;

static range parse_range(sl_parser *parser) {
  range loop = {.name = sl_parser_name(parser)};
  sl_parser_expect(parser, "in");
  loop.first = sl_parse_expression(parser);
  sl_parser_expect(parser, "..");
  loop.end = sl_parse_expression(parser);
  loop.step = sl_parser_accept(parser, "step") ? sl_parse_expression(parser) : sl_constant(1);
  sl_parser_expect_end(parser);
  if (!loop.step.slot && loop.step.offset < 1)
    sl_parser_fail(parser, "the step of a loop must be at least 1");
  loop.is_constant = !loop.first.slot && !loop.end.slot && !loop.step.slot;
  if (loop.is_constant && !parser->failed)
    loop.trips = sl_kernel_trips(loop.first.offset, loop.end.offset, loop.step.offset);
  return loop;
}

static void unroll(sl_parser *parser, range loop) {
  if (!loop.is_constant)
    sl_parser_fail(parser, "'unroll' needs constant bounds: use 'for'");
  if (loop.trips > SL_KERNEL_MAX_STEPS)
    sl_parser_fail(parser, "a loop that is unrolled has at most %d trips", SL_KERNEL_MAX_STEPS);
  for (uint64_t trip = 0; trip < loop.trips && !parser->failed; trip++) {
    uint32_t symbol = parser->symbol_count;
    int64_t index = (int64_t)((uint64_t)loop.first.offset + trip * (uint64_t)loop.step.offset);
    sl_symbol_define(parser, loop.name, SL_NO_INDEX, (sl_symbol){.value = sl_constant(index)});
    sl_parse_block(parser, parser->line, true);
    sl_parser_next(parser); // an empty body counts towards the limit too
    forget(parser, symbol);
  }
}

static void parse_unroll(sl_parser *parser) {
  unroll(parser, parse_range(parser));
}

static void parse_for(sl_parser *parser) {
  range loop = parse_range(parser);
  if (!parser->launch || (loop.is_constant && loop.trips <= 1)) {
    unroll(parser, loop);
    return;
  }
  uint32_t counter = sl_code_slot(parser), symbol = parser->symbol_count;
  sl_step step = {.kind = SL_STEP_LOOP, .operands = {{.slot = counter}}, .trips = loop.trips};
  step.operands[1] = sl_value_operand(parser, sl_value_snapshot(parser, loop.end));
  step.operands[2] = sl_value_operand(parser, sl_value_snapshot(parser, loop.step));
  sl_value_assign(parser, counter, loop.first);
  sl_code_append(parser, step);
  sl_symbol_define(parser, loop.name, SL_NO_INDEX, (sl_symbol){.value = sl_slot_value(counter)});
  parse_branch(parser, parser->line);
  forget(parser, symbol);
  step.kind = SL_STEP_END_LOOP;
  step.result = counter;
  sl_code_append(parser, step);
}

static void parse_exit(sl_parser *parser) {
  sl_value condition =
      sl_parser_accept(parser, "if") ? sl_parse_expression(parser) : sl_constant(1);
  if (condition.slot || condition.offset)
    sl_code_append(parser, branch(SL_STEP_EXIT, sl_value_predicate(parser, condition)));
}

static void parse_let(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_parser_expect(parser, "=");
  sl_value value = sl_value_snapshot(parser, sl_parse_expression(parser));
  sl_symbol_define(parser, name, SL_NO_INDEX, (sl_symbol){.value = value});
}

static void parse_var(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_parser_expect(parser, "=");
  sl_value value = sl_parse_expression(parser);
  uint32_t slot = sl_code_slot(parser);
  parser->code.slots[slot].changes = slot != 0;
  sl_value_assign(parser, slot, value);
  sl_symbol_define(parser, name, SL_NO_INDEX,
                   (sl_symbol){.kind = SL_SYMBOL_VARIABLE, .value = sl_slot_value(slot)});
}

static void parse_assignment(sl_parser *parser) {
  const sl_symbol *symbol = sl_symbol_read(parser);
  if (!symbol)
    return;
  if (symbol->kind != SL_SYMBOL_VARIABLE)
    sl_parser_fail(parser, "'%s' cannot be assigned to: only a 'var' inside a launch can",
                   symbol->name->text);
  sl_parser_expect(parser, "=");
  sl_value_assign(parser, symbol->value.slot, sl_parse_expression(parser));
}

static void parse_gap(sl_parser *parser) {
  sl_value cycles = sl_parse_expression(parser);
  if (!cycles.slot && (cycles.offset < 0 || cycles.offset > SL_KERNEL_MAX_GAP_CYCLES))
    sl_parser_fail(parser, "a gap has 0 to %d cycles", SL_KERNEL_MAX_GAP_CYCLES);
  if (cycles.slot || cycles.offset)
    sl_code_append(parser, (sl_step){.kind = SL_STEP_GAP,
                                     .operands = {sl_value_operand(parser, cycles)},
                                     .inst.kind = SL_INST_GAP,
                                     .repeats = 1});
}

static void parse_barrier(sl_parser *parser) {
  sl_code_append(parser,
                 (sl_step){.kind = SL_STEP_BARRIER, .inst.kind = SL_INST_BARRIER, .repeats = 1});
}

static void parse_fence(sl_parser *parser) {
  static const char *const scopes[] = {"block", "gpu", "system"};
  unsigned scope = parser->token->kind == SL_TOKEN_END
                       ? SL_FENCE_GPU
                       : sl_parser_choice(parser, "a scope", scopes, SL_COUNT(scopes));
  sl_code_append(parser, (sl_step){.kind = SL_STEP_FENCE,
                                   .inst = {.kind = SL_INST_FENCE, .argument = (uint8_t)scope},
                                   .repeats = 1});
}

static void parse_commit(sl_parser *parser) {
  sl_code_append(parser,
                 (sl_step){.kind = SL_STEP_GROUP, .inst.kind = SL_INST_ASYNC_COMMIT, .repeats = 1});
}

// A bare `wait` first closes the open group, as cp.async.wait_all does.
static void parse_wait(sl_parser *parser) {
  enum { MAX_GROUPS = 15 };
  sl_step step = {.kind = SL_STEP_GROUP, .inst.kind = SL_INST_ASYNC_WAIT, .repeats = 1};
  if (parser->token->kind == SL_TOKEN_END)
    parse_commit(parser);
  else
    step.inst.argument = (uint8_t)sl_parse_constant(parser, "the number of groups", 0, MAX_GROUPS);
  sl_code_append(parser, step);
}

typedef enum place { ANYWHERE, TOP, HOST, LAUNCH } place;

typedef struct statement {
  const char *keyword;
  place place;
  void (*parse)(sl_parser *parser);
} statement;

static const statement statements[] = {
    {"=", ANYWHERE, parse_assignment},
    {"let", ANYWHERE, parse_let},
    {"if", ANYWHERE, parse_if},
    {"for", ANYWHERE, parse_for},
    {"unroll", ANYWHERE, parse_unroll},
    {"require", ANYWHERE, sl_parse_require},
    {"param", TOP, sl_parse_param},
    {"buffer", TOP, sl_parse_buffer},
    {"ring", TOP, sl_parse_ring},
    {"copy", HOST, sl_parse_copy},
    {"flush", HOST, sl_parse_flush},
    {"invalidate", HOST, sl_parse_invalidate},
    {"swap", HOST, sl_parse_swap},
    {"launch", HOST, sl_parse_launch},
    {"grid", LAUNCH, sl_parse_grid},
    {"block", LAUNCH, sl_parse_block_shape},
    {"registers", LAUNCH, sl_parse_registers},
    {"shared", LAUNCH, sl_parse_shared},
    {"local", LAUNCH, sl_parse_local},
    {"constant", ANYWHERE, sl_parse_constant_array},
    {"var", LAUNCH, parse_var},
    {"load", LAUNCH, sl_parse_load},
    {"store", LAUNCH, sl_parse_store},
    {"atomic", LAUNCH, sl_parse_atomic},
    {"reduce", LAUNCH, sl_parse_reduce},
    {"async", LAUNCH, sl_parse_async},
    {"commit", LAUNCH, parse_commit},
    {"wait", LAUNCH, parse_wait},
    {"prefetch", LAUNCH, sl_parse_prefetch},
    {"discard", LAUNCH, sl_parse_discard},
    {"cursor", LAUNCH, sl_parse_cursor},
    {"chase", LAUNCH, sl_parse_chase},
    {"compute", LAUNCH, sl_parse_compute},
    {"gap", LAUNCH, parse_gap},
    {"barrier", LAUNCH, parse_barrier},
    {"fence", LAUNCH, parse_fence},
    {"exit", LAUNCH, parse_exit},
};

static const statement *find_statement(sl_parser *parser, const char *keyword) {
  for (size_t i = 0; i < SL_COUNT(statements); i++)
    if (!strcmp(keyword, statements[i].keyword))
      return &statements[i];
  sl_suggestion suggestion = {.word = keyword};
  for (size_t i = 1; i < SL_COUNT(statements); i++)
    sl_suggestion_offer(&suggestion, statements[i].keyword);
  sl_parser_fail_unknown(parser, "statement", &suggestion);
  return NULL;
}

static void parse_statement(sl_parser *parser) {
  const statement *found = find_statement(parser, sl_line_keyword(parser->line));
  if (!found)
    return;
  if (found->place == LAUNCH && !parser->launch)
    sl_parser_fail(parser, "'%s' belongs between 'launch NAME' and its 'end'", found->keyword);
  else if (found->place == HOST && parser->launch)
    sl_parser_fail(parser, "'%s' belongs outside a launch", found->keyword);
  else if (found->place == TOP && parser->blocks)
    sl_parser_fail(parser, "'%s' belongs outside every block", found->keyword);
  if (parser->failed)
    return;
  bool may_load = found->parse == sl_parse_load || parser->line->partner;
  if (parser->code.after_load && !may_load)
    sl_code_stop_hoisting(parser);
  if (found->parse != parse_assignment)
    sl_parser_next(parser);
  found->parse(parser);
  sl_parser_expect_end(parser);
}

void sl_parse_lines(sl_parser *parser, uint32_t first, uint32_t end) {
  sl_source_line *lines = parser->source.lines;
  for (uint32_t i = first; i < end && !parser->failed; i++) {
    parser->line = &lines[i];
    parser->token = lines[i].tokens;
    parse_statement(parser);
    while (lines[i].partner)
      i = lines[i].partner;
  }
}
