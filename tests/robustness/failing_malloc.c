// A library to preload, which fails one allocation of a process and of each that it forks.
//
// FAIL_CALL=N fails the Nth, counting from 1. FAIL_PLACE=N fails the first from the Nth place in
// the code, where a place is the last few callers. Either then creates the file FAIL_NOTE.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OWN_FRAMES = 3, CALLERS = 3, PLACES = 1 << 16 };

static long doomed;
static bool counts_places;
static const char *note;

__attribute__((constructor)) static void start(void) {
  void *frame;
  backtrace(&frame, 1);   // its first call allocates
  unsetenv("LD_PRELOAD"); // other programs are not under test
  note = getenv("FAIL_NOTE");
  counts_places = getenv("FAIL_PLACE");
  const char *number = getenv(counts_places ? "FAIL_PLACE" : "FAIL_CALL");
  doomed = note && number ? strtol(number, NULL, 10) : 0;
}

__attribute__((noinline)) static bool is_new_place(void) {
  static atomic_bool seen[PLACES];
  void *frames[OWN_FRAMES + CALLERS];
  uint64_t hash = 0;
  for (int i = backtrace(frames, OWN_FRAMES + CALLERS); i--;) // offsets in a page are never moved
    hash = (hash ^ (uintptr_t)frames[i] % 4096) * UINT64_C(0x9E3779B97F4A7C15);
  return !atomic_exchange(&seen[hash >> 48], true);
}

__attribute__((noinline)) static bool fails(void) {
  static atomic_long count;
  if (count >= doomed || (counts_places && !is_new_place()) || ++count != doomed)
    return false;
  close(open(note, O_WRONLY | O_CREAT, 0600));
  errno = ENOMEM;
  return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WRAP(name, parameters, ...)                                                                \
  void *name parameters {                                                                          \
    static __typeof__(name) *next;                                                                 \
    if (!next) {                                                                                   \
      void *symbol = dlsym(RTLD_NEXT, #name);                                                      \
      memcpy(&next, &symbol, sizeof symbol);                                                       \
    }                                                                                              \
    return fails() ? NULL : next(__VA_ARGS__);                                                     \
  }

WRAP(malloc, (size_t size), size)
WRAP(calloc, (size_t count, size_t size), count, size)
WRAP(realloc, (void *old, size_t size), old, size)
WRAP(aligned_alloc, (size_t alignment, size_t size), alignment, size)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
