// The calls of port.h and component.h: they check what the user asks, and give the stage its jobs.
#include "bridges/api/splice.h"
#include "bridges/api/stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DELAY_PS UINT64_C(1000000000000)

enum { PLAIN_CAPACITY = 16, MAX_CAPACITY = 1 << 16 };

static bool name_link(sectorlab_port *port, const char *link) {
  static const char *const parts[SL_LINK_KINDS][2] = {
      {"sm", "l1"}, {"sm", "merge"}, {"sm", "port"}, {"slice", "l2"}, {"slice", "dram"}};
  unsigned long number = strtoul(link + strcspn(link, "0123456789"), NULL, 10);
  port->number = (uint32_t)sl_min(number, SL_MAX_SLICES - 1);
  for (port->kind = 0; port->kind < SL_LINK_KINDS; port->kind++) {
    snprintf(port->link, sizeof port->link, "%s%u.%s", parts[port->kind][0], port->number,
             parts[port->kind][1]);
    if (!strcmp(port->link, link))
      return true;
  }
  return false;
}

sectorlab_status sectorlab_attach(sectorlab_gpu *gpu, const char *link, sectorlab_port **port) {
  _Static_assert(SL_MAX_SMS <= SL_MAX_SLICES, "one table has the ports of both");
  if (port)
    *port = NULL;
  sectorlab_status status = sl_api_enter(gpu, __func__, SL_API_LOADED, link && port);
  if (status)
    return status;
  sectorlab_port made = {.gpu = gpu, .next = gpu->ports, .capacity = PLAIN_CAPACITY};
  if (!name_link(&made, link))
    return sl_api_fail(gpu, SECTORLAB_BAD_INPUT,
                       "there is no link '%.100s'; they are smN.l1, smN.merge, smN.port, "
                       "sliceN.l2 and sliceN.dram",
                       link);
  if (gpu->port_at[made.kind][made.number])
    return sl_api_fail(gpu, SECTORLAB_MISUSE, "%s: %s has a port already", __func__, link);
  *port = malloc(sizeof **port);
  if (!*port)
    return sl_api_fail(gpu, SECTORLAB_SYSTEM, "out of memory");
  **port = made;
  gpu->ports = gpu->port_at[made.kind][made.number] = *port;
  return SECTORLAB_OK;
}

static sectorlab_status enter(const sectorlab_port *port, const char *call, unsigned stages,
                              bool complete, uint64_t delay_ps) {
  sectorlab_status status = sl_api_enter(port ? port->gpu : NULL, call, stages, complete);
  if (status || delay_ps <= MAX_DELAY_PS)
    return status;
  return sl_api_fail(port->gpu, SECTORLAB_MISUSE, "%s: the limit on a delay is a second", call);
}

static sectorlab_status refuse(const sectorlab_port *port, const char *call, const char *why) {
  return sl_api_fail(port->gpu, SECTORLAB_MISUSE, "%s on %s: %s", call, port->link, why);
}

static const char *fault_on_link(const sectorlab_port *port, uint32_t op) {
  if (op == SECTORLAB_FENCE && port->kind != SL_LINK_L1)
    return "a fence is sent on smN.l1";
  if (op != SECTORLAB_LOAD && op != SECTORLAB_STORE && port->kind == SL_LINK_DRAM)
    return "DRAM takes only loads and stores";
  if (port->gpu->settings.check_data && port->kind != SL_LINK_DRAM)
    return "check_data knows only a workload's accesses, so none can be sent above L2";
  return NULL;
}

static sectorlab_status add_job(sectorlab_port *port, const sectorlab_access *access,
                                uint64_t delay_ps, sectorlab_callback *callback, void *context) {
  sl_job *job = sl_job_create(port, access);
  if (!job)
    return sl_api_fail(port->gpu, SECTORLAB_SYSTEM, "out of memory");
  job->callback = callback;
  job->context = context;
  (access->op ? sl_stage_send : sl_stage_plan)(port, job, delay_ps);
  return SECTORLAB_OK;
}

