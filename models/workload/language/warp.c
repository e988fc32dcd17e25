#include "models/workload/language/warp.h"

#include "models/workload/language/arithmetic.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool sl_kernel_warp_fail(const sl_kernel_warp *warp, const sl_step *step, unsigned lane,
                         const char *format, ...) {
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  unsigned thread = warp->index * SL_WARP_LANES + lane;
  const uint32_t *block = warp->block->position;
  return sl_fail_at(warp->error, warp->file, step->line,
                    "%s, in thread (%u,%u,%u) of block (%u,%u,%u)", cause,
                    warp->thread_ids[0][thread], warp->thread_ids[1][thread],
                    warp->thread_ids[2][thread], block[0], block[1], block[2]);
}

static bool reserve(const sl_kernel_warp *warp, const sl_step *step) {
  if (sl_thread_block_reserve(warp->block, warp->error))
    return true;
  if (warp->error->status == SL_BAD_INPUT)
    sl_error_set_at(warp->error, warp->file, step->line, "%s: use shorter loops and more blocks",
                    warp->error->message);
  return false;
}

static sl_inst plain(sl_inst_kind kind, uint8_t result, uint8_t first, uint8_t second) {
  return (sl_inst){.kind = kind & 31,
                   .result = result,
                   .sources = {first, second, SL_NO_REGISTER, SL_NO_REGISTER}};
}

static bool issue(const sl_kernel_warp *warp, const sl_step *step) {
  if (step->repeats)
    sl_thread_block_add(warp->block, step->inst);
  for (uint32_t i = 1; i < step->repeats; i++) {
    if (!reserve(warp, step))
      return false;
    sl_inst again = plain(step->inst.kind, step->inst.result, step->inst.result, SL_NO_REGISTER);
    again.argument = step->inst.argument;
    if (step->is_independent)
      again.sources[0] = SL_NO_REGISTER;
    sl_thread_block_add(warp->block, again);
  }
  return true;
}

// Puts the instructions since the block had `before` of them down to these lanes.
static void count_lanes(const sl_kernel_warp *warp, uint64_t before, uint32_t lanes) {
  unsigned each = lanes == UINT32_MAX ? SL_WARP_LANES : sl_popcount(lanes);
  warp->block->lanes += (warp->block->instructions - before) * each;
}

// A branch waits for the last comparison, and not for a register.
static void add_branch(const sl_kernel_warp *warp, bool taken) {
  sl_inst inst = plain(SL_INST_BRANCH, SL_NO_REGISTER, SL_NO_REGISTER, SL_NO_REGISTER);
  inst.argument = taken;
  sl_thread_block_add(warp->block, inst);
}

static void issue_branch(const sl_kernel_warp *warp, bool taken) {
  add_branch(warp, taken);
  count_lanes(warp, warp->block->instructions - 1, warp->active);
}

static void issue_loop_test(const sl_kernel_warp *warp, const sl_step *step, bool taken) {
  const uint8_t *sources = step->inst.sources;
  sl_thread_block_add(warp->block, plain(SL_INST_COMPARE, SL_NO_REGISTER, sources[0], sources[1]));
  add_branch(warp, taken);
}

static void read_id(const sl_kernel_warp *warp, const sl_step *step) {
  sl_slot *slot = &warp->slots[step->result];
  if (step->variant >= SL_ID_BLOCK) {
    sl_slot_fill(slot, warp->block->position[step->variant - SL_ID_BLOCK], 0);
    return;
  }
  const uint16_t *ids = &warp->thread_ids[step->variant][(size_t)warp->index * SL_WARP_LANES];
  if (warp->launch->command.launch.block[0] % SL_WARP_LANES == 0) { // the warp lies in one row
    sl_slot_fill(slot, ids[0], ids[1] - ids[0]);
    return;
  }
  int64_t *lanes = sl_slot_changed(slot);
  for (unsigned lane = 0; lane < SL_WARP_LANES; lane++)
    lanes[lane] = ids[lane];
}

