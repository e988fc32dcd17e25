// What a cache does in no time, while nothing is under way: debug accesses, and the host's copies,
// flushes and invalidations.
#include "models/cache/cache_stage.h"

// Takes the write-backs that the host has caused straight to memory.
static void send_write_backs(sl_cache_stage *stage) {
  for (sl_payload *write; (write = sl_list_take(&stage->cache.outbox));) {
    stage->flushed_sectors += sl_sector_count(write->sectors);
    write->flags |= SL_FLAG_FROM_HOST;
    sl_debug(&stage->below, write);
    sl_pool_free(stage->cache.pool, write);
  }
}

// The host's bytes are not in a trace, so a copy leaves the line with memory's contents.
static void take_copy(sl_cache_stage *stage, const sl_payload *copy) {
  sl_cache *cache = &stage->cache;
  uint32_t line = sl_cache_install(cache, copy->address, copy->sectors);
  send_write_backs(stage);
  if (!cache->tags.data)
    return;
  sl_payload *load = sl_pool_alloc(cache->pool, copy);
  load->virtual_address = copy->address;
  load->sectors = (uint8_t)sl_low_bits(cache->line_bytes / SL_SECTOR_BYTES);
  load->bytes = sl_bytes_of_sectors(load->sectors);
  sl_debug(&stage->below, load);
  memcpy(cache->tags.data[line], load->data->bytes, SL_MAX_LINE_BYTES);
  sl_pool_free(cache->pool, load);
}

void sl_cache_stage_debug(void *context, sl_payload *payload) {
  sl_cache_stage *stage = context;
  sl_cache *cache = &stage->cache;
  bool is_copy = payload->flags & SL_FLAG_FROM_HOST;
  if (is_copy && cache->role->is_coherence_point) {
    take_copy(stage, payload);
    return;
  }
  sl_debug(&stage->below, payload);
  uint32_t line = is_copy ? SL_NO_LINE : sl_cache_find(cache, payload->address);
  if (line == SL_NO_LINE)
    return;
  const sl_line *state = &cache->tags.lines[line];
  if (sl_op_writes(payload->op))
    sl_copy_masked(cache->tags.data[line], payload->data->bytes, payload->bytes);
  else if (cache->role->is_coherence_point)
    sl_copy_masked(payload->data->bytes, cache->tags.data[line],
                   sl_bytes_or(state->written, sl_bytes_of_sectors(state->valid)));
  else if (state->dirty)
    payload->flags |= SL_FLAG_STALE;
}

void sl_cache_stage_flush(void *context, const sl_flush *flush) {
  sl_cache_stage *stage = context;
  sl_tags *tags = &stage->cache.tags;
  if (!(flush->parts & SL_FLUSH_LINES) || !stage->cache.role->is_coherence_point)
    return;
  bool all = !flush->covers; // then the clean lines need no visit
  for (uint32_t line = SL_NO_LINE; (line = sl_tags_next(tags, line, all)) != SL_NO_LINE;) {
    if (all || flush->covers(flush->context, tags->lines[line].address))
      sl_cache_evict(&stage->cache, line, &(sl_payload){0});
    send_write_backs(stage);
  }
  if (all)
    sl_tags_clear(tags);
}
