#include "bridges/cuda/body.h"

#include "bridges/cuda/variables.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  MAX_SHORT_GAP = 128,  // cycles
  REPEAT_WINDOW = 1024, // steps in which to look for a store that repeats another
};

typedef struct body {
  FILE *out;
  const sl_kernel_code *code;
  uint32_t local_bytes;
  sl_cuda_variable *variables;
  int depth; // of blocks of any kind
  uint32_t loop_depth;
  uint32_t unkept[SL_KERNEL_MAX_DEPTH + 2]; // at each depth, the first step not yet seen by keep()
  bool keeps;                               // `unused` may hold something
} body;

static void indent(const body *self) {
  fprintf(self->out, "%*s", 2 * self->depth, "");
}

static void write_number(const body *self, sl_operand operand) {
  int64_t value = operand.constant;
  if (operand.slot)
    fprintf(self->out, "v%u", operand.slot);
  else if (value == INT64_MIN)
    fprintf(self->out, "(-%" PRId64 " - 1)", INT64_MAX);
  else
    fprintf(self->out, value < 0 ? "(%" PRId64 ")" : "%" PRId64, value);
}

// Writes `text`, with @a to @d replaced by the step's operands. @A to @D stand for the same
// operands as data dependences, and become `zero` for a constant.
static void write_text(const body *self, const sl_step *step, const char *text) {
  for (; *text; text++) {
    if (*text != '@') {
      fputc(*text, self->out);
      continue;
    }
    bool waits = *++text < 'a';
    sl_operand operand = step->operands[*text - (waits ? 'A' : 'a')];
    if (waits && !operand.slot) {
      fputs("zero", self->out);
      continue;
    }
    if (waits && self->variables[operand.slot].type == SL_CUDA_POINTER)
      fputs("(unsigned long long)", self->out);
    write_number(self, operand);
  }
}

static bool declares(const body *self, const sl_step *step) {
  return step->result && step == &self->code->steps[self->variables[step->result].first_write - 1];
}

static void write_result(const body *self, const sl_step *step) {
  static const char *const types[] = {"int ", "long long ", "unsigned ", "char *"};
  const sl_cuda_variable *result = &self->variables[step->result];
  fprintf(self->out, "%sv%u = ", declares(self, step) ? types[result->type] : "", step->result);
}

static void write_sum(const body *self, const sl_step *step) {
  sl_operand b = step->operands[1], c = step->operands[2];
  if (!step->operands[0].slot) {
    write_text(self, step, "@c");
    return;
  }
  if (self->variables[step->result].type == SL_CUDA_LONG)
    fputs("(long long)", self->out);
  write_text(self, step, b.slot || b.constant != 1 ? "@a * @b" : "@a");
  write_text(self, step, c.slot || c.constant ? " + @c" : "");
}

static const char *const formulas[SL_STEP_ADDRESS] = {
    [SL_STEP_DIVIDE] = "@a / @b",
    [SL_STEP_REMAINDER] = "@a % @b",
    [SL_STEP_SHIFT_LEFT] = "@a * (1LL << @b)",
    [SL_STEP_SHIFT_RIGHT] = "(long long)@a >> @b",
    [SL_STEP_AND] = "@a & @b",
    [SL_STEP_OR] = "@a | @b",
    [SL_STEP_XOR] = "@a ^ @b",
    [SL_STEP_MIN] = "@a < @b ? @a : @b",
    [SL_STEP_MAX] = "@a > @b ? @a : @b",
    [SL_STEP_LESS] = "@a < @b",
    [SL_STEP_LESS_EQUAL] = "@a <= @b",
    [SL_STEP_EQUAL] = "@a == @b",
    [SL_STEP_NOT_EQUAL] = "@a != @b",
    [SL_STEP_BOTH] = "@a && @b",
    [SL_STEP_EITHER] = "@a || @b",
    [SL_STEP_SELECT] = "@a ? @b : @c",
    [SL_STEP_RANDOM] = "sl_random(@a, @b, @c)",
    [SL_STEP_SHUFFLE] = "sl_shuffle(@a, @b, @c)",
};

// Rounded down, so that local arrays keep their alignment.
static uint64_t stack_bottom(const body *self) {
  return (SL_KERNEL_STACK_TOP - self->local_bytes) & ~UINT64_C(15);
}

