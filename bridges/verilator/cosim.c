#include "bridges/verilator/cosim.h"

#include "bridges/testbench/checker.h"
#include "bridges/testbench/lockstep.h"
#include "bridges/verilator/unknowns.h"

#include <stdlib.h>
#include <string.h>

// A combinational block has no state, so its last few steps are enough.
enum { COMBINATIONAL_RECORDING_SHARE = 16 };

typedef struct role_state {
  struct loaded {
    const sl_module *module; // the last one
    sl_block_shape shape;    // and what for
  } plain, with_signals;
  sl_lockstep_tally tally;
  sl_recordings recordings;
  uint64_t instances;
  bool stayed_in_c;
} role_state;

struct sl_cosim {
  sl_cosim_config config;
  role_state roles[SL_ROLES];
};

sl_cosim *sl_cosim_create(const sl_cosim_config *config, sl_error *error) {
  sl_cosim *cosim = calloc(1, sizeof *cosim);
  if (cosim)
    cosim->config = *config;
  else
    sl_error_set(error, SL_SYSTEM, "out of memory");
  return cosim;
}

void sl_cosim_destroy(sl_cosim *cosim) {
  free(cosim);
}

static bool same_parameters(const sl_block_shape *a, const sl_block_shape *b) {
  return a->kind == b->kind && !memcmp(a->parameters, b->parameters, sizeof a->parameters);
}

static sl_block *watched(const sl_cosim_config *config, const sl_block_site *site, const char *side,
                         sl_block *inner) {
  return inner && config->watch ? config->watch(config->watch_context, site, side, inner) : inner;
}

static const sl_module *module_for(sl_cosim *cosim, const sl_block_site *site, sl_error *error) {
  const sl_cosim_config *config = &cosim->config;
  sl_rtl_options options = config->rtl;
  options.shows_signals =
      config->wants_signals && config->wants_signals(config->watch_context, site);
  role_state *role = &cosim->roles[site->role];
  struct loaded *loaded = options.shows_signals ? &role->with_signals : &role->plain;
  if (!loaded->module || !same_parameters(&loaded->shape, &site->shape))
    *loaded = (struct loaded){
        sl_module_load(&site->shape, config->roles[site->role].source, &options, error),
        site->shape};
  return loaded->module;
}

static bool stays_in_c(const sl_cosim_choice *choice, const sl_block_site *site) {
  return site->native_map && (!choice->source || choice->needs_masks);
}

static bool fit(void *context, sl_block_site *site, sl_error *error) {
  sl_cosim *cosim = context;
  const sl_cosim_choice *choice = &cosim->config.roles[site->role];
  site->shape.optional_ports = site->shape.latency_cycles = 0;
  if (choice->mode == SL_COSIM_C || !choice->source || stays_in_c(choice, site))
    return true;
  const sl_module *module = module_for(cosim, site, error);
  if (!module)
    return false;
  site->shape.optional_ports = module->origin.optional_ports;
  site->shape.latency_cycles = module->origin.latency_cycles;
  return true;
}

// The site has been fitted.
static bool make(void *context, const sl_block_site *site, sl_block **block, sl_error *error) {
  sl_cosim *cosim = context;
  const sl_cosim_config *config = &cosim->config;
  const sl_cosim_choice *choice = &config->roles[site->role];
  role_state *role = &cosim->roles[site->role];
  *block = NULL;
  if (choice->mode == SL_COSIM_C)
    return true;
  if (stays_in_c(choice, site)) {
    role->stayed_in_c = true;
    return true;
  }

  const sl_module *module = module_for(cosim, site, error);
  if (!module)
    return false;
  assert(site->shape.optional_ports == module->origin.optional_ports);
  if (site->native_map && config->rtl.warnings)
    sl_warn(
        config->rtl.warnings, SL_NOTE,
        "this map has no masks, so the module gets 0 on masks_i and must hold the whole function");
  bool both = choice->mode == SL_COSIM_LOCKSTEP;
  sl_block *c = both ? watched(config, site, "c", sl_site_reference(site)) : NULL;
  sl_block *rtl = watched(config, site, "rtl", sl_module_instance(module, site, &config->rtl));
  sl_unknowns_check check = {config->thorough == SL_EVERY_INSTANCE || !role->instances, both};
  if (choice->source && config->thorough != SL_NO_CHECK_AT_ALL &&
      !module->origin.has_impure_imports)
    rtl = sl_unknowns_create(module, site, &config->rtl, check, rtl);
  *block = both ? sl_lockstep_create(site, c, rtl, &role->tally) : sl_contract_create(site, rtl);
  role->recordings.bytes =
      config->recording_bytes / (sl_is_clocked(&site->shape) ? 1 : COMBINATIONAL_RECORDING_SHARE);
  if (config->recording_bytes)
    *block = sl_recording_create(site, *block, &role->recordings);
  if (!*block)
    return sl_fail_memory(error);
  role->instances++;
  return true;
}

sl_block_factory sl_cosim_factory(sl_cosim *cosim) {
  return (sl_block_factory){make, cosim, fit};
}

sl_cosim_report sl_cosim_report_of(const sl_cosim *cosim, sl_block_role role) {
  const role_state *state = &cosim->roles[role];
  return (sl_cosim_report){
      .mode = state->stayed_in_c ? SL_COSIM_C : cosim->config.roles[role].mode,
      .stayed_in_c = state->stayed_in_c,
      .instances = state->instances,
      .compared = state->tally.compared,
      .mismatches = state->tally.mismatches,
  };
}

bool sl_cosim_find_failure(const sl_cosim *cosim, sl_cosim_failure *failure) {
  for (unsigned role = 0; role < SL_ROLES; role++) {
    const role_state *state = &cosim->roles[role];
    *failure = (sl_cosim_failure){state->recordings.failed, cosim->config.roles[role],
                                  state->tally.mismatches ? &state->tally.rtl_pins : NULL};
    if (failure->recording)
      return true;
  }
  return false;
}

const char *sl_cosim_mode_name(sl_cosim_mode mode) {
  static const char *const names[SL_COSIM_MODES] = {"c", "rtl", "lockstep"};
  return names[mode];
}
