#include "bridges/verilator/cosim.h"

#include "models/blocks/contract.h"
#include "models/blocks/lockstep.h"

#include <stdlib.h>

typedef struct role_state {
  const sl_module *module; // the last one loaded
  sl_block_shape shape;    // and what for
  sl_lockstep_tally tally;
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
  return a->kind == b->kind && a->entries == b->entries && a->entry_bytes == b->entry_bytes &&
         a->requesters == b->requesters;
}

static sl_block *watched(const sl_cosim_config *config, const sl_block_site *site, const char *side,
                         sl_block *inner) {
  return inner && config->watch ? config->watch(config->watch_context, site, side, inner) : inner;
}

static bool make(void *context, const sl_block_site *site, sl_block **block, sl_error *error) {
  sl_cosim *cosim = context;
  const sl_cosim_config *config = &cosim->config;
  const sl_cosim_choice *choice = &config->roles[site->role];
  role_state *role = &cosim->roles[site->role];
  *block = NULL;
  if (choice->mode == SL_COSIM_C)
    return true;
  if (site->native_map && !choice->source) {
    role->stayed_in_c = true;
    return true;
  }

  if (!role->module || !same_parameters(&role->shape, &site->shape)) {
    role->shape = site->shape;
    role->module = sl_module_load(&site->shape, choice->source, &config->rtl, error);
    if (!role->module)
      return false;
  }
  bool both = choice->mode == SL_COSIM_LOCKSTEP;
  sl_block *c = both ? watched(config, site, "c", sl_reference_create(site)) : NULL;
  sl_block *rtl =
      watched(config, site, "rtl", sl_module_instance(role->module, site, &config->rtl));
  *block = both ? sl_lockstep_create(site, c, rtl, &role->tally) : sl_contract_create(site, rtl);
  if (!*block)
    return sl_fail_memory(error);
  role->instances++;
  return true;
}

sl_block_factory sl_cosim_factory(sl_cosim *cosim) {
  return (sl_block_factory){make, cosim};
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

const char *sl_cosim_mode_name(sl_cosim_mode mode) {
  static const char *const names[SL_COSIM_MODES] = {"c", "rtl", "lockstep"};
  return names[mode];
}
