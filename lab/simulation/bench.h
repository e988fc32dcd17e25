// One block on its own, outside a GPU, under lockstep or under its contract.
#pragma once

#include "bridges/api/block_waves.h"
#include "bridges/api/watchdog.h"
#include "bridges/testbench/driver.h"
#include "lab/cli/rtl_options.h"

// What is tested, and how.
typedef struct lab_subject {
  sl_block_site site; // the bench gives it a name and a clock
  sl_cosim_choice choice;
  const sl_failure_options *options;
} lab_subject;

typedef struct lab_bench_options {
  bool quiet;              // nothing that the module prints is shown
  bool skips_unknowns;     // no check for unknown outputs, which is slow
  bool keeps_steps;        // for sl_cosim_find_failure
  const char *waves_path;  // or NULL; with a waveform, call lab_bench_renew only once
  bool waves_of_a_failure; // only the cycles before it are kept, under a name that we chose
} lab_bench_options;

typedef struct lab_bench {
  sl_block *block;
  sl_clock *clock;
  sl_block_site site;
  sl_cosim *cosim;
  sl_watchdog watchdog;
  sl_block_waves recorder;
  sl_sim sim;
} lab_bench;

// The bench must stay where it is, and be closed even if this fails.
bool lab_bench_open(lab_bench *bench, const lab_subject *subject, lab_bench_options options,
                    sl_error *error);

// Puts a new block in the place of the last, if there was one, and sets the clock to 0.
bool lab_bench_renew(lab_bench *bench, sl_error *error);

// Marks `outcome` in the waveform if it is a failed check. False if that cannot be written.
bool lab_bench_close(lab_bench *bench, const sl_error *outcome, sl_error *error);
