#include "lab/commands/correlate/comparison.h"

#include <math.h>
#include <string.h>

double lab_error_of(const lab_kernel *kernel, size_t metric) {
  double hardware = kernel->hardware[metric], difference = kernel->model[metric] - hardware;
  if (lab_metrics[metric].is_rate || difference == 0)
    return difference;
  return hardware == 0 ? 100 : 100 * difference / fabs(hardware);
}

bool lab_value_is_shown(const lab_kernel *kernel, size_t metric) {
  const char *repeats = lab_metrics[metric].repeats;
  double hardware = kernel->hardware[metric];
  return !isnan(hardware) && (hardware != 0 || kernel->model[metric] != 0) &&
         (!repeats || isnan(kernel->hardware[lab_metric_index(repeats)]) ||
          lab_impossible_percent(kernel->hardware, metric) > 0);
}

// By Welford's updates, which give a spread of exactly 0 to values that are all equal.
static double correlation_of(const lab_comparison *comparison, size_t metric) {
  double count = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
  for (size_t i = 0; i < comparison->kernel_count; i++) {
    double x = comparison->kernels[i].hardware[metric], y = comparison->kernels[i].model[metric];
    if (isnan(x))
      continue;
    double dx = x - mean_x, dy = y - mean_y;
    count++;
    mean_x += dx / count;
    mean_y += dy / count;
    xx += dx * (x - mean_x);
    yy += dy * (y - mean_y);
    xy += dx * (y - mean_y);
  }
  return count >= 3 && xx > 0 && yy > 0 ? xy / sqrt(xx * yy) : NAN;
}

static void rank(lab_agreement *agreement, const lab_kernel *kernel, size_t metric) {
  double error = fabs(lab_error_of(kernel, metric));
  size_t place = LAB_WORST_KERNELS;
  for (; place && error > 0; place--) {
    const lab_kernel *above = agreement->worst[place - 1];
    if (above && fabs(lab_error_of(above, metric)) >= error)
      break;
    if (place < LAB_WORST_KERNELS)
      agreement->worst[place] = above;
    agreement->worst[place - 1] = kernel;
  }
}

static lab_agreement agreement_of(const lab_comparison *comparison, size_t metric) {
  lab_agreement agreement = {.correlation = correlation_of(comparison, metric)};
  double errors = 0, differences = 0, hardware = 0;
  for (size_t i = 0; i < comparison->kernel_count; i++) {
    const lab_kernel *kernel = &comparison->kernels[i];
    if (isnan(kernel->hardware[metric]))
      continue;
    double error = fabs(lab_error_of(kernel, metric));
    agreement.kernels++;
    agreement.is_shown |= lab_value_is_shown(kernel, metric);
    agreement.worst_error = fmax(agreement.worst_error, error);
    errors += error;
    differences += fabs(kernel->model[metric] - kernel->hardware[metric]);
    hardware += fabs(kernel->hardware[metric]);
    rank(&agreement, kernel, metric);
  }
  agreement.mean_error = agreement.kernels ? errors / (double)agreement.kernels : NAN;
  bool has_weights = hardware > 0 && !lab_metrics[metric].is_rate;
  agreement.weighted_error = has_weights ? 100 * differences / hardware : NAN;
  return agreement;
}

// Several inputs may share an export. Its launch is then listed once, and only if none took it.
static bool is_listed_here(const lab_comparison *comparison, const lab_pair *pair, size_t index) {
  for (size_t i = 0; i < comparison->pair_count; i++) {
    const lab_pair *other = &comparison->pairs[i];
    if (!strcmp(other->export_path, pair->export_path) && index < other->exported.count &&
        (other < pair || other->exported.list[index].partner))
      return false;
  }
  return true;
}

static bool list_unmatched(lab_comparison *comparison) {
  size_t max = 0, count = 0;
  for (size_t i = 0; i < comparison->pair_count; i++)
    max += comparison->pairs[i].ours.count + comparison->pairs[i].exported.count;
  lab_unmatched *list = sl_arena_alloc(&comparison->arena, max, sizeof *list);
  for (size_t p = 0; list && p < comparison->pair_count; p++) {
    const lab_pair *pair = &comparison->pairs[p];
    for (size_t i = 0; i < pair->ours.count; i++)
      if (!pair->ours.list[i].partner)
        list[count++] = (lab_unmatched){pair, &pair->ours.list[i], false};
    for (size_t i = 0; i < pair->exported.count; i++)
      if (is_listed_here(comparison, pair, i))
        list[count++] = (lab_unmatched){pair, &pair->exported.list[i], true};
  }
  comparison->unmatched = list;
  comparison->unmatched_count = count;
  return list;
}

bool lab_comparison_finish(lab_comparison *comparison, sl_error *error) {
  for (size_t metric = 0; metric < LAB_METRICS; metric++)
    comparison->agreement[metric] = agreement_of(comparison, metric);
  return (list_unmatched(comparison) && !comparison->arena.failed) || sl_fail_memory(error);
}

void lab_comparison_free(lab_comparison *comparison) {
  for (size_t i = 0; i < comparison->pair_count; i++)
    if (comparison->pairs[i].export.launches)
      sl_ncu_free(&comparison->pairs[i].export);
  sl_arena_free(&comparison->arena);
}
