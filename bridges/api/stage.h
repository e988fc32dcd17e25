// A port as a stage between two sockets, which does the jobs of jobs.h.
//
// Whatever goes down waits in the outbox, in order. Callbacks and responses wait on the agenda, by
// time. Timed transport moves one payload a cycle through each queue. Blocking transport, which
// fast mode and the host use, works through both lists at once until its request has ended.
#pragma once

#include "bridges/api/jobs.h"

// Binds the port into its link.
void sl_stage_init(sectorlab_port *port, const sl_link_site *site);

// These put a job in the outbox or on the agenda, `delay_ps` after the time that the user sees.
void sl_stage_send(sectorlab_port *port, sl_job *job, uint64_t delay_ps);
void sl_stage_plan(sectorlab_port *port, sl_job *job, uint64_t delay_ps);

// Hands a component a flush, when nothing is under way.
void sl_stage_flush(sectorlab_port *port);

// Serves one of the host's payloads, or a flush if it is NULL, and all that follows from it.
void sl_stage_serve_host(sectorlab_port *port, sl_payload *payload);
