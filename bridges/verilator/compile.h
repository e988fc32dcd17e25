// The steps from Verilog to a shared object: Verilator, the port check and the C++ compiler. Each
// source is without lists, as inputs.h gives it.
#pragma once

#include "bridges/verilator/module.h"
#include "tlm/util/words.h"

// The name of the sl_shim that a shared object exports.
#define SL_LOADED_SHIM "sl_loaded_shim"
// And of the class that Verilator makes.
#define SL_MODEL_CLASS "Vmodule"

typedef struct sl_toolchain {
  sl_arena *arena;
  const char *verilator_root;
  const char *versions; // of both tools, as they print them
  sl_words compiler;    // the program, and the options for every file
  const char *runtime;  // the folder that holds our embedded files and runtime.o; set by the caller
  bool shows_signals;   // as in sl_rtl_options; set by the caller
} sl_toolchain;

// Finds Verilator and the compiler.
bool sl_toolchain_find(sl_toolchain *tools, sl_arena *arena, sl_error *error);

// Compiles runtime.cpp in `folder` to runtime.o there.
bool sl_compile_runtime(const sl_toolchain *tools, const char *folder, sl_error *error);

// Verilator's arguments for a module, but for its files and those that every module has.
sl_words sl_verilator_arguments(sl_arena *arena, const sl_block_shape *shape,
                                const sl_rtl_source *source);

typedef struct sl_verilated {
  const char *folder; // set by the caller; the C++ goes there
  const char *warnings;
  sl_words inputs;  // every file that Verilator or the compiler read, the included ones too
  sl_words folders; // of those, and the include folders
  sl_words objects; // of the DPI sources
  bool has_impure_imports;
} sl_verilated;

// Runs Verilator, checks the ports, and compiles the DPI sources.
bool sl_verilate(const sl_toolchain *tools, const sl_block_shape *shape,
                 const sl_rtl_source *source, sl_verilated *result, sl_error *error);

// Compiles the C++ that Verilator left in its folder to module.so there.
bool sl_compile_module(const sl_toolchain *tools, const sl_block_shape *shape,
                       const sl_verilated *verilated, sl_error *error);

// Checks a module's ports against the block's, from the header that Verilator wrote for it. Fails
// with SL_BAD_INPUT and a line for each port that is missing, has the wrong width or direction, or
// is an input that the block does not have. Further outputs are left unconnected.
bool sl_ports_check(const char *header, const sl_block_shape *shape, const char *file,
                    sl_error *error);

// Puts into a shape the optional ports and the latency of the module that Verilator has left in
// `folder`.
bool sl_ports_fit(sl_arena *arena, const char *folder, sl_block_shape *shape, sl_error *error);

// The block's ports as shim/module.hpp takes them.
const char *sl_unit_ports(sl_arena *arena, const sl_block_shape *shape);

// Joins Verilator's C++ and our shim into one translation unit at `path`, so that Verilator's
// headers are read once. Each power-on value and each X in it comes from sl_shim_host.unknown.
bool sl_unit_write(sl_arena *arena, const sl_block_shape *shape, const sl_verilated *verilated,
                   const char *path, sl_error *error);
