// Co-simulation: chooses, for each role in a GPU, whether C, RTL or both run there.
//
//   sl_cosim *cosim = sl_cosim_create(&config, &error);
//   sl_block_factory factory = sl_cosim_factory(cosim);
//   ... build a GPU with the factory, run it, read sl_cosim_report_of, destroy the GPU ...
//   sl_cosim_destroy(cosim);
//
// One sl_cosim and its blocks belong to one thread at a time.
#pragma once

#include "bridges/testbench/recording.h"
#include "bridges/verilator/module.h"

typedef enum sl_cosim_mode {
  SL_COSIM_C,
  SL_COSIM_RTL,      // the RTL drives, and the block's contract is checked
  SL_COSIM_LOCKSTEP, // both run, and all outputs are compared at every evaluation
  SL_COSIM_MODES,
} sl_cosim_mode;

// Which instances of a user's module get the thorough check of unknowns.h, and not the quick one.
typedef enum sl_thorough { SL_FIRST_OF_ROLE, SL_EVERY_INSTANCE, SL_NO_CHECK_AT_ALL } sl_thorough;

typedef struct sl_cosim_choice {
  sl_cosim_mode mode;
  const sl_rtl_source *source; // the user's module, or NULL for ours
  bool needs_masks; // like our own module, it cannot compute a native map, which stays in C
} sl_cosim_choice;

// What it points to must last as long as the sl_cosim.
typedef struct sl_cosim_config {
  sl_cosim_choice roles[SL_ROLES];
  sl_rtl_options rtl;
  sl_thorough thorough;
  // If set, this may wrap each side ("c" or "rtl") of each block that the factory makes. It takes
  // over `inner` and returns what stands in for it: `inner` itself will do. If it has no memory,
  // it destroys `inner` and returns NULL. `*site` lasts only for the call.
  sl_block *(*watch)(void *context, const sl_block_site *site, const char *side, sl_block *inner);
  // If set, this says whether the RTL at a site should list its signals, for sl_module_signals.
  bool (*wants_signals)(void *context, const sl_block_site *site);
  void *watch_context;
  // For each clocked role: the memory in which its blocks keep their last steps. 0: they keep none.
  size_t recording_bytes;
} sl_cosim_config;

typedef struct sl_cosim_report {
  sl_cosim_mode mode;  // as it ran: SL_COSIM_C if `stayed_in_c`
  bool stayed_in_c;    // RTL was asked for, but the site has a native map and no module for it
  uint64_t instances;  // that were made in RTL
  uint64_t compared;   // evaluations in lockstep, over all instances
  uint64_t mismatches; // of those; the first ends a run
} sl_cosim_report;

typedef struct sl_cosim sl_cosim;

// Modules are loaded later, when the factory learns their sizes.
sl_cosim *sl_cosim_create(const sl_cosim_config *config, sl_error *error);

// Only after the blocks that its factory made.
void sl_cosim_destroy(sl_cosim *cosim);

sl_block_factory sl_cosim_factory(sl_cosim *cosim);
sl_cosim_report sl_cosim_report_of(const sl_cosim *cosim, sl_block_role role);

typedef struct sl_cosim_failure {
  const sl_recording *recording;
  sl_cosim_choice choice;
  const sl_any_pins
      *rtl_pins; // after a mismatch, since the recording has the reference model's; or NULL
} sl_cosim_failure;

// Whether a block that keeps its steps has failed. The answer lasts as long as that block.
bool sl_cosim_find_failure(const sl_cosim *cosim, sl_cosim_failure *failure);

// "c", "rtl" or "lockstep".
const char *sl_cosim_mode_name(sl_cosim_mode mode);
