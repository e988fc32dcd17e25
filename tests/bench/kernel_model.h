// The two models that kernel.c and kernel_systemc.cpp both run. WIDTH is 1 to MAX_WIDTH.
//
// notify WIDTH COUNT   WIDTH pairs of processes. The two of a pair wake each other, after 1 to 4
//                      cycles, until all pairs together have made COUNT activations.
// trips WIDTH COUNT    An initiator sends WIDTH loads in as many cycles, and then a new one for
//                      each response, COUNT in all. A target answers each.
//
// Each activation, request and response adds its time and its identity to a checksum, so the two
// programs agree on it only if they have done the same things at the same times.
#pragma once

#include "tests/bench/stopwatch.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
  PERIOD_PS = 1000,
  MAX_WIDTH = 64,
  DELAYS = 4,
  LINK_CYCLES = 40, // each way, so that all loads can be under way at once
  LINE_BYTES = 128,
};

typedef struct model_choice {
  bool trips;
  uint64_t width, count;
} model_choice;

static inline bool read_model_choice(int argc, char **argv, model_choice *choice) {
  if (argc >= 4) {
    choice->trips = strcmp(argv[1], "trips") == 0;
    choice->width = strtoull(argv[2], NULL, 10);
    choice->count = strtoull(argv[3], NULL, 10);
    if ((choice->trips || strcmp(argv[1], "notify") == 0) && choice->width >= 1 &&
        choice->width <= MAX_WIDTH && choice->count >= 2 * choice->width)
      return true;
  }
  fprintf(stderr, "usage: %s notify|trips WIDTH COUNT\n", argv[0]);
  return false;
}

// The cycles after which a process that has `left` activations to go wakes the other.
static inline uint64_t delay_cycles(uint64_t process, uint64_t left) {
  return 1 + (process / 2 + left) % DELAYS;
}

static inline uint64_t checksum_term(uint64_t time_ps, uint64_t identity) {
  return time_ps * (2 * identity + 1);
}
