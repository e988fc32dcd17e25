// First ready, first come, first served (FR-FCFS): row hits go first, the oldest first, and
// otherwise the oldest request gets its row opened.
//
// Reads and writes are served apart, and writes drain in runs between two watermarks. Requests in
// different bank groups take turns, to fill the bus. NVIDIA's scheduler is not public: this is the
// textbook's.
#include "models/dram/channel.h"

#define NO_RANK UINT64_MAX

typedef struct state {
  bool writing;
  uint32_t high_mark, low_mark;
  uint32_t turns;       // how many bank groups it takes to fill the bus
  uint64_t first_group; // a mask of its banks; each further group's are one higher
} state;

static void init(sl_dram_channel *channel) {
  const sl_dram_config *config = channel->device.config;
  state *own = channel->scheduler_state;
  uint64_t bus_gap = channel->device.rules->clocks[SL_READ][SL_SAME_CHANNEL][SL_READ];
  own->high_mark =
      (uint32_t)sl_divide_up((uint64_t)channel->depth * config->write_high_percent, 100);
  own->low_mark = channel->depth * config->write_low_percent / 100;
  own->turns = (uint32_t)sl_min(sl_divide_up(sl_max(config->timing.ccd_long, 1), bus_gap),
                                SL_DRAM_MAX_TURNS);
  for (uint32_t bank = 0; bank < config->banks; bank += config->bank_groups)
    own->first_group |= UINT64_C(1) << bank;
}

static bool should_write(const sl_dram_channel *channel) {
  const state *own = channel->scheduler_state;
  uint32_t reads = channel->waiting[0], writes = channel->waiting[1];
  return writes && (!reads || writes >= own->high_mark || (own->writing && writes > own->low_mark));
}

static uint64_t due_for(sl_dram_channel *channel, uint32_t bank, bool writes) {
  const state *own = channel->scheduler_state;
  if (should_write(channel) != own->writing)
    return 0;
  if (writes != own->writing)
    return UINT64_MAX;
  sl_dram_command command = channel->open_banks >> bank & 1 ? SL_PRECHARGE : SL_ACTIVATE;
  if (channel->hit_banks[writes] >> bank & 1)
    command = writes ? SL_WRITE : SL_READ;
  return sl_dram_earliest(&channel->device, bank, command);
}

// The lowest rank among the banks whose group and own state allow a command at `clock`.
static inline uint64_t oldest_ready(const sl_dram_channel *channel, uint64_t banks,
                                    const uint64_t *ranks, sl_dram_command command,
                                    uint64_t clock) {
  uint64_t oldest = NO_RANK;
  for (; banks; banks &= banks - 1) {
    uint32_t bank = sl_lowest_bit(banks);
    bool early = sl_dram_bank_ready(&channel->device, bank, command) > clock;
    oldest = sl_min(oldest, ranks[bank] | -(uint64_t)early); // NO_RANK if early, without a branch
  }
  return oldest;
}

// When the first of these banks can have a command, if that is before `limit`.
static inline uint64_t first_clock(const sl_dram_channel *channel, uint64_t banks,
                                   sl_dram_command command, uint64_t limit) {
  uint64_t floor = channel->device.allowed[command], first = limit;
  for (; banks && first > floor; banks &= banks - 1)
    first = sl_min(first, sl_dram_bank_ready(&channel->device, sl_lowest_bit(banks), command));
  return sl_min(limit, sl_max(first, floor));
}

// Serves the oldest hit that can go now, with those of other groups that can go right behind it.
static inline bool serve(sl_dram_channel *channel, bool writes, uint64_t now) {
  sl_dram_command command = writes ? SL_WRITE : SL_READ;
  const sl_dram_device *device = &channel->device;
  uint64_t hits = channel->hit_banks[writes], *ranks = channel->hit_rank[writes];
  const state *own = channel->scheduler_state;
  uint32_t banks[SL_DRAM_MAX_TURNS];
  unsigned count = 0;
  for (uint64_t clock = now; count < own->turns; clock = now + device->config->timing.ccd_long) {
    uint64_t rank = oldest_ready(channel, hits, ranks, command, clock);
    if (rank == NO_RANK)
      break;
    banks[count++] = rank % SL_MAX_BANKS;
    hits &= ~(own->first_group << device->group_of[rank % SL_MAX_BANKS]);
  }
  sl_dram_transfer(channel, banks, count, writes, now);
  return count;
}

// Gives the commands of one direction that can go now. If none can, it returns false, and sets
// `*due` to when the first can.
static inline bool give_commands(sl_dram_channel *channel, bool writes, uint64_t now,
                                 uint64_t *due) {
  const sl_dram_device *device = &channel->device;
  sl_dram_command column = writes ? SL_WRITE : SL_READ;
  uint64_t hits = channel->hit_banks[writes], misses = channel->waiting_banks[writes] & ~hits;
  uint64_t next = UINT64_MAX, closing = 0;
  for (uint64_t left = misses & channel->open_banks; left; left &= left - 1) {
    uint64_t at = sl_dram_bank_ready(device, sl_lowest_bit(left), SL_PRECHARGE);
    closing |= (uint64_t)(at <= now) << sl_lowest_bit(left);
    next = sl_min(next, at <= now ? UINT64_MAX : at);
  }
  for (; closing; closing &= closing - 1)
    sl_dram_close_row(channel, sl_lowest_bit(closing), now);
  uint64_t closed = misses & ~channel->open_banks, to_open = NO_RANK;
  if (device->allowed[SL_ACTIVATE] <= now)
    to_open = oldest_ready(channel, closed, channel->first_rank[writes], SL_ACTIVATE, now);
  bool served = device->allowed[column] <= now && serve(channel, writes, now);
  if (to_open != NO_RANK)
    sl_dram_open_row(channel, to_open % SL_MAX_BANKS, writes, now);
  if (served || to_open != NO_RANK)
    return true;
  *due = first_clock(channel, closed, SL_ACTIVATE, first_clock(channel, hits, column, next));
  return false;
}

SL_FLATTEN static uint64_t decide(sl_dram_channel *channel, uint64_t now) {
  state *own = channel->scheduler_state;
  uint64_t next = now;
  for (bool gave = true; gave;) {
    own->writing = should_write(channel);
    gave = own->writing ? give_commands(channel, true, now, &next)
                        : give_commands(channel, false, now, &next);
  }
  return next;
}

const sl_dram_scheduler sl_fr_fcfs_scheduler = {sizeof(state), init, due_for, decide};
