#include "lab/cli/watched.h"

#include "lab/cli/output.h"
#include "lab/cli/signals.h"

#include <inttypes.h>

static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  lab_watched *self = (lab_watched *)workload;
  lab_clear_status();
  if (!self->source->ops->next_command(self->source, command, error))
    return false;
  self->launch = command->launch;
  self->blocks = 0;
  return true;
}

static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  lab_watched *self = (lab_watched *)workload;
  if (lab_stop_requested())
    return sl_fail(error, SL_INTERRUPTED, "interrupted");
  if (self->blocks && time(NULL) > self->shown_at) {
    self->shown_at = time(NULL);
    lab_status("kernel %" PRIu64 " %s: block %s of %s", self->launch.id,
               lab_kernel_name(self->launch.name, 20).text, lab_grouped(self->blocks).text,
               lab_grouped(sl_launch_blocks(&self->launch)).text);
  }
  bool ok = self->source->ops->next_block(self->source, block, found, error);
  self->blocks += ok && *found;
  return ok;
}

static void warn(sl_workload *workload, sl_warnings *warnings) {
  sl_workload_warn(((lab_watched *)workload)->source, warnings);
}

static void leave(sl_workload *workload) {
  (void)workload;
}

sl_workload *lab_watch(lab_watched *watched, sl_workload *source) {
  static const sl_workload_ops ops = {next_command, next_block, leave, warn};
  *watched = (lab_watched){.workload.ops = &ops, .source = source, .shown_at = time(NULL) + 1};
  lab_catch_signals();
  return &watched->workload;
}
