#include "bridges/api/jobs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ACCESS_BYTES = 64 << 20, MAX_STRUCT_BYTES = 4096 };

// The size of the first version, which every later library has to take.
#define MIN_STRUCT_BYTES (offsetof(sectorlab_access, read_bytes) + sizeof(void *))

static const char *fault_of_struct(const sectorlab_access *given) {
  if (given->struct_size < MIN_STRUCT_BYTES || given->struct_size > MAX_STRUCT_BYTES)
    return "set struct_size to sizeof(sectorlab_access)";
  for (size_t at = sizeof *given; at < given->struct_size; at++)
    if (((const char *)given)[at])
      return "the access uses a field that this version of the library lacks";
  return NULL;
}

static const char *fault_of_fields(const sectorlab_access *access) {
  if (access->op < SECTORLAB_LOAD || access->op > SECTORLAB_FENCE)
    return "op is not a load, a store, an atomic, a reduction or a fence";
  if (access->flags & ~(access->op == SECTORLAB_LOAD ? (uint32_t)SECTORLAB_BYPASS_L1 : 0))
    return "the only flag to send is SECTORLAB_BYPASS_L1, on a load";
  if (access->op == SECTORLAB_FENCE)
    return access->size ? "a fence's size is 0" : NULL;
  if (!access->size || access->size > MAX_ACCESS_BYTES)
    return "size is not from 1 byte to 64 MiB";
  if (access->size - 1 > UINT64_MAX - access->address)
    return "the access goes past the last address";
  return sl_access_writes(access) && !access->write_bytes ? "write_bytes is NULL" : NULL;
}

sectorlab_status sl_access_read(sectorlab_gpu *gpu, const char *call, const sectorlab_access *given,
                                sectorlab_access *access) {
  const char *fault = fault_of_struct(given);
  *access = (sectorlab_access){0};
  if (!fault) {
    memcpy(access, given, sl_min(given->struct_size, sizeof *access));
    access->struct_size = sl_min(given->struct_size, sizeof *access);
    fault = fault_of_fields(access);
  }
  return fault ? sl_api_fail(gpu, SECTORLAB_MISUSE, "%s: %s", call, fault) : SECTORLAB_OK;
}

sl_piece sl_piece_at(const sectorlab_access *access, size_t first, uint32_t line_bytes) {
  uint64_t address = access->address + first, offset = address % line_bytes;
  sl_piece piece = {.line = address - offset,
                    .first = first,
                    .size = sl_min(line_bytes - offset, access->size - first)};
  for (size_t i = 0; i < piece.size; i++)
    if (!access->enables || access->enables[first + i])
      piece.mask.sector[(offset + i) / SL_SECTOR_BYTES] |= 1U << (offset + i) % SL_SECTOR_BYTES;
  return piece;
}

static size_t offset_in_line(const sectorlab_access *access, const sl_piece *piece) {
  return access->address + piece->first - piece->line;
}

void sl_piece_write(const sectorlab_access *access, const sl_piece *piece, sl_line_data *data) {
  assert(access->write_bytes && data);
  memcpy(data->bytes + offset_in_line(access, piece),
         (const uint8_t *)access->write_bytes + piece->first, piece->size);
}

void sl_piece_read(const sectorlab_access *access, const sl_piece *piece,
                   const sl_line_data *data) {
  const uint8_t *from = data->bytes + offset_in_line(access, piece);
  for (size_t i = 0; i < piece->size; i++)
    if (!access->enables || access->enables[piece->first + i])
      ((uint8_t *)access->read_bytes)[piece->first + i] = from[i];
}

static bool add_slots(sectorlab_port *port) {
  uint32_t count = 2 * port->own_slots + 16;
  sl_own_slot *slots = count < 1U << 30 ? realloc(port->own, count * sizeof *slots) : NULL;
  if (!slots)
    return false;
  for (uint32_t slot = port->own_slots; slot < count; slot++)
    slots[slot] = (sl_own_slot){NULL, slot + 1};
  port->own = slots;
  port->own_slots = count;
  return true;
}

// The buffers follow the job, and each is aligned as the user's own would be.
static size_t padded(size_t size) {
  return sl_divide_up(size, _Alignof(max_align_t)) * _Alignof(max_align_t);
}

sl_job *sl_job_create(sectorlab_port *port, const sectorlab_access *access) {
  bool writes = sl_access_writes(access), lends = sl_access_reads(access) && !access->read_bytes;
  size_t each = padded(access->size), buffers = (size_t)writes + lends + (access->enables != NULL);
  bool has_slot = port->own_count < port->own_slots || add_slots(port);
  sl_job *job = has_slot ? calloc(1, padded(sizeof *job) + buffers * each) : NULL;
  if (!job)
    return NULL;
  *job = (sl_job){.access = *access,
                  .state = SL_JOB_PASSING,
                  .tag = port->capacity + port->first_free_slot,
                  .unanswered = 1};
  uint8_t *room = (uint8_t *)job + padded(sizeof *job);
  job->access.write_bytes = writes ? memcpy(room, access->write_bytes, access->size) : NULL;
  room += writes ? each : 0;
  job->access.read_bytes = lends ? room : access->read_bytes;
  room += lends ? each : 0;
  job->access.enables = access->enables ? memcpy(room, access->enables, access->size) : NULL;
  port->own[port->first_free_slot].job = job;
  port->first_free_slot = port->own[port->first_free_slot].next_free;
  port->own_count++;
  return job;
}

