// The tables of DRAM policies: for each, the symbol that its file defines, and its word in a
// config.
#pragma once

// In scheduler/, as `sl_NAME_scheduler`, for the key `dram.scheduler`.
#define SL_DRAM_SCHEDULERS(POLICY) POLICY(fr_fcfs, "fr-fcfs") POLICY(fcfs, "fcfs")

// In row_policy/, as `sl_NAME_rows`, for the key `dram.row_policy`.
#define SL_ROW_POLICIES(POLICY) POLICY(open, "open") POLICY(closed, "closed")
