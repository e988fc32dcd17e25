// Included before each of libfst's sources, to check the allocations that they do not.
#pragma once

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// Set by sl_waves_on_no_memory. It is global since libfst's allocations carry no context, and weak
// so that libfst's sources share one definition.
__attribute__((weak)) void (*sl_fst_no_memory_handler)(void);

static inline void sl_fst_need(int has_memory) {
  if (!has_memory && sl_fst_no_memory_handler)
    sl_fst_no_memory_handler();
  if (!has_memory)
    abort();
}

static inline void *sl_fst_checked(void *memory) {
  sl_fst_need(memory != NULL);
  return memory;
}

static inline int sl_fst_compressed(int result) {
  sl_fst_need(result != Z_MEM_ERROR);
  return result;
}

static inline int sl_fst_gzwrite(gzFile file, const void *bytes, unsigned size) {
  int written = gzwrite(file, bytes, size), result = Z_OK;
  gzerror(file, &result);
  sl_fst_compressed(result);
  return written;
}

#define compress2(...) sl_fst_compressed(compress2(__VA_ARGS__))
#define gzdopen(...) ((gzFile)sl_fst_checked(gzdopen(__VA_ARGS__)))
#define gzwrite sl_fst_gzwrite
#define malloc(size) sl_fst_checked(malloc(size))
#define calloc(count, size) sl_fst_checked(calloc(count, size))
#define realloc(old, size) sl_fst_checked(realloc(old, size))
#define strdup(text) sl_fst_checked(strdup(text))
