// What the parts of the kernel-file compiler share.
//
// It makes one pass, and unrolls a block by reading its lines again. The first mistake sticks:
// after it every line seems to have ended and every value is harmless, so callers check `failed`
// only before they would use something missing.
#pragma once

#include "models/workload/language/lexer.h"

// slot * scale + offset; without a slot, a constant. Scale and offset cost no instruction until
// something needs the whole, so accesses that differ by a constant share their arithmetic.
typedef struct sl_value {
  uint32_t slot;
  int64_t scale, offset;
  bool from_parameter; // the scale, or the constant, would be a kernel argument to nvcc
} sl_value;

typedef enum sl_symbol_kind {
  SL_SYMBOL_NUMBER,
  SL_SYMBOL_VARIABLE,
  SL_SYMBOL_LOADED, // a number from a buffer with contents
  SL_SYMBOL_DATA,   // has no value here, but can be waited for
  SL_SYMBOL_CURSOR,
  SL_SYMBOL_ARRAY,
} sl_symbol_kind;

enum { SL_NO_INDEX = -1 };

typedef struct sl_symbol {
  const sl_token *name;
  int64_t index; // as in v[3]; or SL_NO_INDEX
  sl_symbol_kind kind;
  uint32_t line;
  uint32_t depth; // the run-time loops and conditions around it
  sl_value value;
  const sl_kernel_array *array;
} sl_symbol;

typedef struct sl_slot_facts {
  uint32_t ready_point; // arithmetic on it cannot move up to this hoisting point
  bool changes;         // it is a variable
  bool is_predicate;
} sl_slot_facts;

// A result that is still at hand.
typedef struct sl_known_step {
  sl_step_kind kind;
  uint32_t result, epoch;
  sl_operand operands[3];
  const sl_kernel_array *array;
} sl_known_step;

// The code being written.
typedef struct sl_builder {
  sl_step *steps;
  sl_slot_facts *slots;
  sl_known_step *known;
  uint32_t count, slot_count, known_count;
  uint32_t depth;
  uint32_t epoch;                  // changes whenever a variable may have
  uint32_t point, point_at, moved; // the hoisting point: its number, its place, the steps put there
  bool after_load;                 // the last statement loaded from global memory
  uint32_t id_slots[SL_IDS];       // 0 while unused
} sl_builder;

typedef struct sl_parser {
  sl_kernel_program *program;
  sl_source source;
  const sl_define *defines;
  size_t define_count;
  sl_error *error;
  bool failed;

  sl_source_line *line;
  const sl_token *token;
  uint32_t brackets, blocks; // that are open
  uint32_t words_read, steps_made;
  sl_symbol symbols[SL_KERNEL_MAX_NAMES];
  uint32_t symbol_count;

  uint64_t heap;
  uint32_t constant_bytes;
  uint64_t launches;
  sl_kernel_command *launch; // NULL on the host
  bool shape_used;           // it is too late for `grid` and `block`
  sl_builder code;
} sl_parser;

static inline sl_value sl_constant(int64_t number) {
  return (sl_value){.offset = number};
}

static inline sl_value sl_slot_value(uint32_t slot) {
  return (sl_value){.slot = slot, .scale = 1};
}

// parser.c: tokens and names.
void sl_parser_fail(sl_parser *parser, const char *format, ...) SL_PRINTF(2);
void sl_parser_fail_unknown(sl_parser *parser, const char *what, const sl_suggestion *suggestion);
void sl_parser_fail_expected(sl_parser *parser, const char *what);
void *sl_parser_take(sl_parser *parser, size_t count, size_t size);
const char *sl_parser_keep(sl_parser *parser, const char *text);
const sl_token *sl_parser_next(sl_parser *parser);
bool sl_parser_accept(sl_parser *parser, const char *text);
void sl_parser_expect(sl_parser *parser, const char *text);
void sl_parser_expect_end(sl_parser *parser);
const sl_token *sl_parser_name(sl_parser *parser);
// Reads one of `count` words, and gives its position.
unsigned sl_parser_choice(sl_parser *parser, const char *what, const char *const *words,
                          size_t count);
