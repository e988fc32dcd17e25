// Attaches the monitor's taps, and samples the GPU's counters.
#include "models/gpu/monitor/taps.h"

sl_monitor *sl_gpu_monitor(sl_gpu *gpu, sl_error *error) {
  assert(!gpu->options.workers && !gpu->options.fast && !gpu->options.dram_log);
  if (gpu->monitor)
    return gpu->monitor;
  sl_monitor *monitor = sl_chip_alloc(&gpu->chip, 1, sizeof *monitor);
  if (monitor) {
    monitor->gpu = gpu;
    sl_monitor_tap_queues(monitor);
    sl_monitor_tap_channels(monitor);
  }
  if (!monitor || gpu->chip.sim.arena.failed) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  return gpu->monitor = monitor;
}

const sl_config *sl_monitor_config(const sl_monitor *monitor) {
  return &monitor->gpu->chip.config;
}

static void on_block(void *context, uint32_t sm, uint32_t place, const sl_thread_block *code) {
  const sl_monitor *monitor = context;
  sl_monitor_tell(monitor, &(sl_monitor_event){.kind = SL_SAW_BLOCK,
                                               .unit = sm,
                                               .time_ps = monitor->gpu->chip.sim.now_ps,
                                               .block = {code, place}});
}

static void set_attached(sl_monitor *monitor, bool is_attached) {
  for (sl_queue_tap *tap = monitor->queues; tap; tap = tap->next) {
    tap->identity = NULL;
    tap->waited_cycles = tap->queue->waited_cycles;
    if (is_attached)
      sl_queue_observe(tap->queue, &tap->observer);
    else
      sl_queue_unobserve(tap->queue, &tap->observer);
  }
  for (uint32_t i = 0; i < sl_config_channels(sl_monitor_config(monitor)); i++)
    monitor->channels[i].device->log = is_attached ? &monitor->channels[i].log : NULL;
  monitor->gpu->dispatcher.observe = is_attached ? on_block : NULL;
  monitor->gpu->dispatcher.observer = monitor;
}

void sl_monitor_add(sl_monitor *monitor, sl_listener *listener) {
  if (!monitor->listeners)
    set_attached(monitor, true);
  listener->next = monitor->listeners;
  monitor->listeners = listener;
}

void sl_monitor_remove(sl_monitor *monitor, const sl_listener *listener) {
  sl_listener **link = &monitor->listeners;
  while (*link && *link != listener)
    link = &(*link)->next;
  if (!*link)
    return;
  *link = listener->next;
  if (!monitor->listeners)
    set_attached(monitor, false);
}

static void add_lookups(const sl_cache_counters *cache, sl_access_type last, uint64_t *sectors,
                        uint64_t *hits) {
  for (sl_access_type type = 0; type <= last; type++) {
    *sectors += sl_lookups(cache, type);
    *hits += cache->sectors[type][SL_HIT] + cache->sectors[type][SL_PENDING_HIT];
  }
}

sl_monitor_totals sl_monitor_sample(const sl_monitor *monitor) {
  const sl_gpu *gpu = monitor->gpu;
  const sl_config *config = &gpu->chip.config;
  sl_monitor_totals totals = {0};
  for (uint32_t sm = 0; sm < config->sm.count; sm++) {
    add_lookups(&gpu->l1s[sm].cache.counters, SL_LOCAL_LOAD, &totals.l1_sectors, &totals.l1_hits);
    totals.resident_warps +=
        (uint64_t)sl_popcount(gpu->dispatcher.places[sm].used) * gpu->occupancy.warps_per_block;
  }
  for (uint32_t slice = 0; slice < config->slices; slice++)
    add_lookups(&gpu->slices[slice].cache.counters, SL_PREFETCH, &totals.l2_sectors,
                &totals.l2_hits);
  for (uint32_t i = 0; i < config->dram.controllers; i++)
    totals.dram_sectors += gpu->controllers[i].counters.reads + gpu->controllers[i].counters.writes;
  return totals;
}

const char *sl_outcome_name(unsigned outcome) {
  static const char *const names[] = {[SL_HIT] = "hit",
                                      [SL_PENDING_HIT] = "pending hit",
                                      [SL_SECTOR_MISS] = "sector miss",
                                      [SL_LINE_MISS] = "line miss",
                                      [SL_BYPASSED] = "passed on"};
  return names[outcome];
}

const char *sl_stall_name(sl_stall stall) {
  static const char *const names[SL_STALLS] = {[SL_NO_VICTIM] = "no victim",
                                               [SL_NO_MSHR] = "no MSHR",
                                               [SL_MSHR_FULL] = "MSHR full",
                                               [SL_LINE_BUSY] = "line busy",
                                               [SL_QUEUE_FULL] = "queue full"};
  return names[stall];
}
