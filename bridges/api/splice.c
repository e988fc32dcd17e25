#include "bridges/api/splice.h"

#include "bridges/api/stage.h"

#include <stdlib.h>

static bool splice(void *context, const sl_link_site *site) {
  const sectorlab_gpu *gpu = context;
  sectorlab_port *port = gpu->port_at[site->kind][site->number];
  if (port)
    sl_stage_init(port, site);
  return port;
}

static bool still_runs(const sectorlab_gpu *gpu, sl_error *error) {
  const sl_error *failure = &sl_gpu_sim(gpu->model)->error;
  if (failure->status != SL_OK)
    *error = *failure;
  return failure->status == SL_OK;
}

bool sl_splice_settle(sectorlab_gpu *gpu, sl_error *error) {
  for (bool fenced = gpu->ports; fenced;) {
    if (!sl_gpu_drain(gpu->model, error))
      return false;
    fenced = false;
    for (sectorlab_port *port = gpu->ports; port; port = port->next) {
      if (port->kind > SL_LINK_MERGE || !port->needs_fence)
        continue;
      sl_job *fence = sl_job_create(port, &(sectorlab_access){.op = SECTORLAB_FENCE});
      if (!fence)
        return sl_fail_memory(error);
      sl_stage_send(port, fence, 0);
      fenced = true;
    }
  }
  return true;
}

// From the top down, since each writes back into the next.
static bool flush_above_l2(sectorlab_gpu *gpu, sl_error *error) {
  for (sl_link_kind kind = 0; kind <= SL_LINK_L2; kind++) {
    if (!sl_splice_settle(gpu, error))
      return false;
    for (sectorlab_port *port = gpu->ports; port; port = port->next)
      if (port->kind == kind && port->on_request)
        sl_stage_flush(port);
  }
  return sl_splice_settle(gpu, error);
}

static bool flush(void *context, bool below_l2, sl_error *error) {
  sectorlab_gpu *gpu = context;
  if (!below_l2)
    return flush_above_l2(gpu, error);
  for (sectorlab_port *port = gpu->ports; port; port = port->next)
    if (port->kind == SL_LINK_DRAM && port->on_request)
      sl_stage_serve_host(port, NULL);
  return still_runs(gpu, error);
}

bool sl_splice_prepare(sectorlab_gpu *gpu, const sl_config *config, sl_error *error) {
  gpu->outside = (sl_outside){.context = gpu, .splice = splice, .flush = flush};
  for (const sectorlab_port *port = gpu->ports; port; port = port->next) {
    gpu->outside.splices_l2 |= port->kind == SL_LINK_L2;
    bool of_sm = port->kind <= SL_LINK_CROSSBAR;
    uint32_t count = of_sm ? config->sm.count : config->slices;
    if (port->number >= count)
      return sl_fail(error, SL_BAD_INPUT, "there is no link %s, as %s is %u", port->link,
                     of_sm ? "sm.count" : "l2.slices", count);
  }
  return true;
}

void sl_splice_free(sectorlab_gpu *gpu) {
  for (sectorlab_port *port; (port = gpu->ports);) {
    gpu->ports = port->next;
    for (uint32_t slot = 0; slot < port->own_slots; slot++)
      free(port->own[slot].job);
    free(port->own);
    free(port);
  }
}

static void name_holders(const sectorlab_gpu *gpu, sl_error *error) {
  for (const sectorlab_port *port = gpu->ports; port; port = port->next) {
    uint32_t held = 0;
    for (uint32_t tag = 0; tag < port->capacity; tag++)
      held += port->requests[tag].job.state == SL_JOB_HELD;
    if (held)
      sl_error_append(error, "\n  the component on %s has not ended %u request%s", port->link, held,
                      held == 1 ? "" : "s");
  }
}

sectorlab_status sl_api_simulated(sectorlab_gpu *gpu, bool ok, sl_error *error) {
  if (!ok && gpu->stage != SL_API_FAILED) {
    if (error->status == SL_CHECK_FAILED)
      name_holders(gpu, error);
    sl_api_fail_with(gpu, error);
    gpu->stage = SL_API_FAILED;
  }
  return gpu->stage == SL_API_FAILED ? gpu->status : SECTORLAB_OK;
}
