#include "bridges/api/watchdog.h"

#include <time.h>

static const double DEFAULT_SECONDS = 2;

// CPU time, so that neither a busy machine nor a suspended job sets it off.
static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool allows(void *context, bool first, sl_error *error) {
  sl_watchdog *self = context;
  double now = cpu_seconds();
  if (first) {
    self->call_start_seconds = now;
    self->call_start_polls = self->polls;
  }
  self->polls++;
  if (self->should_stop && self->should_stop())
    return sl_fail(error, SL_INTERRUPTED, "interrupted");
  if (now - self->call_start_seconds < self->limit_seconds &&
      self->polls - self->call_start_polls != self->limit_polls)
    return true;
  return sl_fail(error, SL_CHECK_FAILED,
                 SL_ENDLESS_LOOP ": one evaluation has taken %g s (--rtl-timeout)",
                 self->limit_seconds);
}

void sl_watchdog_guard(sl_watchdog *watchdog, double limit_seconds, bool (*should_stop)(void),
                       sl_rtl_options *modules) {
  *watchdog = (sl_watchdog){.limit_seconds = limit_seconds > 0 ? limit_seconds : DEFAULT_SECONDS,
                            .should_stop = should_stop};
  modules->watchdog = allows;
  modules->watchdog_context = watchdog;
}
