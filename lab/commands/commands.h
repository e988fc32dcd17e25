// The subcommands, one file each.
#pragma once

#include "lab/cli/arguments.h"

extern const lab_command lab_correlate_command;
extern const lab_command lab_cost_command;
extern const lab_command lab_decide_command;
extern const lab_command lab_gpus_command;
extern const lab_command lab_hash_command;
extern const lab_command lab_judge_command;
extern const lab_command lab_kernels_command;
extern const lab_command lab_probe_command;
extern const lab_command lab_measure_command;
extern const lab_command lab_ncu_command;
extern const lab_command lab_run_command;
extern const lab_command lab_sweep_command;
extern const lab_command lab_studies_command;
extern const lab_command lab_starter_command;
extern const lab_command lab_trace_command;
extern const lab_command lab_verify_command;
