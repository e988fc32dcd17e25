// Memory that lives as long as a model and is freed with it in one call.
//
// A model is built by many small steps that can only fail for lack of memory. A step returns early
// when an allocation gives NULL, and whoever builds the whole checks `failed` once at the end.
#pragma once

#include "tlm/util/error.h"

#include <stddef.h>

typedef struct sl_arena {
  struct sl_arena_block *blocks;
  char *spare; // the part of a block that is not yet allocated
  size_t spare_bytes;
  size_t block_bytes; // of the last block that is shared
  bool failed;        // some allocation has failed
} sl_arena;

// Zeroed memory on a 64-byte boundary, or NULL. Most of it comes straight from the system, and
// costs nothing until it is touched.
void *sl_arena_alloc(sl_arena *arena, size_t count, size_t size);

// A formatted string; empty if there is no memory for it.
const char *sl_arena_format(sl_arena *arena, const char *format, ...) SL_PRINTF(2);

void sl_arena_free(sl_arena *arena);

// For an array from malloc, not from an arena: returns it with room for one more item, or NULL with
// the array as it was.
void *sl_grown(void *items, size_t count, size_t *capacity, size_t item_size);
