// Ends a loop in a user's module that does not end by itself, or during which a signal has come.
#pragma once

#include "bridges/verilator/module.h"

// How the message of its error starts.
#define LAB_ENDLESS_LOOP "a loop seems endless"

typedef struct lab_watchdog {
  double limit_seconds;     // of this thread's CPU time, in one call of a module
  uint64_t limit_questions; // a limit that repeats exactly, or 0
  uint64_t questions;       // so far, each after a few thousand turns of a loop
  double call_start_seconds;
  uint64_t call_start_questions;
} lab_watchdog;

// Makes the modules ask the watchdog, which must outlive them. 0 seconds stands for the default.
void lab_watchdog_guard(lab_watchdog *watchdog, double limit_seconds, sl_rtl_options *modules);
