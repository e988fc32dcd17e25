#include "models/dram/channel.h"

#define NO_RANK UINT64_MAX

enum { MOST_TURNS = 4 };

void sl_dram_channel_init(sl_dram_channel *channel, sl_arena *arena, const sl_dram_config *config,
                          const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number) {
  size_t depth = config->queue_depth, places = 2 * depth;
  channel->decide_at = UINT64_MAX;
  channel->depth = (uint16_t)depth;
  channel->high_mark = (uint16_t)sl_divide_up(depth * config->write_high_percent, 100);
  channel->low_mark = (uint16_t)(depth * config->write_low_percent / 100);
  channel->turns = (uint32_t)sl_min(sl_divide_up(sl_max(config->timing.ccd_long, 1),
                                                 rules->clocks[SL_READ][SL_SAME_CHANNEL][SL_READ]),
                                    MOST_TURNS);
  channel->free = sl_arena_take(arena, places, sizeof *channel->free);
  for (size_t i = 0; channel->free && i + 1 < places; i++)
    channel->free[i].next = &channel->free[i + 1];
  for (uint32_t bank = 0; bank < config->banks; bank++)
    for (unsigned writes = 0; writes < 2; writes++)
      channel->backlogs[bank][writes].end = &channel->backlogs[bank][writes].first;
  for (uint32_t bank = 0; bank < config->banks; bank += config->bank_groups)
    channel->first_group |= UINT64_C(1) << bank;
  sl_dram_device_init(&channel->device, config, rules, log, number);
}

static uint64_t bit(uint32_t bank) {
  return UINT64_C(1) << bank;
}

static void note_hit(sl_dram_channel *channel, uint32_t bank, bool writes, sl_dram_request **link) {
  channel->backlogs[bank][writes].hit = link;
  channel->hit_rank[writes][bank] = (*link)->rank;
  channel->hit_banks[writes] |= bit(bank);
}

// Looks for a hit from `link` on. No request before it is for the open row.
static void find_hit(sl_dram_channel *channel, uint32_t bank, bool writes, sl_dram_request **link) {
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  uint64_t row = channel->device.open_row[bank];
  while (*link && (*link)->row != row)
    link = &(*link)->next;
  if (*link &&
      (link == &backlog->first || backlog->overtaken < channel->device.config->row_hit_limit))
    note_hit(channel, bank, writes, link);
}

static void note_closed(sl_dram_channel *channel, uint64_t banks) {
  channel->hit_banks[0] &= ~banks;
  channel->hit_banks[1] &= ~banks;
  channel->open_banks &= ~banks;
}

static bool should_write(const sl_dram_channel *channel) {
  uint32_t reads = channel->waiting[0], writes = channel->waiting[1];
  return (writes != 0) & (!reads | (writes >= channel->high_mark) |
                          (channel->writing & (writes > channel->low_mark)));
}

// The command that the bank's backlog needs next.
static inline sl_dram_command next_command(const sl_dram_channel *channel, uint32_t bank,
                                           bool writes) {
  if (channel->hit_banks[writes] & bit(bank))
    return writes ? SL_WRITE : SL_READ;
  return channel->open_banks & bit(bank) ? SL_PRECHARGE : SL_ACTIVATE;
}

void sl_dram_channel_add(sl_dram_channel *channel, uint32_t bank, bool writes,
                         sl_dram_request request) {
  sl_dram_request *added = channel->free;
  channel->free = added->next;
  *added = request;
  added->next = NULL;
  added->rank = channel->arrivals++ * SL_MAX_BANKS + bank;
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  sl_dram_request **link = backlog->end;
  channel->first_rank[writes][bank] =
      backlog->first ? channel->first_rank[writes][bank] : added->rank;
  *link = added;
  backlog->end = &added->next;
  channel->waiting[writes]++;
  channel->waiting_banks[writes] |= bit(bank);
  if (!(channel->hit_banks[writes] & bit(bank)) && request.row == channel->device.open_row[bank])
    find_hit(channel, bank, writes, link);
  uint64_t wanted = UINT64_MAX;
  if (should_write(channel) != channel->writing)
    wanted = request.arrival;
  else if (writes == channel->writing)
    wanted = sl_dram_earliest(&channel->device, bank, next_command(channel, bank, writes));
  channel->decide_at = sl_min(channel->decide_at, sl_max(wanted, request.arrival));
}

static void close_row(sl_dram_channel *channel, uint32_t bank, uint64_t from) {
  sl_dram_precharge(&channel->device, bank, from);
  note_closed(channel, bit(bank));
}

static void open_row(sl_dram_channel *channel, uint32_t bank, bool writes, uint64_t now) {
  sl_dram_backlog *backlogs = channel->backlogs[bank];
  sl_dram_issue(&channel->device, bank, SL_ACTIVATE, backlogs[writes].first->row, now);
  channel->counters->dram_activates++;
  channel->open_banks |= bit(bank);
  note_hit(channel, bank, writes, &backlogs[writes].first);
  find_hit(channel, bank, !writes, &backlogs[!writes].first);
}

