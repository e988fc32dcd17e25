// Writes any workload as an Accel-Sim trace: kernelslist.g and version-5 .traceg files for sm_86.
//
// Each kind of instruction gets one Ampere opcode, which reads back as the same packed words. A
// block or warp that is missing, or a warp that does not end with a taken branch, gains the EXIT
// that Accel-Sim needs.
#pragma once

#include "models/workload/workload.h"
#include "tlm/util/output_file.h"

// Makes the folder if need be. Its files are replaced, as far as the rules allow, only once all of
// them have been written. Commands other than launches and copies are SL_BAD_INPUT. `warnings`
// gains the workload's, and what the trace loses; missing traffic is also noted in the trace.
bool sl_trace_write(sl_workload *workload, const char *folder, const sl_output_rules *rules,
                    sl_warnings *warnings, sl_error *error);
