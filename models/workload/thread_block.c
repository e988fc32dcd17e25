#include "models/workload/thread_block.h"

#include <stdlib.h>

_Static_assert(sizeof(sl_inst) == 8 && sizeof(sl_access) == 8, "each is one word");

void sl_thread_block_clear(sl_thread_block *block) {
  *block = (sl_thread_block){.words = block->words, .capacity = block->capacity};
}

void sl_thread_block_free(sl_thread_block *block) {
  free(block->words);
  *block = (sl_thread_block){0};
}

bool sl_thread_block_grow(sl_thread_block *block, size_t words, sl_error *error) {
  size_t needed = block->used + words;
  if (needed > SL_MAX_BLOCK_WORDS)
    return sl_fail(error, SL_BAD_INPUT, "one thread block needs more than the limit of %d MiB",
                   SL_MAX_BLOCK_WORDS >> 17);
  size_t capacity = sl_min(needed + needed / 2 + 256, SL_MAX_BLOCK_WORDS);
  uint64_t *larger = realloc(block->words, capacity * sizeof *larger);
  if (!larger)
    return sl_fail_memory(error);
  block->words = larger;
  block->capacity = capacity;
  return true;
}

void sl_thread_block_expect(sl_thread_block *block, size_t words) {
  enum { MAX_WORDS = 1 << 17, SPARE_WORDS = 64 };
  if (block->words || !words)
    return;
  size_t capacity = sl_min(words, MAX_WORDS) + SPARE_WORDS;
  block->words = malloc(capacity * sizeof *block->words);
  block->capacity = block->words ? capacity : 0;
}

void sl_thread_block_add_gap(sl_thread_block *block, sl_inst inst, uint32_t cycles) {
  sl_thread_block_add(block, inst);
  block->words[block->used++] = cycles;
}

static void add_access(sl_thread_block *block, sl_inst inst, sl_access access) {
  sl_thread_block_add(block, inst);
  memcpy(&block->words[block->used++], &access, sizeof access);
}

void sl_thread_block_add_strided(sl_thread_block *block, sl_inst inst, sl_access access,
                                 uint64_t base, int64_t stride) {
  add_access(block, inst, access);
  block->words[block->used++] = base;
  block->words[block->used++] = (uint64_t)stride;
}

void sl_thread_block_add_listed(sl_thread_block *block, sl_inst inst, sl_access access,
                                const uint64_t *addresses) {
  unsigned count = sl_popcount(access.lanes), even = 1;
  uint64_t stride = count > 1 ? addresses[1] - addresses[0] : 0;
  while (even < count && addresses[even] - addresses[even - 1] == stride)
    even++;
  if (even == count) {
    sl_thread_block_add_strided(block, inst, access, addresses[0], (int64_t)stride);
    return;
  }
  inst.flags |= SL_INST_LISTED;
  add_access(block, inst, access);
  memcpy(&block->words[block->used], addresses, count * sizeof *addresses);
  block->used += count;
}

uint8_t sl_shared_passes(const uint64_t *addresses, unsigned count, unsigned width,
                         sl_shared_op op) {
  // A wide lane takes neighbouring banks, so count in columns of its own width.
  enum { ROW_BYTES = 128, BANK_BYTES = 4, BANKS = ROW_BYTES / BANK_BYTES };
  unsigned shift = sl_index_bits(sl_max(width, BANK_BYTES)), passes = 1;
  uint64_t rows[BANKS][SL_WARP_LANES];
  uint8_t depth[BANKS] = {0};
  for (unsigned lane = 0; lane < count; lane++) {
    uint64_t row = addresses[lane] / ROW_BYTES, column = addresses[lane] % ROW_BYTES >> shift;
    unsigned at = op == SL_SHARED_ATOMIC ? depth[column] : 0;
    while (at < depth[column] && rows[column][at] != row)
      at++;
    if (at == depth[column]) {
      rows[column][depth[column]++] = row;
      passes = (unsigned)sl_max(passes, depth[column]);
    }
  }
  return (uint8_t)passes;
}