// A warp waits as long as its slowest lane asks.
static bool run_gap(const sl_kernel_warp *warp, const sl_step *step) {
  uint64_t longest = 0;
  SL_EACH_LANE(lane, warp->active) {
    int64_t cycles = sl_operand_in(warp->slots, step->operands[0], lane);
    if (cycles < 0 || cycles > SL_KERNEL_MAX_GAP_CYCLES)
      return sl_kernel_warp_fail(warp, step, lane, "a gap has 0 to %d cycles, not %" PRId64,
                                 SL_KERNEL_MAX_GAP_CYCLES, cycles);
    longest = sl_max(longest, (uint64_t)cycles);
  }
  if (longest)
    sl_thread_block_add_gap(warp->block, step->inst, (uint32_t)longest);
  return true;
}

// Any step that does not steer the warp.
static bool run_step(sl_kernel_warp *warp, const sl_step *step) {
  switch (step->kind) {
  case SL_STEP_ID:
    read_id(warp, step);
    return issue(warp, step);
  case SL_STEP_GAP:
    return run_gap(warp, step);
  case SL_STEP_BARRIER:
    if (warp->active != warp->alive)
      return sl_kernel_warp_fail(warp, step, sl_lowest_bit(warp->alive & ~warp->active),
                                 "only part of a warp reaches the barrier: it is skipped");
    return issue(warp, step);
  case SL_STEP_LOAD:
  case SL_STEP_STORE:
  case SL_STEP_ATOMIC:
  case SL_STEP_REDUCE:
  case SL_STEP_CHASE:
    return sl_kernel_warp_access(warp, step);
  case SL_STEP_CURSOR:
    return sl_kernel_warp_cursor(warp, step) && issue(warp, step);
  case SL_STEP_COMPUTE:
    if (step->variant == SL_UNIT_MMA && warp->active != UINT32_MAX)
      return sl_kernel_warp_fail(warp, step, sl_lowest_bit(warp->active),
                                 "'mma' needs all 32 lanes of its warp");
    return issue(warp, step);
  default:
    return (step->kind > SL_STEP_ADDRESS || sl_kernel_warp_evaluate(warp, step, warp->slots)) &&
           issue(warp, step);
  }
}

uint32_t sl_kernel_warp_lanes_where(const sl_kernel_warp *warp, sl_operand condition) {
  if (!condition.slot)
    return condition.constant ? warp->active : 0;
  const sl_slot *slot = &warp->slots[condition.slot];
  if (slot->is_affine && slot->lanes[0] == slot->lanes[1])
    return slot->lanes[0] ? warp->active : 0;
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < SL_WARP_LANES; lane++)
    lanes |= (uint32_t)(slot->lanes[lane] != 0) << lane;
  return lanes & warp->active;
}

static bool run_steps(sl_kernel_warp *warp, const sl_step *step, const sl_step *end);

// Gives the step that closes the condition, or NULL after a failure.
static const sl_step *run_condition(sl_kernel_warp *warp, const sl_step *step) {
  const sl_step *steps = warp->launch->code.steps, *end = &steps[step->partner];
  uint32_t entered = warp->active, chosen = sl_kernel_warp_lanes_where(warp, step->operands[0]);
  issue_branch(warp, chosen != entered);
  warp->active = chosen;
  if (!run_steps(warp, step + 1, end))
    return NULL;
  if (end->kind == SL_STEP_ELSE) {
    if (!reserve(warp, end))
      return NULL;
    if (warp->active)
      issue_branch(warp, true);
    warp->active = entered & ~chosen;
    if (!run_steps(warp, end + 1, &steps[end->partner]))
      return NULL;
    end = &steps[end->partner];
  }
  warp->active = entered & warp->alive;
  return end;
}

