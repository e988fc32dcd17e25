#include "lab/simulation/watchdog.h"

#include "lab/cli/signals.h"

#include <time.h>

static const double DEFAULT_SECONDS = 2;

// CPU time, so that neither a busy machine nor a suspended job sets it off.
static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool allows(void *context, bool first, sl_error *error) {
  lab_watchdog *self = context;
  double now = cpu_seconds();
  if (first) {
    self->call_start_seconds = now;
    self->call_start_questions = self->questions;
  }
  self->questions++;
  if (lab_stop_requested())
    return sl_fail(error, SL_INTERRUPTED, "interrupted");
  if (now - self->call_start_seconds < self->limit_seconds &&
      self->questions - self->call_start_questions != self->limit_questions)
    return true;
  return sl_fail(error, SL_CHECK_FAILED,
                 LAB_ENDLESS_LOOP ": one evaluation has taken %g s (--rtl-timeout)",
                 self->limit_seconds);
}

void lab_watchdog_guard(lab_watchdog *watchdog, double limit_seconds, sl_rtl_options *modules) {
  *watchdog = (lab_watchdog){.limit_seconds = limit_seconds > 0 ? limit_seconds : DEFAULT_SECONDS};
  modules->watchdog = allows;
  modules->watchdog_context = watchdog;
}
