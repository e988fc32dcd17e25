// The banks of one DRAM channel: which rows are open, and when each command is allowed.
//
// Commands may be given ahead of their time, but in order among those that a rule ties together.
// The command bus is left out, so a row and a column command can share a clock.
#pragma once

#include "models/dram/rules.h"
#include "tlm/util/bits.h"

#define SL_NO_ROW UINT64_MAX

enum { SL_MAX_BANK_GROUPS = 16, SL_ACTIVATES_IN_WINDOW = 4 };

// Is told of every command, for a checker or a viewer. Times are not in order across banks.
typedef struct sl_dram_log {
  void (*note)(void *context, uint32_t channel, uint32_t bank, sl_dram_command command,
               uint64_t row, uint64_t clock);
  void *context;
} sl_dram_log;

// A search goes through one command's times, so those of all banks lie together.
typedef struct sl_dram_device {
  uint64_t allowed[SL_DRAM_COMMANDS];
  uint64_t refresh_due;
  uint64_t guarded_refresh; // the clock of a refresh that no activate has had to avoid yet, or 0
  const sl_dram_config *config;
  const sl_dram_rules *rules;
  const sl_dram_log *log;
  uint8_t group_of[SL_MAX_BANKS];
  uint64_t group_allowed[SL_DRAM_COMMANDS][SL_MAX_BANK_GROUPS];
  uint64_t bank_allowed[SL_DRAM_COMMANDS][SL_MAX_BANKS];
  uint64_t open_row[SL_MAX_BANKS];
  uint64_t refreshed_until[SL_MAX_BANKS];
  uint64_t window_ends[SL_ACTIVATES_IN_WINDOW];
  uint64_t activates, refreshes;
  uint32_t number;
} sl_dram_device;

// The device starts as zeros.
void sl_dram_device_init(sl_dram_device *device, const sl_dram_config *config,
                         const sl_dram_rules *rules, const sl_dram_log *log, uint32_t number);

// Does the refreshes that have fallen due by `now`, as of their own times. Returns a mask of the
// banks that they closed.
SL_NOINLINE uint64_t sl_dram_refresh(sl_dram_device *device, uint64_t now);

// A refresh is booked ahead, for when its bank has closed. Other banks may be activated until
// shortly before it, and then again from tRREFD after it. Call this before giving commands.
static inline void sl_dram_guard_refresh(sl_dram_device *device, uint64_t now) {
  const sl_dram_timing *timing = &device->config->timing;
  if (!device->guarded_refresh || now + timing->rrd_short <= device->guarded_refresh)
    return;
  device->allowed[SL_ACTIVATE] =
      sl_max(device->allowed[SL_ACTIVATE], device->guarded_refresh + timing->rrefd);
  device->guarded_refresh = 0;
}

// When the bank and its group allow a command, whatever the rest of the channel does.
static inline uint64_t sl_dram_bank_ready(const sl_dram_device *device, uint32_t bank,
                                          sl_dram_command command) {
  if (command == SL_PRECHARGE)
    return device->bank_allowed[command][bank];
  return sl_max(device->bank_allowed[command][bank],
                device->group_allowed[command][device->group_of[bank]]);
}

static inline uint64_t sl_dram_earliest(const sl_dram_device *device, uint32_t bank,
                                        sl_dram_command command) {
  return sl_max(sl_dram_bank_ready(device, bank, command), device->allowed[command]);
}

static inline void sl_dram_note(const sl_dram_device *device, uint32_t bank,
                                sl_dram_command command, uint64_t row, uint64_t at) {
  if (SL_UNLIKELY(device->log))
    device->log->note(device->log->context, device->number, bank, command, row, at);
}

// Holds back what may follow a command that is given at `at`.
static inline void sl_dram_hold(sl_dram_device *device, uint32_t bank, sl_dram_command command,
                                uint64_t at) {
  const uint64_t(*clocks)[SL_DRAM_COMMANDS] = device->rules->clocks[command];
  unsigned group = device->group_of[bank];
#pragma GCC unroll 4
  for (unsigned later = 0; later < SL_DRAM_COMMANDS; later++) {
    uint64_t *allowed[SL_SCOPES] = {&device->bank_allowed[later][bank],
                                    &device->group_allowed[later][group], &device->allowed[later]};
#pragma GCC unroll 3
    for (unsigned scope = 0; scope < SL_SCOPES; scope++)
      if (sl_dram_rule_exists(command, (sl_dram_scope)scope, (sl_dram_command)later))
        *allowed[scope] = sl_max(*allowed[scope], at + clocks[scope][later]);
  }
}

// Gives the command at `at`, which the rules allow.
static inline void sl_dram_issue(sl_dram_device *device, uint32_t bank, sl_dram_command command,
                                 uint64_t row, uint64_t at) {
  sl_dram_hold(device, bank, command, at);
  if (command == SL_ACTIVATE) {
    device->open_row[bank] = row;
    device->window_ends[device->activates++ % SL_ACTIVATES_IN_WINDOW] =
        at + device->config->timing.faw;
    device->allowed[SL_ACTIVATE] =
        sl_max(device->allowed[SL_ACTIVATE],
               device->window_ends[device->activates % SL_ACTIVATES_IN_WINDOW]);
  } else if (command == SL_PRECHARGE) {
    device->open_row[bank] = SL_NO_ROW;
  }
  sl_dram_note(device, bank, command, row, at);
}

// Closes the bank's row at the first clock from `from` on that the rules allow.
static inline void sl_dram_precharge(sl_dram_device *device, uint32_t bank, uint64_t from) {
  sl_dram_issue(device, bank, SL_PRECHARGE, device->open_row[bank],
                sl_max(from, sl_dram_bank_ready(device, bank, SL_PRECHARGE)));
}
