// The GPU's monitor: it turns what queues, caches, DRAM and the dispatcher do into one stream of
// events, for whoever wants to know why something took its time.
//
// It only reads the model. While it has no listener it is not attached, and costs nothing. It needs
// timed mode and a GPU without workers.
#pragma once

#include "models/gpu/gpu.h"
#include "tlm/queue.h"

typedef struct sl_monitor sl_monitor;

// The links, from the SM down, by their targets. The first three are an SM's; the rest a slice's.
typedef enum sl_monitor_link {
  SL_TO_L1,
  SL_TO_MERGE,
  SL_TO_PORT,
  SL_TO_HUB,
  SL_TO_FABRIC,
  SL_TO_L2,
  SL_TO_COMBINER,
  SL_TO_DRAM,
  SL_MONITOR_LINKS,
} sl_monitor_link;

typedef enum sl_monitor_kind {
  SL_SAW_PUSH,
  SL_SAW_POP,
  SL_SAW_STALL,  // a cache cannot take the request that it has popped
  SL_SAW_LOOKUP, // a cache, or a hub, has taken it
  SL_SAW_COMMAND,
  SL_SAW_BLOCK,
} sl_monitor_kind;

enum { SL_BYPASSED = SL_OUTCOMES }; // one more sl_outcome: the cache looked nothing up
#define SL_UNKNOWN_SET UINT32_MAX

typedef struct sl_dram_place {
  uint64_t row;
  uint32_t channel, bank; // the channel counts through the GPU
} sl_dram_place;

typedef struct sl_monitor_event {
  sl_monitor_kind kind;
  uint32_t unit;    // the SM or the slice; for a command, the controller
  uint64_t time_ps; // the present; for a command its own time, which may be earlier or later

  // Of the first four kinds.
  sl_monitor_link link;
  bool is_response;
  const sl_queue *queue;
  const sl_payload *payload; // after a stall or a lookup, a copy of it as it was popped
  const void *identity;      // the payload's own address
  uint64_t busy_ps;          // for how long it holds the cache or the port that has taken it

  union {
    struct {
      uint64_t ready_ps;       // from when it could have been taken
      uint64_t translation_ps; // for which its TLB miss has blocked the SM's port
      sl_dram_place place;     // of a request to DRAM, with the sectors that it moves there
      uint8_t read_sectors, written_sectors;
    } pop;
    sl_stall stall;
    struct {
      unsigned outcome; // the worst of its sectors
      uint32_t set;     // or SL_UNKNOWN_SET
    } lookup;
    struct {
      sl_dram_command command;
      sl_dram_place place;
      bool is_for_refresh; // the refresh itself, or a precharge before it
      bool is_forecast;    // see sl_monitor_forecast
      // A refresh keeps requests from its bank between these two.
      uint64_t due_ps, end_ps;
    } dram;
    struct {
      const sl_thread_block *code; // NULL as the block ends
      uint32_t place;
    } block;
  };
} sl_monitor_event;

typedef struct sl_listener {
  void (*notify)(void *context, const sl_monitor_event *event);
  void *context;
  struct sl_listener *next;
} sl_listener;

// The GPU's one monitor, which lives as long as it does. NULL if there is no memory.
sl_monitor *sl_gpu_monitor(sl_gpu *gpu, sl_error *error);

// A listener must last until it is removed, or until the GPU has stopped running. Neither of these
// may be called while an event is passed on.
void sl_monitor_add(sl_monitor *monitor, sl_listener *listener);
void sl_monitor_remove(sl_monitor *monitor, const sl_listener *listener);

// An idle channel refreshes late, as of the time at which that fell due, so those commands are seen
// out of order. This works them out on a copy of the channel, as far as `until_ps`, and passes them
// on as a forecast. Call it before the processes of each edge at which one is due, which is the
// time that it returns.
uint64_t sl_monitor_forecast(sl_monitor *monitor, uint64_t until_ps);

// For a listener that has come late: passes on, as a forecast, the refreshes that channels have
// begun and that end after `from_ps`.
void sl_monitor_recall_refreshes(sl_monitor *monitor, uint64_t from_ps);

// What has been counted since the kernel's start, and what is there now.
typedef struct sl_monitor_totals {
  uint64_t l1_sectors, l1_hits; // of loads
  uint64_t l2_sectors, l2_hits; // of all that SMs ask for
  uint64_t dram_sectors;
  uint64_t resident_warps;
} sl_monitor_totals;

sl_monitor_totals sl_monitor_sample(const sl_monitor *monitor);

// The requests that wait in a controller's channels.
uint32_t sl_monitor_dram_depth(const sl_monitor *monitor, uint32_t controller);

const sl_config *sl_monitor_config(const sl_monitor *monitor);

// As the counters spell them, with spaces.
const char *sl_outcome_name(unsigned outcome);
const char *sl_stall_name(sl_stall stall);
