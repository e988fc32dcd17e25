// The coalescer: from the lanes of one instruction to one request for each line that they touch.
//
// A whole warp is coalesced at once, as on Volta and later. Local memory interleaves a warp's
// threads word by word, as NVIDIA documents; where a warp's stack lies is our own choice.
#pragma once

#include "models/workload/thread_block.h"
#include "tlm/payload.h"

// A local access of 32 bytes that is not aligned touches nine words.
enum { SL_MAX_COALESCED = 9 * SL_WARP_LANES };

typedef struct sl_coalesced_line {
  uint64_t address;
  sl_byte_mask bytes;
  uint8_t repeats; // of an atomic: the most further lanes on one word
} sl_coalesced_line;

typedef struct sl_coalesced {
  uint32_t count;
  sl_coalesced_line lines[SL_MAX_COALESCED]; // in the order of the first lane on each
} sl_coalesced;

// Which of all the GPU's warp slots issues the instruction.
typedef struct sl_stack_place {
  uint32_t slot, slots;
} sl_stack_place;

// `words` is an access as models/workload/thread_block.h packs it.
void sl_coalesce(sl_coalesced *out, const uint64_t *words, uint32_t line_bytes,
                 sl_stack_place stack);

// L1 works in wavefronts. Its data lie in 32 banks of 4 bytes, as shared memory does, and lanes
// on different lines conflict if they need one bank. Its tags lie in up to four banks, by a hash of
// the line's address.
typedef struct sl_wavefronts {
  uint32_t data, tags;
} sl_wavefronts;

sl_wavefronts sl_wavefronts_of(const sl_coalesced *lines, uint32_t line_bytes, uint32_t tag_banks);
