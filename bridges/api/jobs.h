// What is behind a sectorlab_port: its jobs, and how they map to the model's payloads.
//
// A job is a request from above, an access of the user's, or a timer.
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

  sectorlab_callback *on_request; // NULL if it is no component
  void *context;
  uint32_t capacity; // of `requests`, of which one is kept for a flush
  sl_request *requests;
  uint32_t request_count;

  sl_own_slot *own; // the user's accesses and timers, which are allocated one by one
  uint32_t own_slots, own_count, first_free_slot;
  uint32_t own_waiting; // in the outbox
  uint64_t lines_made;

  sl_job_list free, outbox, agenda, answers;
  bool is_working;   // the port is in its turn, and will look at its lists before it sleeps
  bool serves_host;  // the host's traffic, which goes down as debug access
  bool fence_is_out; // a fence of the user's is below; the merge stage has room for only one
  bool needs_fence;  // something has gone down since the last fence
  bool may_hold;     // it is a component, and has seen bytes since its last flush
};

static inline void sl_jobs_append(sl_job_list *list, sl_job *job) {
  job->next = NULL;
  *(list->first ? &list->last->next : &list->first) = job;
  list->last = job;
}

static inline sl_job *sl_jobs_pop(sl_job_list *list) {
  sl_job *job = list->first;
  if (job)
    list->first = job->next;
  return job;
}

static inline bool sl_job_is_request(const sectorlab_port *port, const sl_job *job) {
  return job->tag < port->capacity;
}

static inline bool sl_access_reads(const sectorlab_access *access) {
  return access->op == SECTORLAB_LOAD || access->op == SECTORLAB_ATOMIC;
}

static inline bool sl_access_writes(const sectorlab_access *access) {
  return access->op >= SECTORLAB_STORE && access->op <= SECTORLAB_REDUCTION;
}

// Copies the user's struct, which may be of another version, and checks it.
sectorlab_status sl_access_read(sectorlab_gpu *gpu, const char *call, const sectorlab_access *given,
                                sectorlab_access *access);

// The part of an access that lies in one line.
typedef struct sl_piece {
  uint64_t line;
  size_t first, size; // in the access's bytes
  sl_byte_mask mask;
} sl_piece;

sl_piece sl_piece_at(const sectorlab_access *access, size_t first, uint32_t line_bytes);
void sl_piece_write(const sectorlab_access *access, const sl_piece *piece, sl_line_data *data);
void sl_piece_read(const sectorlab_access *access, const sl_piece *piece, const sl_line_data *data);

// A job with its own copy of a checked access, or NULL if there is no memory.
sl_job *sl_job_create(sectorlab_port *port, const sectorlab_access *access);
void sl_job_destroy(sectorlab_port *port, sl_job *job);

// The payload for the next line of the user's access. NULL if no byte of the rest is enabled.
sl_payload *sl_job_next_payload(sectorlab_port *port, sl_job *job);

// Keeps what one of the job's payloads has read.
void sl_job_keep(const sectorlab_port *port, sl_job *job, const sl_payload *response);

// Takes a free request for the payload, or for a flush if it is NULL.
sl_job *sl_request_open(sectorlab_port *port, sl_payload *payload);
void sl_request_close(sectorlab_port *port, sl_job *request);
