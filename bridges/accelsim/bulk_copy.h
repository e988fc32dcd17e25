// The fields of a TMA or bulk copy, which follow the width of its elements:
//
//   mbarrier multicast [blocks] bytes bytes-out-of-bounds (3 count addresses... | 4 base count
//   deltas...)
#pragma once

#include "bridges/accelsim/instruction.h"

// Adds the copy to `block` as accesses that count as one instruction.
bool sl_bulk_copy_read(const sl_trace_instruction *instruction, const sl_trace_lines *lines,
                       const char **at, sl_thread_block *block, sl_error *error);
