#include "models/cache/tags.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "prints and pins are read as words");

void sl_tags_init(sl_tags *tags, sl_arena *arena, uint32_t sets, uint32_t ways, bool carries_data) {
  *tags = (sl_tags){.set_count = sets, .ways = ways, .stride = (ways + 7) / 8 * 8};
  size_t lines = sl_tags_line_count(tags);
  tags->prints = sl_arena_take(arena, lines, sizeof *tags->prints);
  tags->lines = sl_arena_take(arena, lines, sizeof *tags->lines);
  tags->used_at = sl_arena_take(arena, lines, sizeof *tags->used_at);
  tags->stored_at = sl_arena_take(arena, lines, sizeof *tags->stored_at);
  tags->sets = sl_arena_take(arena, sets, sizeof *tags->sets);
  if (carries_data)
    tags->data = sl_arena_take(arena, lines, sizeof *tags->data);
}

void sl_tags_clear(sl_tags *tags) {
  if (!tags->was_used)
    return;
  tags->was_used = false;
  memset(tags->prints, 0, sl_tags_line_count(tags));
  memset(tags->sets, 0, tags->set_count * sizeof *tags->sets);
  tags->lines_held = tags->lines_dirty = 0;
}

void sl_tags_insert(sl_tags *tags, uint32_t set, uint32_t line, uint64_t address) {
  tags->prints[line] = sl_tag_print(address);
  tags->lines[line] = (sl_line){.address = address};
  tags->sets[set].lines++;
  tags->lines_held++;
  tags->was_used = true;
}

void sl_tags_remove(sl_tags *tags, uint32_t line) {
  assert(tags->prints[line] && !tags->lines[line].dirty && !tags->lines[line].pending);
  tags->prints[line] = 0;
  tags->sets[line / tags->stride].lines--;
  tags->lines_held--;
}

uint32_t sl_tags_empty_way(const sl_tags *tags, uint32_t set) {
  uint32_t held = tags->sets[set].lines, first = set * tags->stride;
  if (held == tags->ways)
    return SL_NO_LINE;
  if (!tags->prints[first + held]) // ways fill in order until one is removed
    return first + held;
  const uint8_t *empty = memchr(tags->prints + first, 0, tags->ways);
  return (uint32_t)(empty - tags->prints);
}
