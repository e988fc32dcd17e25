// The bytes in DRAM, for models that carry data. Only lines that were written take space.
#pragma once

#include "tlm/payload.h"
#include "tlm/util/bits.h"
#include "tlm/util/error.h"
#include "tlm/util/index.h"

typedef struct sl_memory {
  sl_index lines;
} sl_memory;

void sl_memory_init(sl_memory *memory);
void sl_memory_free(sl_memory *memory);

// What a line holds before any store: a scramble of its physical address.
void sl_memory_background(uint64_t address, uint8_t bytes[SL_MAX_LINE_BYTES]);

SL_NOINLINE void sl_memory_read(const sl_memory *memory, uint64_t address,
                                uint8_t bytes[SL_MAX_LINE_BYTES]);
SL_NOINLINE bool sl_memory_write(sl_memory *memory, const sl_payload *write, sl_error *error);
