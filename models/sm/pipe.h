// A pipe that takes one warp instruction in so many cycles.
//
// Time is cut into slots of that length, and an instruction takes the first free one that has not
// ended when it is ready. So warps can book in any order without leaving gaps that are too short to
// use, and a pipe that is not busy delays nothing.
#pragma once

#include "tlm/util/bits.h"

enum { SL_PIPE_WORDS = 8, SL_PIPE_SLOTS = 64 * (SL_PIPE_WORDS - 1) }; // that can be booked ahead

typedef struct sl_pipe {
  uint64_t slot_cycles;
  uint64_t reciprocal; // 2^63 over slot_cycles, rounded up, since a division is slow
  struct {
    uint64_t number, booked; // of 64 slots; a word with an old number counts as free
  } words[SL_PIPE_WORDS];
} sl_pipe;

static inline sl_pipe sl_pipe_of(uint32_t slot_cycles) {
  return (sl_pipe){.slot_cycles = slot_cycles,
                   .reciprocal = sl_divide_up(UINT64_C(1) << 63, slot_cycles)};
}

// Returns the cycle, from `from` on, in which the instruction enters the pipe.
static inline uint64_t sl_pipe_book(sl_pipe *pipe, uint64_t from) {
  __extension__ typedef unsigned __int128 product;
  for (uint64_t slot = (uint64_t)((product)(2 * from) * pipe->reciprocal >> 64);;
       slot = (slot | 63) + 1) {
    uint64_t number = slot / 64, index = number % SL_PIPE_WORDS;
    uint64_t booked = pipe->words[index].number == number ? pipe->words[index].booked : 0;
    uint64_t free = ~booked & UINT64_MAX << slot % 64;
    if (free) {
      pipe->words[index].number = number;
      pipe->words[index].booked = booked | (free & -free);
      return sl_max(from, (number * 64 + sl_lowest_bit(free)) * pipe->slot_cycles);
    }
  }
}
