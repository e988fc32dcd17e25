// One INPUT and its export: matched before anything runs, and then simulated.
#pragma once

#include "lab/cli/simulation.h"
#include "lab/commands/correlate/comparison.h"

// Needs the pair's paths and defines. An alias renames one of the workload's functions.
// Fails, with the launches of both sides, if none match.
bool lab_pair_match(lab_comparison *comparison, lab_pair *pair, sl_decimal_mark mark,
                    const lab_defines *aliases, sl_error *error);

// Takes the GPU and the SM clock from the export where the options leave them open, and warns of
// every disagreement between trace, export and config.
bool lab_pair_choose_gpu(lab_pair *pair, const lab_model_options *options, sl_error *error);

// Adds the matched kernels to the comparison, which has room for them: on a failure, those that
// were finished.
bool lab_pair_simulate(lab_comparison *comparison, lab_pair *pair, const sl_rtl_settings *rtl,
                       const sl_wave_settings *waves, sl_error *error);
