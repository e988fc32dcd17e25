#include "models/sm/dispatcher.h"

#include "tlm/util/host.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_BLOCK_CYCLES = 100000 }; // a longer wait would look like a deadlock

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

enum { NO_SM = SL_MAX_SMS };

static uint32_t sm_with_room(sl_dispatcher *dispatcher) {
  uint32_t count = dispatcher->chip->config.sm.count;
  for (uint32_t i = 0, next = dispatcher->next_sm; dispatcher->free_places && i < count; i++) {
    uint32_t sm = next;
    next = next + 1 < count ? next + 1 : 0;
    if (dispatcher->places[sm].used != sl_low_bits(dispatcher->blocks_per_sm)) {
      dispatcher->next_sm = next;
      return sm;
    }
  }
  return NO_SM;
}

// A message has a block's code, or NULL once no more blocks will come.
static uint64_t start_blocks(sl_mailbox *mailbox, uint64_t now) {
  sl_sm *sms = ((sl_dispatcher *)mailbox->context)->sms;
  for (sl_message message; sl_receive(mailbox, now, &message);) {
    if (message.content)
      sl_sm_start_block(&sms[message.to], message.from, message.content, now);
    else
      sl_sm_end_kernel(&sms[message.to], now);
  }
  return sl_mail_due(mailbox, now);
}

SL_GROUP_RUNNER(static, receive_starts, start_blocks);

static uint64_t end_blocks(sl_mailbox *mailbox, uint64_t now) {
  sl_dispatcher *dispatcher = mailbox->context;
  for (sl_message message; sl_receive(mailbox, now, &message);) {
    dispatcher->places[message.from].used &= ~(UINT64_C(1) << message.to);
    dispatcher->free_places++;
    if (dispatcher->observe)
      dispatcher->observe(dispatcher->observer, message.from, message.to, NULL);
    sl_notify(dispatcher->process.event, now);
  }
  return sl_mail_due(mailbox, now);
}

SL_GROUP_RUNNER(static, receive_ends, end_blocks);

// The place keeps the block's buffer, and gives back the one that it had.
static void start_block(sl_dispatcher *dispatcher, uint32_t sm, uint64_t now) {
  sl_sm_places *places = &dispatcher->places[sm];
  unsigned place = sl_lowest_bit(~places->used);
  sl_thread_block *code = &places->blocks[place], spare = *code;
  *code = dispatcher->next;
  dispatcher->next = spare;
  places->used |= UINT64_C(1) << place;
  dispatcher->free_places--;
  sl_send(places->outbox, now, code, place, sm);
  if (dispatcher->observe)
    dispatcher->observe(dispatcher->observer, sm, place, code);
  dispatcher->held_words += code->capacity - spare.capacity;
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
  if (now < dispatcher->free_tick / SL_CYCLE_TICKS) {
    dispatcher->chip->sim.moves++;
    return dispatcher->free_tick / SL_CYCLE_TICKS;
  }
  uint32_t sm = sm_with_room(dispatcher);
  if (sm == NO_SM)
    return SL_NEVER;
  start_block(dispatcher, sm, now);
  dispatcher->free_tick = sl_tick_after(dispatcher->free_tick, now, dispatcher->block_ticks);
  if (read_block(dispatcher))
    return dispatcher->free_tick / SL_CYCLE_TICKS;
  for (uint32_t i = 0; i < dispatcher->chip->config.sm.count; i++)
    sl_send(dispatcher->places[i].outbox, now, NULL, 0, i);
  return SL_NEVER;
}

// How much later than the others an SM starts the kernel that is launched in `cycle`.
static uint64_t jitter_of(const sl_config *config, uint32_t sm, uint64_t cycle) {
  uint32_t max = config->launch.jitter_cycles;
  return max ? sl_mix(sl_mix(sl_mix(config->memory.seed) + cycle) + sm) % (max + 1) : 0;
}

