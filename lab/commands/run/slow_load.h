// Which load is slow is known only once it is back, and by then a waveform has missed its journey.
// Runs repeat exactly, so a trigger on a latency first makes a run that records nothing.
#pragma once

#include "lab/cli/simulation.h"
#include "models/gpu/monitor/journeys.h"

// Runs the workload, which it takes over, as `like` would. It then turns the settings' trigger into
// one on that load, with a window around its journey. `journey` starts as zeros, and must outlive
// the recording. If a check fails, it leaves the trigger on the failure, for the second run to
// report.
bool lab_aim_at_slow_load(const lab_simulation *like, sl_workload *workload,
                          sl_wave_settings *settings, sl_journey *journey, sl_error *error);
