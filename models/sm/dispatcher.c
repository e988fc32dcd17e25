#include "models/sm/dispatcher.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

// Reads on to a block that has instructions. False after the last, or on an error.
static bool read_block(sl_dispatcher *dispatcher) {
  sl_chip *chip = dispatcher->chip;
  bool found = true;
  do {
    if (chip->sim.error.status != SL_OK ||
        !dispatcher->workload->ops->next_block(dispatcher->workload, &dispatcher->next, &found,
                                               &chip->sim.error))
      found = false;
  } while (found && !dispatcher->next.instructions);
  if (!found) {
    dispatcher->workload = NULL;
    return false;
  }
  dispatcher->counters.blocks++;
  dispatcher->counters.instructions += dispatcher->next.instructions;
  dispatcher->counters.thread_instructions += dispatcher->next.lanes;
  dispatcher->counters.unknown_instructions += dispatcher->next.unknown;
  dispatcher->counters.unmodelled_instructions += dispatcher->next.unmodelled;
  return true;
}

static sl_sm *sm_with_room(sl_dispatcher *dispatcher) {
  uint32_t count = dispatcher->chip->config.sm.count;
  for (uint32_t i = 0, at = dispatcher->next_sm; i < count; i++) {
    sl_sm *sm = &dispatcher->sms[at];
    at = at + 1 < count ? at + 1 : 0;
    if (sm->used_blocks != sl_low_bits(dispatcher->blocks_per_sm)) {
      dispatcher->next_sm = at;
      return sm;
    }
  }
  return NULL;
}

// The SM keeps the block's buffer, and gives back the one that was in that place.
static void start_block(sl_dispatcher *dispatcher, sl_sm *sm) {
  dispatcher->held_words += dispatcher->next.capacity;
  sl_sm_start_block(sm, &dispatcher->next);
  dispatcher->held_words -= dispatcher->next.capacity;
  if (dispatcher->held_words > dispatcher->max_words)
    sl_error_set(&dispatcher->chip->sim.error, SL_SYSTEM,
                 "the thread blocks on the SMs need more than %" PRIu64 " MiB, three quarters of "
                 "the memory here; use shorter loops and more blocks, or lower sm.blocks",
                 dispatcher->max_words >> 17);
}

static uint64_t run_dispatcher(void *context, uint64_t now) {
  sl_dispatcher *dispatcher = context;
  if (!dispatcher->workload)
    return SL_NEVER;
  if (now < dispatcher->first_cycle) {
    dispatcher->chip->sim.moves++;
    return dispatcher->first_cycle;
  }
  sl_sm *sm = sm_with_room(dispatcher);
  if (!sm)
    return SL_NEVER;
  start_block(dispatcher, sm);
  if (read_block(dispatcher))
    return now + 1;
  for (uint32_t i = 0; i < dispatcher->chip->config.sm.count; i++)
    sl_sm_end_kernel(&dispatcher->sms[i]);
  return SL_NEVER;
}

void sl_dispatcher_launch(sl_dispatcher *dispatcher, sl_workload *workload,
                          const sl_occupancy *occupancy, uint64_t cycle) {
  const sl_config *config = &dispatcher->chip->config;
  dispatcher->workload = workload;
  dispatcher->blocks_per_sm = occupancy->blocks_per_sm;
  dispatcher->next_sm = 0;
  dispatcher->first_cycle = cycle + 1;
  sl_wake_after(&dispatcher->process, 1);
  for (uint32_t i = 0; i < config->sm.count; i++) {
    dispatcher->sms[i].warps_per_block = occupancy->warps_per_block;
    dispatcher->sms[i].launch_cycle = cycle + config->launch.kernel_cycles;
  }
  read_block(dispatcher);
}

bool sl_dispatcher_finished(const sl_dispatcher *dispatcher, uint64_t *end_cycle) {
  *end_cycle = dispatcher->first_cycle + dispatcher->chip->config.launch.kernel_cycles;
  for (uint32_t i = 0; i < dispatcher->chip->config.sm.count; i++) {
    if (dispatcher->sms[i].state != SL_SM_RESTING)
      return false;
    *end_cycle = sl_max(*end_cycle, dispatcher->sms[i].end_cycle);
  }
  return !dispatcher->workload;
}

// Linux does not enforce RLIMIT_RSS, but Slurm sets it to the memory of a job.
static uint64_t host_memory_bytes(void) {
  struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_RSS, &limit);
  return sl_min((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                limit.rlim_cur);
}

void sl_dispatcher_init(sl_dispatcher *dispatcher, sl_chip *chip, sl_clock *clock) {
  *dispatcher = (sl_dispatcher){.chip = chip,
                                .max_words = host_memory_bytes() / 4 * 3 / sizeof(uint64_t),
                                .sms = sl_chip_alloc(chip, chip->config.sm.count, sizeof(sl_sm))};
  sl_process_init(&dispatcher->process, clock, SL_COMMIT, "dispatcher", run_dispatcher, dispatcher);
  for (uint32_t i = 0; dispatcher->sms && i < chip->config.sm.count; i++)
    sl_sm_init(&dispatcher->sms[i], chip, clock, &dispatcher->process, i);
  sl_chip_list_counters(chip, "dispatcher", &dispatcher->counters, offsetof(sl_counters, sm),
                        sizeof dispatcher->counters);
}

void sl_dispatcher_free(sl_dispatcher *dispatcher) {
  for (uint32_t i = 0; dispatcher->sms && i < dispatcher->chip->config.sm.count; i++)
    sl_sm_free(&dispatcher->sms[i]);
  sl_thread_block_free(&dispatcher->next);
}
