// The model beside the hardware: every matched kernel's values, and each metric's agreement.
#pragma once

#include "lab/cli/input.h"
#include "lab/cli/model_options.h"
#include "lab/cli/outcome.h"
#include "lab/commands/correlate/match.h"
#include "lab/commands/correlate/metrics.h"

typedef struct lab_pair lab_pair;

// A launch that both sides have; for a summary, the mean of a kernel's launches.
typedef struct lab_kernel {
  const lab_pair *pair;
  const lab_launch *ours;
  double hardware[LAB_METRICS]; // NAN where a metric is not compared
  double model[LAB_METRICS];
} lab_kernel;

// One INPUT with its export.
struct lab_pair {
  const char *input, *export_path;
  lab_defines defines;
  unsigned threads; // the value of --threads
  lab_model model;
  const char *like_path;    // the export that the model was made from, or NULL
  const char *clock_source; // "export", "user" or "preset"
  sl_ncu_export export;
  lab_launches ours, exported; // against a summary, one of ours is all launches of a kernel
  size_t *entry_of;            // for each launch of the workload, its index in `ours`
  size_t launch_count;
  bool is_cut;          // the workload is damaged after those launches
  const char *left_out; // the first warning that the run lacks traffic, or NULL
};

typedef struct lab_unmatched {
  const lab_pair *pair;
  const lab_launch *launch;
  bool is_exported;
} lab_unmatched;

enum { LAB_WORST_KERNELS = 3 };

// Errors are absolute, in the unit of lab_error_of. What is not defined is NAN.
typedef struct lab_agreement {
  size_t kernels;
  bool is_shown;      // to people: it is not 0 everywhere, and repeats no other metric
  double correlation; // Pearson's; it needs three kernels, and values that vary on both sides
  double mean_error, worst_error;
  double weighted_error; // the sum of the differences over the hardware's sum; not for rates
  const lab_kernel *worst[LAB_WORST_KERNELS]; // worst first; NULL once no other has an error
} lab_agreement;

// Zeroed, it is empty. All but the exports is in the arena.
typedef struct lab_comparison {
  sl_arena arena;
  lab_pair *pairs;
  size_t pair_count;
  lab_kernel *kernels; // pair by pair
  size_t kernel_count;
  lab_unmatched *unmatched;
  size_t unmatched_count;
  lab_agreement agreement[LAB_METRICS];
  const char *failure; // why the run stopped early, or NULL
} lab_comparison;

// Works out the agreement, and lists the launches that have no partner.
bool lab_comparison_finish(lab_comparison *comparison, sl_error *error);
void lab_comparison_free(lab_comparison *comparison);

// Model minus hardware, in percent of the hardware's value, or for a rate in points. Where the
// hardware has 0 and the model has not, it is +100%, as the opposite case is -100%.
double lab_error_of(const lab_kernel *kernel, size_t metric);

// Whether people are shown this value: one side is not 0, and it is impossible or no repetition.
bool lab_value_is_shown(const lab_kernel *kernel, size_t metric);
