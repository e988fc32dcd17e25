#include "tlm/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 64 };

// One allocation each, so that AddressSanitizer sees overruns.
struct sl_arena_block {
  struct sl_arena_block *next;
};

void *sl_arena_take(sl_arena *arena, size_t count, size_t size) {
  struct sl_arena_block *block = NULL;
  if (!size || count <= (SIZE_MAX - sizeof *block - ALIGNMENT) / size)
    block = calloc(1, sizeof *block + ALIGNMENT + count * size);
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  block->next = arena->blocks;
  arena->blocks = block;
  char *bytes = (char *)(block + 1);
  return bytes + (ALIGNMENT - (uintptr_t)bytes % ALIGNMENT);
}

const char *sl_arena_format(sl_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = sl_arena_take(arena, size, 1);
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
}