static void write_address(const body *self, const sl_step *step) {
  const sl_kernel_array *array = step->array;
  if (array->space == SL_KERNEL_GLOBAL)
    fprintf(self->out, "buffer_%s", array->name);
  else if (array->space != SL_KERNEL_LOCAL)
    fprintf(self->out, "sl_%s + %" PRIu64, array->space == SL_KERNEL_SHARED ? "shared" : "constant",
            array->address);
  else // with a known alignment, ptxas would join neighbouring accesses into wider ones
    fprintf(self->out, "stack + zero + %" PRIu64, array->address - stack_bottom(self));
  write_text(self, step, step->operands[0].slot ? " + (long long)@a * @b" : "");
}

void sl_cuda_write_ring_shape(const sl_kernel_array *ring, FILE *out) {
  fprintf(out, "%" PRIu64 "LL, %" PRIu64 "LL, %" PRId64 "LL", sl_kernel_elements(ring),
          ring->element_bytes, ring->seed);
}

// ptxas drops a plain store that a later store, or the next trip of its loop, overwrites.
static bool is_repeated(const body *self, const sl_step *store) {
  const sl_step *end = self->code->steps + self->code->count;
  sl_operand place = store->operands[0];
  if (self->variables[place.slot].loop_depth < self->loop_depth)
    return true;
  for (const sl_step *later = store + 1; later < end && later - store < REPEAT_WINDOW; later++) {
    uint64_t apart = (uint64_t)later->operands[0].constant - (uint64_t)place.constant;
    if (later->kind == SL_STEP_STORE && later->operands[0].slot == place.slot &&
        (apart < store->variant || -apart < later->variant))
      return true;
  }
  return false;
}

static const char *access_suffix(const body *self, const sl_step *step) {
  static const char *const spaces[] = {"global", "shared", "local", "constant"};
  if (step->array->space != SL_KERNEL_GLOBAL)
    return spaces[step->array->space];
  if (step->kind == SL_STEP_STORE && is_repeated(self, step))
    return "repeated";
  return step->inst.flags & SL_INST_BYPASS_L1 ? "bypass" : "global";
}

static bool is_hinted(const sl_step *step) {
  return sl_step_is_access(step) && step->array->space == SL_KERNEL_GLOBAL &&
         (step->inst.flags & SL_INST_HINT_MASK || step->target);
}

static unsigned hinted_form(const sl_step *step) {
  return step->inst.flags * 2U + (step->kind == SL_STEP_STORE);
}

void sl_cuda_define_hinted(const sl_step *step, bool defined[SL_CUDA_HINTED_FORMS], FILE *out) {
  static const char *const priorities[] = {"", ".L1::no_allocate", ".L1::evict_first",
                                           ".L1::evict_last"};
  static const char *const fetches[] = {"", ".L2::64B", ".L2::128B", ".L2::256B"};
  if (!is_hinted(step) || defined[hinted_form(step)])
    return;
  defined[hinted_form(step)] = true;
  unsigned flags = step->inst.flags;
  const char *fetch = fetches[(flags & SL_INST_FETCH_MASK) / SL_INST_FETCH_64];
  bool stores = step->kind == SL_STEP_STORE, bypasses = flags & SL_INST_BYPASS_L1;
  if (step->target || (flags & SL_INST_FETCH_MASK) == SL_INST_FETCH_256)
    fprintf(out,
            "\n#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 800\n#error \"line %u: '%s' needs "
            "sm_80 or later\"\n#endif",
            step->line, step->target ? "async" : "fetch 256");
  if (step->target)
    fprintf(out, "\nSL_ASYNC(sl_hinted_%u, \"cp.async.%s.shared.global%s\")\n", hinted_form(step),
            bypasses ? "cg" : "ca", fetch);
  else
    fprintf(out, "\nSL_%s(sl_hinted_%u, \"%s.relaxed.%s.global%s%s\", SL_GLOBAL)\n",
            stores ? "STORE" : "LOAD", hinted_form(step), stores ? "st" : "ld",
            bypasses ? "gpu" : "cta",
            priorities[(flags & SL_INST_PRIORITY_MASK) / SL_INST_NO_ALLOCATE], fetch);
}

