// The search for a deciding experiment: the values of a kernel's parameters, and the metric, at
// which some hypotheses disagree most.
//
// Two predictions are told apart if no measurement could be within the tolerance of both. The best
// experiment tells most pairs apart; of those, it has the widest gaps, counted in tolerances; and
// of those, it leaves most parameters at their defaults.
#pragma once

#include "lab/commands/judge/predict.h"

enum { LAB_MAX_OBSERVABLES = 8 };

// A metric, and how well it can be measured.
typedef struct lab_observable {
  lab_quantity quantity;
  lab_tolerance tolerance;
  const char *tolerance_text;
} lab_observable;

typedef struct lab_dimension {
  const char *name;
  lab_values values;
  size_t usual; // the index of the kernel's default, or else 0
} lab_dimension;

typedef struct lab_experiment {
  lab_setup setup;
  const lab_observable *observable;
  uint64_t pairs_apart;        // 0 if nothing that was tried tells any apart
  lab_prediction *predictions; // by hypothesis
} lab_experiment;

typedef struct lab_search {
  lab_study *study; // its arena keeps the result
  const lab_hypothesis *hypotheses;
  size_t hypothesis_count;
  lab_setup setup; // with the kernel, and the parameters that stay fixed
  lab_dimension dimensions[LAB_MAX_DEFINES];
  size_t dimension_count;
  lab_observable observables[LAB_MAX_OBSERVABLES];
  size_t observable_count;
  uint64_t budget, seed; // the budget is in points
  size_t workers;
  bool left_out; // the choice of hypotheses rests on left-out traffic

  double points;         // in all
  size_t tried, refused; // by simulation; and by the kernel's own `require`
  lab_experiment best;
} lab_search;

// Tries every point if the budget allows. Otherwise a quarter of it goes to points that differ
// from the defaults in one parameter, a quarter to seeded random ones, and half to neighbours of
// the best so far.
bool lab_search_run(lab_search *search, sl_error *error);

static inline bool lab_search_is_exhaustive(const lab_search *search) {
  return (double)(search->tried + search->refused) >= search->points;
}

// These two report a search, or one that had fewer than two hypotheses and did not run.
bool lab_decision_print_table(const lab_search *search, sl_error *error);
bool lab_decision_print_json(const lab_search *search, sl_error *error);
