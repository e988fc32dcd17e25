// SIGINT, SIGTERM and a closed pipe stop a run at a point where its files can be finished.
#pragma once

#include <stdbool.h>

// From now on they only set the flag. A second SIGINT ends the program at once.
void lab_catch_signals(void);

bool lab_stop_requested(void);

// If a signal was caught, ends the program with it, so that the caller sees the cause.
void lab_die_of_signal(void);