sl_symbol *sl_symbol_find(sl_parser *parser, const sl_token *name, int64_t index);
// Reads a name, with its index if it has one, that must be defined. NULL after a failure.
sl_symbol *sl_symbol_read(sl_parser *parser);
void sl_symbol_define(sl_parser *parser, const sl_token *name, int64_t index, sl_symbol symbol);

// expression.c
sl_value sl_parse_expression(sl_parser *parser);
int64_t sl_parse_constant(sl_parser *parser, const char *what, int64_t least, int64_t most);
int64_t sl_parse_name_index(sl_parser *parser);
bool sl_is_builtin_name(const sl_token *name);
void sl_offer_builtin_names(sl_suggestion *suggestion);

// value.c: arithmetic, which folds or becomes steps.
sl_value sl_value_add(sl_parser *parser, sl_value a, sl_value b);
sl_value sl_value_multiply(sl_parser *parser, sl_value a, sl_value b);
sl_value sl_value_apply(sl_parser *parser, sl_step_kind kind, sl_value a, sl_value b, sl_value c);
sl_operand sl_value_operand(sl_parser *parser, sl_value value);
sl_operand sl_value_predicate(sl_parser *parser, sl_value value);
sl_operand sl_value_address(sl_parser *parser, const sl_kernel_array *array, sl_value index);
sl_value sl_value_snapshot(sl_parser *parser, sl_value value); // safe from later assignments
void sl_value_assign(sl_parser *parser, uint32_t slot, sl_value value);

// builder.c: the order of steps.
void sl_code_begin(sl_parser *parser);
uint32_t sl_code_slot(sl_parser *parser);
uint32_t sl_code_id(sl_parser *parser, unsigned id);
uint32_t sl_code_arithmetic(sl_parser *parser, sl_step step); // shared and hoisted
void sl_code_append(sl_parser *parser, sl_step step);
void sl_code_stop_hoisting(sl_parser *parser);
sl_kernel_code sl_code_keep(sl_parser *parser);

// finish.c: a launch's prologue, jumps, registers and size.
void sl_code_finish_launch(sl_parser *parser);

// statement.c
void sl_parse_lines(sl_parser *parser, uint32_t first, uint32_t end);
// Reads the block that `opener` starts. With `keep_results`, what it loads and computes keeps its
// name afterwards.
void sl_parse_block(sl_parser *parser, sl_source_line *opener, bool keep_results);

// host.c, array.c and access.c: one statement each, after its keyword.
void sl_parse_param(sl_parser *parser);
void sl_parse_require(sl_parser *parser);
void sl_parse_launch(sl_parser *parser);
void sl_parse_grid(sl_parser *parser);
void sl_parse_block_shape(sl_parser *parser);
void sl_parse_registers(sl_parser *parser);
void sl_parse_copy(sl_parser *parser);
void sl_parse_flush(sl_parser *parser);
void sl_parse_invalidate(sl_parser *parser);
void sl_parse_swap(sl_parser *parser);
void sl_parse_buffer(sl_parser *parser);
void sl_parse_ring(sl_parser *parser);
void sl_parse_shared(sl_parser *parser);
void sl_parse_local(sl_parser *parser);
void sl_parse_constant_array(sl_parser *parser);
void sl_parse_async(sl_parser *parser);
void sl_parse_prefetch(sl_parser *parser);
void sl_parse_discard(sl_parser *parser);
void sl_parse_load(sl_parser *parser);
void sl_parse_store(sl_parser *parser);
void sl_parse_atomic(sl_parser *parser);
void sl_parse_reduce(sl_parser *parser);
void sl_parse_cursor(sl_parser *parser);
void sl_parse_chase(sl_parser *parser);
void sl_parse_compute(sl_parser *parser);

sl_symbol *sl_parse_array_name(sl_parser *parser); // NULL after a failure
void sl_add_command(sl_parser *parser, sl_kernel_command command);
