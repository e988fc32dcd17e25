// Writes any workload as an Accel-Sim trace: kernelslist.g and version-5 .traceg files for sm_86.
//
// Each kind of instruction gets one Ampere opcode, which reads back as the same packed words. A
// warp that is missing, or does not end with a taken branch, gains the EXIT that Accel-Sim needs.
#pragma once

#include "models/workload/workload.h"

// Makes the folder if need be. Its files are replaced only once all of them have been written.
// Commands other than launches and copies are SL_BAD_INPUT.
bool sl_trace_write(sl_workload *workload, const char *folder, sl_error *error);
