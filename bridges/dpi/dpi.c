// The functions of sectorlab/dpi.h: they check their arguments, and leave the work to part.c.
#include "bridges/dpi/part.h"
#include "tlm/util/options.h"

#include <sectorlab/dpi.h>

#include <stdlib.h>
#include <string.h>

#define WORD(word, ...) #word,

static const char *const jobs[] = {"model", "contract", "lockstep", "stimulus", NULL};

// The part, unless it has failed.
static sl_dpi_part *working(void *handle) {
  sl_dpi_part *self = handle;
  return self && self->error.status == SL_OK ? self : NULL;
}

static bool open_part(sl_dpi_part *self, const char *part, const char *block, const char *size,
                      int latency, const char *name) {
  static const char *const blocks[] = {SL_BLOCKS(WORD) NULL};
  sl_error *error = &self->error;
  unsigned job = 0, kind = 0;
  if (!sl_take_choice(part, jobs, &job, error) || !sl_take_choice(block, blocks, &kind, error))
    return false;
  sl_block_shape shape = {.kind = (sl_block_kind)kind};
  int max_latency = sl_descriptor_of(&shape)->may_be_pipelined ? SL_MAX_LATENCY_CYCLES : 0;
  if (latency < 0 || latency > max_latency)
    return sl_fail(error, SL_BAD_INPUT, "a %s cannot have a latency of %d",
                   sl_block_kind_name(shape.kind), latency);
  return sl_shape_read_size(&shape, size, error) &&
         sl_dpi_part_open(self, (sl_dpi_job)job, &shape, (uint32_t)latency, name);
}

void *sectorlab_dpi_open(const char *part, const char *block, const char *size, int latency,
                         const char *name) {
  sl_dpi_part *self = calloc(1, sizeof *self);
  name = name && *name ? name : block ? block : "";
  if (self &&
      !open_part(self, part ? part : "", block ? block : "", size ? size : "", latency, name))
    sl_error_set(&self->error, self->error.status, "%s: %s", name, self->error.message);
  return self;
}

void sectorlab_dpi_close(void *handle) {
  if (handle)
    sl_dpi_part_close(handle);
  free(handle);
}

const char *sectorlab_dpi_message(void *handle) {
  return handle ? ((sl_dpi_part *)handle)->error.message : "out of memory";
}

const char *sectorlab_dpi_port(void *handle, int index) {
  const sl_dpi_part *self = working(handle);
  return self && index >= 0 && (size_t)index < self->ports.count ? self->ports.at[index].name : "";
}

static const sl_block_port *find_port(void *handle, const char *name) {
  sl_dpi_part *self = working(handle);
  if (!self)
    return NULL;
  SL_EACH_PORT(port, self->ports) {
    if (name && !strcmp(port->name, name))
      return port;
  }
  sl_error_set(&self->error, SL_BAD_INPUT, "%s: a %s has no port '%.100s'", self->site.name,
               sl_block_kind_name(self->site.shape.kind), name ? name : "");
  return NULL;
}

int sectorlab_dpi_bits(void *handle, const char *port) {
  const sl_block_port *found = find_port(handle, port);
  return found ? (int)found->bits : 0;
}

void sectorlab_dpi_set(void *handle, const char *port, const uint32_t *value) {
  const sl_block_port *found = find_port(handle, port);
  if (!found)
    return;
  uint8_t *bytes = ((sl_dpi_part *)handle)->pins.bytes + found->offset;
  memcpy(bytes, value, sl_port_bytes(found));
  if (found->bits % 8)
    bytes[found->bits / 8] &= (uint8_t)((1U << found->bits % 8) - 1);
}

void sectorlab_dpi_get(void *handle, const char *port, uint32_t *value) {
  const sl_block_port *found = find_port(handle, port);
  if (!found)
    return;
  value[(found->bits - 1) / 32] = 0;
  memcpy(value, ((sl_dpi_part *)handle)->pins.bytes + found->offset, sl_port_bytes(found));
}

// The part, if it has that job; if not, it fails.
static sl_dpi_part *with_job(void *handle, sl_dpi_job job, const char *function) {
  sl_dpi_part *self = working(handle);
  if (!self || self->job == job)
    return self;
  sl_error_set(&self->error, SL_BAD_INPUT, "%s: %s is for the part \"%s\"", self->site.name,
               function, jobs[job]);
  return NULL;
}

void sectorlab_dpi_seed(void *handle, int seed) {
  sl_dpi_part *self = with_job(handle, SL_DPI_STIMULUS, __func__);
  if (self)
    sl_dpi_part_seed(self, (uint32_t)seed);
}

int sectorlab_dpi_evaluate(void *handle) {
  sl_dpi_part *self = with_job(handle, SL_DPI_MODEL, __func__);
  return self && sl_dpi_part_evaluate(self);
}

int sectorlab_dpi_tick(void *handle) {
  return working(handle) && sl_dpi_part_tick(handle);
}

long long sectorlab_dpi_checked(void *handle) {
  return handle ? (long long)((sl_dpi_part *)handle)->checked_cycles : 0;
}
