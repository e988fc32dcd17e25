#include "models/dram/device.h"

static uint64_t refreshes_per_round(const sl_dram_config *config) {
  return config->refresh == SL_REFRESH_BANK ? sl_max(config->banks, 1) : 1;
}

// Channels refresh out of step with each other.
static void plan_refresh(sl_dram_device *device) {
  const sl_dram_config *config = device->config;
  uint64_t each = refreshes_per_round(config), refi = config->timing.refi;
  device->refresh_due = config->refresh == SL_REFRESH_OFF
                            ? UINT64_MAX
                            : sl_mix(device->number) % refi + device->refreshes * refi / each;
}

void sl_dram_device_init(sl_dram_device *device, const sl_dram_config *config,
                         const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number) {
  device->config = config;
  device->rules = rules;
  device->log = log;
  device->number = number;
  for (uint32_t bank = 0; bank < config->banks; bank++) {
    device->open_row[bank] = SL_NO_ROW;
    device->group_of[bank] = (uint8_t)(bank % config->bank_groups);
  }
  plan_refresh(device);
}

static void refresh_banks(sl_dram_device *device, uint32_t first, uint32_t end) {
  uint64_t at = device->refresh_due, *may_activate = device->bank_allowed[SL_ACTIVATE];
  for (uint32_t bank = first; bank < end; bank++) {
    if (device->open_row[bank] != SL_NO_ROW)
      sl_dram_precharge(device, bank, device->refresh_due);
    at = sl_max(at, may_activate[bank]);
  }
  if (device->config->timing.rrefd) {
    sl_dram_guard_refresh(device, at + device->guarded_refresh);
    device->guarded_refresh = at = sl_max(at, device->allowed[SL_ACTIVATE]);
  }
  for (uint32_t bank = first; bank < end; bank++) {
    may_activate[bank] = device->refreshed_until[bank] = at + device->config->timing.rfc;
    sl_dram_note(device, bank, SL_REFRESH, SL_NO_ROW, at);
  }
}

uint64_t sl_dram_refresh(sl_dram_device *device, uint64_t now) {
  const sl_dram_config *config = device->config;
  uint64_t each = refreshes_per_round(config), closed = 0;
  for (uint64_t done = 0; device->refresh_due <= now; done++) {
    // After one round all rows are closed, and of a long rest only the last round matters.
    uint64_t rounds_behind = (now - device->refresh_due) / config->timing.refi;
    if (done >= each && rounds_behind > 1 && !device->log) {
      device->refreshes += (rounds_behind - 1) * each;
      plan_refresh(device);
    }
    uint32_t first = (uint32_t)(device->refreshes++ % each);
    uint32_t end = config->refresh == SL_REFRESH_BANK ? first + 1 : config->banks;
    refresh_banks(device, first, end);
    closed |= sl_low_bits(end) & ~sl_low_bits(first);
    plan_refresh(device);
  }
  return closed;
}
