// Building a cache, and what host commands do to it.
#include "models/cache/lines.h"

enum { MOST_CAUSED = 8 }; // payloads that one request can put in the two lists

static void widen_to_units(uint8_t *units, uint32_t unit_bytes) {
  unsigned sectors_each = unit_bytes / SL_SECTOR_BYTES;
  for (unsigned mask = 0; mask < 1 << SL_MAX_SECTORS; mask++)
    for (unsigned unit = (1U << sectors_each) - 1; unit < 1 << SL_MAX_SECTORS;
         unit <<= sectors_each)
      units[mask] |= (uint8_t)(mask & unit ? unit : 0);
}

void sl_cache_init(sl_cache *cache, sl_chip *chip, bool is_l2, unsigned number) {
  const sl_cache_config *config = is_l2 ? &chip->config.l2 : &chip->config.l1;
  *cache = (sl_cache){.config = config,
                      .counters = is_l2 ? &chip->counters.l2 : &chip->counters.l1,
                      .pool = &chip->sim.pool,
                      .free_mshrs = config->mshrs,
                      .is_l2 = is_l2,
                      .line_bytes = chip->config.memory.line_bytes,
                      .replacer = {config->replacement, sl_mix(chip->config.memory.seed) +
                                                            2 * (uint64_t)number + is_l2}};
  cache->pool->capacity += MOST_CAUSED;
  if (config->kind == SL_CACHE_NONE)
    return;
  bool whole = config->kind == SL_CACHE_LINES;
  widen_to_units(cache->fill_units, whole ? cache->line_bytes : config->fill_bytes);
  widen_to_units(cache->write_back_units, whole ? cache->line_bytes : config->write_back_bytes);
  sl_arena *arena = &chip->sim.arena;
  sl_mapper_init(&cache->set_map, chip, is_l2 ? SL_ROLE_L2_SET : SL_ROLE_L1_SET,
                 sl_arena_format(arena, is_l2 ? "slice%u.l2_set" : "sm%u.l1_set", number),
                 is_l2 ? chip->l2_clock : chip->sm_clock);
  sl_tags_init(&cache->tags, arena, config->sets, config->ways, chip->carries_data);
  // Each waiting atomic of L2 may cause a write, and a fence writes back every line of L1.
  size_t waiting = (size_t)config->mshrs * config->mshr_requests;
  cache->pool->capacity += is_l2 ? 2 * waiting : waiting + (size_t)config->sets * config->ways;
}

uint32_t sl_cache_install(sl_cache *cache, uint64_t address, unsigned sectors) {
  sl_payload copy = {.address = address};
  uint32_t set = sl_mapper_index(&cache->set_map, address);
  uint32_t line = sl_tags_find(&cache->tags, set, address);
  if (line == SL_NO_LINE)
    line = sl_line_allocate(cache, set, &copy);
  sl_line_clean(cache, line, &copy);
  sl_replacer_used(&cache->replacer, &cache->tags, line, false);
  cache->tags.lines[line].valid |= cache->fill_units[sectors];
  return line;
}

void sl_cache_resize(sl_cache *cache, uint32_t ways) {
  assert(sl_tags_next(&cache->tags, SL_NO_LINE) == SL_NO_LINE && ways >= 1 &&
         ways <= cache->config->ways);
  cache->tags.ways = (uint16_t)ways;
}
