// The inside of the monitor: a tap on each queue and on each DRAM channel.
#pragma once

#include "models/gpu/monitor/monitor.h"
#include "models/gpu/parts.h"

typedef struct sl_queue_tap {
  sl_observer observer;
  sl_monitor *monitor;
  sl_queue *queue;
  sl_monitor_link link;
  bool is_response;
  uint32_t unit;
  uint64_t waited_cycles; // the queue's count after its last pop
  // When the cache or the port that serves this queue is next free, or NULL; and its last value.
  const uint64_t *free_tick;
  uint64_t last_free_tick;
  struct sl_cache_tap *cache; // if its consumer looks requests up
  const void *identity;       // of the request that it took last, or NULL
  sl_payload taken;
  struct sl_queue_tap *next;
} sl_queue_tap;

// An outcome is read from what the lookup has added to the cache's counters.
typedef struct sl_cache_tap {
  const sl_cache *cache;
  uint64_t sectors[SL_ACCESS_TYPES][SL_OUTCOMES];
} sl_cache_tap;

typedef struct sl_channel_tap {
  sl_dram_log log, forecast_log;
  sl_monitor *monitor;
  sl_dram_device *device;
  sl_dram_device forecast; // in use while it has done more refreshes than the device
} sl_channel_tap;

struct sl_monitor {
  sl_gpu *gpu;
  sl_listener *listeners;
  sl_queue_tap *queues;
  sl_channel_tap *channels;
};

static inline void sl_monitor_tell(const sl_monitor *monitor, const sl_monitor_event *event) {
  for (const sl_listener *listener = monitor->listeners; listener; listener = listener->next)
    listener->notify(listener->context, event);
}

// These mark the chip's arena if there is no memory.
void sl_monitor_tap_queues(sl_monitor *monitor);
void sl_monitor_tap_channels(sl_monitor *monitor);

// Fills in what a controller has worked out for the request that it is taking from a slice.
void sl_monitor_locate(sl_monitor_event *event);
