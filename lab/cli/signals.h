// SIGINT, SIGTERM, SIGHUP and a closed pipe stop a run at a point where its files can be finished.
// A program that ends abruptly leaves no draft of an output file behind.
#pragma once

#include <stdbool.h>

// From now on, a signal that ends the program first removes the drafts that were opened under
// lab_output_rules. So does exit().
void lab_guard_drafts(void);

// Removes this process's drafts. Safe in a signal handler, and without memory.
void lab_remove_drafts(void);

// From now on the four signals only set a flag, but SIGHUP stays ignored under nohup(1). A second
// SIGINT ends the program at once, unless it comes within half a second: timeout(1) sends one to
// the program and another to its group.
void lab_catch_signals(void);

bool lab_stop_requested(void);

// If a signal was caught, ends the program with it, so that the caller sees the cause.
void lab_die_of_signal(void);
