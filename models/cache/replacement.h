// Which line leaves a set, and which dirty line is written back early.
//
// LRU, FIFO and random are the usual ones. `three-age` and cleaning are second-hand, from Fergus
// Finn's "What happens when a GPU writes memory", about the RTX 4090's L2: lines enter at age 1, a
// read hit sets 0, and the victim is the least recently used of age 2, all ageing until there is
// one. A dirty victim stays, in a write-back queue that releases a line at every second fill.
#pragma once

#include "models/cache/tags.h"
#include "models/config/config.h"

typedef struct sl_replacer {
  uint32_t policy; // sl_replacement
  uint64_t random;
} sl_replacer;

// The line to evict from a full set, or SL_NO_LINE, with nothing changed, if all wait for fills.
uint32_t sl_replacer_victim(sl_replacer *replacer, sl_tags *tags, uint32_t set);

// Notes a new line. Returns another that is to be written back now and kept, or SL_NO_LINE.
uint32_t sl_replacer_inserted(const sl_replacer *replacer, sl_tags *tags, uint32_t set,
                              uint32_t line);

static inline void sl_replacer_used(const sl_replacer *replacer, sl_tags *tags, uint32_t line,
                                    bool read_hit) {
  if (replacer->policy != SL_REPLACE_FIFO)
    sl_tags_note_use(tags, line);
  if (replacer->policy == SL_REPLACE_THREE_AGE && read_hit)
    tags->lines[line].age = 0;
}

// The dirty line least recently stored to that waits for no fill, or SL_NO_LINE. The set has a
// dirty line.
uint32_t sl_stalest_dirty_line(const sl_tags *tags, uint32_t set);
