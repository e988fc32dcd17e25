// Joins the C++ that Verilator wrote and our shim into one translation unit, so that Verilator's
// headers are read once.
#pragma once

#include "bridges/verilator/compile.h"

// The block's ports as shim/module.hpp takes them.
const char *sl_unit_ports(sl_arena *arena, const sl_block_shape *shape);

// Writes the unit to `path`. Each power-on value and each X in it comes from sl_shim_host.unknown.
bool sl_unit_write(sl_arena *arena, const sl_block_shape *shape, const sl_verilated *verilated,
                   const char *path, sl_error *error);
