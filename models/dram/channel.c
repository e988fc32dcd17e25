#include "models/dram/channel.h"

#define NO_BANK UINT32_MAX

enum { MOST_TURNS = 4 };

void sl_dram_channel_init(sl_dram_channel *channel, sl_arena *arena, const sl_dram_config *config,
                          const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number) {
  size_t places = 2 * (size_t)config->queue_depth;
  sl_dram_request *requests = sl_arena_take(arena, places, sizeof *requests);
  sl_dram_bank *banks = sl_arena_take(arena, config->banks, sizeof *banks);
  *channel = (sl_dram_channel){
      .decide_at = UINT64_MAX,
      .high_mark =
          (uint32_t)sl_divide_up((uint64_t)config->queue_depth * config->write_high_percent, 100),
      .low_mark = config->queue_depth * config->write_low_percent / 100,
      .turns = (uint32_t)sl_min(
          sl_divide_up(config->timing.ccd_long, rules->clocks[SL_READ][SL_SAME_CHANNEL][SL_READ]),
          MOST_TURNS),
      .backlogs = sl_arena_take(arena, config->banks, sizeof *channel->backlogs),
      .free = requests};
  if (arena->failed)
    return;
  for (size_t i = 0; i + 1 < places; i++)
    requests[i].next = &requests[i + 1];
  sl_dram_device_init(&channel->device, config, rules, log, number, banks);
}

static void find_hit(sl_dram_channel *channel, uint32_t bank, bool writes) {
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  uint64_t row = channel->device.banks[bank].open_row;
  sl_dram_request *request = backlog->first;
  bool may_overtake = backlog->overtaken < channel->device.config->row_hit_limit;
  while (request && request->row != row)
    request = may_overtake ? request->next : NULL;
  backlog->hit = request;
  channel->hit_banks[writes] &= ~(UINT64_C(1) << bank);
  channel->hit_banks[writes] |= (uint64_t)(request != NULL) << bank;
}

static void note_closed(sl_dram_channel *channel, uint64_t banks) {
  channel->hit_banks[0] &= ~banks;
  channel->hit_banks[1] &= ~banks;
  channel->open_banks &= ~banks;
}

static bool has_hit(const sl_dram_channel *channel, uint32_t bank, bool writes) {
  return channel->hit_banks[writes] >> bank & 1;
}

static bool should_write(const sl_dram_channel *channel) {
  uint32_t reads = channel->waiting[0], writes = channel->waiting[1];
  return writes && (!reads || writes >= channel->high_mark ||
                    (channel->writing && writes > channel->low_mark));
}

// The command that the bank's backlog needs next.
static inline sl_dram_command next_command(const sl_dram_channel *channel, uint32_t bank) {
  if (has_hit(channel, bank, channel->writing))
    return channel->writing ? SL_WRITE : SL_READ;
  return channel->device.banks[bank].open_row == SL_NO_ROW ? SL_ACTIVATE : SL_PRECHARGE;
}

void sl_dram_channel_add(sl_dram_channel *channel, uint32_t bank, bool writes,
                         sl_dram_request request) {
  sl_dram_request *added = channel->free;
  channel->free = added->next;
  *added = request;
  added->next = NULL;
  added->order = channel->arrivals++;
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  *(backlog->first ? &backlog->last->next : &backlog->first) = added;
  backlog->last = added;
  channel->waiting[writes]++;
  channel->waiting_banks[writes] |= UINT64_C(1) << bank;
  if (!has_hit(channel, bank, writes) && request.row == channel->device.banks[bank].open_row)
    find_hit(channel, bank, writes);
  uint64_t wanted = UINT64_MAX;
  if (should_write(channel) != channel->writing)
    wanted = request.arrival;
  else if (writes == channel->writing)
    wanted = sl_dram_earliest(&channel->device, bank, next_command(channel, bank));
  channel->decide_at = sl_min(channel->decide_at, sl_max(wanted, request.arrival));
}

static void close_row(sl_dram_channel *channel, uint32_t bank, uint64_t now) {
  sl_dram_issue(&channel->device, bank, SL_PRECHARGE, channel->device.banks[bank].open_row, now);
  note_closed(channel, UINT64_C(1) << bank);
}

static void open_row(sl_dram_channel *channel, uint32_t bank, uint64_t now) {
  const sl_dram_request *oldest = channel->backlogs[bank][channel->writing].first;
  sl_dram_issue(&channel->device, bank, SL_ACTIVATE, oldest->row, now);
  channel->counters->dram_activates++;
  channel->open_banks |= UINT64_C(1) << bank;
  find_hit(channel, bank, false);
  find_hit(channel, bank, true);
}

// Ends the bank's hit, whose last column command was at `clock`.
static void retire(sl_dram_channel *channel, uint32_t bank, uint64_t clock) {
  const sl_dram_config *config = channel->device.config;
  bool writes = channel->writing;
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  sl_dram_request *request = backlog->hit, *before = NULL;
  for (sl_dram_request *other = backlog->first; other != request; other = other->next)
    before = other;
  *(before ? &before->next : &backlog->first) = request->next;
  backlog->last = request->next ? backlog->last : before;
  backlog->overtaken = before ? backlog->overtaken + 1 : 0;
  channel->waiting[writes]--;
  channel->waiting_banks[writes] &= ~((uint64_t)!backlog->first << bank);
  if (request->payload) {
    channel->counters->dram_refresh_stalls +=
        channel->device.banks[bank].refreshed_until > request->arrival;
    channel->answer(channel->context, request, clock + config->timing.cl + config->timing.burst);
  }
  request->next = channel->free;
  channel->free = request;
  find_hit(channel, bank, writes);
  if (config->rows == SL_ROWS_CLOSED && !backlog->hit)
    close_row(channel, bank, clock);
}