static void write_function(const body *self, const sl_step *step, sl_step_kind kind) {
  static const char *const verbs[] = {"load", "store", "atomic", "reduce"};
  if (is_hinted(step))
    fprintf(self->out, "sl_hinted_%u", hinted_form(step));
  else if (step->inst.kind == SL_INST_DISCARD)
    fputs("sl_discard", self->out);
  else
    fprintf(self->out, "sl_%s_%s",
            step->inst.kind == SL_INST_PREFETCH ? "prefetch" : verbs[kind - SL_STEP_LOAD],
            access_suffix(self, step));
}

static void write_offset(const body *self, sl_operand place) {
  if (!place.constant)
    return;
  fputs(" + ", self->out);
  write_number(self, (sl_operand){.constant = place.constant});
}

static void write_access(const body *self, const sl_step *step) {
  sl_step_kind kind = step->kind == SL_STEP_CHASE ? SL_STEP_LOAD : step->kind;
  bool folds =
      step->result && step->variant > 4 && self->variables[step->result].type == SL_CUDA_DATA;
  if (step->kind == SL_STEP_CHASE)
    fputs("(char *)", self->out);
  fputs(folds ? "sl_fold(" : "", self->out);
  write_function(self, step, kind);
  fprintf(self->out, "<%u>(v%u", step->variant, step->operands[0].slot);
  write_offset(self, step->operands[0]);
  // Without this, ptxas would answer the load from the store before it.
  if (kind == SL_STEP_LOAD && step->array->space == SL_KERNEL_LOCAL)
    fputs(" + zero", self->out);
  write_text(self, step, step->operands[2].slot ? " + (@C & zero)" : "");
  write_text(self, step, step->operands[3].slot ? " + (@D & zero)" : "");
  if (step->target)
    write_text(self, step, ", @b");
  else if (step->operands[1].slot)
    write_text(self, step, ", @B");
  else if (kind != SL_STEP_LOAD) // an atomic addition of 0 might be compiled as something else
    write_text(self, step, kind == SL_STEP_STORE || step->operands[1].constant ? ", @b" : ", 1");
  if (step->target)
    write_offset(self, step->operands[1]);
  fputs(folds ? "))" : ")", self->out);
}

static void write_operation(const body *self, const sl_step *step) {
  static const char *const units[] = {"int", "imad", "fp16", "fp32", "fp64",
                                      "sfu", "shfl", "bf16", "mma"};
  static const char *const fences[] = {"_block", "", "_system"};
  sl_operand first = step->operands[0];
  switch (step->kind) {
  case SL_STEP_MULTIPLY_ADD:
    write_sum(self, step);
    break;
  case SL_STEP_ADDRESS:
    write_address(self, step);
    break;
  case SL_STEP_ID:
    fprintf(self->out, "%sIdx.%c", step->variant < SL_ID_BLOCK ? "thread" : "block",
            "xyz"[step->variant % 3]);
    break;
  case SL_STEP_COMPUTE:
    if (step->is_independent)
      fprintf(self->out, "sl_independent<%u, sl_%s<1>>", step->repeats, units[step->variant]);
    else
      fprintf(self->out, "sl_%s<%u>", units[step->variant], step->repeats);
    write_text(self, step, step->operands[3].slot ? "(@A, @B, @C ^ @D)" : "(@A, @B, @C)");
    break;
  case SL_STEP_GAP:
    write_text(self, step,
               first.slot || first.constant > MAX_SHORT_GAP ? "sl_long_gap(@a)"
                                                            : "sl_short_gap<@a>()");
    break;
  case SL_STEP_BARRIER:
    fputs("__syncthreads()", self->out);
    break;
  case SL_STEP_FENCE:
    fprintf(self->out, "__threadfence%s()", fences[step->inst.argument]);
    break;
  case SL_STEP_GROUP:
    if (step->inst.kind == SL_INST_ASYNC_COMMIT)
      fputs("sl_commit()", self->out);
    else
      fprintf(self->out, "sl_wait<%u>()", step->inst.argument);
    break;
  case SL_STEP_CURSOR:
    fprintf(self->out, "sl_node(buffer_%s, ", step->array->name);
    write_text(self, step, "@a, ");
    sl_cuda_write_ring_shape(step->array, self->out);
    fputc(')', self->out);
    break;
  default:
    if (step->kind < SL_STEP_ADDRESS)
      write_text(self, step, formulas[step->kind]);
    else
      write_access(self, step);
  }
}

static void write_line(const body *self, const sl_step *step, const char *text) {
  indent(self);
  write_text(self, step, text);
  fputc('\n', self->out);
}

