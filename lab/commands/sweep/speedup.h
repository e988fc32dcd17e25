// How much faster each design is than the first, and how much of that may be noise.
//
// The speed-up is a ratio of times: those of the plain runs, which `sectorlab run` repeats. Its
// band comes from the noise runs of both designs. It is the distance from the plain ratio to the
// ratio of their geometric means, plus the 99% confidence interval of that (Welch's t, on the
// logarithms). So a speed-up is outside its band only if the noise runs bear it out.
#pragma once

#include "lab/commands/sweep/results.h"

// Both are rounded, as in the CSV.
typedef struct lab_speedup {
  double value; // NAN if a run is missing, has failed or has no time
  double band;  // a value this close to 1 means nothing; NAN without noise runs
} lab_speedup;

#define LAB_ALL_INPUTS SIZE_MAX

// Under one input, or as the geometric mean over all.
lab_speedup lab_speedup_of(const lab_results *results, size_t design, size_t input);

bool lab_speedup_is_noise(lab_speedup speedup);
