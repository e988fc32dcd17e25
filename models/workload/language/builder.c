// Puts steps in the order that a compiler would.
//
// Accesses, compute steps, gaps and barriers stay as written. Arithmetic is done once, and moves
// up to the hoisting point, so that it does not come between accesses that are written together.
// That point follows the last branch, assignment or run of global loads.
#include "models/workload/language/parser.h"

enum {
  MAX_HOISTED = 32,    // to one point, as registers run out
  LONGEST_MEMORY = 96, // of earlier results, for the same reason
};

void sl_code_begin(sl_parser *parser) {
  sl_builder *code = &parser->code;
  *code = (sl_builder){.steps = code->steps,
                       .slots = code->slots,
                       .known = code->known,
                       .slot_count = 1,
                       .point = 1};
}

static bool has_room(sl_parser *parser) {
  if (parser->steps_made >= SL_KERNEL_MAX_STEPS || parser->code.slot_count >= SL_KERNEL_MAX_STEPS)
    sl_parser_fail(parser,
                   "unrolled, the file has more than %d instructions: use 'for' inside a launch",
                   SL_KERNEL_MAX_STEPS);
  return !parser->failed;
}

uint32_t sl_code_slot(sl_parser *parser) {
  if (!has_room(parser))
    return 0;
  parser->code.slots[parser->code.slot_count] = (sl_slot_facts){0};
  return parser->code.slot_count++;
}

uint32_t sl_code_id(sl_parser *parser, unsigned id) {
  if (!parser->code.id_slots[id])
    parser->code.id_slots[id] = sl_code_slot(parser);
  return parser->code.id_slots[id];
}

void sl_code_stop_hoisting(sl_parser *parser) {
  sl_builder *code = &parser->code;
  code->point++;
  code->point_at = code->count;
  code->moved = 0;
  code->after_load = false;
}

static void insert(sl_parser *parser, uint32_t at, sl_step step) {
  sl_builder *code = &parser->code;
  if (!has_room(parser))
    return;
  memmove(&code->steps[at + 1], &code->steps[at], (code->count - at) * sizeof step);
  step.line = parser->line->number;
  code->steps[at] = step;
  code->count++;
  parser->steps_made++;
}

static bool same_step(const sl_known_step *known, const sl_step *step) {
  for (size_t i = 0; i < SL_COUNT(known->operands); i++)
    if (known->operands[i].slot != step->operands[i].slot ||
        known->operands[i].constant != step->operands[i].constant)
      return false;
  return known->kind == step->kind && known->array == step->array;
}

uint32_t sl_code_arithmetic(sl_parser *parser, sl_step step) {
  sl_builder *code = &parser->code;
  bool changes = false, late = false;
  for (size_t i = 0; i < SL_INST_SOURCES; i++) {
    const sl_slot_facts *facts = &code->slots[step.operands[i].slot];
    changes |= facts->changes;
    late |= facts->ready_point == code->point;
  }
  for (uint32_t back = 1; back <= sl_min(code->known_count, LONGEST_MEMORY); back++) {
    const sl_known_step *known = &code->known[code->known_count - back];
    if (same_step(known, &step) && (!changes || known->epoch == code->epoch))
      return known->result;
  }
  step.result = sl_code_slot(parser);
  if (!step.result)
    return 0;
  if (late || code->moved == MAX_HOISTED)
    sl_code_stop_hoisting(parser);
  insert(parser, code->point_at++, step);
  code->moved++;
  code->slots[step.result].is_predicate = step.inst.kind == SL_INST_COMPARE;
  sl_known_step *known = &code->known[code->known_count++];
  *known = (sl_known_step){
      .kind = step.kind, .result = step.result, .epoch = code->epoch, .array = step.array};
  memcpy(known->operands, step.operands, sizeof known->operands);
  return step.result;
}

void sl_code_append(sl_parser *parser, sl_step step) {
  sl_builder *code = &parser->code;
  // Loading a constant waits for nothing, so there is no use in moving arithmetic past it.
  bool leads = step.kind == SL_STEP_COMPUTE && !step.operands[0].slot && step.repeats == 1 &&
               code->point_at == code->count;
  insert(parser, code->count, step);
  if (step.result)
    code->slots[step.result].ready_point = code->point;
  if (step.kind >= SL_STEP_IF || code->slots[step.result].changes) {
    code->epoch++;
    sl_code_stop_hoisting(parser);
  } else if (leads) {
    sl_code_stop_hoisting(parser);
  }
}

sl_kernel_code sl_code_keep(sl_parser *parser) {
  const sl_builder *code = &parser->code;
  sl_step *steps = sl_parser_take(parser, code->count, sizeof *steps);
  if (!steps)
    return (sl_kernel_code){0};
  memcpy(steps, code->steps, code->count * sizeof *steps);
  parser->program->max_slots = (uint32_t)sl_max(parser->program->max_slots, code->slot_count);
  return (sl_kernel_code){steps, code->count, code->slot_count};
}