static sectorlab_status send(sectorlab_port *port, const char *call, unsigned stages,
                             const sectorlab_access *given, sectorlab_callback *done,
                             void *context) {
  sectorlab_access access;
  sectorlab_status status = enter(port, call, stages, given, 0);
  if (status || (status = sl_access_read(port->gpu, call, given, &access)))
    return status;
  const char *fault = fault_on_link(port, access.op);
  if (fault)
    return refuse(port, call, fault);
  port->may_hold |= port->on_request && sl_access_reads(&access);
  return add_job(port, &access, 0, done, context);
}

sectorlab_status sectorlab_send(sectorlab_port *port, const sectorlab_access *access,
                                sectorlab_callback *done, void *context) {
  return send(port, __func__, SL_API_RUNNING, access, done, context);
}

static sectorlab_status set_flag(void *flag, sectorlab_port *port, const sectorlab_access *access) {
  (void)port, (void)access;
  *(bool *)flag = true;
  return SECTORLAB_OK;
}

sectorlab_status sectorlab_transport(sectorlab_port *port, const sectorlab_access *access) {
  bool done = false;
  sectorlab_status status = send(port, __func__, SL_API_STARTED, access, set_flag, &done);
  if (status)
    return status;
  sl_error error;
  return sl_api_simulated(port->gpu, sl_gpu_wait(port->gpu->model, &done, &error), &error);
}

sectorlab_status sectorlab_call_after(sectorlab_port *port, uint64_t delay_ps,
                                      sectorlab_callback *callback, void *context) {
  sectorlab_status status = enter(port, __func__, SL_API_RUNNING, callback, delay_ps);
  return status ? status
                : add_job(port, &(sectorlab_access){0}, sl_max(delay_ps, 1), callback, context);
}

sectorlab_status sectorlab_intercept(sectorlab_port *port, uint32_t capacity,
                                     sectorlab_callback *take, void *context) {
  sectorlab_status status = enter(port, __func__, SL_API_LOADED, take, 0);
  if (status)
    return status;
  if (port->on_request)
    return refuse(port, __func__, "it has a component already");
  if (!capacity || capacity > MAX_CAPACITY)
    return refuse(port, __func__, "capacity is not from 1 to 65536");
  port->capacity = capacity + 1;
  port->on_request = take;
  port->context = context;
  return SECTORLAB_OK;
}

// The job of a request that the user has to end; or NULL, with the status.
static sl_job *held_job(sectorlab_port *port, const char *call, const sectorlab_access *request,
                        uint64_t delay_ps, sectorlab_status *status) {
  if ((*status = enter(port, call, SL_API_RUNNING, request, delay_ps)))
    return NULL;
  uintptr_t tag = ((uintptr_t)request - (uintptr_t)port->requests) / sizeof *port->requests;
  if (tag >= port->capacity || request != &port->requests[tag].job.access)
    *status = refuse(port, call, "that is not a request that this component was given");
  else if (port->requests[tag].job.state != SL_JOB_HELD)
    *status = refuse(port, call, "the request has been ended or forwarded already");
  return *status ? NULL : &port->requests[tag].job;
}

sectorlab_status sectorlab_respond(sectorlab_port *port, const sectorlab_access *request,
                                   uint64_t delay_ps) {
  sectorlab_status status;
  sl_job *job = held_job(port, __func__, request, delay_ps, &status);
  if (!job)
    return status;
  if (request->op == SECTORLAB_FENCE && !job->was_forwarded)
    return refuse(port, __func__, "a fence has to be forwarded");
  job->state = SL_JOB_ANSWERED;
  sl_stage_plan(port, job, delay_ps);
  return SECTORLAB_OK;
}

sectorlab_status sectorlab_forward(sectorlab_port *port, const sectorlab_access *request,
                                   uint64_t delay_ps, sectorlab_callback *back, void *context) {
  sectorlab_status status;
  sl_job *job = held_job(port, __func__, request, delay_ps, &status);
  if (!job)
    return status;
  if (job->was_forwarded)
    return refuse(port, __func__, "the request has been below already; respond to it");
  job->state = SL_JOB_PASSING;
  job->was_forwarded = true;
  job->callback = back;
  job->context = context;
  sl_stage_send(port, job, delay_ps);
  return SECTORLAB_OK;
}
