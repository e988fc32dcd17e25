#include "models/gpu/monitor/steps.h"

#include <stdlib.h>

const char *sl_place_name(sl_place place) {
  static const char *const names[SL_PLACES] = {"lsu",      "l1",       "merge",       "tlb",
                                               "crossbar", "arbiter",  "fabric",      "l2",
                                               "dram",     "dram_row", "dram_refresh"};
  return names[place];
}

const char *sl_place_unit(sl_place place) {
  return place <= SL_AT_CROSSBAR ? "sm" : place <= SL_AT_L2 ? "slice" : "channel";
}

const char *sl_row_outcome_name(sl_row_outcome outcome) {
  static const char *const names[] = {"row hit", "row miss", "row conflict"};
  return names[outcome];
}

const char *sl_step_text(const sl_journey_step *step) {
  static const char *const texts[SL_PLACES][2] = {
      [SL_AT_LSU] = {"is issued", "waits for room in L1's queue"},
      [SL_AT_L1] = {"passes L1", "waits for L1"},
      [SL_AT_MERGE] = {"passes the merge buffer", "waits at the merge buffer"},
      [SL_AT_TLB] = {"is translated", "waits for a TLB miss"},
      [SL_AT_CROSSBAR] = {"crosses the crossbar", "waits for the SM's port"},
      [SL_AT_ARBITER] = {"is granted", "waits for the slice's arbiter"},
      [SL_AT_FABRIC] = {"crosses the fabric", "waits for the fabric"},
      [SL_AT_L2] = {"passes L2", "waits for the slice"},
      [SL_AT_DRAM] = {"passes the controller", "waits in DRAM's queue"},
      [SL_AT_DRAM_ROW] = {"opens the row", "waits for a row to close"},
      [SL_AT_DRAM_REFRESH] = {"", "waits for refresh"}};
  switch (step->kind) {
  case SL_STEP_LOOKUP:
    return sl_outcome_name(step->note);
  case SL_STEP_TRANSFER:
    return sl_row_outcome_name(step->note);
  case SL_STEP_STALL:
    return sl_stall_name(step->note);
  default:
    return texts[step->place][sl_step_waits(step)];
  }
}

bool sl_journey_copy(sl_journey *to, const sl_journey *from) {
  sl_journey_step *steps = to->steps;
  size_t capacity = to->capacity;
  to->count = 0;
  if (capacity < from->count) {
    capacity = from->capacity;
    if (!(steps = realloc(steps, capacity * sizeof *steps)))
      return false;
  }
  *to = *from;
  to->steps = steps;
  to->capacity = capacity;
  if (from->count)
    memcpy(steps, from->steps, from->count * sizeof *steps);
  return true;
}

void sl_journey_free(sl_journey *journey) {
  free(journey->steps);
  *journey = (sl_journey){0};
}

static bool are_alike(const sl_journey_step *a, const sl_journey_step *b) {
  return a->place == b->place && a->kind == b->kind && a->note == b->note && a->unit == b->unit &&
         a->is_borrowed == b->is_borrowed && a->is_located == b->is_located;
}

bool sl_journey_add(sl_journey *journey, sl_journey_step step) {
  if (step.end_ps + (step.kind == SL_STEP_LOOKUP) <= sl_journey_end_ps(journey))
    return true;
  if (journey->count && are_alike(&journey->steps[journey->count - 1], &step)) {
    journey->steps[journey->count - 1].end_ps = step.end_ps;
    return true;
  }
  sl_journey_step *steps =
      sl_grown(journey->steps, journey->count, &journey->capacity, sizeof *steps);
  if (!steps)
    return false;
  journey->steps = steps;
  steps[journey->count++] = step;
  return true;
}

void sl_journey_cut(sl_journey *journey, uint64_t end_ps) {
  for (size_t i = journey->count; i-- && journey->steps[i].end_ps > end_ps;)
    journey->steps[i].end_ps = end_ps;
}

void sl_bank_history_note(sl_bank_history *bank, const sl_monitor_event *command) {
  switch (command->dram.command) {
  case SL_ACTIVATE:
    bank->activate_ps = command->time_ps;
    bank->conflict_ps = bank->precharge_ps;
    break;
  case SL_PRECHARGE:
    bank->precharge_ps = command->time_ps;
    break;
  case SL_READ:
    bank->read_ps = command->time_ps;
    break;
  case SL_REFRESH:
    bank->precharge_ps = 0;
    bank->refreshes[0] = bank->refreshes[1];
    bank->refreshes[1].from_ps = command->dram.due_ps;
    bank->refreshes[1].to_ps = command->dram.end_ps;
    break;
  default:
    break;
  }
}

// Adds the time up to `from_ps` as a wait in the queue, and then a step up to `to_ps`.
static bool add_span(sl_journey *journey, sl_journey_step at, sl_place place, sl_step_kind kind,
                     uint64_t from_ps, uint64_t to_ps) {
  sl_journey_step queued = at;
  queued.end_ps = from_ps;
  at.end_ps = to_ps;
  at.place = (uint8_t)place;
  at.kind = (uint8_t)kind;
  queued.note = 0;
  return sl_journey_add(journey, queued) && sl_journey_add(journey, at);
}

bool sl_journey_add_dram(sl_journey *journey, const sl_config *config, sl_dram_place place,
                         unsigned columns, const sl_bank_history *bank) {
  const sl_dram_timing *timing = &config->dram.timing;
  uint64_t period_ps = sl_period_ps(config->clock.dram_mhz);
  uint64_t arrival_ps = sl_journey_end_ps(journey), activate_ps = bank->activate_ps;
  uint64_t gaps_ps = (uint64_t)(columns - 1) * sl_max(timing->ccd_long, timing->burst) * period_ps;
  uint64_t first_column_ps = bank->read_ps - sl_min(bank->read_ps, gaps_ps);
  bool conflicts = bank->conflict_ps && bank->conflict_ps >= arrival_ps;
  sl_journey_step at = {.where = place.row,
                        .unit = (uint16_t)place.channel,
                        .bank = (uint8_t)place.bank,
                        .place = SL_AT_DRAM,
                        .kind = SL_STEP_WAIT,
                        .is_located = true};
  bool ok = true;
  for (size_t i = 0; i < SL_COUNT(bank->refreshes); i++)
    ok &= add_span(journey, at, SL_AT_DRAM_REFRESH, SL_STEP_WAIT, bank->refreshes[i].from_ps,
                   bank->refreshes[i].to_ps);
  if (bank->conflict_ps)
    ok &= add_span(journey, at, SL_AT_DRAM_ROW, SL_STEP_WAIT, bank->conflict_ps,
                   sl_min(bank->conflict_ps + timing->rp * period_ps, activate_ps));
  if (activate_ps)
    ok &= add_span(journey, at, SL_AT_DRAM_ROW, SL_STEP_FIXED, activate_ps,
                   sl_min(activate_ps + timing->rcd_read * period_ps, first_column_ps));
  at.note = activate_ps < arrival_ps ? SL_ROW_HIT : conflicts ? SL_ROW_CONFLICT : SL_ROW_CLOSED;
  return add_span(journey, at, SL_AT_DRAM, SL_STEP_TRANSFER, first_column_ps,
                  bank->read_ps + (timing->cl + timing->burst) * period_ps) &&
         ok;
}
