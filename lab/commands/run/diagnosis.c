#include "lab/commands/run/diagnosis.h"

#include <stdlib.h>

enum { TAIL_DIVISOR = 100 };

// The loads of one latency.
typedef struct bin {
  uint64_t cycles, loads;
  uint64_t sums_ps[SL_PLACES][2];
} bin;

static uint64_t length_ps(const sl_journey *journey) {
  return sl_journey_end_ps(journey) - journey->start_ps;
}

static void count_load(lab_diagnosis *self, sl_index *latencies, const sl_journey *journey) {
  uint64_t cycles = length_ps(journey) / self->period_ps, start_ps = journey->start_ps;
  bin *own = sl_index_add(latencies, cycles);
  self->is_short_of_memory |= !own;
  if (!own)
    return;
  own->cycles = cycles;
  own->loads++;
  for (const sl_journey_step *step = journey->steps; step < journey->steps + journey->count;
       step++) {
    own->sums_ps[step->place][sl_step_waits(step)] += step->end_ps - start_ps;
    start_ps = step->end_ps;
  }
}

static bool is_better(const lab_diagnosis *self, const sl_journey *journey,
                      const sl_journey *best) {
  const lab_quarry *quarry = &self->quarry;
  uint64_t cycle = journey->start_ps / self->period_ps;
  if (quarry->id)
    return journey->id == quarry->id;
  if (!quarry->latency_cycles || journey->op != SL_OP_LOAD || cycle < quarry->from_cycle ||
      (quarry->to_cycle && cycle >= quarry->to_cycle))
    return false;
  if (quarry->latency_cycles == UINT64_MAX)
    return length_ps(journey) > length_ps(best);
  return !best->id && length_ps(journey) / self->period_ps >= quarry->latency_cycles;
}

static void on_end(void *context, const sl_journey *journey) {
  lab_diagnosis *self = context;
  if (is_better(self, journey, &self->in_kernel.journey))
    self->is_short_of_memory |= !sl_journey_copy(&self->in_kernel.journey, journey);
  if (!self->usage_monitor || journey->op != SL_OP_LOAD)
    return;
  count_load(self, &self->kernel_latencies, journey);
  count_load(self, &self->run_latencies, journey);
  self->sms[journey->sm].loads++;
  self->sms[journey->sm].cycles += length_ps(journey) / self->period_ps;
}

static int by_falling_cycles(const void *first, const void *second) {
  return sl_order(((const bin *)second)->cycles, ((const bin *)first)->cycles);
}

// Of the first so many loads in the bins. The last of those bins gives its share.
static lab_parts mean_parts(const bin *bins, uint64_t loads, uint64_t period_ps) {
  lab_parts parts = {.loads = loads};
  for (uint64_t left = loads; left; bins++) {
    uint64_t taken = sl_min(left, bins->loads);
    double weight = (double)taken / (double)bins->loads / (double)loads / (double)period_ps;
    for (sl_place place = 0; place < SL_PLACES; place++)
      for (unsigned waits = 0; waits < 2; waits++)
        parts.cycles[place][waits] += weight * (double)bins->sums_ps[place][waits];
    left -= taken;
  }
  return parts;
}

// Sorting spoils the hash table, so this empties it.
static lab_breakdown take_breakdown(sl_index *latencies, uint64_t period_ps) {
  if (!latencies->count)
    return (lab_breakdown){0};
  qsort(latencies->records, latencies->count, sizeof(bin), by_falling_cycles);
  const bin *bins = sl_index_record(latencies, 0);
  uint64_t loads = 0;
  for (size_t i = 0; i < latencies->count; i++)
    loads += bins[i].loads;
  lab_breakdown breakdown = {mean_parts(bins, loads, period_ps),
                             mean_parts(bins, sl_divide_up(loads, TAIL_DIVISOR), period_ps)};
  sl_index_free(latencies);
  return breakdown;
}

bool lab_diagnosis_gather(lab_diagnosis *diagnosis, const sl_kernel_result *kernel,
                          sl_error *error) {
  lab_followed *own = &diagnosis->in_kernel, *overall = &diagnosis->in_run;
  if (diagnosis->usage_monitor) {
    diagnosis->breakdown = take_breakdown(&diagnosis->kernel_latencies, diagnosis->period_ps);
    sl_usage_take(diagnosis->usage_monitor, kernel, &diagnosis->usage);
  }
  if (diagnosis->write->id && !overall->journey.id)
    diagnosis->is_short_of_memory |= !sl_journey_copy(&own->journey, diagnosis->write);
  own->kernel = kernel->launch.id;
  if (own->journey.id && is_better(diagnosis, &own->journey, &overall->journey)) {
    diagnosis->is_short_of_memory |= !sl_journey_copy(&overall->journey, &own->journey);
    overall->kernel = own->kernel;
  }
  return sl_journeys_check(diagnosis->journeys, error) &&
         (!diagnosis->is_short_of_memory || sl_fail_memory(error));
}

void lab_diagnosis_reset(lab_diagnosis *diagnosis) {
  memset(diagnosis->sms, 0, sizeof diagnosis->sms);
  sl_journey_free(&diagnosis->in_kernel.journey);
}

lab_breakdown lab_diagnosis_total(lab_diagnosis *diagnosis) {
  return take_breakdown(&diagnosis->run_latencies, diagnosis->period_ps);
}

lab_diagnosis *lab_diagnosis_create(sl_gpu *gpu, bool explains, lab_quarry quarry,
                                    sl_error *error) {
  lab_diagnosis *self = calloc(1, sizeof *self);
  if (!self) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  self->period_ps = sl_gpu_sm_clock(gpu)->period_ps;
  self->quarry = quarry;
  self->kernel_latencies.record_bytes = self->run_latencies.record_bytes = sizeof(bin);
  if (!(self->journeys = sl_journeys_create(gpu, on_end, self, error)) ||
      (explains && !(self->usage_monitor = sl_usage_create(gpu, error)))) {
    lab_diagnosis_destroy(self);
    return NULL;
  }
  self->write = sl_journeys_follow_write(self->journeys, quarry.id);
  return self;
}

void lab_diagnosis_destroy(lab_diagnosis *diagnosis) {
  if (!diagnosis)
    return;
  sl_journeys_destroy(diagnosis->journeys);
  sl_usage_destroy(diagnosis->usage_monitor);
  sl_index_free(&diagnosis->kernel_latencies);
  sl_index_free(&diagnosis->run_latencies);
  sl_journey_free(&diagnosis->in_kernel.journey);
  sl_journey_free(&diagnosis->in_run.journey);
  free(diagnosis);
}
