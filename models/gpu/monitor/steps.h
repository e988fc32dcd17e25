// Builds a journey step by step, for the files of this folder.
#pragma once

#include "models/gpu/monitor/journeys.h"

// Adds a step that lasts until its `end_ps`. One that has ended already is left out, and one like
// the last extends it. False if there is no memory.
bool sl_journey_add(sl_journey *journey, sl_journey_step step);

// Shortens the journey, if it goes on beyond that time.
void sl_journey_cut(sl_journey *journey, uint64_t end_ps);

// The last commands to a DRAM bank, from which a read's time there is split up.
typedef struct sl_bank_history {
  uint64_t activate_ps;
  uint64_t conflict_ps; // of the precharge before that activate, or 0 if it was a refresh's
  uint64_t precharge_ps;
  uint64_t read_ps;
  struct {
    uint64_t from_ps, to_ps;
  } refreshes[2]; // the earlier first
} sl_bank_history;

void sl_bank_history_note(sl_bank_history *bank, const sl_monitor_event *command);

// Adds the steps of a read whose last column has just been commanded, up to the end of its data.
// The journey ends with its arrival at the controller.
bool sl_journey_add_dram(sl_journey *journey, const sl_config *config, sl_dram_place place,
                         unsigned columns, const sl_bank_history *bank);
