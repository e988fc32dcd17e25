#include "models/cache/replacement.h"

enum { ENTRY_AGE = 1, VICTIM_AGE = 2 };

typedef bool line_test(const sl_line *line);

static bool is_settled(const sl_line *line) {
  return !line->pending;
}

static bool is_queued(const sl_line *line) {
  return line->flags & SL_LINE_QUEUED && !line->pending;
}

static bool is_candidate(const sl_line *line) {
  return !(line->flags & SL_LINE_QUEUED) && !line->pending;
}

static bool is_old_candidate(const sl_line *line) {
  return line->age == VICTIM_AGE && is_candidate(line);
}

// Of the set's lines that have a stamp and pass the test, the one with the earliest.
static inline uint32_t oldest(const sl_tags *tags, uint32_t set, const uint16_t *stamps,
                              line_test *passes) {
  uint64_t best = UINT64_MAX; // the stamp, above the line's number
  for (uint32_t way = 0; way < tags->ways; way++) {
    uint32_t line = sl_tags_line(tags, set, way);
    if (stamps[way] && passes(&tags->lines[line]))
      best = sl_min(best, (uint64_t)stamps[way] << 32 | line);
  }
  return (uint32_t)best;
}

static inline uint32_t least_recent(const sl_tags *tags, uint32_t set, line_test *passes) {
  return oldest(tags, set, sl_tags_use_stamps(tags, set), passes);
}

SL_APART static uint32_t search_for_settled(const sl_tags *tags, uint32_t set,
                                            const uint16_t *stamps) {
  return oldest(tags, set, stamps, is_settled);
}

// Some line has a stamp. Mostly the earliest will do, and no other line need be read.
static uint32_t oldest_settled(const sl_tags *tags, uint32_t set, const uint16_t *stamps) {
  uint32_t line = sl_tags_earliest(tags, set, stamps);
  return is_settled(&tags->lines[line]) ? line : search_for_settled(tags, set, stamps);
}

SL_APART static uint32_t any_settled(sl_replacer *replacer, const sl_tags *tags, uint32_t set) {
  uint64_t next = sl_mix(replacer->random);
  for (uint32_t i = 0; i < tags->ways; i++) {
    uint32_t line = sl_tags_line(tags, set, (uint32_t)((next + i) % tags->ways));
    if (is_settled(&tags->lines[line])) {
      replacer->random = next;
      return line;
    }
  }
  return SL_NO_LINE;
}

static void age_all(sl_tags *tags, uint32_t set) {
  for (uint32_t way = 0; way < tags->ways; way++) {
    sl_line *line = &tags->lines[sl_tags_line(tags, set, way)];
    if (line->age < VICTIM_AGE)
      line->age++;
  }
}

// Lines join the write-back queue from the least recently used on, so that is its order too.
SL_APART static uint32_t by_three_ages(sl_tags *tags, uint32_t set) {
  for (;;) {
    uint32_t line = least_recent(tags, set, is_old_candidate);
    if (line != SL_NO_LINE && !tags->lines[line].dirty)
      return line;
    if (line != SL_NO_LINE)
      tags->lines[line].flags |= SL_LINE_QUEUED;
    else if (least_recent(tags, set, is_candidate) != SL_NO_LINE)
      age_all(tags, set);
    else // nothing is clean, so the queue's head has to go at once
      return least_recent(tags, set, is_queued);
  }
}

uint32_t sl_replacer_victim(sl_replacer *replacer, sl_tags *tags, uint32_t set) {
  if (replacer->policy == SL_REPLACE_THREE_AGE)
    return by_three_ages(tags, set);
  if (replacer->policy == SL_REPLACE_RANDOM)
    return any_settled(replacer, tags, set);
  return oldest_settled(tags, set, sl_tags_use_stamps(tags, set));
}

SL_APART static uint32_t enter_three_ages(sl_tags *tags, uint32_t set, uint32_t line) {
  tags->lines[line].age = ENTRY_AGE;
  sl_set *state = sl_tags_set(tags, set);
  state->odd_fill = !state->odd_fill;
  return state->odd_fill || !state->dirty_lines ? SL_NO_LINE : least_recent(tags, set, is_queued);
}

uint32_t sl_replacer_inserted(const sl_replacer *replacer, sl_tags *tags, uint32_t set,
                              uint32_t line) {
  return replacer->policy == SL_REPLACE_THREE_AGE ? enter_three_ages(tags, set, line) : SL_NO_LINE;
}

uint32_t sl_stalest_dirty_line(const sl_tags *tags, uint32_t set) {
  return oldest_settled(tags, set, sl_tags_store_stamps(tags, set));
}
