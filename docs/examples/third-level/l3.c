#include "l3.h"

#include <stdio.h>
#include <string.h>

// A port sends in order, so a load that is forwarded after this finds the bytes in DRAM.
static sectorlab_status write_back(sectorlab_port *port, l3_line *line) {
  if (!memchr(line->dirty, 1, L3_LINE_BYTES))
    return SECTORLAB_OK;
  sectorlab_access store = {.struct_size = sizeof store,
                            .op = SECTORLAB_STORE,
                            .address = line->address,
                            .size = L3_LINE_BYTES,
                            .enables = line->dirty,
                            .write_bytes = line->bytes};
  sectorlab_status status = sectorlab_send(port, &store, NULL, NULL);
  memset(line->dirty, 0, sizeof line->dirty);
  return status;
}

static sectorlab_status evict(sectorlab_port *port, l3_line *line) {
  sectorlab_status status = write_back(port, line);
  memset(line, 0, sizeof *line);
  return status;
}

// The line that has the address, or else the one to evict for it; NULL if all wait for fills.
static l3_line *look_up(l3_cache *cache, uint64_t address) {
  l3_line *set = cache->lines[address / L3_LINE_BYTES % L3_SETS], *victim = NULL;
  for (l3_line *line = set; line < set + L3_WAYS; line++) {
    if (line->used_at && line->address == address)
      return line;
    if (!line->fills && (!victim || line->used_at < victim->used_at))
      victim = line;
  }
  return victim;
}

static sectorlab_status store(sectorlab_port *port, l3_line *line, const sectorlab_access *store) {
  for (size_t i = 0; i < store->size; i++) {
    if (store->enables[i]) {
      line->bytes[i] = ((const uint8_t *)store->write_bytes)[i];
      line->valid[i] = line->dirty[i] = 1;
    }
  }
  return sectorlab_respond(port, store, L3_LATENCY_PS);
}

// Bytes that have been stored in the meantime are newer than these.
static sectorlab_status fill(void *context, sectorlab_port *port, const sectorlab_access *load) {
  l3_line *line = context;
  for (size_t i = 0; i < load->size; i++) {
    if (load->enables[i] && !line->valid[i]) {
      line->bytes[i] = ((const uint8_t *)load->read_bytes)[i];
      line->valid[i] = 1;
    }
  }
  line->fills--;
  return sectorlab_respond(port, load, 0);
}

static sectorlab_status load(l3_cache *cache, sectorlab_port *port, l3_line *line,
                             const sectorlab_access *load) {
  uint64_t wanted = 0, found = 0;
  for (size_t i = 0; i < load->size; i++) {
    wanted += load->enables[i] != 0;
    found += load->enables[i] && line->valid[i];
  }
  if (!(load->flags & SECTORLAB_FROM_HOST))
    *(found == wanted ? &cache->hit_bytes : &cache->missed_bytes) += wanted;
  if (found == wanted) {
    memcpy(load->read_bytes, line->bytes, load->size);
    return sectorlab_respond(port, load, L3_LATENCY_PS);
  }
  line->fills++;
  sectorlab_status status = write_back(port, line);
  return status ? status : sectorlab_forward(port, load, L3_LATENCY_PS, fill, line);
}

static sectorlab_status take(void *context, sectorlab_port *port, const sectorlab_access *request) {
  l3_cache *cache = context;
  sectorlab_status status = SECTORLAB_OK;
  if (request->op == SECTORLAB_FLUSH)
    for (size_t i = 0; i < (size_t)L3_SETS * L3_WAYS && !status; i++)
      status = evict(port, &cache->lines[i / L3_WAYS][i % L3_WAYS]);
  bool is_access = request->op == SECTORLAB_LOAD || request->op == SECTORLAB_STORE;
  l3_line *line = is_access ? look_up(cache, request->address) : NULL;
  if (line && line->address != request->address)
    status = evict(port, line);
  if (status || !line)
    return status ? status : sectorlab_forward(port, request, L3_LATENCY_PS, NULL, NULL);
  line->address = request->address;
  line->used_at = ++cache->uses;
  return request->op == SECTORLAB_LOAD ? load(cache, port, line, request)
                                       : store(port, line, request);
}

sectorlab_status l3_insert(l3_cache *cache, sectorlab_gpu *gpu, unsigned slice) {
  char link[32];
  snprintf(link, sizeof link, "slice%u.dram", slice);
  sectorlab_port *port;
  sectorlab_status status = sectorlab_attach(gpu, link, &port);
  return status ? status : sectorlab_intercept(port, 256, take, cache);
}
