// Which of the coming cycles of a unit are booked, so that warps can be issued ahead of time.
#pragma once

#include "tlm/util/bits.h"

// Bookings stay within this many cycles of the present.
enum { SL_CALENDAR_CYCLES = 8192, SL_CALENDAR_WORDS = SL_CALENDAR_CYCLES / 64 };

typedef struct sl_calendar {
  uint64_t booked[SL_CALENDAR_WORDS];
} sl_calendar;

// Books the first free cycle from `from` on, and returns it.
static inline uint64_t sl_calendar_book(sl_calendar *calendar, uint64_t from) {
  for (;; from = (from | 63) + 1) {
    uint64_t *word = &calendar->booked[from / 64 % SL_CALENDAR_WORDS];
    uint64_t free = ~*word & UINT64_MAX << from % 64;
    if (free) {
      *word |= free & -free;
      return (from & ~UINT64_C(63)) + sl_lowest_bit(free);
    }
  }
}

// Books the first `count` free cycles from `from` on, and returns the first of them.
static inline uint64_t sl_calendar_book_many(sl_calendar *calendar, uint64_t from, unsigned count) {
  uint64_t first = sl_calendar_book(calendar, from), index = first / 64;
  uint64_t *word = &calendar->booked[index % SL_CALENDAR_WORDS];
  uint64_t free = ~*word & UINT64_MAX << first % 64;
  while (--count) {
    while (SL_UNLIKELY(!free)) {
      word = &calendar->booked[++index % SL_CALENDAR_WORDS];
      free = ~*word;
    }
    *word |= free & -free;
    free &= free - 1;
  }
  return first;
}

// Frees the words of 64 cycles from `first_word` up to `end_word`, which are past. The cycles of
// the mask `lost` are never free.
static inline void sl_calendar_forget(sl_calendar *calendar, uint64_t first_word, uint64_t end_word,
                                      uint64_t lost) {
  end_word = sl_min(end_word, first_word + SL_CALENDAR_WORDS);
  for (uint64_t word = first_word; word < end_word; word++)
    calendar->booked[word % SL_CALENDAR_WORDS] = lost;
}
