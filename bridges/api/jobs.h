// Between the public accesses and the model's payloads.
#pragma once

#include "bridges/api/stage.h"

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
