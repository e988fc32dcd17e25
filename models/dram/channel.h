// The scheduler of one DRAM channel: first ready, first come, first served (FR-FCFS).
//
// Reads and writes wait apart, and writes drain in runs between two marks. A request's sectors
// are given together, taking turns with those of requests in other bank groups to fill the bus.
// NVIDIA's scheduler is not public: this is the textbook's.
#pragma once

#include "models/counters.h"
#include "models/dram/device.h"

typedef struct sl_dram_request {
  struct sl_dram_request *next; // in its bank, by age
  uint64_t row;
  uint64_t rank; // its number in the order of arrival, times SL_MAX_BANKS, plus its bank
  uint64_t arrival;
  sl_payload *payload; // of a read that has to be answered, or NULL
  uint16_t source;
  uint16_t columns;
} sl_dram_request;

// What waits for one bank in one direction.
typedef struct sl_dram_backlog {
  sl_dram_request *first, **end;
  // While the bank is in `hit_banks`: the link to the oldest request for the open row, unless the
  // first has been passed too often.
  sl_dram_request **hit;
  uint32_t overtaken;
} sl_dram_backlog;

// The arrays of two are by direction: reads, then writes.
typedef struct sl_dram_channel {
  // The next clock at which there is something to decide, or UINT64_MAX.
  alignas(SL_HOST_LINE_BYTES) uint64_t decide_at;
  uint32_t waiting[2];
  uint16_t depth, high_mark, low_mark;
  bool writing;
  uint64_t waiting_banks[2], hit_banks[2], open_banks; // masks
  uint32_t turns;                                      // how many groups it takes to fill the bus
  uint64_t first_group; // a mask of its banks; each further group's are one higher
  uint64_t arrivals;
  uint64_t data_end; // the clock at which the last transfer leaves the bus
  sl_dram_request *free;
  sl_counters *counters;
  // Called for a read when its commands are given, with the clock at which its data ends.
  void (*answer)(void *context, const sl_dram_request *read, uint64_t clock);
  void *context;
  alignas(SL_HOST_LINE_BYTES) uint64_t first_rank[2][SL_MAX_BANKS],
      hit_rank[2][SL_MAX_BANKS]; // of each backlog
  sl_dram_backlog backlogs[SL_MAX_BANKS][2];
  sl_dram_device device;
} sl_dram_channel;

// The channel starts as zeros.
void sl_dram_channel_init(sl_dram_channel *channel, sl_arena *arena, const sl_dram_config *config,
                          const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number);

static inline bool sl_dram_channel_has_room(const sl_dram_channel *channel, bool writes) {
  return channel->waiting[writes] < channel->depth;
}

// Queues a copy of the request, of which `next` and `rank` need not be set.
void sl_dram_channel_add(sl_dram_channel *channel, uint32_t bank, bool writes,
                         sl_dram_request request);

// Gives the commands that are due, and moves `decide_at` on.
SL_APART void sl_dram_channel_decide(sl_dram_channel *channel, uint64_t now);
