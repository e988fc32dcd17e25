// Rules between keys. Each refusal names a key, where it was set, and what is allowed.
#include "models/gpu/config/config.h"

#include "tlm/util/bits.h"

#include <stdarg.h>
#include <stdio.h>

// Of all L1s, or of all slices.
enum { MAX_LINES = 1 << 24 };

typedef struct checker {
  const sl_config *config;
  sl_error *error;
  bool ok;
} checker;

// Refuses the config, unless `holds`, in the name of the key that is stored at `field`.
static void SL_PRINTF(4)
    need(checker *check, bool holds, const void *field, const char *rule, ...) {
  if (holds || !check->ok)
    return;
  const sl_param *param = sl_config_key_at(check->config, field);
  char value[SL_PARAM_PRINT_BYTES], allowed[256];
  sl_param_print(param, check->config, value);
  va_list arguments;
  va_start(arguments, rule);
  vsnprintf(allowed, sizeof allowed, rule, arguments);
  va_end(arguments);
  const char *place = check->config->origins[param - sl_config_keys].place;
  check->ok = sl_fail_at(check->error, *place ? place : check->config->name, 0,
                         "%s cannot be '%s'; %s", param->key, value, allowed);
}

static void need_run_size(checker *check, const uint32_t *bytes) {
  need(check, sl_is_power_of_two(*bytes), bytes, "it takes 32, 64 or 128");
}

static void check_map(checker *check, const sl_map_config *map, uint32_t count) {
  need(check, map->kind != SL_MAP_MASKS || map->masks.count >= sl_index_bits(count), &map->masks,
       "a map to %u places needs at least %u masks", count, sl_index_bits(count));
}

static void check_cache(checker *check, const sl_cache_config *cache, uint32_t copies) {
  uint32_t line_bytes = check->config->memory.line_bytes;
  const uint32_t *sizes[] = {&cache->fill_bytes, &cache->write_back_bytes};
  for (size_t i = 0; i < SL_COUNT(sizes); i++) {
    need_run_size(check, sizes[i]);
    need(check, *sizes[i] <= line_bytes, sizes[i], "it takes at most memory.line_bytes, %u",
         line_bytes);
  }
  need(check, (uint64_t)cache->sets * cache->ways * copies <= MAX_LINES, &cache->sets,
       "with %u caches of %u ways it takes at most %u", copies, cache->ways,
       MAX_LINES / copies / cache->ways);
  check_map(check, &cache->set_map, cache->sets);
}

static void check_sm(checker *check, const sl_sm_config *sm) {
  bool ascending = sm->shared_kib.count > 0;
  for (uint32_t i = 1; i < sm->shared_kib.count; i++)
    ascending &= sm->shared_kib.values[i - 1] < sm->shared_kib.values[i];
  need(check, ascending, &sm->shared_kib, "it takes one or more sizes in ascending order");
}

static void check_fixed_maps(checker *check, const sl_config *config) {
  if (config->slice_map.kind == SL_MAP_RTX4090)
    need(check, sl_config_slice_map_fits(config), &config->slices,
         "l2.slice_map = rtx4090 takes 36 or 48; l2.slice_map = ipoly takes any count");
  if (config->l2.set_map.kind == SL_MAP_RTX4090)
    need(check, config->l2.sets == 1024, &config->l2.sets,
         "l2.set_map = rtx4090 takes 1024; l2.set_map = ipoly takes any count");
  if (config->slice_map.kind == SL_MAP_GPGPUSIM)
    need(check, sl_config_slice_map_fits(config), &config->slices,
         "l2.slice_map = gpgpusim takes dram.controllers (%u) times a power of two; "
         "l2.slice_map = ipoly takes any count",
         config->dram.controllers);
}

static void check_dram(checker *check, const sl_dram_config *dram) {
  need(check, dram->controllers * dram->channels_per_controller <= SL_MAX_CHANNELS,
       &dram->channels_per_controller, "with %u controllers it takes at most %u", dram->controllers,
       SL_MAX_CHANNELS / dram->controllers);
  need(check, sl_is_power_of_two(dram->row_bytes), &dram->row_bytes, "it takes a power of two");
  need(check, dram->write_low_percent < dram->write_high_percent, &dram->write_low_percent,
       "it takes less than dram.write_high_percent, %u", dram->write_high_percent);
  check_map(check, &dram->map, dram->banks * dram->channels_per_controller);
  const sl_dram_timing *t = &dram->timing;
  uint32_t min_refi = 2 * (t->rfc + t->rc + t->ras + t->rp + t->rcd_read + t->rcd_write + t->wr +
                           t->rtp + t->cwl + t->faw + t->rrd_short + t->rrd_long) +
                      dram->banks * (t->rrefd ? 2 * (t->rrefd + t->rrd_short) : 1);
  need(check, dram->refresh == SL_REFRESH_OFF || t->refi >= min_refi, &t->refi,
       "with these timings it takes at least %u, or no time is left between refreshes", min_refi);
}

bool sl_config_validate(const sl_config *config, sl_error *error) {
  checker check = {config, error, true};
  need(&check, config->clock.l2_mhz == 0 || config->clock.l2_mhz >= 1, &config->clock.l2_mhz,
       "it takes 0, or 1 to 100000");
  need_run_size(&check, &config->memory.line_bytes);
  need_run_size(&check, &config->merge.entry_bytes);
  need(&check, sl_is_power_of_two(config->memory.page_bytes), &config->memory.page_bytes,
       "it takes a power of two");
  need(&check, sl_is_power_of_two(config->tlb.shared_page_bytes), &config->tlb.shared_page_bytes,
       "it takes a power of two");
  check_sm(&check, &config->sm);
  check_cache(&check, &config->l1, config->sm.count);
  check_cache(&check, &config->l2, config->slices);
  need(&check, !config->has_halves || config->slices % 2 == 0, &config->slices,
       "with l2.halves = yes it takes an even count");
  need(&check, config->upper_slices.missing_ways < config->l2.ways,
       &config->upper_slices.missing_ways, "it takes less than l2.ways, %u", config->l2.ways);
  check_map(&check, &config->slice_map, config->slices);
  check_fixed_maps(&check, config);
  check_dram(&check, &config->dram);
  return check.ok;
}