void sl_job_destroy(sectorlab_port *port, sl_job *job) {
  uint32_t slot = job->tag - port->capacity;
  port->own[slot] = (sl_own_slot){NULL, port->first_free_slot};
  port->first_free_slot = slot;
  port->own_count--;
  free(job);
}

sl_payload *sl_job_next_payload(sectorlab_port *port, sl_job *job) {
  enum { NO_SM = 255, SM_BITS = 8 }; // an id ends with the SM that made it
  _Static_assert(SECTORLAB_FENCE - SECTORLAB_LOAD == SL_OP_FENCE, "both have one order");
  const sectorlab_access *access = &job->access;
  sl_piece piece = {0};
  while (job->sent_bytes < access->size && !sl_sectors_touched(piece.mask)) {
    piece = sl_piece_at(access, job->sent_bytes, port->chip->config.memory.line_bytes);
    job->sent_bytes += piece.size;
  }
  if (!sl_sectors_touched(piece.mask) && access->op != SECTORLAB_FENCE)
    return NULL;
  sl_payload *payload = sl_pool_alloc(
      &port->chip->sim.pool,
      &(sl_payload){.address = piece.line,
                    .virtual_address = piece.line,
                    .bytes = piece.mask,
                    .sectors = sl_sectors_touched(piece.mask),
                    .op = (uint8_t)(access->op - SECTORLAB_LOAD),
                    .flags = access->flags & SECTORLAB_BYPASS_L1 ? SL_FLAG_BYPASS_L1 : 0,
                    .sm = port->kind <= SL_LINK_CROSSBAR ? (uint16_t)port->number : 0,
                    .id = ++port->lines_made << SM_BITS | NO_SM,
                    .born_cycle = (uint32_t)sl_clock_now(sl_gpu_sm_clock(port->gpu->model))});
  if (sl_access_writes(access))
    sl_piece_write(access, &piece, payload->data);
  return payload;
}

void sl_job_keep(const sectorlab_port *port, sl_job *job, const sl_payload *response) {
  const sectorlab_access *access = &job->access;
  if (!sl_access_reads(access))
    return;
  if (sl_job_is_request(port, job)) {
    sl_copy_masked(access->read_bytes, response->data->bytes, response->bytes);
    return;
  }
  size_t first = sl_max(response->virtual_address, access->address) - access->address;
  sl_piece piece = sl_piece_at(access, first, port->chip->config.memory.line_bytes);
  sl_piece_read(access, &piece, response->data);
}

static uint32_t op_of(const sectorlab_port *port, const sl_payload *payload) {
  if (payload->op == SL_OP_WRITE_BACK)
    return SECTORLAB_STORE;
  if (payload->op == SL_OP_ATOMIC && port->kind == SL_LINK_DRAM)
    return SECTORLAB_LOAD; // an absent L2 sends its write apart
  return SECTORLAB_LOAD + (uint32_t)payload->op;
}

static void describe(const sectorlab_port *port, sl_request *request, const sl_payload *payload) {
  sectorlab_access *access = &request->job.access;
  access->op = op_of(port, payload);
  if (payload->op == SL_OP_FENCE)
    return;
  if (access->op == SECTORLAB_LOAD && payload->flags & SL_FLAG_BYPASS_L1)
    access->flags |= SECTORLAB_BYPASS_L1;
  access->address = payload->address;
  access->size = port->chip->config.memory.line_bytes;
  for (size_t i = 0; i < access->size; i++)
    request->enables[i] = payload->bytes.sector[i / SL_SECTOR_BYTES] >> i % SL_SECTOR_BYTES & 1;
  access->enables = request->enables;
  if (sl_access_writes(access)) {
    access->write_bytes = memset(request->written, 0, sizeof request->written);
    sl_copy_masked(request->written, payload->data->bytes, payload->bytes);
  }
  if (sl_access_reads(access))
    access->read_bytes = memset(request->read, 0, sizeof request->read);
}

sl_job *sl_request_open(sectorlab_port *port, sl_payload *payload) {
  sl_job *job = sl_jobs_pop(&port->free);
  port->request_count++;
  *job = (sl_job){.access = {.struct_size = MIN_STRUCT_BYTES,
                             .op = SECTORLAB_FLUSH,
                             .flags = port->serves_host ? SECTORLAB_FROM_HOST : 0},
                  .state = SL_JOB_HELD,
                  .tag = job->tag,
                  .payload = payload};
  if (payload && port->on_request)
    describe(port, &port->requests[job->tag], payload);
  return job;
}

// The slot goes to the back of the free list, so that a user who ends a request twice is likely to
// be caught.
void sl_request_close(sectorlab_port *port, sl_job *request) {
  request->state = SL_JOB_FREE;
  port->request_count--;
  sl_jobs_append(&port->free, request);
}
