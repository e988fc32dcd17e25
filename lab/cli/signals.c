#include "lab/cli/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

static volatile sig_atomic_t caught, caught_at_ms;

enum { ECHO_MS = 500, CLOCK_WRAP_MS = 1 << 30 };

static void note(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  int now_ms = (int)((now.tv_sec * 1000LL + now.tv_nsec / 1000000) % CLOCK_WRAP_MS);
  if (!caught) {
    caught = number;
    caught_at_ms = now_ms;
  } else if (number == SIGINT && abs(now_ms - caught_at_ms) > ECHO_MS) {
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
  }
}

void lab_catch_signals(void) {
  struct sigaction always = {.sa_handler = note, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &always, NULL);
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
