#include "lab/commands/run/explanation.h"

#include <stdlib.h>
#include <string.h>

typedef enum watch { NOTHING, INTO_L1, INTO_L2, INTO_DRAM, BACK_TO_SM } watch;

typedef struct lab_watcher {
  sl_observer observer;
  lab_explanation *explanation;
  watch what;
  uint64_t passed, waited_cycles; // the queue's counts at the kernel's start
} watcher;

static const char *place_of(const sl_queue *queue) {
  return strchr(queue->name, '.') + 1;
}

// In an L2 of two halves, an SM's requests arrive at a hub.
static const char *entrance_of_l2(const sl_sim *sim) {
  const sl_queue *queue = sim->queues;
  while (queue && strcmp(place_of(queue), "hub.request") != 0)
    queue = queue->next;
  return queue ? "hub.request" : "l2.request";
}

static watch watch_for(const sl_queue *queue, const char *into_l2) {
  const char *const places[] = {"", "l1.request", into_l2, "dram.request", "l1.response"};
  for (watch what = INTO_L1; what <= BACK_TO_SM; what++)
    if (!strcmp(place_of(queue), places[what]))
      return what;
  return NOTHING;
}

static void count_load(lab_explanation *explanation, uint64_t cycles) {
  lab_latency *latency = sl_index_add(&explanation->by_latency, cycles);
  if (latency)
    *latency = (lab_latency){cycles, latency->loads + 1};
  explanation->out_of_memory |= !latency;
}

static void notify(void *context, const sl_queue *queue, sl_queue_event event,
                   const sl_payload *payload) {
  (void)queue;
  const watcher *own = context;
  lab_explanation *explanation = own->explanation;
  if (own->what == NOTHING || payload->op == SL_OP_FENCE ||
      event != (own->what == BACK_TO_SM ? SL_POPPED : SL_PUSHED))
    return;
  if (own->what == BACK_TO_SM) {
    if (payload->op == SL_OP_LOAD)
      count_load(explanation, (uint32_t)explanation->clock->cycle - payload->born_cycle);
    return;
  }
  lab_instruction *instruction = sl_index_add(&explanation->by_pc, payload->pc);
  if (!instruction) {
    explanation->out_of_memory = true;
    return;
  }
  instruction->pc = payload->pc;
  if (own->what == INTO_L1)
    instruction->op = payload->op;
  *(own->what == INTO_L1   ? &instruction->l1_sectors
    : own->what == INTO_L2 ? &instruction->l2_sectors
                           : &instruction->dram_sectors) += sl_sector_count(payload->sectors);
}

lab_explanation *lab_explanation_create(sl_gpu *gpu, sl_error *error) {
  sl_sim *sim = sl_gpu_sim_to_observe(gpu);
  size_t queues = 1;
  for (const sl_queue *queue = sim->queues; queue; queue = queue->next)
    queues++;
  lab_explanation *explanation = calloc(1, sizeof *explanation);
  watcher *own = calloc(queues, sizeof *own);
  if (!explanation || !own) {
    free(explanation);
    free(own);
    (void)sl_fail_memory(error);
    return NULL;
  }
  explanation->sim = sim;
  explanation->clock = sl_gpu_sm_clock(gpu);
  explanation->watchers = own;
  explanation->by_pc.record_bytes = sizeof(lab_instruction);
  explanation->by_latency.record_bytes = sizeof(lab_latency);
  const char *into_l2 = entrance_of_l2(sim);
  for (sl_queue *queue = sim->queues; queue; queue = queue->next, own++) {
    *own =
        (watcher){{.notify = notify, .context = own}, explanation, watch_for(queue, into_l2), 0, 0};
    sl_queue_observe(queue, &own->observer); // which also makes it count its waits
  }
  return explanation;
}

void lab_explanation_destroy(lab_explanation *explanation) {
  if (!explanation)
    return;
  sl_index_free(&explanation->by_pc);
  sl_index_free(&explanation->by_latency);
  free(explanation->watchers);
  free(explanation);
}

