#include "tlm/util/arena.h"

#include "tlm/util/bits.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// Pieces share blocks, since calloc clears a small block itself and so touches all its pages.
enum { ALIGNMENT = 64, FIRST_BLOCK_BYTES = 4 << 10, LAST_BLOCK_BYTES = 4 << 20 };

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

static char *add_block(sl_arena *arena, size_t bytes) {
  struct sl_arena_block *block = calloc(1, sizeof *block + ALIGNMENT + bytes);
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  block->next = arena->blocks;
  arena->blocks = block;
  char *start = (char *)(block + 1);
  return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT);
}

void *sl_arena_alloc(sl_arena *arena, size_t count, size_t size) {
  if (size && count > SIZE_MAX / 2 / size) {
    arena->failed = true;
    return NULL;
  }
  size_t bytes = count * size;
  if (!SHARES_BLOCKS || bytes > LAST_BLOCK_BYTES / 4)
    return add_block(arena, bytes);

  bytes = sl_max(1, sl_divide_up(bytes, ALIGNMENT)) * ALIGNMENT;
  if (bytes > arena->spare_bytes) {
    arena->block_bytes =
        sl_min(sl_max(2 * sl_max(bytes, arena->block_bytes), FIRST_BLOCK_BYTES), LAST_BLOCK_BYTES);
    arena->spare = add_block(arena, arena->block_bytes);
    arena->spare_bytes = arena->spare ? arena->block_bytes : 0;
    if (!arena->spare)
      return NULL;
  }
  char *piece = arena->spare;
  arena->spare += bytes;
  arena->spare_bytes -= bytes;
  return piece;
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