void sl_dispatcher_launch(sl_dispatcher *dispatcher, sl_workload *workload,
                          const sl_occupancy *occupancy, uint64_t cycle) {
  const sl_config *config = &dispatcher->chip->config;
  dispatcher->workload = workload;
  dispatcher->blocks_per_sm = occupancy->blocks_per_sm;
  dispatcher->next_sm = 0;
  dispatcher->free_places = occupancy->blocks_per_sm * config->sm.count;
  dispatcher->start_cycle = cycle + sl_max(config->launch.kernel_cycles, 1);
  // The first block's way to its SM is part of the launch's cost.
  uint64_t lead_cycles =
      sl_min(dispatcher->starts.latency_cycles, dispatcher->start_cycle - cycle - 1);
  dispatcher->free_tick = (dispatcher->start_cycle - lead_cycles) * SL_CYCLE_TICKS;
  uint64_t cold_cycles = (uint64_t)(config->launch.first_access_ns * config->clock.sm_mhz / 1e3);
  sl_wake_after(&dispatcher->process, 1);
  for (uint32_t i = 0; i < config->sm.count; i++) {
    dispatcher->sms[i].warps_per_block = occupancy->warps_per_block;
    dispatcher->sms[i].launch_cycle = dispatcher->start_cycle + jitter_of(config, i, cycle);
    dispatcher->sms[i].lsu.take_cycle = dispatcher->sms[i].launch_cycle + cold_cycles;
  }
  read_block(dispatcher);
}

bool sl_dispatcher_finished(const sl_dispatcher *dispatcher, uint64_t *end_cycle) {
  *end_cycle = dispatcher->start_cycle;
  for (uint32_t i = 0; i < dispatcher->chip->config.sm.count; i++) {
    if (dispatcher->sms[i].state != SL_SM_RESTING)
      return false;
    *end_cycle = sl_max(*end_cycle, dispatcher->sms[i].end_cycle);
  }
  return !dispatcher->workload;
}

// The work distributor runs on L2's clock, but sends its mail on the SMs'.
uint32_t sl_block_start_cycles(const sl_config *config) {
  double cycles = config->launch.block_cycles * config->clock.sm_mhz / sl_config_l2_mhz(config);
  return (uint32_t)fmin(fmax(round(cycles), 1), MAX_BLOCK_CYCLES);
}

void sl_dispatcher_init(sl_dispatcher *dispatcher, sl_chip *chip, sl_clock *clock) {
  *dispatcher = (sl_dispatcher){
      .chip = chip,
      .block_ticks = (uint64_t)(chip->config.launch.dispatch_cycles * SL_CYCLE_TICKS),
      .max_words = sl_host_memory_bytes() / 4 * 3 / sizeof(uint64_t),
      .starts = {"dispatcher.starts", sl_block_start_cycles(&chip->config), receive_starts,
                 dispatcher},
      .ends = {"dispatcher.ends", 0, receive_ends, dispatcher},
      .places = sl_chip_alloc(chip, chip->config.sm.count, sizeof(sl_sm_places)),
      .sms = sl_chip_alloc(chip, chip->config.sm.count, sizeof(sl_sm))};
  sl_process_init(&dispatcher->process, clock, SL_COMMIT, "dispatcher", run_dispatcher, dispatcher);
  sl_chip_list_counters(chip, "dispatcher", &dispatcher->counters, offsetof(sl_counters, sm),
                        sizeof dispatcher->counters);
}

void sl_dispatcher_add_sm(sl_dispatcher *dispatcher, sl_clock *clock, uint32_t number) {
  sl_chip *chip = dispatcher->chip;
  sl_clock *own = dispatcher->process.clock;
  sl_sm_init(&dispatcher->sms[number], chip, clock, sl_connect(clock, own, &dispatcher->ends),
             number);
  dispatcher->places[number] =
      (sl_sm_places){.blocks = sl_chip_alloc(chip, chip->config.sm.blocks, sizeof(sl_thread_block)),
                     .outbox = sl_connect(own, clock, &dispatcher->starts)};
}

void sl_dispatcher_free(sl_dispatcher *dispatcher) {
  for (uint32_t sm = 0; dispatcher->places && sm < dispatcher->chip->config.sm.count; sm++)
    for (uint32_t place = 0;
         dispatcher->places[sm].blocks && place < dispatcher->chip->config.sm.blocks; place++)
      sl_thread_block_free(&dispatcher->places[sm].blocks[place]);
  sl_thread_block_free(&dispatcher->next);
}
