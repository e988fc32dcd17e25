// Checks a module's ports against a block's, from the header that Verilator wrote for it.
#pragma once

#include "models/blocks/ports.h"

// Fails with SL_BAD_INPUT and a line for each port that is missing, has the wrong width or
// direction, or is an input that the block does not have. Further outputs are left unconnected.
bool sl_ports_check(const char *header, const sl_block_shape *shape, const char *file,
                    sl_error *error);
