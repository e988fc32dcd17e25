// Commands for the user to copy, quoted for a shell. Each is empty if the arena has no memory.
#pragma once

#include "lab/commands/judge/study.h"

// "transpose_naive -D size=32"; for a study's `run` line, the input is not quoted.
const char *lab_input_words(sl_arena *arena, const lab_setup *setup, bool quoted);

// The hypothesis's own options: "--set merge.entries=4 --rtl merge=mine.sv".
const char *lab_hypothesis_words(sl_arena *arena, const lab_hypothesis *hypothesis);

// All that follows `sectorlab run`. The hypothesis may be NULL.
const char *lab_run_words(sl_arena *arena, const lab_setup *setup,
                          const lab_hypothesis *hypothesis);

// The command that shows a hypothesis's run of an observation as a waveform.
const char *lab_waveform_command(sl_arena *arena, const lab_hypothesis *hypothesis,
                                 const lab_observation *observation);
