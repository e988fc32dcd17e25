// A program that times itself prints one line: a checksum of the work done, and its seconds.
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static inline double stopwatch_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void stopwatch_report(uint64_t checksum, double start_seconds) {
  printf("%" PRIu64 " %.9f\n", checksum, stopwatch_seconds() - start_seconds);
}
