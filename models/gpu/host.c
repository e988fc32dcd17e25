// What the host and a debugger do between kernels: copies, flushes, invalidations, peeks and pokes.
// All of it goes through the stages' sockets.
#include "models/gpu/parts.h"

// A copy longer than this many times L2 leaves only its end there.
enum { COPY_REACH = 4 };

// Virtual addresses, both included.
typedef struct range {
  const sl_pages *pages;
  uint64_t first, last;
} range;

static bool flush_outside(const sl_gpu *gpu, bool below_l2, sl_error *error) {
  const sl_outside *outside = gpu->options.outside;
  return !outside || outside->flush(outside->context, below_l2, error);
}

static bool flush(sl_gpu *gpu, unsigned parts, sl_error *error) {
  if (!flush_outside(gpu, false, error))
    return false;
  sl_partitions_flush(&gpu->partitions, &(sl_flush){.parts = parts});
  return sl_gpu_still_runs(gpu, error) && flush_outside(gpu, true, error);
}

bool sl_gpu_flush_l2(sl_gpu *gpu, sl_error *error) {
  return flush(gpu, SL_FLUSH_LINES, error);
}

bool sl_gpu_flush(sl_gpu *gpu, sl_error *error) {
  return flush(gpu, SL_FLUSH_LINES | SL_FLUSH_TRANSLATIONS, error);
}

static bool covers(const void *context, uint64_t physical_address) {
  const range *lines = context;
  uint64_t address = sl_virtual_address(lines->pages, physical_address);
  return address >= lines->first && address <= lines->last;
}

static void copy_into_l2(sl_gpu *gpu, uint64_t first, uint64_t last) {
  const sl_config *config = &gpu->chip.config;
  uint64_t line_bytes = config->memory.line_bytes;
  uint64_t reach = line_bytes * COPY_REACH * config->slices * config->l2.sets * config->l2.ways;
  first = last - first > reach ? last - reach : first;
  for (uint64_t line = first / line_bytes; line <= last / line_bytes; line++) {
    uint64_t address = line * line_bytes;
    unsigned from = (unsigned)(sl_max(first, address) - address) / SL_SECTOR_BYTES;
    unsigned to = (unsigned)sl_min(last - address, line_bytes - 1) / SL_SECTOR_BYTES;
    sl_debug(&gpu->merges[0].below,
             &(sl_payload){.address = address,
                           .flags = SL_FLAG_FROM_HOST,
                           .sectors = (uint8_t)(sl_low_bits(to + 1) & ~sl_low_bits(from))});
  }
}

bool sl_gpu_obey(sl_gpu *gpu, const sl_command *command, sl_error *error) {
  const sl_config *config = &gpu->chip.config;
  if (command->kind == SL_COMMAND_MANAGE)
    return sl_pages_manage(
        &gpu->space.pages,
        (sl_managed_range){command->address, command->bytes, command->read_mostly}, error);
  if (command->kind == SL_COMMAND_FLUSH)
    gpu->flush_cycles += config->flush_cycles;
  if (config->l2.kind == SL_CACHE_NONE || !gpu->options.warm_caches)
    return true; // the next kernel finds L2 empty whatever happens here
  if (command->kind == SL_COMMAND_FLUSH)
    return sl_gpu_flush_l2(gpu, error);
  bool is_copy = command->kind == SL_COMMAND_COPY;
  if (!command->bytes || (is_copy && config->memory.copy == SL_COPY_IS_IGNORED))
    return true;
  range lines = {&gpu->space.pages, command->address & -(uint64_t)config->memory.line_bytes,
                 command->address + sl_min(command->bytes - 1, UINT64_MAX - command->address)};
  if (is_copy && config->memory.copy == SL_COPY_FILLS)
    copy_into_l2(gpu, command->address, lines.last);
  else
    sl_partitions_flush(&gpu->partitions, &(sl_flush){SL_FLUSH_LINES, covers, &lines});
  return sl_gpu_still_runs(gpu, error);
}

// Every L1 may have a copy, so the access starts from each SM in turn.
static void debug_everywhere(sl_gpu *gpu, sl_payload *payload) {
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++)
    sl_debug(&gpu->dispatcher.sms[sm].below, payload);
}

bool sl_gpu_peek(sl_gpu *gpu, uint64_t address, uint8_t bytes[SL_MAX_LINE_BYTES]) {
  sl_line_data data = {0};
  sl_payload load = {.address = address, .op = SL_OP_LOAD, .data = &data};
  debug_everywhere(gpu, &load);
  memcpy(bytes, data.bytes, sizeof data.bytes);
  return !(load.flags & SL_FLAG_STALE);
}

bool sl_gpu_poke(sl_gpu *gpu, uint64_t address, const sl_line_data *data, sl_byte_mask mask,
                 sl_error *error) {
  sl_line_data copy = *data;
  debug_everywhere(
      gpu, &(sl_payload){.address = address, .bytes = mask, .op = SL_OP_STORE, .data = &copy});
  return sl_gpu_still_runs(gpu, error);
}
