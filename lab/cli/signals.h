// SIGINT, SIGTERM and a closed pipe stop a run at a point where its files can be finished.
#pragma once

#include <stdbool.h>

// From now on they only set the flag. A second SIGINT ends the program at once, unless it comes
// within half a second: timeout(1) sends one to the program and another to its group.
void lab_catch_signals(void);

bool lab_stop_requested(void);

// If a signal was caught, ends the program with it, so that the caller sees the cause.
void lab_die_of_signal(void);
