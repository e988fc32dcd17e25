// Building a cache, and what is done to it between kernels.
#include "models/cache/lines.h"
#include "models/cache/policy_block.h"

#define POLICY(name, word) &sl_##name##_policy,

enum { MAX_CAUSED = 10 }; // payloads that one request can put in the two lists

static void widen_to_units(uint8_t *units, uint32_t unit_bytes) {
  unsigned sectors_each = unit_bytes / SL_SECTOR_BYTES;
  for (unsigned mask = 0; mask < 1 << SL_MAX_SECTORS; mask++)
    for (unsigned unit = (1U << sectors_each) - 1; unit < 1 << SL_MAX_SECTORS;
         unit <<= sectors_each)
      units[mask] |= (uint8_t)(mask & unit ? unit : 0);
}

void sl_cache_init(sl_cache *cache, sl_chip *chip, const sl_clock *clock, const sl_cache_role *role,
                   unsigned number) {
  static const sl_replacement_policy *const policies[] = {SL_REPLACEMENT_POLICIES(POLICY)};
  const sl_cache_config *config = (const void *)((const char *)&chip->config + role->config_offset);
  *cache = (sl_cache){.config = config,
                      .role = role,
                      .policy = policies[config->replacement],
                      .pool = &clock->sim->pool,
                      .free_mshrs = (uint16_t)config->mshrs,
                      .has_copies = role->is_coherence_point && chip->config.has_halves,
                      .line_bytes = chip->config.memory.line_bytes,
                      .fills_for_ecc = config->ecc_fill && chip->config.dram.ecc != SL_ECC_NONE &&
                                       config->write_miss >= SL_MISS_FETCH};
  sl_chip_list_counters(chip, sl_chip_path(chip, role->unit, number, role->name), &cache->counters,
                        role->counters_offset, sizeof cache->counters);
  cache->pool->reserve += MAX_CAUSED;
  if (config->kind == SL_CACHE_NONE)
    return;
  bool whole = config->kind == SL_CACHE_LINES;
  widen_to_units(cache->fill_units, whole ? cache->line_bytes : config->fill_bytes);
  widen_to_units(cache->write_back_units, whole ? cache->line_bytes : config->write_back_bytes);
  sl_mapper_init(&cache->set_map, chip, role->set_map,
                 sl_chip_path(chip, role->unit, number, role->set_map_name), clock);
  sl_policy_block_init(cache, chip, clock, number);
  sl_tags_init(&cache->tags, &chip->sim.arena,
               &(sl_tags_shape){config->sets, config->ways, cache->policy->set_bytes,
                                cache->policy->way_bytes, .has_use_stamps = config->has_data_pool,
                                .has_store_stamps = config->write != SL_WRITE_THROUGH,
                                .carries_data = chip->carries_data});
  cache->tags.random =
      sl_mix(chip->config.memory.seed) + 2 * (uint64_t)number + role->is_coherence_point;
  if (!role->is_coherence_point)
    cache->priorities = sl_chip_alloc(chip, cache->tags.line_count, 1);
  cache->data_pool.lines = UINT32_MAX;
  cache->data_pool.seed = sl_mix(~cache->tags.random);
  cache->has_wide_lines = cache->tags.line_count >= SL_NO_FILL;
  cache->first_free_waiters = 1;
  cache->waiters = sl_chip_alloc(chip, config->mshrs + 1, sizeof *cache->waiters);
  for (uint32_t i = 1; cache->waiters && i < config->mshrs; i++)
    cache->waiters[i].next_free = (uint16_t)(i + 1);
  // One fill may release atomics that each cause a write, and a fence may write back every line.
  if (role->is_coherence_point)
    cache->pool->reserve += 2 * (size_t)config->mshr_requests;
  else if (config->write == SL_WRITE_BACK || config->write == SL_WRITE_LOCAL_BACK)
    cache->pool->reserve += (size_t)config->sets * config->ways;
}

uint32_t sl_cache_find(sl_cache *cache, uint64_t address) {
  if (cache->config->kind == SL_CACHE_NONE)
    return SL_NO_LINE;
  return sl_tags_find(&cache->tags, sl_mapper_index(&cache->set_map, address), address);
}

uint32_t sl_cache_install(sl_cache *cache, uint64_t address, unsigned sectors) {
  sl_payload copy = {.address = address};
  uint32_t set = sl_mapper_index(&cache->set_map, address);
  uint32_t line = sl_tags_find(&cache->tags, set, address);
  if (line == SL_NO_LINE)
    line = sl_line_allocate(cache, set, &copy);
  sl_line_clean(cache, line, &copy);
  sl_line_update_policy(cache, line, SL_WAY_USED);
  cache->tags.lines[line].valid |= cache->fill_units[sectors];
  return line;
}

void sl_cache_resize(sl_cache *cache, uint32_t lines) {
  if (cache->config->kind == SL_CACHE_NONE)
    return;
  uint32_t sets = cache->tags.set_count, ways = (uint32_t)sl_divide_up(lines, sets);
  assert(sl_tags_next(&cache->tags, SL_NO_LINE, false) == SL_NO_LINE && ways >= 1 &&
         ways <= cache->config->ways);
  if (cache->config->has_data_pool) {
    cache->data_pool.lines = lines;
    cache->data_pool.random = cache->data_pool.seed;
    return;
  }
  cache->tags.ways = (uint16_t)ways;
  cache->tags.short_sets = ways * sets - lines;
}
