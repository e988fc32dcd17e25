// Arithmetic on values: folded where a compiler would fold it, and otherwise charged as the
// instructions that nvcc makes of 32-bit arithmetic.
#include "models/workload/language/arithmetic.h"
#include "models/workload/language/parser.h"

// Estimates of the longer sequences, in dependent multiplications.
enum {
  CONSTANT_DIVISION_LENGTH = 3,
  DIVISION_LENGTH = 16,
  RANDOM_LENGTH = 24,
  SHUFFLE_LENGTH = 32,
};

static int64_t fold(sl_parser *parser, sl_step_kind kind, int64_t a, int64_t b, int64_t c) {
  int64_t result = 0;
  const char *cause = sl_kernel_apply(kind, a, b, c, &result);
  if (cause)
    sl_parser_fail(parser, "%s", cause);
  return cause ? 0 : result;
}

static int64_t sum(sl_parser *parser, int64_t a, int64_t b) {
  return fold(parser, SL_STEP_MULTIPLY_ADD, a, 1, b);
}

static int64_t product(sl_parser *parser, int64_t a, int64_t b) {
  return fold(parser, SL_STEP_MULTIPLY_ADD, a, b, 0);
}

static bool is_shift(int64_t factor) {
  return factor >= -1 && (factor <= 0 || sl_is_power_of_two((uint64_t)factor));
}

// a.slot * a.scale + addend, as one IADD3, LEA or IMAD.
static sl_step scaled_sum(sl_value a, sl_operand addend) {
  bool cheap = is_shift(a.scale) && (a.scale <= 1 || !a.from_parameter);
  return (sl_step){.kind = SL_STEP_MULTIPLY_ADD,
                   .operands = {{.slot = a.slot}, {.constant = a.scale}, addend},
                   .inst.kind = cheap ? SL_INST_ALU : SL_INST_MULTIPLY,
                   .repeats = 1};
}

static uint32_t compute(sl_parser *parser, sl_value value) {
  return sl_code_arithmetic(parser, scaled_sum(value, (sl_operand){.constant = value.offset}));
}

sl_operand sl_value_operand(sl_parser *parser, sl_value value) {
  if (!value.slot)
    return (sl_operand){.constant = value.offset};
  return (sl_operand){.slot =
                          value.scale == 1 && !value.offset ? value.slot : compute(parser, value)};
}

sl_value sl_value_snapshot(sl_parser *parser, sl_value value) {
  return parser->code.slots[value.slot].changes ? sl_slot_value(compute(parser, value)) : value;
}

void sl_value_assign(sl_parser *parser, uint32_t slot, sl_value value) {
  sl_step step = scaled_sum(value, (sl_operand){.constant = value.offset});
  step.result = slot;
  sl_code_append(parser, step);
}

static bool divides(int64_t divisor, int64_t number) {
  return divisor == number || (divisor > 0 && number % divisor == 0);
}

sl_value sl_value_add(sl_parser *parser, sl_value a, sl_value b) {
  int64_t offset = sum(parser, a.offset, b.offset);
  if (a.slot == b.slot) {
    int64_t scale = sum(parser, a.scale, b.scale);
    return (sl_value){scale ? a.slot : 0, scale, offset, a.from_parameter || b.from_parameter};
  }
  if (!a.slot || (b.slot && !divides(b.scale, a.scale))) {
    sl_value other = a;
    a = b;
    b = other;
  }
  if (!b.slot)
    return (sl_value){a.slot, a.scale, offset, a.from_parameter};
  // A factor that both share stays outside, where an address takes it for nothing.
  b.offset = 0;
  if (!divides(b.scale, a.scale))
    b = sl_slot_value(compute(parser, b));
  a.scale = fold(parser, SL_STEP_DIVIDE, a.scale, b.scale, 0);
  uint32_t slot = sl_code_arithmetic(parser, scaled_sum(a, (sl_operand){.slot = b.slot}));
  return slot ? (sl_value){slot, b.scale, offset, b.from_parameter} : sl_constant(0);
}

sl_value sl_value_multiply(sl_parser *parser, sl_value a, sl_value b) {
  if (a.slot && b.slot)
    return sl_value_apply(parser, SL_STEP_MULTIPLY_ADD, a, b, sl_constant(0));
  sl_value varying = a.slot ? a : b;
  int64_t factor = a.slot ? b.offset : a.offset, scale = product(parser, varying.scale, factor);
  return (sl_value){scale ? varying.slot : 0, scale, product(parser, varying.offset, factor),
                    a.from_parameter || b.from_parameter};
}

static void charge(sl_step *step) {
  sl_operand b = step->operands[1];
  uint32_t multiplications = 0;
  if (step->kind == SL_STEP_MULTIPLY_ADD)
    multiplications = 1;
  else if (step->kind <= SL_STEP_REMAINDER && (b.slot || !is_shift(b.constant)))
    multiplications = b.slot ? DIVISION_LENGTH : CONSTANT_DIVISION_LENGTH;
  else if (step->kind >= SL_STEP_RANDOM)
    multiplications = step->kind == SL_STEP_RANDOM ? RANDOM_LENGTH : SHUFFLE_LENGTH;
  bool compares = step->kind >= SL_STEP_LESS && step->kind <= SL_STEP_EITHER;
  sl_inst_set_kind(&step->inst, multiplications ? SL_INST_MULTIPLY
                                : compares      ? SL_INST_COMPARE
                                                : SL_INST_ALU);
  step->repeats = multiplications ? multiplications : 1;
}

sl_value sl_value_apply(sl_parser *parser, sl_step_kind kind, sl_value a, sl_value b, sl_value c) {
  if (!a.slot && !b.slot && !c.slot)
    return (sl_value){.offset = fold(parser, kind, a.offset, b.offset, c.offset),
                      .from_parameter = a.from_parameter || b.from_parameter};
  if (!b.slot && kind == SL_STEP_SHIFT_LEFT)
    return sl_value_multiply(parser, a, sl_constant(fold(parser, kind, 1, b.offset, 0)));
  if (!b.slot && b.offset == 1 && (kind == SL_STEP_DIVIDE || kind == SL_STEP_REMAINDER))
    return kind == SL_STEP_DIVIDE ? a : sl_constant(0);
  sl_step step = {.kind = kind};
  step.operands[0] = sl_value_operand(parser, a);
  step.operands[1] = sl_value_operand(parser, b);
  step.operands[2] = sl_value_operand(parser, c);
  charge(&step);
  uint32_t slot = sl_code_arithmetic(parser, step);
  return slot ? sl_slot_value(slot) : sl_constant(0);
}

sl_operand sl_value_predicate(sl_parser *parser, sl_value value) {
  if (!parser->code.slots[value.slot].is_predicate || value.scale != 1 || value.offset)
    value = sl_value_apply(parser, SL_STEP_NOT_EQUAL, value, sl_constant(0), sl_constant(0));
  return sl_value_operand(parser, value);
}

// A global address takes an IMAD.WIDE. Shared and local accesses scale an index themselves.
sl_operand sl_value_address(sl_parser *parser, const sl_kernel_array *array, sl_value index) {
  sl_value bytes = sl_value_multiply(parser, index, sl_constant((int64_t)array->element_bytes));
  sl_step step = {.kind = SL_STEP_ADDRESS,
                  .operands = {{.slot = bytes.slot}, {.constant = bytes.scale}},
                  .array = array,
                  .inst.kind = bytes.slot ? SL_INST_MULTIPLY : SL_INST_ALU,
                  .repeats = array->space == SL_KERNEL_GLOBAL};
  return (sl_operand){sl_code_arithmetic(parser, step), bytes.offset};
}
