#include "tlm/util/index.h"

#include "tlm/util/bits.h"

#include <stdlib.h>
#include <string.h>

// The slot that holds the key, or the empty one where it would go.
static uint32_t *slot_of(const sl_index *index, uint64_t key) {
  size_t mask = 2 * index->capacity - 1, at = sl_mix(key) & mask;
  while (index->slots[at] && index->keys[index->slots[at] - 1] != key)
    at = (at + 1) & mask;
  return &index->slots[at];
}

void *sl_index_find(const sl_index *index, uint64_t key) {
  uint32_t slot = index->count ? *slot_of(index, key) : 0;
  return slot ? sl_index_record(index, slot - 1) : NULL;
}

static bool grow(sl_index *index) {
  size_t capacity = index->capacity ? 2 * index->capacity : 64;
  if (capacity > UINT32_MAX)
    return false;
  uint64_t *keys = realloc(index->keys, capacity * sizeof *keys);
  if (!keys)
    return false;
  index->keys = keys;
  char *records = realloc(index->records, capacity * index->record_bytes);
  if (!records)
    return false;
  index->records = records;
  uint32_t *slots = calloc(2 * capacity, sizeof *slots);
  if (!slots)
    return false;
  free(index->slots);
  index->slots = slots;
  index->capacity = capacity;
  for (size_t number = 0; number < index->count; number++)
    *slot_of(index, keys[number]) = (uint32_t)number + 1;
  return true;
}

void *sl_index_add(sl_index *index, uint64_t key) {
  void *record = sl_index_find(index, key);
  if (record)
    return record;
  if (index->count == index->capacity && !grow(index))
    return NULL;
  *slot_of(index, key) = (uint32_t)index->count + 1;
  index->keys[index->count] = key;
  return memset(sl_index_record(index, index->count++), 0, index->record_bytes);
}

void sl_index_clear(sl_index *index) {
  if (index->count)
    memset(index->slots, 0, 2 * index->capacity * sizeof *index->slots);
  index->count = 0;
}

void sl_index_free(sl_index *index) {
  free(index->keys);
  free(index->records);
  free(index->slots);
  *index = (sl_index){.record_bytes = index->record_bytes};
}
