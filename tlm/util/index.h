// A growing hash table from 64-bit keys to records of one size, which start as zeros.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Zeroed but for `record_bytes`, it is empty.
typedef struct sl_index {
  size_t record_bytes;
  size_t count, capacity; // records are numbered from 0 in the order of their arrival
  uint64_t *keys;         // by record
  char *records;
  uint32_t *slots; // twice `capacity` of them: a record's number plus 1, or 0
} sl_index;

// The key's record, or NULL.
void *sl_index_find(const sl_index *index, uint64_t key);

// The key's record, made if need be; NULL if there is no memory. Other records may move.
void *sl_index_add(sl_index *index, uint64_t key);

static inline void *sl_index_record(const sl_index *index, size_t number) {
  return index->records + number * index->record_bytes;
}

// Forgets the keys, and keeps the memory.
void sl_index_clear(sl_index *index);

// Leaves it empty and ready for use.
void sl_index_free(sl_index *index);
