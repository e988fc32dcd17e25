// DRAM timing as a table: how long after one command another may follow.
#pragma once

#include "models/gpu/config/config.h"

typedef enum sl_dram_command {
  SL_ACTIVATE,
  SL_PRECHARGE,
  SL_READ,
  SL_WRITE,
  SL_DRAM_COMMANDS,
  SL_REFRESH = SL_DRAM_COMMANDS, // follows the rules of an activate, and is only in the log
} sl_dram_command;

typedef enum sl_dram_scope {
  SL_SAME_BANK,
  SL_SAME_GROUP,
  SL_SAME_CHANNEL,
  SL_SCOPES
} sl_dram_scope;

typedef struct sl_dram_rules {
  uint64_t clocks[SL_DRAM_COMMANDS][SL_SCOPES][SL_DRAM_COMMANDS]; // [earlier][scope][later]
} sl_dram_rules;

// Whether the table has such a rule. This is known to the compiler, which leaves the others out.
static inline bool sl_dram_rule_exists(sl_dram_command earlier, sl_dram_scope scope,
                                       sl_dram_command later) {
  if (earlier == SL_ACTIVATE)
    return scope == SL_SAME_BANK || later == SL_ACTIVATE;
  if (earlier == SL_PRECHARGE)
    return scope == SL_SAME_BANK && later == SL_ACTIVATE;
  return scope == SL_SAME_BANK ? later == SL_PRECHARGE : later >= SL_READ;
}

sl_dram_rules sl_dram_rules_of(const sl_dram_timing *timing);
