#include "models/dram/channel.h"

#define SCHEDULER(name, word) &sl_##name##_scheduler,
#define ROW_POLICY(name, word) sl_##name##_rows,

void sl_dram_channel_init(sl_dram_channel *channel, sl_arena *arena, const sl_dram_config *config,
                          const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number) {
  static const sl_dram_scheduler *const schedulers[] = {SL_DRAM_SCHEDULERS(SCHEDULER)};
  static sl_row_policy *const row_policies[] = {SL_ROW_POLICIES(ROW_POLICY)};
  size_t places = 2 * (size_t)config->queue_depth;
  channel->decide_at = UINT64_MAX;
  channel->depth = config->queue_depth;
  channel->scheduler = schedulers[config->scheduler];
  channel->closes_row = row_policies[config->row_policy];
  channel->free = sl_arena_alloc(arena, places, sizeof *channel->free);
  for (size_t i = 0; channel->free && i + 1 < places; i++)
    channel->free[i].next = &channel->free[i + 1];
  for (uint32_t bank = 0; bank < config->banks; bank++)
    for (unsigned writes = 0; writes < 2; writes++)
      channel->backlogs[bank][writes].end = &channel->backlogs[bank][writes].first;
  sl_dram_device_init(&channel->device, config, rules, log, number);
  channel->scheduler_state = sl_arena_alloc(arena, 1, channel->scheduler->state_bytes);
  if (channel->scheduler_state && channel->scheduler->init)
    channel->scheduler->init(channel);
}

static uint64_t bit(uint32_t bank) {
  return UINT64_C(1) << bank;
}

static void note_hit(sl_dram_channel *channel, uint32_t bank, bool writes, sl_dram_request **link) {
  channel->backlogs[bank][writes].hit = link;
  channel->hit_rank[writes][bank] = (*link)->rank;
  channel->hit_banks[writes] |= bit(bank);
}

static uint16_t *count_of_row(sl_dram_channel *channel, uint32_t bank, bool writes, uint64_t row) {
  uint64_t key = (row * SL_MAX_BANKS + bank) * 2 + writes;
  return &channel->row_counts[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - SL_DRAM_ROW_HASH_BITS)];
}

// Looks for a hit from `link` on. No request before it is for the open row.
static void find_hit(sl_dram_channel *channel, uint32_t bank, bool writes, sl_dram_request **link) {
  sl_dram_backlog *backlog = &channel->backlogs[bank][writes];
  uint64_t row = channel->device.open_row[bank];
  if (!*link || !*count_of_row(channel, bank, writes, row))
    return;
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
  ++*count_of_row(channel, bank, writes, request.row);
  channel->waiting_banks[writes] |= bit(bank);
  if (!(channel->hit_banks[writes] & bit(bank)) && request.row == channel->device.open_row[bank])
    find_hit(channel, bank, writes, link);
  uint64_t wanted = channel->scheduler->due_for(channel, bank, writes);
  channel->decide_at = sl_min(channel->decide_at, sl_max(wanted, request.arrival));
}

void sl_dram_close_row(sl_dram_channel *channel, uint32_t bank, uint64_t from) {
  sl_dram_precharge(&channel->device, bank, from);
  note_closed(channel, bit(bank));
}

void sl_dram_open_row(sl_dram_channel *channel, uint32_t bank, bool writes, uint64_t now) {
  sl_dram_backlog *backlogs = channel->backlogs[bank];
  sl_dram_issue(&channel->device, bank, SL_ACTIVATE, backlogs[writes].first->row, now);
  channel->counters->activates++;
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
  --*count_of_row(channel, bank, writes, request->row);
  sl_prefetch(backlog->first);
  channel->waiting_banks[writes] &= ~((uint64_t)!backlog->first << bank);
  channel->hit_banks[writes] &= ~bit(bank);
  channel->data_end =
      clock + (writes ? config->timing.cwl : config->timing.cl) + config->timing.burst;
  if (request->payload) {
    channel->counters->refresh_stalls += channel->device.refreshed_until[bank] > request->arrival;
    channel->answer(channel->context, request, channel->data_end);
  }
  request->next = channel->free;
  channel->free = request;
  find_hit(channel, bank, writes, link);
  if (channel->closes_row(channel, bank))
    sl_dram_close_row(channel, bank, clock);
}

// Of a bank's columns only the last holds anything back beyond this run, so only that goes to the
// device.
void sl_dram_transfer(sl_dram_channel *channel, const uint32_t *banks, unsigned count, bool writes,
                      uint64_t now) {
  sl_dram_device *device = &channel->device;
  sl_dram_command command = writes ? SL_WRITE : SL_READ;
  uint64_t bus_gap = device->rules->clocks[command][SL_SAME_CHANNEL][command];
  uint64_t group_gap = device->rules->clocks[command][SL_SAME_GROUP][command];
  unsigned left[SL_DRAM_MAX_TURNS];
  uint64_t ready[SL_DRAM_MAX_TURNS], bus_free = now;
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

void sl_dram_channel_decide(sl_dram_channel *channel, uint64_t now) {
  if (SL_UNLIKELY(channel->device.refresh_due <= now))
    note_closed(channel, sl_dram_refresh(&channel->device, now));
  sl_dram_guard_refresh(&channel->device, now);
  channel->decide_at = channel->scheduler->decide(channel, now);
}
