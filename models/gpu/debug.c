// A debugger's view of memory, which changes no tag, counter or time.
#include "models/gpu/parts.h"

// The line of the cache that holds the address, or SL_NO_LINE.
static uint32_t find_line(sl_cache *cache, uint64_t address) {
  if (cache->config->kind == SL_CACHE_NONE)
    return SL_NO_LINE;
  return sl_tags_find(&cache->tags, sl_mapper_index(&cache->set_map, address), address);
}

bool sl_gpu_peek(sl_gpu *gpu, uint64_t address, uint8_t bytes[SL_MAX_LINE_BYTES]) {
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++) {
    sl_cache *l1 = &gpu->l1s[sm].cache;
    uint32_t line = find_line(l1, address);
    if (line != SL_NO_LINE && l1->tags.lines[line].dirty)
      return false;
  }
  address = sl_physical_address(&gpu->crossbar.pages, address);
  sl_memory_read(&gpu->dram.memory, address, bytes);
  sl_cache *slice = &gpu->slices[sl_gpu_slice_of(gpu, address)].cache;
  uint32_t line = find_line(slice, address);
  if (line == SL_NO_LINE)
    return true;
  const sl_line *state = &slice->tags.lines[line];
  sl_copy_masked(bytes, slice->tags.data[line],
                 sl_bytes_or(state->written, sl_bytes_of_sectors(state->valid)));
  return true;
}

static void poke_cache(sl_cache *cache, uint64_t address, const sl_line_data *data,
                       sl_byte_mask mask) {
  uint32_t line = find_line(cache, address);
  if (line != SL_NO_LINE)
    sl_copy_masked(cache->tags.data[line], data->bytes, mask);
}

bool sl_gpu_poke(sl_gpu *gpu, uint64_t address, const sl_line_data *data, sl_byte_mask mask,
                 sl_error *error) {
  for (uint32_t sm = 0; sm < gpu->chip.config.sm.count; sm++)
    poke_cache(&gpu->l1s[sm].cache, address, data, mask);
  address = sl_physical_address(&gpu->crossbar.pages, address);
  poke_cache(&gpu->slices[sl_gpu_slice_of(gpu, address)].cache, address, data, mask);
  sl_line_data copy = *data;
  return sl_memory_write(&gpu->dram.memory,
                         &(sl_payload){.address = address, .bytes = mask, .data = &copy}, error);
}
