// The banks of one DRAM channel: which rows are open, and when each command is allowed.
//
// Commands may be given ahead of their time, but in order among those that a rule ties together.
// The command bus is left out, so a row and a column command can share a clock.
#pragma once

#include "models/dram/rules.h"
#include "tlm/bits.h"

#define SL_NO_ROW UINT64_MAX

enum { SL_MAX_BANK_GROUPS = 16, SL_ACTIVATES_IN_WINDOW = 4 };

// Is told of every command, for a checker or a viewer. Times are not in order across banks.
typedef struct sl_dram_log {
  void (*note)(void *context, uint32_t channel, uint32_t bank, sl_dram_command command,
               uint64_t row, uint64_t clock);
  void *context;
} sl_dram_log;

typedef struct sl_dram_bank {
  uint64_t allowed[SL_DRAM_COMMANDS];
  uint64_t open_row;
  uint64_t refreshed_until;
  uint32_t group;
} sl_dram_bank;

typedef struct sl_dram_device {
  const sl_dram_config *config;
  const sl_dram_rules *rules;
  const sl_dram_log *log;
  uint32_t number;
  uint64_t allowed[SL_DRAM_COMMANDS];
  uint64_t group_allowed[SL_MAX_BANK_GROUPS][SL_DRAM_COMMANDS];
  uint64_t window_ends[SL_ACTIVATES_IN_WINDOW];
  uint64_t activates;
  uint64_t refreshes, refresh_due;
  sl_dram_bank *banks;
} sl_dram_device;

// `banks` has room for the config's.
void sl_dram_device_init(sl_dram_device *device, const sl_dram_config *config,
                         const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number,
                         sl_dram_bank *banks);

// Does the refreshes that have fallen due by `now`, as of their own times. Returns a mask of the
// banks that they closed.
uint64_t sl_dram_refresh(sl_dram_device *device, uint64_t now);

static inline uint64_t sl_dram_earliest(const sl_dram_device *device, uint32_t bank,
                                        sl_dram_command command) {
  const sl_dram_bank *state = &device->banks[bank];
  if (command == SL_PRECHARGE)
    return state->allowed[command];
  return sl_max(sl_max(state->allowed[command], device->allowed[command]),
                device->group_allowed[state->group][command]);
}

static inline void sl_dram_hold(uint64_t *allowed, const uint64_t *clocks, uint64_t at) {
  for (unsigned later = 0; later < SL_DRAM_COMMANDS; later++)
    if (clocks[later])
      allowed[later] = sl_max(allowed[later], at + clocks[later]);
}

// Gives the command at the first clock from `from` on that the rules allow, and returns that.
static inline uint64_t sl_dram_issue(sl_dram_device *device, uint32_t bank, sl_dram_command command,
                                     uint64_t row, uint64_t from) {
  sl_dram_bank *state = &device->banks[bank];
  uint64_t at = sl_max(from, sl_dram_earliest(device, bank, command));
  const uint64_t(*clocks)[SL_DRAM_COMMANDS] = device->rules->clocks[command];
  sl_dram_hold(state->allowed, clocks[SL_SAME_BANK], at);
  sl_dram_hold(device->group_allowed[state->group], clocks[SL_SAME_GROUP], at);
  sl_dram_hold(device->allowed, clocks[SL_SAME_CHANNEL], at);
  if (command == SL_ACTIVATE) {
    state->open_row = row;
    device->window_ends[device->activates++ % SL_ACTIVATES_IN_WINDOW] =
        at + device->config->timing.faw;
    device->allowed[SL_ACTIVATE] =
        sl_max(device->allowed[SL_ACTIVATE],
               device->window_ends[device->activates % SL_ACTIVATES_IN_WINDOW]);
  } else if (command == SL_PRECHARGE) {
    state->open_row = SL_NO_ROW;
  }
  if (device->log)
    device->log->note(device->log->context, device->number, bank, command, row, at);
  return at;
}
