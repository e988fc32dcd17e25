#include "models/cache/replacement.h"

enum { ENTRY_AGE = 1, VICTIM_AGE = 2 };

typedef bool line_test(const sl_line *line);

static bool is_settled(const sl_line *line) {
  return !line->pending;
}

static bool is_dirty(const sl_line *line) {
  return line->dirty && !line->pending;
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

// Of the set's lines that pass the test, the one with the oldest stamp.
static inline uint32_t oldest(const sl_tags *tags, uint32_t set, const uint32_t *stamps,
                              line_test *passes) {
  uint64_t best = 0; // the time since the stamp, plus 1, above the line's number
  for (uint32_t line = set * tags->stride, end = line + tags->ways; line < end; line++) {
    uint64_t key = (uint64_t)(((tags->clock - stamps[line]) & INT32_MAX) + 1) << 32 | line;
    bool eligible = tags->prints[line] && passes(&tags->lines[line]);
    best = sl_max(best, eligible ? key : 0);
  }
  return best ? (uint32_t)best : SL_NO_LINE;
}

static uint32_t least_recent(const sl_tags *tags, uint32_t set) {
  uint32_t first = set * tags->stride, line = first, longest = 0;
  const uint32_t *stamps = tags->used_at + first;
  for (uint32_t way = 0; way < tags->ways; way++) { // on the stamps alone, so that it vectorises
    uint32_t unused = tags->clock - stamps[way];
    longest = unused > longest ? unused : longest;
  }
  while (tags->clock - tags->used_at[line] != longest)
    line++;
  return tags->lines[line].pending ? oldest(tags, set, tags->used_at, is_settled) : line;
}

static uint32_t any_settled(sl_replacer *replacer, const sl_tags *tags, uint32_t set) {
  uint64_t next = sl_mix(replacer->random);
  for (uint32_t i = 0; i < tags->ways; i++) {
    uint32_t line = set * tags->stride + (uint32_t)((next + i) % tags->ways);
    if (is_settled(&tags->lines[line])) {
      replacer->random = next;
      return line;
    }
  }
  return SL_NO_LINE;
}

static void age_all(sl_tags *tags, uint32_t set) {
  for (uint32_t line = set * tags->stride, end = line + tags->ways; line < end; line++)
    if (tags->lines[line].age < VICTIM_AGE)
      tags->lines[line].age++;
}

// Lines join the write-back queue from the least recently used on, so that is its order too.
static uint32_t by_three_ages(sl_tags *tags, uint32_t set) {
  for (;;) {
    uint32_t line = oldest(tags, set, tags->used_at, is_old_candidate);
    if (line != SL_NO_LINE && !tags->lines[line].dirty)
      return line;
    if (line != SL_NO_LINE)
      tags->lines[line].flags |= SL_LINE_QUEUED;
    else if (oldest(tags, set, tags->used_at, is_candidate) != SL_NO_LINE)
      age_all(tags, set);
    else // nothing is clean, so the queue's head has to go at once
      return oldest(tags, set, tags->used_at, is_queued);
  }
}

uint32_t sl_replacer_victim(sl_replacer *replacer, sl_tags *tags, uint32_t set) {
  if (replacer->policy == SL_REPLACE_THREE_AGE)
    return by_three_ages(tags, set);
  if (replacer->policy == SL_REPLACE_RANDOM)
    return any_settled(replacer, tags, set);
  return least_recent(tags, set);
}

uint32_t sl_replacer_inserted(const sl_replacer *replacer, sl_tags *tags, uint32_t set,
                              uint32_t line) {
  tags->used_at[line] = ++tags->clock;
  tags->lines[line].age = ENTRY_AGE;
  if (replacer->policy != SL_REPLACE_THREE_AGE)
    return SL_NO_LINE;
  sl_set *state = &tags->sets[set];
  state->odd_fill ^= 1;
  return state->odd_fill || !state->dirty_lines ? SL_NO_LINE
                                                : oldest(tags, set, tags->used_at, is_queued);
}

uint32_t sl_stalest_dirty_line(const sl_tags *tags, uint32_t set) {
  return oldest(tags, set, tags->stored_at, is_dirty);
}
