// A file as a whole: its parameters, its host commands and the shape of each launch.
#include "models/workload/language/parser.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t parse_any_constant(sl_parser *parser, const char *what) {
  return sl_parse_constant(parser, what, INT64_MIN, INT64_MAX);
}

// `vary A, B, C` or `vary FIRST to LAST [step N]`, or a list of both.
static void parse_vary(sl_parser *parser, sl_kernel_parameter *parameter) {
  int64_t *values = sl_parser_take(parser, SL_KERNEL_MAX_VARY_VALUES, sizeof *values);
  parameter->values = values;
  do {
    int64_t first = parse_any_constant(parser, "a value"), last = first, step = 1;
    if (sl_parser_accept(parser, "to")) {
      last = sl_parse_constant(parser, "the end of the range", first, INT64_MAX);
      if (sl_parser_accept(parser, "step"))
        step = sl_parse_constant(parser, "the step", 1, INT64_MAX);
    }
    uint64_t more = ((uint64_t)last - (uint64_t)first) / (uint64_t)step;
    if (more >= SL_KERNEL_MAX_VARY_VALUES - parameter->value_count)
      sl_parser_fail(parser, "'vary' names at most %d values: use a larger 'step'",
                     SL_KERNEL_MAX_VARY_VALUES);
    for (uint64_t i = 0; i <= more && values && !parser->failed; i++)
      values[parameter->value_count++] = (int64_t)((uint64_t)first + i * (uint64_t)step);
  } while (sl_parser_accept(parser, ","));
}

static void apply_define(sl_parser *parser, const sl_define *define, int64_t *value) {
  bool negative = define->value[0] == '-';
  if (!sl_kernel_number(define->value + negative, value))
    sl_parser_fail(parser,
                   "%s cannot be '%.100s'; it takes a whole number, such as 12, 0x80 or 4MiB",
                   define->name, define->value);
  else if (negative)
    *value = -*value;
}

void sl_parse_param(sl_parser *parser) {
  const sl_token *name = sl_parser_name(parser);
  sl_kernel_parameter parameter = {.name = sl_parser_keep(parser, name->text),
                                   .meaning = sl_parser_keep(parser, parser->line->comment)};
  sl_parser_expect(parser, "=");
  parameter.value = parse_any_constant(parser, "the default");
  for (size_t i = 0; i < parser->define_count; i++)
    if (!strcmp(parser->defines[i].name, name->text))
      apply_define(parser, &parser->defines[i], &parameter.value);
  if (sl_parser_accept(parser, "vary"))
    parse_vary(parser, &parameter);
  sl_symbol_define(parser, name, SL_NO_INDEX,
                   (sl_symbol){.value = {.offset = parameter.value, .from_parameter = true}});
  if (!parser->failed)
    parser->program->parameters[parser->program->parameter_count++] = parameter;
}

static bool line_names(const sl_source_line *line, const char *name) {
  for (const sl_token *token = line->tokens; token->kind != SL_TOKEN_END; token++)
    if (sl_token_is(token, name))
      return true;
  return false;
}

void sl_parse_require(sl_parser *parser) {
  bool holds = parse_any_constant(parser, "a requirement") != 0;
  sl_parser_expect(parser, ",");
  if (parser->token->kind != SL_TOKEN_STRING)
    sl_parser_fail_expected(parser, "a message in quotes");
  const char *message = sl_parser_next(parser)->text;
  if (holds || parser->failed)
    return;
  sl_parser_fail(parser, "%s", message);
  bool any = false;
  for (size_t i = 0; i < parser->program->parameter_count; i++) {
    const sl_kernel_parameter *parameter = &parser->program->parameters[i];
    if (!line_names(parser->line, parameter->name))
      continue;
    sl_error_append(parser->error, "%s%s = %" PRId64, any ? ", " : " (here ", parameter->name,
                    parameter->value);
    any = true;
  }
  if (any)
    sl_error_append(parser->error, ")");
}

void sl_add_command(sl_parser *parser, sl_kernel_command command) {
  sl_kernel_program *program = parser->program;
  if (program->command_count == SL_KERNEL_MAX_COMMANDS)
    sl_parser_fail(parser, "a file has at most %d launches and other host commands",
                   SL_KERNEL_MAX_COMMANDS);
  command.line = parser->line->number;
  if (!parser->failed)
    program->commands[program->command_count++] = command;
}

// NAME or NAME[FIRST..END]
static void parse_ranged_command(sl_parser *parser, sl_command_kind kind) {
  const sl_symbol *symbol = sl_parse_array_name(parser);
  if (!symbol)
    return;
  const sl_kernel_array *buffer = symbol->array;
  int64_t first = 0, end = (int64_t)sl_kernel_elements(buffer);
  if (sl_parser_accept(parser, "[")) {
    first = sl_parse_constant(parser, "the start of the range", 0, end - 1);
    sl_parser_expect(parser, "..");
    end = sl_parse_constant(parser, "the end of the range", first + 1, end);
    sl_parser_expect(parser, "]");
  }
  sl_command command = {.kind = kind,
                        .address = buffer->address + (uint64_t)first * buffer->element_bytes,
                        .bytes = (uint64_t)(end - first) * buffer->element_bytes};
  sl_add_command(parser, (sl_kernel_command){.command = command, .buffer = buffer});
}

void sl_parse_copy(sl_parser *parser) {
  do
    parse_ranged_command(parser, SL_COMMAND_COPY);
  while (sl_parser_accept(parser, ","));
}

void sl_parse_invalidate(sl_parser *parser) {
  parse_ranged_command(parser, SL_COMMAND_INVALIDATE);
}

