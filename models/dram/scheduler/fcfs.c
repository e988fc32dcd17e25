// First come, first served: only the channel's oldest request gets commands, whether it reads or
// writes and whether or not its row is open.
#include "models/dram/channel.h"

static uint64_t due_for(sl_dram_channel *channel, uint32_t bank, bool writes) {
  (void)bank, (void)writes;
  return channel->waiting[0] + channel->waiting[1] == 1 ? 0 : UINT64_MAX;
}

static uint64_t oldest_rank(const sl_dram_channel *channel, bool writes) {
  uint64_t oldest = UINT64_MAX;
  for (uint64_t banks = channel->waiting_banks[writes]; banks; banks &= banks - 1)
    oldest = sl_min(oldest, channel->first_rank[writes][sl_lowest_bit(banks)]);
  return oldest;
}

static uint64_t decide(sl_dram_channel *channel, uint64_t now) {
  while (channel->waiting[0] || channel->waiting[1]) {
    bool writes = oldest_rank(channel, true) < oldest_rank(channel, false);
    uint32_t bank = oldest_rank(channel, writes) % SL_MAX_BANKS;
    uint64_t open_row = channel->device.open_row[bank];
    sl_dram_command command = open_row == SL_NO_ROW ? SL_ACTIVATE : SL_PRECHARGE;
    if (open_row == channel->backlogs[bank][writes].first->row)
      command = writes ? SL_WRITE : SL_READ;
    uint64_t allowed = sl_dram_earliest(&channel->device, bank, command);
    if (allowed > now)
      return allowed;
    if (command == SL_ACTIVATE)
      sl_dram_open_row(channel, bank, writes, now);
    else if (command == SL_PRECHARGE)
      sl_dram_close_row(channel, bank, now);
    else
      sl_dram_transfer(channel, &bank, 1, writes, now);
  }
  return UINT64_MAX;
}

const sl_dram_scheduler sl_fcfs_scheduler = {0, NULL, due_for, decide};
