#include "lab/cli/signals.h"

#include "lab/cli/outcome.h"
#include "tlm/util/bits.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ECHO_MS = 500, CLOCK_WRAP_MS = 1 << 30, MAX_OPEN_DRAFTS = 16 };

static volatile sig_atomic_t caught, caught_at_ms;

// A slot belongs to the process that filled it, so a forked worker spares its parent's drafts.
static struct draft {
  atomic_int owner; // a process id, or 0
  char path[PATH_MAX];
} drafts[MAX_OPEN_DRAFTS];

static void note_draft(const char *path, bool exists) {
  pid_t self = getpid();
  for (struct draft *slot = drafts; slot < drafts + MAX_OPEN_DRAFTS; slot++) {
    if (exists && slot->owner != self) {
      snprintf(slot->path, sizeof slot->path, "%s", path);
      slot->owner = self;
      return;
    }
    if (!exists && slot->owner == self && !strcmp(slot->path, path)) {
      slot->owner = 0;
      return;
    }
  }
}

void lab_remove_drafts(void) {
  for (size_t i = 0; i < MAX_OPEN_DRAFTS; i++)
    if (drafts[i].owner == getpid())
      unlink(drafts[i].path);
}

static void die(int number) {
  lab_remove_drafts();
  signal(number, SIG_DFL);
  raise(number);
}

static void handle_unless_ignored(int number, const struct sigaction *action) {
  struct sigaction before;
  if (!sigaction(number, NULL, &before) && before.sa_handler != SIG_IGN)
    sigaction(number, action, NULL);
}

void lab_guard_drafts(void) {
  static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGPIPE,
                              SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
  for (size_t i = 0; i < SL_COUNT(fatal); i++)
    handle_unless_ignored(fatal[i], &(struct sigaction){.sa_handler = die});
  lab_output_rules.on_draft = note_draft;
  atexit(lab_remove_drafts);
}

static void note(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  int now_ms = (int)((now.tv_sec * 1000LL + now.tv_nsec / 1000000) % CLOCK_WRAP_MS);
  if (!caught) {
    caught = number;
    caught_at_ms = now_ms;
  } else if (number == SIGINT && abs(now_ms - caught_at_ms) > ECHO_MS) {
    die(SIGINT);
  }
}

void lab_catch_signals(void) {
  struct sigaction always = {.sa_handler = note, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &always, NULL);
  sigaction(SIGTERM, &always, NULL);
  sigaction(SIGPIPE, &always, NULL);
  handle_unless_ignored(SIGHUP, &always);
}

bool lab_stop_requested(void) {
  return caught;
}

void lab_die_of_signal(void) {
  if (caught)
    die(caught);
}
