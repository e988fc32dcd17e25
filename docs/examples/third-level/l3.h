// A third cache level, between one L2 slice and DRAM: set-associative, LRU and write-back, with a
// valid and a dirty flag for each byte. It has a fixed latency and no limit on its data rate.
#pragma once

#include <sectorlab/component.h>

#include <stdbool.h>

enum { L3_SETS = 127, L3_WAYS = 16, L3_LINE_BYTES = 128, L3_LATENCY_PS = 20000 };

typedef struct l3_line {
  uint64_t address;
  uint64_t used_at; // 0 if the way is empty
  unsigned fills;   // that are under way; until they are back, the line stays
  uint8_t bytes[L3_LINE_BYTES], valid[L3_LINE_BYTES], dirty[L3_LINE_BYTES];
} l3_line;

// It starts as zeros.
typedef struct l3_cache {
  l3_line lines[L3_SETS][L3_WAYS];
  uint64_t uses;
  uint64_t hit_bytes, missed_bytes; // of loads
} l3_cache;

// Puts the cache below a slice of a GPU that has not started.
sectorlab_status l3_insert(l3_cache *cache, sectorlab_gpu *gpu, unsigned slice);
