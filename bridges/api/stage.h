// What is behind a sectorlab_port: a stage between two sockets that does jobs for its user.
//
// A job is a request from above, an access of the user's, or a timer. Whatever goes down waits in
// the outbox, in order. Callbacks and responses wait on the agenda, by time. Timed transport moves
// one payload a cycle through each queue. Blocking transport, which fast mode and the host use,
// works through both lists at once until its request has ended.
#pragma once

#include "bridges/api/handle.h"

typedef enum sl_job_state {
  SL_JOB_FREE,
  SL_JOB_HELD,     // a request that the user has to end
  SL_JOB_PASSING,  // it is in the outbox, is below, or is due for its callback
  SL_JOB_ANSWERED, // a request whose response has yet to leave
} sl_job_state;

typedef struct sl_job {
  sectorlab_access access; // as the user sees it; a timer's op is 0
  struct sl_job *next;
  uint64_t due_ps;
  sectorlab_callback *callback;
  void *context;
  sl_job_state state;
  uint32_t tag; // of its payloads: requests come first, and then `own`

  sl_payload *payload; // of a request; NULL for a flush, and once a posted write has gone on
  bool was_forwarded;

  size_t sent_bytes; // of the user's access
  uint64_t done_ps;  // the latest of its lines
  size_t unanswered; // its lines that are below, plus 1 while it is in the outbox
} sl_job;

typedef struct sl_request {
  sl_job job;
  uint8_t enables[SL_MAX_LINE_BYTES], written[SL_MAX_LINE_BYTES], read[SL_MAX_LINE_BYTES];
} sl_request;

typedef struct sl_job_list {
  sl_job *first, *last;
} sl_job_list;

typedef struct sl_own_slot {
  sl_job *job; // or NULL
  uint32_t next_free;
} sl_own_slot;

struct sectorlab_port {
  sl_process process;
  sl_socket above, below;
  sectorlab_gpu *gpu;
  sl_chip *chip;
  sectorlab_port *next;
  char link[32];
  sl_link_kind kind;
  uint32_t number;

  sectorlab_callback *take; // NULL if it is no component
  void *context;
  uint32_t capacity; // of `requests`, of which one is kept for a flush
  sl_request *requests;
  uint32_t request_count;

  sl_own_slot *own; // the user's accesses and timers, which are allocated one by one
  uint32_t own_slots, own_count, first_free_slot;
  uint32_t own_waiting; // in the outbox
  uint64_t lines_made;

  sl_job_list free, outbox, agenda, answers;
  bool is_working;   // it will look at its lists before it rests
  bool serves_host;  // so below it is only memory
  bool fence_is_out; // one of its own, for which the merge stage keeps a single place
  bool needs_fence;  // something has gone down since the last fence
  bool may_hold;     // it is a component, and has seen bytes since its last flush
};

static inline void sl_jobs_append(sl_job_list *list, sl_job *job) {
  job->next = NULL;
  *(list->first ? &list->last->next : &list->first) = job;
  list->last = job;
}

static inline sl_job *sl_jobs_take(sl_job_list *list) {
  sl_job *job = list->first;
  if (job)
    list->first = job->next;
  return job;
}

static inline bool sl_job_is_request(const sectorlab_port *port, const sl_job *job) {
  return job->tag < port->capacity;
}

// Binds the port into its link.
void sl_stage_init(sectorlab_port *port, const sl_link_site *site);

// These put a job in the outbox or on the agenda, `delay_ps` after the time that the user sees.
void sl_stage_send(sectorlab_port *port, sl_job *job, uint64_t delay_ps);
void sl_stage_plan(sectorlab_port *port, sl_job *job, uint64_t delay_ps);

// Hands a component a flush, when nothing is under way.
void sl_stage_flush(sectorlab_port *port);

// Serves one of the host's payloads, or a flush if it is NULL, and all that follows from it.
void sl_stage_serve_host(sectorlab_port *port, sl_payload *payload);
