#include "models/cache/tags.h"

static size_t rounded_up(size_t value, size_t unit) {
  return sl_divide_up(value, unit) * unit;
}

void sl_tags_init(sl_tags *tags, sl_arena *arena, const sl_tags_shape *shape) {
  size_t padded_ways = rounded_up(shape->ways, SL_VECTOR_HALVES);
  size_t stamp_bytes = sizeof(sl_stamps) + padded_ways * sizeof(uint16_t);
  size_t policy_at = sizeof(sl_set) + rounded_up(shape->ways, SL_VECTOR_BYTES);
  size_t policy_end = policy_at + shape->policy_bytes + padded_ways * shape->policy_way_bytes;
  size_t set_bytes = policy_end + (shape->has_use_stamps ? stamp_bytes : 0);
  unsigned set_bits = sl_index_bits(shape->sets);
  bool has_few_ways = shape->ways <= SL_FEW_WAYS;
  *tags = (sl_tags){.set_count = shape->sets,
                    .line_count = (has_few_ways ? SL_FEW_WAYS : shape->ways) << set_bits,
                    .set_bytes = (uint32_t)rounded_up(set_bytes, SL_HOST_LINE_BYTES),
                    .set_mask = (uint32_t)sl_low_bits(set_bits),
                    .way_mask = has_few_ways ? SL_FEW_WAYS - 1 : UINT32_MAX,
                    .set_shift = (uint8_t)(has_few_ways ? sl_index_bits(SL_FEW_WAYS) : 0),
                    .way_shift = (uint8_t)(has_few_ways ? 0 : set_bits),
                    .ways = (uint16_t)shape->ways,
                    .policy_at = (uint16_t)policy_at,
                    .use_stamps_at = shape->has_use_stamps ? (uint16_t)policy_end : 0,
                    .stamp_bytes = (uint16_t)rounded_up(stamp_bytes, SL_HOST_LINE_BYTES)};
  tags->sets = sl_arena_alloc(arena, shape->sets, tags->set_bytes);
  tags->lines = sl_arena_alloc(arena, tags->line_count, sizeof *tags->lines);
  if (shape->has_store_stamps)
    tags->store_stamps = sl_arena_alloc(arena, shape->sets, tags->stamp_bytes);
  if (shape->carries_data)
    tags->data = sl_arena_alloc(arena, tags->line_count, sizeof *tags->data);
}

void sl_tags_clear(sl_tags *tags) {
  if (tags->was_used)
    memset(tags->sets, 0, (size_t)tags->set_count * tags->set_bytes);
  if (tags->lines_dirty)
    memset(tags->store_stamps, 0, (size_t)tags->set_count * tags->stamp_bytes);
  tags->was_used = false;
  tags->lines_held = tags->lines_dirty = 0;
}

uint32_t sl_tags_next(const sl_tags *tags, uint32_t line, bool dirty_sets_only) {
  uint32_t set = line == SL_NO_LINE ? 0 : sl_tags_set_of(tags, line);
  uint32_t way = line == SL_NO_LINE ? 0 : sl_tags_way_of(tags, line) + 1;
  bool has_any = dirty_sets_only ? tags->lines_dirty : tags->was_used;
  for (; has_any && set < tags->set_count; set++, way = 0) {
    const sl_set *state = sl_tags_set(tags, set);
    for (; (dirty_sets_only ? state->dirty_lines : state->lines) && way < tags->ways; way++)
      if (state->partial_tags[way])
        return sl_tags_line(tags, set, way);
  }
  return SL_NO_LINE;
}

void sl_tags_insert(sl_tags *tags, uint32_t line, uint64_t address, sl_space space) {
  uint32_t set = sl_tags_set_of(tags, line), way = sl_tags_way_of(tags, line);
  sl_set *state = sl_tags_set(tags, set);
  state->next_way = (uint16_t)(way + 1 < tags->ways ? way + 1 : 0);
  state->lines = (uint16_t)(state->lines + !state->partial_tags[way]);
  tags->lines_held += !state->partial_tags[way];
  tags->was_used = true;
  tags->lines[line] = (sl_line){.address = address, .space = (uint8_t)space};
  state->partial_tags[way] = (uint8_t)sl_partial_tag(address);
}

void sl_tags_remove(sl_tags *tags, uint32_t line) {
  sl_set *state = sl_tags_set(tags, sl_tags_set_of(tags, line));
  uint32_t way = sl_tags_way_of(tags, line);
  uint8_t *partial_tag = &state->partial_tags[way];
  assert(*partial_tag && !(state->pending_ways & sl_way_bit(way)) &&
         !(state->dirty_lines && tags->lines[line].dirty));
  state->lines--;
  tags->lines_held--;
  *partial_tag = 0;
}

uint32_t sl_tags_empty_way(const sl_tags *tags, uint32_t set) {
  const sl_set *state = sl_tags_set(tags, set);
  if (state->lines == sl_tags_ways_in(tags, set))
    return SL_NO_WAY;
  if (!state->partial_tags[state->lines]) // ways fill in order until one is removed
    return state->lines;
  return (uint32_t)((const uint8_t *)memchr(state->partial_tags, 0, tags->ways) -
                    state->partial_tags);
}

void sl_tags_make_dirty(sl_tags *tags, uint32_t line, unsigned sectors) {
  uint32_t set = sl_tags_set_of(tags, line);
  bool was_clean = !tags->lines[line].dirty;
  sl_set *state = sl_tags_set(tags, set);
  state->dirty_lines = (uint16_t)(state->dirty_lines + was_clean);
  tags->lines_dirty += was_clean;
  sl_stamp(sl_tags_store_stamps(tags, set), tags->ways, UINT16_MAX, sl_tags_way_of(tags, line));
  tags->lines[line].dirty |= (uint8_t)sectors;
}

void sl_tags_make_clean(sl_tags *tags, uint32_t line) {
  uint32_t set = sl_tags_set_of(tags, line);
  sl_tags_set(tags, set)->dirty_lines--;
  tags->lines_dirty--;
  sl_tags_store_stamps(tags, set)->by_way[sl_tags_way_of(tags, line)] = 0;
  tags->lines[line].dirty = 0;
}

SL_NOINLINE static uint32_t search_for_settled(const sl_tags *tags, uint32_t set,
                                               const sl_stamps *stamps) {
  uint64_t best = UINT64_MAX; // the stamp, above the way
  for (uint32_t way = 0; way < tags->ways; way++)
    if (stamps->by_way[way] && !sl_tags_is_pending(tags, set, way))
      best = sl_min(best, (uint64_t)stamps->by_way[way] << 32 | way);
  return (uint32_t)best;
}

// Mostly the oldest of all will do, and no other line need be read.
uint32_t sl_tags_oldest_settled(const sl_tags *tags, uint32_t set, const sl_stamps *stamps) {
  uint32_t way = sl_oldest_way(stamps, tags->ways);
  return sl_tags_is_pending(tags, set, way) ? search_for_settled(tags, set, stamps) : way;
}
