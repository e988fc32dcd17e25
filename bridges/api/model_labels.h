// The values of the labels in model_waves.c, and their texts.
#pragma once

#include <stdint.h>

typedef struct sl_command_label {
  uint64_t row;
  uint16_t channel, bank; // the latter may be SL_ALL_BANKS
  uint32_t command;       // sl_dram_command
} sl_command_label;

enum { SL_ALL_BANKS = UINT16_MAX };

typedef struct sl_lookup_label {
  uint32_t outcome, set;
} sl_lookup_label;

void sl_describe_command(const void *command_label, char *text);
void sl_describe_lookup(const void *lookup_label, char *text);
void sl_describe_cache_stall(const void *stall_byte, char *text); // blank for SL_ACCEPTED
void sl_describe_refresh(const void *bank_mask, char *text);      // UINT64_MAX is all banks
void sl_describe_step(const void *journey_step, char *text);      // blank if it ends at 0
