// The two ways to run a sweep's missing points. Both add them to the results as they can.
#pragma once

#include "lab/commands/sweep/results.h"

// Each point runs in a process of its own, so that a crash costs only that point.
// `jobs` run at a time; 0 stands for the number of cores.
bool lab_sweep_run_here(lab_results *results, lab_shard shard, size_t jobs, sl_error *error);

// Submits a job array of `tasks` shards (0: one for each point, up to 100), or as many as the
// site allows, and waits for it.
// `options` are the sweep's own words without --slurm, with its inputs last, after `--`; they end
// with NULL.
bool lab_sweep_run_on_slurm(lab_results *results, const char *const *options, size_t tasks,
                            sl_error *error);
