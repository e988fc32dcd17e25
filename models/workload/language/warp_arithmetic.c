// A warp's arithmetic, on all its active lanes at a time.
#include "models/workload/language/arithmetic.h"
#include "models/workload/language/warp.h"

enum { LAST_LANE = SL_WARP_LANES - 1 };

// An operand whose lanes are read without a branch: a constant stands in all of them.
typedef struct lane_source {
  const int64_t *values;
  unsigned lane_mask;
} lane_source;

static lane_source source_of(const sl_slot *slots, const sl_operand *operand) {
  return operand->slot ? (lane_source){slots[operand->slot].lanes, SL_WARP_LANES - 1}
                       : (lane_source){&operand->constant, 0};
}

static inline __attribute__((always_inline)) const char *
apply_in_lane(sl_step_kind kind, const lane_source sources[3], unsigned lane, int64_t *results) {
  return sl_kernel_apply(kind, sources[0].values[lane & sources[0].lane_mask],
                         sources[1].values[lane & sources[1].lane_mask],
                         sources[2].values[lane & sources[2].lane_mask], &results[lane]);
}

static inline __attribute__((always_inline)) bool
evaluate_as(sl_step_kind kind, const sl_kernel_warp *warp, const sl_step *step, sl_slot *slots) {
  const lane_source sources[] = {source_of(slots, &step->operands[0]),
                                 source_of(slots, &step->operands[1]),
                                 source_of(slots, &step->operands[2])};
  sl_slot *result = &slots[step->result];
  sl_slot_changed(result);
  const char *cause;
  if (warp->active == UINT32_MAX) {
    for (unsigned lane = 0; lane < SL_WARP_LANES; lane++)
      if ((cause = apply_in_lane(kind, sources, lane, result->lanes)) != NULL)
        return sl_kernel_warp_fail(warp, step, lane, "%s", cause);
    return true;
  }
  SL_EACH_LANE(lane, warp->active) {
    if ((cause = apply_in_lane(kind, sources, lane, result->lanes)) != NULL)
      return sl_kernel_warp_fail(warp, step, lane, "%s", cause);
  }
  return true;
}

static bool is_small(int64_t value) {
  return (uint64_t)value <= INT32_MAX;
}

// Most index arithmetic is a * constant + c on numbers too small to overflow, which vector
// instructions can do for a whole warp. False if this is not such a step.
static bool scale_at_once(const sl_step *step, sl_slot *slots) {
  sl_operand a = step->operands[0], b = step->operands[1], c = step->operands[2];
  if (!a.slot || b.slot || !is_small(b.constant))
    return false;
  const int64_t *factors = slots[a.slot].lanes, *terms = slots[c.slot].lanes;
  uint64_t all = 0, sums[SL_WARP_LANES];
  for (unsigned lane = 0; lane < SL_WARP_LANES; lane++) {
    uint64_t term = (uint64_t)(c.slot ? terms[lane] : c.constant);
    all |= (uint64_t)factors[lane] >> 31 | (term + (UINT64_C(1) << 61)) >> 62;
    sums[lane] = (uint64_t)(uint32_t)factors[lane] * (uint32_t)b.constant + term;
  }
  if (all)
    return false;
  memcpy(slots[step->result].lanes, sums, sizeof sums);
  sl_slot_changed(&slots[step->result]);
  return true;
}

void sl_slot_fill(sl_slot *slot, int64_t first, int64_t stride) {
  for (int64_t lane = 0; lane < SL_WARP_LANES; lane++)
    slot->lanes[lane] = first + lane * stride;
  slot->is_affine = true;
  slot->shape = sl_even_shape(first, stride);
}

// An affine value in the first and the last lane.
typedef struct ends {
  int64_t first, last;
} ends;

static bool is_uniform(ends value) {
  return value.first == value.last;
}

// Whether a step on affine operands has an affine result, given its ends. No lane between two ends
// that have a result can then fail.
static bool stays_affine(sl_step_kind kind, const ends in[3], ends result) {
  switch (kind) {
  case SL_STEP_MULTIPLY_ADD:
  case SL_STEP_ADDRESS:
    return is_uniform(in[0]) || is_uniform(in[1]);
  case SL_STEP_LESS:
  case SL_STEP_LESS_EQUAL:
    return is_uniform(result);
  case SL_STEP_DIVIDE:
  case SL_STEP_SHIFT_RIGHT:
    return is_uniform(in[1]) && is_uniform(result);
  case SL_STEP_REMAINDER: // if all lanes have one quotient
    return is_uniform(in[1]) && in[0].first - result.first == in[0].last - result.last;
  default:
    return is_uniform(in[0]) && is_uniform(in[1]) && is_uniform(in[2]);
  }
}

// Most index arithmetic is affine in the lane, so that two lanes give all the others. That saves
// two fifths of the work of making `add`'s code. False if this is not such a step.
static bool evaluate_by_ends(const sl_step *step, sl_slot *slots) {
  ends in[3], result;
  for (size_t i = 0; i < SL_COUNT(in); i++) {
    sl_operand operand = step->operands[i];
    if (operand.slot && !slots[operand.slot].is_affine)
      return false;
    in[i] = (ends){sl_operand_in(slots, operand, 0), sl_operand_in(slots, operand, LAST_LANE)};
  }
  int64_t span;
  if (sl_kernel_apply(step->kind, in[0].first, in[1].first, in[2].first, &result.first) ||
      sl_kernel_apply(step->kind, in[0].last, in[1].last, in[2].last, &result.last) ||
      !stays_affine(step->kind, in, result) ||
      __builtin_sub_overflow(result.last, result.first, &span))
    return false;
  sl_slot_fill(&slots[step->result], result.first, span / LAST_LANE);
  return true;
}

// The commonest operators get a loop of their own.
bool sl_kernel_warp_evaluate(const sl_kernel_warp *warp, const sl_step *step, sl_slot *slots) {
  if (warp->active == UINT32_MAX && evaluate_by_ends(step, slots))
    return true;
  switch (step->kind) {
  case SL_STEP_MULTIPLY_ADD:
  case SL_STEP_ADDRESS:
    return (warp->active == UINT32_MAX && scale_at_once(step, slots)) ||
           evaluate_as(SL_STEP_MULTIPLY_ADD, warp, step, slots);
  case SL_STEP_LESS:
    return evaluate_as(SL_STEP_LESS, warp, step, slots);
  case SL_STEP_LESS_EQUAL:
    return evaluate_as(SL_STEP_LESS_EQUAL, warp, step, slots);
  case SL_STEP_MIN:
    return evaluate_as(SL_STEP_MIN, warp, step, slots);
  case SL_STEP_MAX:
    return evaluate_as(SL_STEP_MAX, warp, step, slots);
  case SL_STEP_DIVIDE:
    return evaluate_as(SL_STEP_DIVIDE, warp, step, slots);
  case SL_STEP_REMAINDER:
    return evaluate_as(SL_STEP_REMAINDER, warp, step, slots);
  case SL_STEP_RANDOM:
    return evaluate_as(SL_STEP_RANDOM, warp, step, slots);
  default:
    return evaluate_as(step->kind, warp, step, slots);
  }
}
