// What the host does between kernels: copies, flushes and invalidations.
#include "models/gpu/parts.h"

// A copy longer than this many times L2 leaves only its end there.
enum { COPY_REACH = 4 };

static bool has_l2(const sl_gpu *gpu) {
  return gpu->chip.config.l2.kind != SL_CACHE_NONE;
}

bool sl_gpu_serve_host(sl_gpu *gpu, sl_payload *payload, sl_error *error) {
  if (sl_op_reads(payload->op)) {
    sl_memory_read(&gpu->dram.memory, payload->address, payload->data->bytes);
    return true;
  }
  bool written = !payload->data || sl_memory_write(&gpu->dram.memory, payload, error);
  sl_pool_give(&gpu->chip.sim.pool, payload);
  return written;
}

static bool serve_below(sl_gpu *gpu, uint32_t slice, sl_payload *payload, sl_error *error) {
  const sl_outside *outside = gpu->options.outside;
  return outside ? outside->serve_host(outside->context, slice, payload, error)
                 : sl_gpu_serve_host(gpu, payload, error);
}

// Takes a slice's write-backs straight to memory.
static bool settle(sl_gpu *gpu, uint32_t slice, sl_error *error) {
  for (sl_payload *write; (write = sl_list_take(&gpu->slices[slice].cache.outbox));) {
    gpu->flushed_sectors += sl_sector_count(write->sectors);
    if (!serve_below(gpu, slice, write, error))
      return false;
  }
  return true;
}

static bool evict(sl_gpu *gpu, uint32_t slice, uint32_t line, sl_error *error) {
  sl_cache_evict(&gpu->slices[slice].cache, line, &(sl_payload){0});
  return settle(gpu, slice, error);
}

// Evicts the lines whose virtual address is from `first` to `last`, by going through all of L2.
static bool sweep(sl_gpu *gpu, uint64_t first, uint64_t last, sl_error *error) {
  for (uint32_t number = 0; number < gpu->chip.config.slices; number++) {
    sl_cache *slice = &gpu->slices[number].cache;
    for (uint32_t line = SL_NO_LINE; (line = sl_tags_next(&slice->tags, line)) != SL_NO_LINE;) {
      uint64_t address = sl_virtual_address(&gpu->crossbar.pages, slice->tags.lines[line].address);
      if (address >= first && address <= last && !evict(gpu, number, line, error))
        return false;
    }
  }
  return true;
}

static bool flush_outside(const sl_gpu *gpu, bool below_l2, sl_error *error) {
  const sl_outside *outside = gpu->options.outside;
  return !outside || outside->flush(outside->context, below_l2, error);
}

bool sl_gpu_flush_l2(sl_gpu *gpu, sl_error *error) {
  if (!flush_outside(gpu, false, error) || !sweep(gpu, 0, UINT64_MAX, error))
    return false;
  for (uint32_t number = 0; number < gpu->chip.config.slices; number++)
    sl_tags_clear(&gpu->slices[number].cache.tags);
  return flush_outside(gpu, true, error);
}

bool sl_gpu_flush(sl_gpu *gpu, sl_error *error) {
  bool flushed = sl_gpu_flush_l2(gpu, error);
  sl_crossbar_empty_tlbs(&gpu->crossbar);
  return flushed;
}

static bool read_line(sl_gpu *gpu, uint32_t slice, uint64_t address, uint8_t *bytes,
                      sl_error *error) {
  sl_pool *pool = &gpu->chip.sim.pool;
  sl_payload *load = sl_pool_take(
      pool, &(sl_payload){.address = address, .virtual_address = address, .op = SL_OP_LOAD});
  assert(load->data);
  load->sectors = (uint8_t)sl_low_bits(gpu->chip.config.memory.line_bytes / SL_SECTOR_BYTES);
  load->bytes = sl_bytes_of_sectors(load->sectors);
  bool served = serve_below(gpu, slice, load, error);
  memcpy(bytes, load->data->bytes, SL_MAX_LINE_BYTES);
  sl_pool_give(pool, load);
  return served;
}

// The host's bytes are not in a trace, so a copy leaves memory's contents as they are.
static bool fill_line(sl_gpu *gpu, uint64_t address, unsigned sectors, sl_error *error) {
  address = sl_physical_address(&gpu->crossbar.pages, address);
  uint32_t number = sl_gpu_slice_of(gpu, address);
  sl_cache *slice = &gpu->slices[number].cache;
  uint32_t line = sl_cache_install(slice, address, sectors);
  return settle(gpu, number, error) &&
         (!slice->tags.data || read_line(gpu, number, address, slice->tags.data[line], error));
}

static bool fill(sl_gpu *gpu, uint64_t first, uint64_t last, sl_error *error) {
  const sl_config *config = &gpu->chip.config;
  uint64_t line_bytes = config->memory.line_bytes;
  uint64_t reach = line_bytes * COPY_REACH * config->slices * config->l2.sets * config->l2.ways;
  first = last - first > reach ? last - reach : first;
  for (uint64_t line = first / line_bytes; line <= last / line_bytes; line++) {
    uint64_t address = line * line_bytes;
    unsigned from = (unsigned)(sl_max(first, address) - address) / SL_SECTOR_BYTES;
    unsigned to = (unsigned)sl_min(last - address, line_bytes - 1) / SL_SECTOR_BYTES;
    if (!fill_line(gpu, address, (unsigned)(sl_low_bits(to + 1) & ~sl_low_bits(from)), error))
      return false;
  }
  return true;
}

bool sl_gpu_obey(sl_gpu *gpu, const sl_command *command, sl_error *error) {
  if (command->kind == SL_COMMAND_MANAGE)
    return sl_pages_manage(
        &gpu->crossbar.pages,
        (sl_managed_range){command->address, command->bytes, command->read_mostly}, error);
  if (!has_l2(gpu) || !gpu->options.warm_caches)
    return true; // the next kernel finds L2 empty whatever happens here
  if (command->kind == SL_COMMAND_FLUSH)
    return sl_gpu_flush_l2(gpu, error);
  uint32_t copy = gpu->chip.config.memory.copy;
  if (!command->bytes || (command->kind == SL_COMMAND_COPY && copy == SL_COPY_IS_IGNORED))
    return true;
  uint64_t last = command->address + sl_min(command->bytes - 1, UINT64_MAX - command->address);
  if (command->kind == SL_COMMAND_COPY && copy == SL_COPY_FILLS)
    return fill(gpu, command->address, last, error);
  return sweep(gpu, command->address & -(uint64_t)gpu->chip.config.memory.line_bytes, last, error);
}