// Ends the bank's hit, whose last column command was at `clock`.
static void retire(sl_dram_channel *channel, uint32_t bank, bool writes, uint64_t clock) {
  const sl_dram_config *config = channel->device.config;
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  sl_dram_request **link = backlog->hit, *request = *link;
  *link = request->next;
  backlog->end = request->next ? backlog->end : link;
  backlog->overtaken = link == &backlog->first ? 0 : backlog->overtaken + 1;
  channel->first_rank[writes][bank] = (backlog->first ? backlog->first : request)->rank;
  channel->waiting[writes]--;
  channel->waiting_banks[writes] &= ~((uint64_t)!backlog->first << bank);
  channel->hit_banks[writes] &= ~bit(bank);
  channel->data_end =
      clock + (writes ? config->timing.cwl : config->timing.cl) + config->timing.burst;
  if (request->payload) {
    channel->counters->dram_refresh_stalls +=
        channel->device.refreshed_until[bank] > request->arrival;
    channel->answer(channel->context, request, channel->data_end);
  }
  request->next = channel->free;
  channel->free = request;
  find_hit(channel, bank, writes, link);
  if (config->rows == SL_ROWS_CLOSED && !(channel->hit_banks[writes] & bit(bank)))
    close_row(channel, bank, clock);
}

// Gives all columns of these banks' hits, in turns. The banks are in different groups. Of a bank's
// columns only the last holds anything back beyond this run, so only that goes to the device.
static inline void transfer(sl_dram_channel *channel, const uint32_t *banks, unsigned count,
                            bool writes, uint64_t now) {
  sl_dram_device *device = &channel->device;
  sl_dram_command command = writes ? SL_WRITE : SL_READ;
  uint64_t bus_gap = device->rules->clocks[command][SL_SAME_CHANNEL][command];
  uint64_t group_gap = device->rules->clocks[command][SL_SAME_GROUP][command];
  unsigned left[MOST_TURNS];
  uint64_t ready[MOST_TURNS], bus_free = now;
  for (unsigned i = 0; i < count; i++) {
    left[i] = (*channel->backlogs[banks[i]][writes].hit)->columns;
    ready[i] = sl_dram_bank_ready(device, banks[i], command);
  }
  for (unsigned unfinished = count; unfinished;) {
    for (unsigned i = 0; i < count; i++) {
      if (!left[i])
        continue;
      uint64_t at = sl_max(bus_free, ready[i]);
      bus_free = at + bus_gap;
      ready[i] = at + group_gap;
      sl_dram_note(device, banks[i], command, device->open_row[banks[i]], at);
      if (--left[i])
        continue;
      sl_dram_hold(device, banks[i], command, at);
      retire(channel, banks[i], writes, at);
      unfinished--;
    }
  }
}

// The lowest rank among the banks whose group and own state allow a command at `clock`.
static inline uint64_t oldest_ready(const sl_dram_channel *channel, uint64_t banks,
                                    const uint64_t *ranks, sl_dram_command command,
                                    uint64_t clock) {
  uint64_t oldest = NO_RANK;
  for (; banks; banks &= banks - 1) {
    uint32_t bank = sl_lowest_bit(banks);
    bool early = sl_dram_bank_ready(&channel->device, bank, command) > clock;
    oldest = sl_min(oldest, ranks[bank] | -(uint64_t)early);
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
  uint32_t banks[MOST_TURNS];
  unsigned count = 0;
  for (uint64_t clock = now; count < channel->turns;
       clock = now + device->config->timing.ccd_long) {
    uint64_t rank = oldest_ready(channel, hits, ranks, command, clock);
    if (rank == NO_RANK)
      break;
    banks[count++] = rank % SL_MAX_BANKS;
    hits &= ~(channel->first_group << device->group_of[rank % SL_MAX_BANKS]);
  }
  transfer(channel, banks, count, writes, now);
  return count;
}

// Gives the commands of one direction that can go now. False, with `decide_at` set, if none can.
static inline bool give_commands(sl_dram_channel *channel, bool writes, uint64_t now) {
  const sl_dram_device *device = &channel->device;
  sl_dram_command column = writes ? SL_WRITE : SL_READ;
  uint64_t hits = channel->hit_banks[writes], misses = channel->waiting_banks[writes] & ~hits;
  uint64_t next = UINT64_MAX, closing = 0;
  for (uint64_t left = misses & channel->open_banks; left; left &= left - 1) {
    uint64_t at = sl_dram_bank_ready(device, sl_lowest_bit(left), SL_PRECHARGE);
    uint64_t due = -(uint64_t)(at <= now);
    closing |= left & -left & due;
    next = sl_min(next, at | due);
  }
  for (; closing; closing &= closing - 1)
    close_row(channel, sl_lowest_bit(closing), now);
  uint64_t closed = misses & ~channel->open_banks, to_open = NO_RANK;
  if (device->allowed[SL_ACTIVATE] <= now)
    to_open = oldest_ready(channel, closed, channel->first_rank[writes], SL_ACTIVATE, now);
  bool served = device->allowed[column] <= now && serve(channel, writes, now);
  if (to_open != NO_RANK)
    open_row(channel, to_open % SL_MAX_BANKS, writes, now);
  if (served || to_open != NO_RANK)
    return true;
  channel->decide_at =
      first_clock(channel, closed, SL_ACTIVATE, first_clock(channel, hits, column, next));
  return false;
}

SL_HOT void sl_dram_channel_decide(sl_dram_channel *channel, uint64_t now) {
  if (SL_UNLIKELY(channel->device.refresh_due <= now))
    note_closed(channel, sl_dram_refresh(&channel->device, now));
  sl_dram_guard_refresh(&channel->device, now);
  do
    channel->writing = should_write(channel);
  while (channel->writing ? give_commands(channel, true, now) : give_commands(channel, false, now));
}
