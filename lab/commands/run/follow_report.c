// What --follow prints: one request's journey, with a hop for each run of steps at one place.
#include "lab/commands/run/report.h"

#include <inttypes.h>

typedef struct hop {
  const sl_journey_step *first, *end;
  uint64_t cycle;
  uint64_t cycles[2];                               // fixed, and waiting
  const sl_journey_step *outcome, *stall, *in_dram; // or NULL
} hop;

static uint64_t nearest_cycle(uint64_t time_ps, uint64_t period_ps) {
  return (time_ps + period_ps / 2) / period_ps;
}

// A hop has at most one outcome, so a far line's two lookups are two hops.
static hop hop_from(const sl_journey *journey, const sl_journey_step *first, uint64_t period_ps) {
  uint64_t cycle =
      nearest_cycle(first == journey->steps ? journey->start_ps : first[-1].end_ps, period_ps);
  hop made = {.first = first, .end = first, .cycle = cycle};
  for (const sl_journey_step *step = first; step < journey->steps + journey->count;
       made.end = ++step) {
    bool has_outcome = step->kind == SL_STEP_LOOKUP || step->kind == SL_STEP_TRANSFER;
    if (step->place != first->place || step->is_borrowed != first->is_borrowed ||
        (step->place < SL_AT_DRAM && step->unit != first->unit) || (has_outcome && made.outcome))
      break;
    made.cycles[sl_step_waits(step)] += nearest_cycle(step->end_ps, period_ps) - cycle;
    cycle = nearest_cycle(step->end_ps, period_ps);
    made.outcome = has_outcome ? step : made.outcome;
    made.stall = step->kind == SL_STEP_STALL ? step : made.stall;
    made.in_dram = step->is_located ? step : made.in_dram;
  }
  return made;
}

static bool has_set(const hop *one) {
  return one->outcome && !one->in_dram && one->outcome->where != SL_UNKNOWN_SET;
}

static lab_text where_of(const hop *one) {
  const sl_journey_step *step = one->in_dram;
  if (step)
    return lab_text_of("channel %u, bank %u, row 0x%" PRIx64, step->unit, step->bank, step->where);
  if (one->first->place >= SL_AT_DRAM)
    return lab_text_of("%s", "");
  lab_text unit = lab_text_of("%s %u", sl_place_unit(one->first->place), one->first->unit);
  return has_set(one) ? lab_text_of("%s, set %" PRIu64, unit.text, one->outcome->where) : unit;
}

// The waits and the outcome, or else what takes the fixed time.
static const char *story_of(const hop *one) {
  const char *story = "";
  for (const sl_journey_step *step = one->first; step < one->end; step++) {
    const char *text = step->kind == SL_STEP_STALL ? lab_printed("stalls: %s", sl_step_text(step))
                                                   : sl_step_text(step);
    bool is_told = step->kind == SL_STEP_FIXED || (step->kind == SL_STEP_WAIT && !one->cycles[1]);
    if (!is_told && !strstr(story, text))
      story = lab_joined(story, "; ", text);
  }
  if (one->outcome && one->outcome->kind == SL_STEP_TRANSFER)
    story = lab_joined(story, "; ", "the data returns");
  if (!*story)
    story = sl_step_text(one->first);
  return one->first->is_borrowed ? lab_printed("%s (another's fetch)", story) : story;
}

static void add_hop(lab_table *table, const hop *one) {
  const sl_journey_step *first = one->first, *dram = one->in_dram;
  bool is_at_slice = first->place > SL_AT_CROSSBAR && first->place < SL_AT_DRAM;
  LAB_ROW(table, {"cycle", "cycle", LAB_COUNT(one->cycle), .width = 7},
          {"place", "place", LAB_TEXT(sl_place_name(first->place))},
          {"fixed_cycles", "fixed", LAB_COUNT(one->cycles[0])},
          {"wait_cycles", "wait", LAB_COUNT(one->cycles[1])},
          {NULL, "where", LAB_TEXT(where_of(one).text)}, {NULL, "", LAB_TEXT(story_of(one))},
          {"slice", LAB_COUNT(first->unit), .is_missing = !is_at_slice},
          {"set", LAB_COUNT(has_set(one) ? one->outcome->where : 0), .is_missing = !has_set(one)},
          {"channel", LAB_COUNT(dram ? dram->unit : 0), .is_missing = !dram},
          {"bank", LAB_COUNT(dram ? dram->bank : 0), .is_missing = !dram},
          {"row", LAB_COUNT(dram ? dram->where : 0), .is_missing = !dram},
          {"outcome", LAB_TEXT(one->outcome ? sl_step_text(one->outcome) : NULL)},
          {"stall", LAB_TEXT(one->stall ? sl_step_text(one->stall) : NULL)},
          {"is_borrowed", LAB_FLAG(first->is_borrowed)});
}

static json_t *report_hops(const sl_journey *journey, uint64_t period_ps, lab_format format) {
  lab_table table = {format, .heading_indent = 2, .indent = 2};
  for (const sl_journey_step *step = journey->steps; step < journey->steps + journey->count;) {
    hop one = hop_from(journey, step, period_ps);
    if (one.cycles[0] || one.cycles[1] || one.outcome)
      add_hop(&table, &one);
    step = one.end;
  }
  return lab_table_end(&table);
}

static uint64_t cycles_of(const sl_journey *journey, uint64_t period_ps) {
  return nearest_cycle(sl_journey_end_ps(journey), period_ps) - journey->start_ps / period_ps;
}

void lab_print_followed(const lab_followed *followed, uint64_t period_ps) {
  const sl_journey *journey = &followed->journey;
  if (!journey->id)
    return;
  printf("\nrequest %" PRIu64 ": %s%s", journey->id,
         journey->space == SL_SPACE_LOCAL ? "local " : "", sl_op_name(journey->op));
  if (journey->op != SL_OP_FENCE)
    printf(" of %s at 0x%" PRIx64, lab_count(sl_sector_count(journey->sectors), "sector").text,
           journey->address);
  printf(", by kernel %" PRIu64 ", sm %u, warp %u, pc 0x%" PRIx32 "\n", followed->kernel,
         journey->sm, journey->warp, journey->pc);
  report_hops(journey, period_ps, LAB_TABLE);
  printf("  %s after %s (%.0f ns)\n",
         sl_op_returns(journey->op) ? "back at the warp" : "ended, or merged into another write,",
         lab_count(cycles_of(journey, period_ps), "cycle").text,
         (double)(sl_journey_end_ps(journey) - journey->start_ps) / 1e3);
}

json_t *lab_followed_json(const lab_followed *followed, uint64_t period_ps) {
  const sl_journey *journey = &followed->journey;
  if (!journey->id)
    return json_null();
  return LAB_OBJECT({"id", LAB_COUNT(journey->id)}, {"kernel", LAB_COUNT(followed->kernel)},
                    {"op", LAB_TEXT(sl_op_name(journey->op))},
                    {"address", LAB_TEXT(lab_text_of("0x%" PRIx64, journey->address).text)},
                    {"sm", LAB_COUNT(journey->sm)}, {"warp", LAB_COUNT(journey->warp)},
                    {"pc", LAB_COUNT(journey->pc)},
                    {"latency_cycles", LAB_COUNT(cycles_of(journey, period_ps))},
                    {"hops", LAB_NESTED(report_hops(journey, period_ps, LAB_JSON))});
}
