// The ports of rtl/merge_buffer.sv and its reference model.
//
// Stores to one aligned run of ENTRY_BYTES merge by byte mask into one entry while it is open.
// Entries leave in the order of their allocation, once closed. In the cycle in which an entry
// closes a store may still join it; it can leave from the next. Whether NVIDIA's hardware merges
// like this is a hypothesis.
#pragma once

#include "models/blocks/ports.h"

enum { SL_MERGE_ENTRIES, SL_MERGE_ENTRY_BYTES }; // its parameters
enum { SL_MERGE_MAX_ENTRIES = 64, SL_MERGE_MAX_STORES = 255 };

typedef uint8_t sl_merge_data[SL_MAX_LINE_BYTES];

// clang-format off
#define SL_MERGE_PORTS(X) \
  X(uint8_t, rst_ni, 1, SL_PORT_RESET) \
  /* An entry closes once it has `max_stores_i` stores, or 255; and `max_age_cycles_i` after its */ \
  /* allocation. After `pause_cycles_i` without `in_valid_i`, each further cycle closes the oldest */ \
  /* open entry. Each limit is off at 0. */ \
  X(uint8_t, max_stores_i, 8, SL_PORT_SETTING) \
  X(uint16_t, max_age_cycles_i, 16, SL_PORT_SETTING) \
  X(uint16_t, pause_cycles_i, 16, SL_PORT_SETTING) \
  /* Stores in. One that finds neither an open entry to join nor a free one closes the oldest. */ \
  X(uint8_t, in_valid_i, 1, SL_PORT_IN) \
  X(uint8_t, in_split_i, 1, SL_PORT_IN) /* close the entry that it would join, and take a new one */ \
  X(uint64_t, in_address_i, 64, SL_PORT_IN) /* addresses are multiples of ENTRY_BYTES */ \
  X(sl_byte_mask, in_mask_i, shape->parameters[SL_MERGE_ENTRY_BYTES], SL_PORT_IN | SL_PORT_HEX) \
  X(sl_merge_data, in_data_i, 8 * shape->parameters[SL_MERGE_ENTRY_BYTES], SL_PORT_IN) \
  X(uint8_t, in_ready_o, 1, SL_PORT_OUT) \
  X(uint8_t, in_merged_o, 1, SL_PORT_OUT) /* with valid and ready: the store joins an entry */ \
  /* A load looks for stores to its address. It closes the entries up to the last that it finds, */ \
  /* and may pass in a cycle in which `load_blocked_o` is low. Never together with `in_valid_i`. */ \
  X(uint8_t, load_valid_i, 1, SL_PORT_IN) \
  X(uint64_t, load_address_i, 64, SL_PORT_IN) \
  X(uint8_t, load_blocked_o, 1, SL_PORT_OUT) \
  /* A fence closes every entry, and has passed when `empty_o` is high. */ \
  X(uint8_t, fence_i, 1, SL_PORT_IN) \
  X(uint8_t, empty_o, 1, SL_PORT_OUT) \
  /* Writes out. The other outputs are 0 while `out_valid_o` is, and so are bytes outside the mask. */ \
  X(uint8_t, out_ready_i, 1, SL_PORT_READY) \
  X(uint8_t, out_valid_o, 1, SL_PORT_OUT) \
  X(uint8_t, out_stores_o, 8, SL_PORT_OUT) /* how many stores this write acknowledges */ \
  X(uint64_t, out_address_o, 64, SL_PORT_OUT) \
  X(sl_byte_mask, out_mask_o, shape->parameters[SL_MERGE_ENTRY_BYTES], SL_PORT_OUT | SL_PORT_HEX) \
  X(sl_merge_data, out_data_o, 8 * shape->parameters[SL_MERGE_ENTRY_BYTES], SL_PORT_OUT | SL_PORT_DATA) \
  X(uint8_t, idle_o, 1, SL_PORT_OUT)
// clang-format on

SL_DEFINE_PINS(sl_merge_pins, SL_MERGE_PORTS);

sl_block *sl_merge_buffer_create(const sl_block_shape *shape);

// The reference model's operations and timers, for a caller that has them inlined. `has_data` is
// the shape's `carries_data`. `is_retry` promises that the store on the pins was refused last time,
// which leaves no entry that it could join.
void sl_merge_buffer_evaluate(sl_block *block, sl_merge_pins *pins, bool has_data, bool is_retry);
void sl_merge_buffer_tick(sl_block *block, const sl_merge_pins *pins, bool has_data);
uint32_t sl_merge_buffer_quiet_cycles(sl_block *block, const void *pins);
void sl_merge_buffer_skip(sl_block *block, uint32_t cycles);
