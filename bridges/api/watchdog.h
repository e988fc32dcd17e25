// Ends a loop in a user's module that does not end by itself, or when the caller asks to stop.
#pragma once

#include "bridges/verilator/module.h"

// How the message of its error starts.
#define SL_ENDLESS_LOOP "a loop seems endless"

typedef struct sl_watchdog {
  double limit_seconds;      // of this thread's CPU time, in one call of a module
  uint64_t limit_polls;      // a limit that repeats exactly, or 0
  uint64_t polls;            // so far, each after a few thousand turns of a loop
  bool (*should_stop)(void); // or NULL
  double call_start_seconds;
  uint64_t call_start_polls;
} sl_watchdog;

// Makes the modules poll the watchdog, which must outlive them. 0 seconds stands for the default.
void sl_watchdog_guard(sl_watchdog *watchdog, double limit_seconds, bool (*should_stop)(void),
                       sl_rtl_options *modules);
