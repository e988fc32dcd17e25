#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "tlm/util/arena.h"

#include "tlm/util/bits.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Pieces share blocks. calloc would clear a small block itself, used or not, so its pieces are
// cleared as they are given out. A large block comes from the system as zeros.
enum {
  ALIGNMENT = 64,
  FIRST_BLOCK_BYTES = 4 << 10,
  LARGE_BLOCK_BYTES = 8 << 20,
  LAST_BLOCK_BYTES = 32 << 20,
  HUGE_PAGE_BYTES = 2 << 20
};

// Under AddressSanitizer each has its own, so that overruns are seen.
#if defined(__SANITIZE_ADDRESS__)
#define SHARES_BLOCKS false
#elif defined(__has_feature)
#define SHARES_BLOCKS (!__has_feature(address_sanitizer))
#else
#define SHARES_BLOCKS true
#endif

struct sl_arena_block {
  struct sl_arena_block *next;
};

static char *add_block(sl_arena *arena, size_t bytes, bool is_shared) {
  size_t all_bytes = sizeof(struct sl_arena_block) + ALIGNMENT + bytes;
  struct sl_arena_block *block =
      is_shared && bytes < LARGE_BLOCK_BYTES ? malloc(all_bytes) : calloc(1, all_bytes);
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  block->next = arena->blocks;
  arena->blocks = block;
  char *start = (char *)(block + 1);
  // A model's state is used at random, and with small pages would mostly miss the host's TLB.
  size_t skipped = -(uintptr_t)start % HUGE_PAGE_BYTES;
  if (is_shared && bytes >= skipped + HUGE_PAGE_BYTES)
    madvise(start + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT);
}

void *sl_arena_alloc(sl_arena *arena, size_t count, size_t size) {
  if (size && count > SIZE_MAX / 2 / size) {
    arena->failed = true;
    return NULL;
  }
  size_t bytes = count * size;
  if (!SHARES_BLOCKS || bytes > HUGE_PAGE_BYTES)
    return add_block(arena, bytes, false);

  // An odd number of cache lines, so that like arrays do not all start in one of the host's sets.
  bytes = (sl_divide_up(bytes, ALIGNMENT) | 1) * ALIGNMENT;
  if (bytes > arena->spare_bytes) {
    arena->block_bytes =
        sl_min(sl_max(4 * sl_max(bytes, arena->block_bytes), FIRST_BLOCK_BYTES), LAST_BLOCK_BYTES);
    arena->spare = add_block(arena, arena->block_bytes, true);
    arena->spare_bytes = arena->spare ? arena->block_bytes : 0;
    if (!arena->spare)
      return NULL;
  }
  char *piece = arena->spare;
  arena->spare += bytes;
  arena->spare_bytes -= bytes;
  return arena->block_bytes < LARGE_BLOCK_BYTES ? memset(piece, 0, bytes) : piece;
}

const char *sl_arena_format(sl_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = sl_arena_alloc(arena, size, 1);
  if (!text)
    return "";
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void sl_arena_free(sl_arena *arena) {
  while (arena->blocks) {
    struct sl_arena_block *next = arena->blocks->next;
    free(arena->blocks);
    arena->blocks = next;
  }
  *arena = (sl_arena){.failed = arena->failed};
}

void *sl_grown(void *items, size_t count, size_t *capacity, size_t item_size) {
  if (count < *capacity)
    return items;
  void *larger = realloc(items, (2 * count + 16) * item_size);
  if (larger)
    *capacity = 2 * count + 16;
  return larger;
}