// Folds this block's results that nothing reads into `unused`, or ptxas would drop their loads.
// The fold waits for those loads, so it comes as late as possible.
static void keep(body *self, uint32_t end) {
  for (uint32_t i = self->unkept[self->depth]; i < end; i++) {
    const sl_step *step = &self->code->steps[i];
    const sl_cuda_variable *result = &self->variables[step->result];
    if (step->kind == SL_STEP_IF || step->kind == SL_STEP_ELSE || step->kind == SL_STEP_LOOP) {
      i = step->partner - 1;
    } else if (result->last_write == i + 1 && result->last_read <= i + 1) {
      indent(self);
      fprintf(self->out, "unused ^= %sv%u;\n",
              result->type == SL_CUDA_POINTER ? "(unsigned long long)" : "", step->result);
      self->keeps = true;
    }
  }
  self->unkept[self->depth] = end;
}

static void write_control(body *self, uint32_t index) {
  static const char *const lines[] = {"if (@a) {", "} else {", "}",
                                      "_Pragma(\"unroll 1\") for (; @a < @b; @a += @c) {", "}"};
  const sl_step *step = &self->code->steps[index];
  bool opens = step->kind == SL_STEP_IF || step->kind == SL_STEP_LOOP;
  if (!opens)
    keep(self, index);
  if (step->kind == SL_STEP_EXIT) {
    indent(self);
    write_text(self, step, step->operands[0].slot ? "if (@a) return" : "return");
    fputs(self->keeps ? " sl_keep(unused, zero);\n" : ";\n", self->out);
    return;
  }
  self->depth -= !opens;
  self->loop_depth += step->kind == SL_STEP_LOOP;
  self->loop_depth -= step->kind == SL_STEP_END_LOOP;
  write_line(self, step, lines[step->kind - SL_STEP_IF]);
  if (opens || step->kind == SL_STEP_ELSE)
    self->unkept[++self->depth] = index + 1;
}

static void write_steps(body *self) {
  for (uint32_t i = 0; i < self->code->count; i++) {
    const sl_step *step = &self->code->steps[i];
    if (step->kind >= SL_STEP_IF) {
      write_control(self, i);
    } else if (step->kind != SL_STEP_SETUP) {
      if (step->is_guarded && declares(self, step)) {
        indent(self);
        write_result(self, step);
        fputs("0;\n", self->out);
      }
      indent(self);
      if (step->is_guarded) {
        fputs("if (", self->out);
        write_number(self, step->guard);
        fprintf(self->out, step->result ? ") v%u = " : ") ", step->result);
      } else if (step->result) {
        write_result(self, step);
      }
      write_operation(self, step);
      fprintf(self->out, sl_step_is_access(step) ? "; // line %u\n" : ";\n", step->line);
    }
  }
}

bool sl_cuda_write_launch_body(const sl_kernel_command *launch, FILE *out) {
  body self = {.out = out, .code = &launch->code, .local_bytes = launch->local_bytes, .depth = 1};
  self.variables = sl_cuda_find_variables(self.code, &launch->command.launch);
  if (!self.variables)
    return false;
  fputs("  unsigned unused = 0;\n", out);
  if (launch->local_bytes)
    fprintf(out, "  alignas(16) char stack[%" PRIu64 "];\n",
            SL_KERNEL_STACK_TOP - stack_bottom(&self));
  write_steps(&self);
  free(self.variables);
  return true;
}

bool sl_cuda_write_fill_body(const sl_kernel_array *buffer, FILE *out) {
  static const char *const types[] = {"char", "short", "int", "long long"};
  body self = {.out = out, .code = &buffer->contents, .depth = 2};
  self.variables = sl_cuda_find_variables(self.code, NULL);
  if (!self.variables)
    return false;
  fprintf(out, "  SL_EACH(v%d, %" PRIu64 ") {\n", SL_CONTENTS_INDEX_SLOT,
          sl_kernel_elements(buffer));
  write_steps(&self);
  fprintf(out, "    ((unsigned %s *)buffer)[v%d] = ", types[sl_lowest_bit(buffer->element_bytes)],
          SL_CONTENTS_INDEX_SLOT);
  write_number(&self, buffer->element);
  fputs(";\n  }\n", out);
  free(self.variables);
  return true;
}
