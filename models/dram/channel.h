// The queue of one DRAM channel, and the steps that serve it. Which command comes next is chosen by
// a scheduler, in scheduler/; whether a row then stays open, by a row policy, in row_policy/.
//
// Reads and writes wait apart, bank by bank. A request's sectors are transferred together.
#pragma once

#include "models/dram/device.h"
#include "models/dram/policies.h"
#include "models/gpu/counters.h"
#include "tlm/util/arena.h"

enum { SL_DRAM_MAX_TURNS = 8, SL_DRAM_ROW_HASH_BITS = 10 };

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

typedef struct sl_dram_channel sl_dram_channel;

typedef struct sl_dram_scheduler {
  size_t state_bytes;                     // at `scheduler_state`, which start as zeros
  void (*init)(sl_dram_channel *channel); // may be NULL
  // A request has joined that backlog. The clock at which this calls for a decision, which may be
  // past; or UINT64_MAX.
  uint64_t (*due_for)(sl_dram_channel *channel, uint32_t bank, bool writes);
  // Gives the commands that can go now. Returns the clock of the next decision, or UINT64_MAX.
  uint64_t (*decide)(sl_dram_channel *channel, uint64_t now);
} sl_dram_scheduler;

// Whether to close the bank's row, now that a request has been served from it.
typedef bool sl_row_policy(const sl_dram_channel *channel, uint32_t bank);

#define SL_DECLARE_SCHEDULER(name, word) extern const sl_dram_scheduler sl_##name##_scheduler;
#define SL_DECLARE_ROW_POLICY(name, word) sl_row_policy sl_##name##_rows;
SL_DRAM_SCHEDULERS(SL_DECLARE_SCHEDULER)
SL_ROW_POLICIES(SL_DECLARE_ROW_POLICY)

// The arrays of two are by direction: reads, then writes.
struct sl_dram_channel {
  // The next clock at which there is something to decide, or UINT64_MAX.
  alignas(SL_HOST_LINE_BYTES) uint64_t decide_at;
  uint32_t waiting[2];
  uint32_t depth;
  uint64_t waiting_banks[2], hit_banks[2], open_banks; // masks
  const sl_dram_scheduler *scheduler;
  void *scheduler_state;
  sl_row_policy *closes_row;
  uint64_t arrivals;
  uint64_t data_end; // the clock at which the last transfer leaves the bus
  sl_dram_request *free;
  sl_dram_counters *counters;
  uint64_t sectors; // read and written
  // Called for a read when its commands are given, with the clock at which its data ends.
  void (*answer)(void *context, const sl_dram_request *read, uint64_t clock);
  void *context;
  alignas(SL_HOST_LINE_BYTES) uint64_t first_rank[2][SL_MAX_BANKS],
      hit_rank[2][SL_MAX_BANKS]; // of each backlog
  sl_dram_backlog backlogs[SL_MAX_BANKS][2];
  // How many requests wait for each row, by a hash of it. Most searches for a hit end here, at a 0.
  uint16_t row_counts[1 << SL_DRAM_ROW_HASH_BITS];
  sl_dram_device device;
};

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
void sl_dram_channel_decide(sl_dram_channel *channel, uint64_t now);

// The steps that a scheduler takes, once sl_dram_earliest allows their first command.

// Activates the row of the first request in that backlog.
void sl_dram_open_row(sl_dram_channel *channel, uint32_t bank, bool writes, uint64_t now);
// Precharges the bank, at the first clock from `from` on that the rules allow.
void sl_dram_close_row(sl_dram_channel *channel, uint32_t bank, uint64_t from);
// Gives all columns of these banks' hits, in turns. The banks are in different groups, and there
// are at most SL_DRAM_MAX_TURNS.
void sl_dram_transfer(sl_dram_channel *channel, const uint32_t *banks, unsigned count, bool writes,
                      uint64_t now);
