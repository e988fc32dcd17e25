// The last passes over a launch: its prologue, its jumps, its size and its registers.
#include "models/workload/language/parser.h"

// Moves the step that was just appended to `at`.
static void add_at(sl_parser *parser, uint32_t at, sl_step step) {
  sl_builder *code = &parser->code;
  sl_code_append(parser, step);
  if (parser->failed)
    return;
  step = code->steps[code->count - 1];
  memmove(&code->steps[at + 1], &code->steps[at], (code->count - 1 - at) * sizeof step);
  code->steps[at] = step;
}

// As nvcc's: the stack pointer and the ids; then an element size and the descriptor of global
// memory, which come after an opening bounds check if there is one.
static void add_prologue(sl_parser *parser) {
  static const unsigned order[SL_IDS] = {SL_ID_BLOCK,      SL_ID_THREAD,    SL_ID_BLOCK + 1,
                                         SL_ID_THREAD + 1, SL_ID_BLOCK + 2, SL_ID_THREAD + 2};
  const sl_step setup = {.kind = SL_STEP_SETUP, .inst.kind = SL_INST_ALU, .repeats = 1};
  sl_builder *code = &parser->code;
  uint32_t at = 0;
  while (at < code->count && code->steps[at].kind < SL_STEP_ADDRESS)
    at++;
  at = at < code->count && code->steps[at].kind == SL_STEP_EXIT ? at + 1 : 0;
  add_at(parser, at, setup);
  add_at(parser, at, setup);
  for (unsigned i = SL_IDS; i--;)
    if (code->id_slots[order[i]])
      add_at(parser, 0,
             (sl_step){.kind = SL_STEP_ID,
                       .variant = order[i],
                       .result = code->id_slots[order[i]],
                       .inst.kind = SL_INST_SPECIAL,
                       .repeats = 1});
  add_at(parser, 0, setup);
}

typedef struct size {
  double instructions, words;
} size;

// Pairs the steps of conditions and loops. Gives the size of one warp, leaving out what depends on
// a condition or on a loop of unknown length.
static size link_blocks(sl_builder *code) {
  struct {
    uint32_t step;
    size before;
  } open[SL_KERNEL_MAX_DEPTH] = {0};
  uint32_t depth = 0;
  size total = {0};
  for (uint32_t i = 0; i < code->count; i++) {
    sl_step *step = &code->steps[i];
    uint32_t instructions = step->kind == SL_STEP_END_LOOP ? 3 : step->repeats;
    total.instructions += instructions;
    total.words += step->inst.kind >= SL_INST_LOAD && !step->is_guarded ? 4 : instructions;
    if (depth && (step->kind == SL_STEP_ELSE || step->kind == SL_STEP_END_IF ||
                  step->kind == SL_STEP_END_LOOP)) {
      sl_step *opener = &code->steps[open[--depth].step];
      opener->partner = i;
      opener->trip_words = total.words < 1e18 ? (uint64_t)total.words : UINT64_MAX;
      step->partner = open[depth].step;
      double trips = (double)opener->trips;
      size before = open[depth].before;
      total = trips > 0 ? (size){before.instructions + trips * total.instructions,
                                 before.words + trips * total.words}
                        : before;
    }
    if (step->kind == SL_STEP_IF || step->kind == SL_STEP_ELSE || step->kind == SL_STEP_LOOP) {
      open[depth].step = i;
      open[depth++].before = total;
      total = (size){0};
    }
  }
  return total;
}

static void check_size(sl_parser *parser, size warp) {
  const sl_launch *launch = &parser->launch->command.launch;
  double warps = (double)sl_divide_up(sl_launch_threads(launch), SL_WARP_LANES);
  double instructions = warp.instructions * warps * (double)sl_launch_blocks(launch);
  if (warp.words * warps > SL_MAX_BLOCK_WORDS)
    sl_parser_fail(parser,
                   "one thread block has %.0f warp instructions, which need more than the limit "
                   "of %d MiB: use shorter loops and more blocks",
                   warp.instructions * warps, SL_MAX_BLOCK_WORDS >> 17);
  else if (instructions > (double)(UINT64_C(1) << SL_KERNEL_MAX_LAUNCH_BITS))
    sl_parser_fail(parser, "the launch has %.0f warp instructions; the limit is 2^%d", instructions,
                   SL_KERNEL_MAX_LAUNCH_BITS);
}

typedef struct lifetime {
  uint32_t first, last; // steps
  uint32_t owner;       // the slot whose register it uses
  uint8_t home;
} lifetime;

// A slot that is set before a loop and used in it lives to that loop's end.
static void find_lifetimes(const sl_builder *code, lifetime *slots) {
  uint32_t loops[SL_KERNEL_MAX_DEPTH], depth = 0;
  for (uint32_t i = 0; i < code->count; i++) {
    const sl_step *step = &code->steps[i];
    if (step->result && !slots[step->result].owner) {
      bool is_free = step->kind == SL_STEP_ADDRESS && !step->repeats && step->operands[0].slot;
      slots[step->result] = (lifetime){
          i, i, is_free ? slots[step->operands[0].slot].owner : step->result, SL_NO_REGISTER};
    }
    for (size_t j = 0; j <= SL_INST_SOURCES; j++) {
      lifetime *used =
          &slots[slots[j < SL_INST_SOURCES ? step->operands[j].slot : step->result].owner];
      uint32_t loop = 0;
      while (loop < depth && loops[loop] < used->first)
        loop++;
      used->last =
          (uint32_t)sl_max(used->last, loop < depth ? code->steps[loops[loop]].partner : i);
    }
    if (step->kind == SL_STEP_LOOP)
      loops[depth++] = i;
    else if (step->kind == SL_STEP_END_LOOP && depth)
      depth--;
  }
}

// Registers only carry dependences. They are handed out in turn, so that a write seldom waits for
// an unrelated one; if all are live, two values share one.
static void assign_registers(sl_builder *code, lifetime *slots) {
  uint32_t busy_until[SL_NO_REGISTER] = {0}, next = 0;
  slots[0].home = SL_NO_REGISTER;
  for (uint32_t i = 0; i < code->count; i++) {
    sl_step *step = &code->steps[i];
    lifetime *result = &slots[slots[step->result].owner];
    if (step->result && step->repeats && result->home == SL_NO_REGISTER) {
      for (int tries = 1; tries < SL_NO_REGISTER && busy_until[next] >= i; tries++)
        next = (next + 1) % SL_NO_REGISTER;
      result->home = (uint8_t)next;
      busy_until[next] = (uint32_t)sl_max(busy_until[next], result->last);
      next = (next + 1) % SL_NO_REGISTER;
    }
    step->inst.result = result->home;
    for (size_t j = 0; j < SL_INST_SOURCES; j++)
      step->inst.sources[j] = slots[slots[step->operands[j].slot].owner].home;
  }
}

void sl_code_finish_launch(sl_parser *parser) {
  sl_builder *code = &parser->code;
  sl_code_append(parser, (sl_step){.kind = SL_STEP_EXIT,
                                   .operands = {{.constant = 1}},
                                   .inst.kind = SL_INST_BRANCH,
                                   .repeats = 1});
  add_prologue(parser);
  if (parser->failed)
    return;
  check_size(parser, link_blocks(code));
  lifetime *slots = sl_parser_take(parser, code->slot_count, sizeof *slots);
  if (!slots)
    return;
  find_lifetimes(code, slots);
  assign_registers(code, slots);
  parser->launch->code = sl_code_keep(parser);
}
