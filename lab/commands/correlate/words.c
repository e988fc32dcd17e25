// The words and number formats that the reports of a comparison share.
#include "lab/commands/correlate/reports.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const lab_match_words[] = {"unmatched", "name", "similar-name", "shape"};
const char *const lab_match_phrases[] = {"not matched", "matched by name",
                                         "matched by a similar name",
                                         "matched by grid, block and order alone"};

static void append_size(lab_text *shown, const char *what, const uint32_t xyz[3], uint64_t size) {
  size_t used = strlen(shown->text), room = sizeof shown->text - used;
  const char *comma = used ? ", " : "";
  if (xyz[2] > 1)
    snprintf(shown->text + used, room, "%s%s %ux%ux%u", comma, what, xyz[0], xyz[1], xyz[2]);
  else if (xyz[1] > 1)
    snprintf(shown->text + used, room, "%s%s %ux%u", comma, what, xyz[0], xyz[1]);
  else if (size)
    snprintf(shown->text + used, room, "%s%s %" PRIu64, comma, what, size);
}

lab_text lab_shape_text(const sl_ncu_launch *launch) {
  lab_text shown = {""};
  append_size(&shown, "grid", launch->grid, launch->grid_size);
  append_size(&shown, "block", launch->block, launch->block_size);
  return shown;
}

lab_text lab_kernel_text(const lab_comparison *comparison, const lab_kernel *kernel, size_t width) {
  lab_text shown;
  snprintf(shown.text, sizeof shown.text, "#%td %.100s", kernel - comparison->kernels + 1,
           lab_shortened(kernel->ours->partner->function, width).text);
  return shown;
}

lab_text lab_model_text(const lab_pair *pair) {
  const lab_model *model = &pair->model;
  lab_text shown;
  snprintf(shown.text, sizeof shown.text, "%.30s at %g MHz (the %s's clock), %s mode, %s caches",
           lab_shortened(model->config.name, 30).text, model->config.clock.sm_mhz,
           pair->clock_source, model->fast ? "fast" : "timed",
           model->warm_caches ? "warm" : "cold");
  return shown;
}

lab_text lab_error_text(size_t metric, double error, bool sign) {
  const char *unit = lab_metrics[metric].kind == LAB_RATE ? " pt" : "%";
  lab_text shown = {"-"};
  if (error == 0)
    return (lab_text){"0"};
  if (!isnan(error))
    snprintf(shown.text, sizeof shown.text, fabs(error) < 1e6 ? "%s%.1f%s" : "%s%.1e%s",
             sign && error > 0 ? "+" : "", error, unit);
  return shown;
}

lab_text lab_correlation_text(double correlation) {
  lab_text shown = {"-"};
  if (!isnan(correlation))
    snprintf(shown.text, sizeof shown.text, "%.4f", correlation);
  return shown;
}

lab_text lab_flag_text(const lab_kernel *kernel, size_t metric) {
  double percent = lab_impossible_percent(kernel->hardware, metric);
  lab_text shown = {""};
  if (percent > 1e6)
    return (lab_text){"impossible: more than the lookups"};
  if (percent > 0)
    snprintf(shown.text, sizeof shown.text, "impossible: %.1f%% of the lookups", percent);
  return shown;
}
