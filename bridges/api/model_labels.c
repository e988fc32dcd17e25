// Without printf where a waveform has a text for each request.
#include "bridges/api/model_labels.h"

#include "models/gpu/monitor/journeys.h"
#include "waves/waves.h"

#include <stdio.h>

void sl_describe_command(const void *command_label, char *text) {
  static const char *const names[] = {[SL_ACTIVATE] = "ACT",
                                      [SL_PRECHARGE] = "PRE",
                                      [SL_READ] = "RD",
                                      [SL_WRITE] = "WR",
                                      [SL_REFRESH] = "REF"};
  sl_command_label label;
  memcpy(&label, command_label, sizeof label);
  char *at = stpcpy(text, names[label.command]);
  at = label.bank == SL_ALL_BANKS ? stpcpy(at, " all banks")
                                  : sl_put_digits(stpcpy(at, " bank "), label.bank, 10);
  if (label.row != SL_NO_ROW)
    at = sl_put_digits(stpcpy(at, " row 0x"), label.row, 16);
  sl_put_digits(stpcpy(at, " channel "), label.channel, 10);
}

void sl_describe_lookup(const void *lookup_label, char *text) {
  sl_lookup_label label;
  memcpy(&label, lookup_label, sizeof label);
  char *at = stpcpy(text, sl_outcome_name(label.outcome));
  if (label.set != SL_UNKNOWN_SET)
    sl_put_digits(stpcpy(at, ", set "), label.set, 10);
}

void sl_describe_cache_stall(const void *stall_byte, char *text) {
  sl_stall stall = *(const uint8_t *)stall_byte;
  stpcpy(text, stall == SL_ACCEPTED ? "" : sl_stall_name(stall));
}

void sl_describe_refresh(const void *bank_mask, char *text) {
  enum { LISTED_BANKS = 16 };
  uint64_t banks;
  memcpy(&banks, bank_mask, sizeof banks);
  char *at = stpcpy(text, banks == UINT64_MAX ? "all banks" : banks ? "bank" : "");
  for (unsigned count = 0; banks && banks != UINT64_MAX && count < LISTED_BANKS; count++) {
    at = sl_put_digits(stpcpy(at, count ? ", " : " "), sl_lowest_bit(banks), 10);
    banks &= banks - 1;
  }
}

void sl_describe_step(const void *journey_step, char *text) {
  sl_journey_step step;
  memcpy(&step, journey_step, sizeof step);
  const char *what = step.end_ps ? sl_step_text(&step) : "";
  if (step.kind == SL_STEP_STALL)
    snprintf(text, SL_LABEL_BYTES, "stalls in %s: %s", step.place == SL_AT_L1 ? "L1" : "L2", what);
  else if (step.is_located)
    snprintf(text, SL_LABEL_BYTES, "%s (bank %u, channel %u)", what, step.bank, step.unit);
  else
    stpcpy(text, what);
}