// Drops the lanes that make no trip. A loop that cannot fit is refused before it starts.
static bool enter_loop(sl_kernel_warp *warp, const sl_step *step) {
  uint64_t room = (SL_MAX_BLOCK_WORDS - warp->block->used) / step->trip_words;
  SL_EACH_LANE(lane, warp->active) {
    int64_t first = sl_operand_in(warp->slots, step->operands[0], lane);
    int64_t end = sl_operand_in(warp->slots, step->operands[1], lane);
    int64_t stride = sl_operand_in(warp->slots, step->operands[2], lane), beyond;
    if (stride < 1)
      return sl_kernel_warp_fail(warp, step, lane, "the step of a loop must be at least 1");
    if (__builtin_add_overflow(end, stride, &beyond))
      return sl_kernel_warp_fail(warp, step, lane, SL_KERNEL_OVERFLOW);
    uint64_t trips = step->trips ? step->trips : sl_kernel_trips(first, end, stride);
    if (trips > room)
      return sl_kernel_warp_fail(
          warp, step, lane, "%" PRIu64 " trips need more than a thread block's limit of %d MiB",
          trips, SL_MAX_BLOCK_WORDS >> 17);
    if (!trips)
      warp->active &= ~(UINT32_C(1) << lane);
  }
  return true;
}

static bool run_loop(sl_kernel_warp *warp, const sl_step *step) {
  const sl_step *end = &warp->launch->code.steps[step->partner];
  uint32_t entered = warp->active;
  if (!enter_loop(warp, step))
    return false;
  uint64_t before = warp->block->instructions;
  if (!step->trips)
    issue_loop_test(warp, step, warp->active != entered);
  count_lanes(warp, before, entered);
  while (warp->active) {
    if (!run_steps(warp, step + 1, end) || !reserve(warp, end))
      return false;
    if (!warp->active)
      break;
    uint32_t finished = 0;
    int64_t *counter = sl_slot_changed(&warp->slots[end->result]);
    SL_EACH_LANE(lane, warp->active) {
      counter[lane] += sl_operand_in(warp->slots, end->operands[2], lane);
      finished |= (uint32_t)(counter[lane] >= sl_operand_in(warp->slots, end->operands[1], lane))
                  << lane;
    }
    warp->active &= ~finished;
    before = warp->block->instructions;
    sl_thread_block_add(warp->block, plain(SL_INST_ALU, end->inst.result, end->inst.sources[0],
                                           end->inst.sources[2]));
    issue_loop_test(warp, end, warp->active != 0);
    count_lanes(warp, before, warp->active | finished);
  }
  warp->active = entered & warp->alive;
  return true;
}

static bool run_steps(sl_kernel_warp *warp, const sl_step *step, const sl_step *end) {
  for (; step < end && warp->active; step++) {
    if (!reserve(warp, step))
      return false;
    if (step->kind < SL_STEP_IF) {
      uint64_t before = warp->block->instructions;
      if (!run_step(warp, step))
        return false;
      count_lanes(warp, before, warp->active);
    } else if (step->kind == SL_STEP_IF) {
      step = run_condition(warp, step);
      if (!step)
        return false;
    } else if (step->kind == SL_STEP_LOOP) {
      if (!run_loop(warp, step))
        return false;
      step = &warp->launch->code.steps[step->partner];
    } else {
      uint32_t leaving = sl_kernel_warp_lanes_where(warp, step->operands[0]);
      issue_branch(warp, leaving != 0);
      warp->active &= ~leaving;
      warp->alive &= ~leaving;
    }
  }
  return true;
}

void sl_kernel_warp_prepare(sl_kernel_warp *warp, const sl_kernel_command *launch) {
  const uint32_t *sides = launch->command.launch.block;
  warp->launch = launch;
  for (uint32_t thread = 0; thread < sl_launch_threads(&launch->command.launch); thread++) {
    warp->thread_ids[0][thread] = (uint16_t)(thread % sides[0]);
    warp->thread_ids[1][thread] = (uint16_t)(thread / sides[0] % sides[1]);
    warp->thread_ids[2][thread] = (uint16_t)(thread / sides[0] / sides[1]);
  }
}

bool sl_kernel_warp_run(sl_kernel_warp *warp) {
  const sl_kernel_code *code = &warp->launch->code;
  uint32_t left = sl_launch_threads(&warp->launch->command.launch) - warp->index * SL_WARP_LANES;
  warp->active = warp->alive = (uint32_t)sl_low_bits(left);
  sl_warp_span *span = &warp->block->warps[warp->index];
  span->begin = (uint32_t)warp->block->used;
  bool ok = run_steps(warp, code->steps, code->steps + code->count);
  span->end = (uint32_t)warp->block->used;
  return ok;
}
