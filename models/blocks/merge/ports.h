// The pins of rtl/merge_buffer.sv and its C twin.
//
// Stores to one aligned run of ENTRY_BYTES merge by byte mask into one entry while it is open.
// Entries leave in the order of their allocation, once closed. In the cycle in which an entry
// closes a store may still join it; it can leave from the next. Whether NVIDIA's hardware merges
// like this is a hypothesis.
#pragma once

#include "models/blocks/block.h"

enum { SL_MERGE_MAX_ENTRIES = 64, SL_MERGE_MAX_STORES = 255 };

typedef struct sl_merge_pins {
  uint8_t rst_ni; // synchronous, active low

  // Limits, which hold still between resets. Each is off at 0.
  uint8_t max_stores_i;      // an entry closes once it has this many stores; 255 at the most
  uint16_t max_age_cycles_i; // an entry closes this many cycles after its allocation
  uint16_t pause_cycles_i;   // after so many cycles without `in_valid_i`, each further one closes
                             // the oldest open entry

  // Stores in. One that finds neither an open entry to join nor a free one closes the oldest.
  uint8_t in_valid_i;
  uint8_t in_split_i; // this store closes the entry that it would have joined, and takes a new one
  uint8_t in_ready_o;
  uint8_t in_merged_o;   // with valid and ready: the store joins an entry
  uint64_t in_address_i; // a multiple of ENTRY_BYTES
  sl_byte_mask in_mask_i;
  uint8_t in_data_i[SL_MAX_LINE_BYTES];

  // A load looks for stores to its address. It closes the entries up to the last that it finds, and
  // may pass in a cycle in which `load_blocked_o` is low. Never together with `in_valid_i`.
  uint8_t load_valid_i;
  uint8_t load_blocked_o;
  uint64_t load_address_i; // a multiple of ENTRY_BYTES

  // A fence closes every entry, and has passed when `empty_o` is high.
  uint8_t fence_i;
  uint8_t empty_o;

  // Writes out. The other outputs are 0 while `out_valid_o` is, and so are bytes outside the mask.
  uint8_t out_ready_i;
  uint8_t out_valid_o;
  uint8_t out_stores_o; // how many stores this write acknowledges
  uint64_t out_address_o;
  sl_byte_mask out_mask_o;
  uint8_t out_data_o[SL_MAX_LINE_BYTES];

  uint8_t idle_o;
} sl_merge_pins;

sl_block *sl_merge_buffer_create(const sl_block_shape *shape);
