#include "models/cache/tags.h"

static uint32_t way_of(const sl_tags *tags, uint32_t line) {
  return line >> tags->set_bits;
}

static size_t rounded_up(size_t value, size_t unit) {
  return sl_divide_up(value, unit) * unit;
}

void sl_tags_init(sl_tags *tags, sl_arena *arena, uint32_t sets, uint32_t ways, bool carries_data) {
  size_t stride = rounded_up(ways, SL_VECTOR_BYTES);
  size_t set_bytes = sizeof(sl_set) + stride * (sizeof(uint8_t) + sizeof(uint16_t));
  unsigned set_bits = sl_index_bits(sets);
  *tags = (sl_tags){.set_count = sets,
                    .set_bytes = (uint32_t)rounded_up(set_bytes, SL_HOST_LINE_BYTES),
                    .set_mask = (uint32_t)sl_low_bits(set_bits),
                    .set_bits = (uint16_t)set_bits,
                    .ways = (uint16_t)ways,
                    .stride = (uint16_t)stride};
  size_t lines = (size_t)ways << set_bits;
  tags->sets = sl_arena_take(arena, sets, tags->set_bytes);
  tags->lines = sl_arena_take(arena, lines, sizeof *tags->lines);
  tags->store_stamps = sl_arena_take(arena, sets * stride, sizeof *tags->store_stamps);
  if (carries_data)
    tags->data = sl_arena_take(arena, lines, sizeof *tags->data);
}

void sl_tags_clear(sl_tags *tags) {
  if (tags->was_used)
    memset(tags->sets, 0, (size_t)tags->set_count * tags->set_bytes);
  if (tags->lines_dirty)
    memset(tags->store_stamps, 0, (size_t)tags->set_count * tags->stride * sizeof(uint16_t));
  tags->was_used = false;
  tags->lines_dirty = 0;
}

uint32_t sl_tags_next(const sl_tags *tags, uint32_t line) {
  uint32_t set = line == SL_NO_LINE ? 0 : sl_tags_set_of(tags, line);
  uint32_t way = line == SL_NO_LINE ? 0 : way_of(tags, line) + 1;
  for (; tags->was_used && set < tags->set_count; set++, way = 0)
    for (; sl_tags_set(tags, set)->lines && way < tags->ways; way++)
      if (sl_tags_set(tags, set)->prints[way])
        return sl_tags_line(tags, set, way);
  return SL_NO_LINE;
}

// Counts the stamps from 1 again, in the same order, and returns the highest.
SL_RARE static uint16_t renumber(uint16_t *stamps, uint32_t ways) {
  for (uint16_t done = 0;; done++) {
    uint16_t *lowest = NULL;
    for (uint16_t *stamp = stamps; stamp < stamps + ways; stamp++)
      if (*stamp > done && (!lowest || *stamp < *lowest))
        lowest = stamp;
    if (!lowest)
      return done;
    *lowest = (uint16_t)(done + 1);
  }
}

static void stamp(const sl_tags *tags, uint16_t *stamps, uint16_t *count, uint32_t way) {
  if (*count == UINT16_MAX)
    *count = renumber(stamps, tags->ways);
  stamps[way] = ++*count;
}

void sl_tags_note_use(sl_tags *tags, uint32_t line) {
  uint32_t set = sl_tags_set_of(tags, line);
  stamp(tags, sl_tags_use_stamps(tags, set), &sl_tags_set(tags, set)->uses, way_of(tags, line));
}

void sl_tags_insert(sl_tags *tags, uint32_t line, uint64_t address, unsigned flags) {
  sl_set *set = sl_tags_set(tags, sl_tags_set_of(tags, line));
  uint8_t *print = &set->prints[way_of(tags, line)];
  sl_line *state = &tags->lines[line];
  // A stream takes a set's ways in turn, and by then the next has left all the host's caches.
  uint32_t next_way = way_of(tags, line) + 1 < tags->ways ? way_of(tags, line) + 1 : 0;
  __builtin_prefetch(&tags->lines[sl_tags_line(tags, sl_tags_set_of(tags, line), next_way)]);
  sl_tags_note_use(tags, line);
  set->lines = (uint16_t)(set->lines + !*print);
  tags->was_used = true;
  *state = (sl_line){.address = address, .flags = flags & SL_LINE_FLAGS};
  *print = (uint8_t)sl_print_of(address);
}

void sl_tags_remove(sl_tags *tags, uint32_t line) {
  assert(!tags->lines[line].dirty && !tags->lines[line].pending);
  uint32_t set = sl_tags_set_of(tags, line), way = way_of(tags, line);
  sl_set *state = sl_tags_set(tags, set);
  assert(state->prints[way]);
  sl_tags_use_stamps(tags, set)[way] = 0;
  state->lines--;
  state->prints[way] = 0;
}

uint32_t sl_tags_empty_way(const sl_tags *tags, uint32_t set) {
  const sl_set *state = sl_tags_set(tags, set);
  if (state->lines == tags->ways)
    return SL_NO_LINE;
  uint32_t way = state->lines; // ways fill in order until one is removed
  if (SL_UNLIKELY(state->prints[way]))
    way = (uint32_t)((const uint8_t *)memchr(state->prints, 0, tags->ways) - state->prints);
  return sl_tags_line(tags, set, way);
}

void sl_tags_make_dirty(sl_tags *tags, uint32_t line, unsigned sectors) {
  uint32_t set = sl_tags_set_of(tags, line);
  sl_set *state = sl_tags_set(tags, set);
  bool was_clean = !tags->lines[line].dirty;
  state->dirty_lines = (uint16_t)(state->dirty_lines + was_clean);
  tags->lines_dirty += was_clean;
  stamp(tags, sl_tags_store_stamps(tags, set), &state->stores, way_of(tags, line));
  tags->lines[line].dirty |= (uint8_t)sectors;
}

void sl_tags_make_clean(sl_tags *tags, uint32_t line) {
  uint32_t set = sl_tags_set_of(tags, line);
  sl_tags_set(tags, set)->dirty_lines--;
  tags->lines_dirty--;
  sl_tags_store_stamps(tags, set)[way_of(tags, line)] = 0;
  tags->lines[line].dirty = 0;
}

uint32_t sl_tags_earliest(const sl_tags *tags, uint32_t set, const uint16_t *stamps) {
  uint32_t least = UINT32_MAX, first = 0;
  do {
    for (unsigned half = 0; half < 2; half++, first += SL_VECTOR_HALVES)
      least = (uint32_t)sl_min(least, sl_least_above_zero(stamps + first) + first);
  } while (SL_UNLIKELY(first < tags->ways));
  return sl_tags_line(tags, set, (uint16_t)least);
}
