#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise

#include "lab/cli/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined __GLIBC__ && defined MADV_HUGEPAGE
#include <malloc.h>

enum { HUGE_BYTES = 2 << 20, HEAP_BYTES = 32 << 20, APART_BYTES = 1 << 20 };

// The heap grows to hold one large piece, and keeps its size when that is freed.
void lab_prefer_huge_pages(void) {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
  mallopt(M_MMAP_THRESHOLD, HEAP_BYTES);
  char *piece = malloc(HEAP_BYTES - HUGE_BYTES / 2);
  mallopt(M_MMAP_THRESHOLD, APART_BYTES);
  if (!piece)
    return;
  size_t skipped = -(uintptr_t)piece % HUGE_BYTES;
  madvise(piece + skipped, HEAP_BYTES - 2 * HUGE_BYTES, MADV_HUGEPAGE);
  free(piece);
}
#else
void lab_prefer_huge_pages(void) {}
#endif