// Gives all columns of these banks' hits, in turns.
static inline void transfer(sl_dram_channel *channel, const uint32_t *banks, unsigned count,
                            uint64_t now, sl_dram_command command) {
  unsigned left[MOST_TURNS];
  for (unsigned i = 0; i < count; i++)
    left[i] = channel->backlogs[banks[i]][channel->writing].hit->columns;
  for (unsigned unfinished = count; unfinished;) {
    for (unsigned i = 0; i < count; i++) {
      if (!left[i])
        continue;
      uint64_t at = sl_dram_issue(&channel->device, banks[i], command,
                                  channel->device.banks[banks[i]].open_row, now);
      if (--left[i])
        continue;
      retire(channel, banks[i], at);
      unfinished--;
    }
  }
}

// What one look at the waiting banks finds.
typedef struct survey {
  uint32_t to_open;   // the bank with the oldest request, of those that can be activated now
  uint64_t hit_banks; // those whose hit can go now, or right behind another
  uint32_t to_serve;  // the one with the oldest hit, of those that can go now
  uint64_t next_at;   // when the first of the others can have its command
} survey;

// Of the banks that wait for one command, the one with the oldest request that can have it now.
// Lowers `next_at` for the others.
static inline uint32_t first_ready(const sl_dram_channel *channel, uint64_t banks,
                                   sl_dram_command command, uint64_t now, survey *found) {
  uint64_t floor = channel->device.allowed[command], oldest = UINT64_MAX;
  uint32_t first = NO_BANK;
  for (; banks && (floor <= now || found->next_at > floor); banks &= banks - 1) {
    uint32_t bank = sl_lowest_bit(banks);
    uint64_t at = sl_dram_earliest(&channel->device, bank, command);
    if (command != SL_ACTIVATE)
      found->hit_banks |= (uint64_t)(at <= now + channel->device.config->timing.ccd_long) << bank;
    if (at > now) {
      found->next_at = sl_min(found->next_at, at);
      continue;
    }
    const sl_dram_backlog *backlog = &channel->backlogs[bank][channel->writing];
    uint64_t order = (command == SL_ACTIVATE ? backlog->first : backlog->hit)->order;
    first = order < oldest ? bank : first;
    oldest = sl_min(oldest, order);
  }
  return first;
}

static survey look(sl_dram_channel *channel, uint64_t now) {
  survey found = {.next_at = UINT64_MAX};
  uint64_t hits = channel->hit_banks[channel->writing];
  uint64_t misses = channel->waiting_banks[channel->writing] & ~hits;
  for (uint64_t left = misses & channel->open_banks; left; left &= left - 1) {
    uint64_t at = sl_dram_earliest(&channel->device, sl_lowest_bit(left), SL_PRECHARGE);
    if (at <= now)
      close_row(channel, sl_lowest_bit(left), now);
    else
      found.next_at = sl_min(found.next_at, at);
  }
  found.to_serve = first_ready(channel, hits, channel->writing ? SL_WRITE : SL_READ, now, &found);
  found.to_open = first_ready(channel, misses & ~channel->open_banks, SL_ACTIVATE, now, &found);
  return found;
}

// The bank with the oldest hit among `candidates` that is in none of the groups, or NO_BANK.
static uint32_t oldest_hit_outside(const sl_dram_channel *channel, uint64_t candidates,
                                   unsigned groups) {
  uint32_t found = NO_BANK;
  for (uint64_t oldest = UINT64_MAX; candidates; candidates &= candidates - 1) {
    uint32_t bank = sl_lowest_bit(candidates);
    uint64_t order = channel->backlogs[bank][channel->writing].hit->order;
    if (!(groups >> channel->device.banks[bank].group & 1) && order < oldest) {
      oldest = order;
      found = bank;
    }
  }
  return found;
}

static void serve(sl_dram_channel *channel, const survey *found, uint64_t now) {
  uint32_t banks[MOST_TURNS] = {found->to_serve};
  unsigned count = 1, groups = 0;
  for (; count < channel->turns; count++) {
    groups |= 1U << channel->device.banks[banks[count - 1]].group;
    banks[count] = oldest_hit_outside(channel, found->hit_banks, groups);
    if (banks[count] == NO_BANK)
      break;
  }
  if (channel->writing)
    transfer(channel, banks, count, now, SL_WRITE);
  else
    transfer(channel, banks, count, now, SL_READ);
}

void sl_dram_channel_decide(sl_dram_channel *channel, uint64_t now) {
  if (channel->device.refresh_due <= now)
    note_closed(channel, sl_dram_refresh(&channel->device, now));
  for (;;) {
    channel->writing = should_write(channel);
    survey found = look(channel, now);
    if (found.to_open == NO_BANK && found.to_serve == NO_BANK) {
      channel->decide_at = found.next_at;
      return;
    }
    if (found.to_open != NO_BANK)
      open_row(channel, found.to_open, now);
    if (found.to_serve != NO_BANK)
      serve(channel, &found, now);
  }
}
