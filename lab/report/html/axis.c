#include "lab/report/html/axis.h"

#include <math.h>

enum { MAX_STEPS = 6 };

lab_axis lab_axis_linear(double most) {
  most = most > 1e-300 ? fmin(most, 1e300) : 1;
  double step = pow(10, floor(log10(most / MAX_STEPS)));
  step *= most <= step * MAX_STEPS       ? 1
          : most <= 2 * step * MAX_STEPS ? 2
          : most <= 5 * step * MAX_STEPS ? 5
                                         : 10;
  return (lab_axis){.step = step, .steps = (unsigned)ceil(most / step - 1e-9)};
}

lab_axis lab_axis_between(double least, double most) {
  if (!(least > most / 3 && least < most)) // then starting at 0 costs little
    return lab_axis_linear(most);
  double step = lab_axis_linear(most - least).step, first = floor(least / step + 1e-9) * step;
  return (lab_axis){
      .first = first, .step = step, .steps = (unsigned)ceil((most - first) / step - 1e-9)};
}

lab_axis lab_axis_logarithmic(double min_positive, double most, bool has_zero) {
  double first = floor(log10(min_positive)), decades = fmax(ceil(log10(most)) - first, 1);
  double step = ceil(decades / MAX_STEPS);
  return (lab_axis){.is_logarithmic = true,
                    .has_zero = has_zero,
                    .first = has_zero ? first - step : first,
                    .step = step,
                    .steps = (unsigned)ceil(decades / step) + has_zero};
}

double lab_axis_place(const lab_axis *axis, double value) {
  if (value <= 0)
    return 0;
  double from_first = (axis->is_logarithmic ? log10(value) : value) - axis->first;
  return fmin(fmax(from_first / (axis->step * axis->steps), 0), 1);
}

lab_text lab_axis_label(const lab_axis *axis, unsigned tick) {
  static const char *const prefixes[] = {"", "k", "M", "G", "T"};
  double value = axis->first + tick * axis->step;
  if (axis->is_logarithmic)
    value = axis->has_zero && !tick ? 0 : pow(10, value);
  unsigned prefix = 0;
  for (; value >= 1000 - 1e-9 && prefix < 4; prefix++)
    value /= 1000;
  return lab_text_of("%.6g%s", value, prefixes[prefix]);
}