void lab_explanation_reset(lab_explanation *explanation) {
  watcher *own = explanation->watchers;
  for (const sl_queue *queue = explanation->sim->queues; queue; queue = queue->next, own++) {
    own->passed = queue->passed;
    own->waited_cycles = queue->waited_cycles;
  }
  explanation->latency_count = 0;
  sl_index_free(&explanation->by_latency);
  sl_index_free(&explanation->by_pc);
}

static void gather_places(lab_explanation *explanation) {
  explanation->place_count = 0;
  const watcher *own = explanation->watchers;
  for (const sl_queue *queue = explanation->sim->queues; queue; queue = queue->next, own++) {
    lab_place *place = explanation->places;
    lab_place *end = place + explanation->place_count;
    while (place < end && strcmp(place->name, place_of(queue)) != 0)
      place++;
    if (place == end) {
      assert(explanation->place_count < LAB_MAX_PLACES);
      explanation->places[explanation->place_count++] = (lab_place){.name = place_of(queue)};
    }
    place->requests += queue->passed - own->passed;
    place->waited_cycles += (queue->waited_cycles - own->waited_cycles) *
                            queue->consumer->clock->period_ps / explanation->clock->period_ps;
  }
}

static int by_traffic(const void *first, const void *second) {
  const lab_instruction *a = first, *b = second;
  uint64_t below_a = a->l2_sectors + a->dram_sectors, below_b = b->l2_sectors + b->dram_sectors;
  if (below_a != below_b)
    return below_a > below_b ? -1 : 1;
  if (a->l1_sectors != b->l1_sectors)
    return a->l1_sectors > b->l1_sectors ? -1 : 1;
  return a->pc < b->pc ? -1 : 1;
}

static int by_cycles(const void *first, const void *second) {
  return sl_order(((const lab_latency *)first)->cycles, ((const lab_latency *)second)->cycles);
}

// The arbiters' requests wait outside any queue, so they have counters of their own.
static void add_arbiters(lab_explanation *explanation, const sl_counters *counters) {
  const sl_queue *into_l2 = explanation->sim->queues;
  for (const watcher *own = explanation->watchers; own->what != INTO_L2; own++)
    into_l2 = into_l2->next;
  explanation->places[explanation->place_count++] =
      (lab_place){"arbiter", counters->arbiter.grants,
                  counters->arbiter.waited_cycles * into_l2->consumer->clock->period_ps /
                      explanation->clock->period_ps};
}

bool lab_explanation_gather(lab_explanation *explanation, const sl_counters *counters,
                            sl_error *error) {
  gather_places(explanation);
  add_arbiters(explanation, counters);
  // Sorting spoils both hash tables, and the next reset frees them.
  sl_index *by_pc = &explanation->by_pc, *by_latency = &explanation->by_latency;
  if (by_latency->count)
    qsort(by_latency->records, by_latency->count, by_latency->record_bytes, by_cycles);
  explanation->latencies = (const void *)by_latency->records;
  explanation->latency_count = by_latency->count;
  explanation->top_count = sl_min(by_pc->count, LAB_TOP_INSTRUCTIONS);
  if (by_pc->count) {
    qsort(by_pc->records, by_pc->count, by_pc->record_bytes, by_traffic);
    memcpy(explanation->top, by_pc->records, explanation->top_count * by_pc->record_bytes);
  }
  return !explanation->out_of_memory || sl_fail_memory(error);
}

uint64_t lab_latency_percentile(const lab_explanation *explanation, double share) {
  uint64_t loads = 0, within = 0;
  for (size_t i = 0; i < explanation->latency_count; i++)
    loads += explanation->latencies[i].loads;
  for (size_t i = 0; i < explanation->latency_count; i++) {
    within += explanation->latencies[i].loads;
    if ((double)within >= share * (double)loads)
      return explanation->latencies[i].cycles;
  }
  return 0;
}
