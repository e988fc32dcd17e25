#include "lab/commands/sweep/speedup.h"

#include <math.h>

// A speed-up has four places. Its band has three, and is rounded up.
static const double SCALE = 1e4, BAND_SCALE = 1e3;

// A design's times, as logarithms that are averaged over the inputs.
typedef struct log_times {
  double plain;
  double mean, variance_of_mean; // of the noise runs
} log_times;

static log_times times_of(const lab_results *results, size_t design, size_t input) {
  const lab_sweep_plan *plan = results->plan;
  size_t first = input == LAB_ALL_INPUTS ? 0 : input;
  size_t count = input == LAB_ALL_INPUTS ? plan->input_count : 1;
  double runs[LAB_MAX_NOISE_RUNS] = {0}, run_count = (double)plan->noise_runs;
  log_times times = {0};
  for (size_t i = first; i < first + count; i++) {
    const lab_point *point = &results->points[i * plan->designs + design];
    if (point->status != LAB_POINT_OK)
      return (log_times){NAN, NAN, NAN};
    double ns = lab_point_sum(point, "gpu__time_duration.sum");
    double cycle_ns = ns / lab_point_sum(point, "gpc__cycles_elapsed.avg");
    times.plain += log(ns) / (double)count;
    for (size_t run = 0; run < plan->noise_runs; run++)
      runs[run] += log(point->noise_cycles[run] * cycle_ns) / (double)count;
  }
  for (size_t run = 0; run < plan->noise_runs; run++)
    times.mean += runs[run] / run_count;
  for (size_t run = 0; run < plan->noise_runs; run++)
    times.variance_of_mean += pow(runs[run] - times.mean, 2) / (run_count - 1) / run_count;
  return times;
}

// Student's t for a two-sided interval of 99%. Beyond the table it is the Cornish-Fisher series,
// which is then within 0.6%.
static double t_quantile(double degrees) {
  static const double table[] = {63.657, 9.925, 5.841, 4.604};
  size_t whole = (size_t)fmax(degrees, 1);
  return whole <= SL_COUNT(table) ? table[whole - 1]
                                  : 2.576 + (4.916 + (8.835 + 12.14 / degrees) / degrees) / degrees;
}

static double confidence_interval(double variance, double other_variance, size_t runs) {
  double sum = variance + other_variance;
  if (!(sum > 0))
    return sum;
  double degrees = (double)(runs - 1) * sum * sum / (pow(variance, 2) + pow(other_variance, 2));
  return t_quantile(degrees) * sqrt(sum);
}

lab_speedup lab_speedup_of(const lab_results *results, size_t design, size_t input) {
  const lab_sweep_plan *plan = results->plan;
  log_times first = times_of(results, 0, input), own = times_of(results, design, input);
  double plain = first.plain - own.plain, band = NAN;
  if (plan->model.fast || !isfinite(plain)) // release 1 stored times in fast mode
    return (lab_speedup){NAN, NAN};
  if (plan->noise_runs && design) {
    double reach =
        fabs(plain - (first.mean - own.mean)) +
        confidence_interval(first.variance_of_mean, own.variance_of_mean, plan->noise_runs);
    band = plain < 0 ? -expm1(-reach) : expm1(reach);
  }
  return (lab_speedup){round(exp(plain) * SCALE) / SCALE,
                       (floor(band * BAND_SCALE) + 1) / BAND_SCALE};
}

bool lab_speedup_is_noise(lab_speedup speedup) {
  return fabs(speedup.value - 1) < speedup.band + 0.5 / SCALE;
}
