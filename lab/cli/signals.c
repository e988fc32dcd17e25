#include "lab/cli/signals.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t caught;

static void note(int number) {
  caught = number;
}

void lab_catch_signals(void) {
  struct sigaction once = {.sa_handler = note, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
  struct sigaction always = {.sa_handler = note, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &once, NULL);
  sigaction(SIGTERM, &always, NULL);
  sigaction(SIGPIPE, &always, NULL);
}

bool lab_stop_requested(void) {
  return caught;
}

void lab_die_of_signal(void) {
  if (!caught)
    return;
  signal(caught, SIG_DFL);
  raise(caught);
}
