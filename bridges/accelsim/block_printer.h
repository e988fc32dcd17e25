// A launch and its packed thread blocks as the text of a .traceg. The caller checks ferror().
#pragma once

#include "models/workload/workload.h"

#include <stdio.h>

// After the last block, where Accel-Sim does not read, this comes before a warning's text.
#define SL_LEFT_OUT_COMMENT "# left out: "

void sl_print_kernel_header(FILE *file, const sl_launch *launch);
void sl_print_thread_block(FILE *file, const sl_launch *launch, const sl_thread_block *block);