void sl_parse_flush(sl_parser *parser) {
  sl_add_command(parser, (sl_kernel_command){.command.kind = SL_COMMAND_FLUSH});
}

void sl_parse_swap(sl_parser *parser) {
  sl_symbol *a = sl_parse_array_name(parser);
  sl_parser_expect(parser, ",");
  sl_symbol *b = sl_parse_array_name(parser);
  if (!a || !b)
    return;
  const sl_kernel_array *array = a->array;
  a->array = b->array;
  b->array = array;
}

static void parse_shape(sl_parser *parser, const char *what, uint32_t *sizes, const int64_t *most) {
  if (parser->shape_used || parser->code.count)
    sl_parser_fail(parser, "'grid' and 'block' come first in a launch");
  for (int axis = 0; axis < 3; axis++)
    sizes[axis] = !axis || sl_parser_accept(parser, ",")
                      ? (uint32_t)sl_parse_constant(parser, what, 1, most[axis])
                      : 1;
}

void sl_parse_grid(sl_parser *parser) {
  parse_shape(parser, "a side of the grid", parser->launch->command.launch.grid,
              (const int64_t[]){INT32_MAX, UINT16_MAX, UINT16_MAX});
}

void sl_parse_block_shape(sl_parser *parser) {
  enum { MOST = SL_MAX_BLOCK_WARPS * SL_WARP_LANES };
  sl_launch *launch = &parser->launch->command.launch;
  parse_shape(parser, "a side of the block", launch->block, (const int64_t[]){MOST, MOST, 64});
  if (sl_launch_threads(launch) > MOST)
    sl_parser_fail(parser, "the block has %u threads; the limit is %d", sl_launch_threads(launch),
                   MOST);
}

void sl_parse_registers(sl_parser *parser) {
  parser->launch->command.launch.registers =
      (uint32_t)sl_parse_constant(parser, "the number of registers", 1, SL_NO_REGISTER);
}

void sl_parse_launch(sl_parser *parser) {
  sl_launch shape = {.name = sl_parser_keep(parser, sl_parser_name(parser)->text),
                     .id = ++parser->launches,
                     .grid = {1, 1, 1},
                     .block = {SL_WARP_LANES, 1, 1},
                     .registers = 32};
  sl_parser_expect_end(parser);
  sl_add_command(parser,
                 (sl_kernel_command){.command = {.kind = SL_COMMAND_LAUNCH, .launch = shape}});
  if (parser->failed)
    return;
  sl_source_line *opener = parser->line;
  for (sl_source_line *line = opener; line < &parser->source.lines[opener->partner]; line++)
    line->copies = 0;
  parser->launch = &parser->program->commands[parser->program->command_count - 1];
  parser->shape_used = false;
  sl_code_begin(parser);
  uint32_t constant_bytes = parser->constant_bytes;
  sl_parse_block(parser, opener, false);
  parser->constant_bytes = constant_bytes;
  sl_code_finish_launch(parser);
  parser->launch = NULL;
}

// Before anything else, since a mistyped name may be why a requirement fails.
static void check_define(sl_parser *parser, const sl_define *define) {
  sl_error names = {0};
  for (uint32_t i = 0; i < parser->source.count; i++) {
    const sl_source_line *line = &parser->source.lines[i];
    if (strcmp(sl_line_keyword(line), "param") != 0)
      continue;
    if (!strcmp(line->tokens[1].text, define->name))
      return;
    sl_error_append(&names, "%s%s", names.message[0] ? ", " : "", line->tokens[1].text);
  }
  sl_parser_fail(parser, "there is no parameter '%s'; it has %s", define->name,
                 names.message[0] ? names.message : "none");
}

static void parse_file(sl_parser *parser) {
  sl_kernel_program *program = parser->program;
  program->summary = sl_parser_keep(parser, parser->source.summary);
  for (size_t i = 0; i < parser->define_count; i++)
    check_define(parser, &parser->defines[i]);
  sl_parse_lines(parser, 0, parser->source.count);
  parser->line = NULL;
  if (!parser->launches)
    sl_parser_fail(parser, "there is nothing to run: add 'launch NAME', statements and 'end'");
}

bool sl_kernel_compile(sl_kernel_program *program, sl_text *text, const sl_define *defines,
                       size_t count, sl_error *error) {
  sl_arena scratch = {0}, *kept = &program->arena;
  program->file = sl_arena_format(kept, "%s", text->name);
  program->parameters = sl_arena_alloc(kept, SL_KERNEL_MAX_NAMES, sizeof(sl_kernel_parameter));
  program->buffers = sl_arena_alloc(kept, SL_KERNEL_MAX_NAMES, sizeof(sl_kernel_array));
  program->commands = sl_arena_alloc(kept, SL_KERNEL_MAX_COMMANDS, sizeof(sl_kernel_command));
  // Clearing these would take longer than compiling most files.
  sl_step *steps = malloc(SL_KERNEL_MAX_STEPS * sizeof *steps);
  sl_known_step *known = malloc(SL_KERNEL_MAX_STEPS * sizeof *known);
  sl_parser parser = {
      .program = program,
      .defines = defines,
      .define_count = count,
      .error = error,
      .heap = SL_KERNEL_HEAP,
      .code = {.steps = steps,
               .slots = sl_arena_alloc(&scratch, SL_KERNEL_MAX_STEPS, sizeof(sl_slot_facts)),
               .known = known}};
  bool ok = !steps || !known || kept->failed || scratch.failed
                ? sl_fail_memory(error)
                : sl_kernel_lex(&parser.source, text, &scratch, error);
  if (ok)
    parse_file(&parser);
  free(steps);
  free(known);
  sl_arena_free(&scratch);
  return ok && !parser.failed;
}
