// The reference model of rtl/merge_buffer.sv, with the same registers.
//
// Entries sit in a ring of slots. A bit mask over entries is in order of age, so bit 0 is the
// oldest. Where the RTL compares an address with every slot, the model first compares a partial
// tag.
#include "models/blocks/merge/ports.h"

#include "tlm/util/vectors.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
  uint64_t address_q;
  sl_byte_mask mask_q;
  uint16_t born_q; // `now_q` in the cycle after the allocation
  uint16_t stores_q;
} entry;

typedef struct merge_buffer {
  sl_block block;
  uint32_t entry_count;
  bool carries_data;

  uint16_t head_q;  // the slot of the oldest entry
  uint16_t count_q; // entries in use
  uint16_t quiet_q; // cycles since the last store, up to the pause limit
  uint16_t now_q;   // counts the cycles in which some entry ages
  uint64_t open_q;  // entries that stores may still join

  // Wires that the tick takes over from the last evaluation.
  uint64_t open_d;
  uint16_t quiet_d, now_d;
  uint32_t slot; // that the store goes to

  uint8_t partial_tags[SL_MERGE_MAX_ENTRIES]; // of the addresses in use, and otherwise 0
  entry entries[SL_MERGE_MAX_ENTRIES];
  uint8_t data_q[][SL_MAX_LINE_BYTES]; // only if it carries data
} merge_buffer;

static uint64_t bit(uint32_t position) {
  return UINT64_C(1) << position;
}

static uint32_t wrap(const merge_buffer *buffer, uint32_t sum) {
  return sum >= buffer->entry_count ? sum - buffer->entry_count : sum;
}

static uint32_t slot_of(const merge_buffer *buffer, uint32_t position) {
  return wrap(buffer, buffer->head_q + position);
}

// The entries that hold the address, as a mask in order of age.
static uint64_t find(const merge_buffer *buffer, uint64_t address) {
  uint64_t found = 0;
  uint32_t first = 0;
  do {
    unsigned alike = sl_bytes_equal_to(buffer->partial_tags + first, sl_partial_tag(address));
    for (; alike; alike &= alike - 1) {
      uint32_t slot = first + sl_lowest_bit(alike);
      if (buffer->entries[slot].address_q == address)
        found |= bit(wrap(buffer, slot + buffer->entry_count - buffer->head_q));
    }
    first += SL_VECTOR_BYTES;
  } while (SL_UNLIKELY(first < buffer->entry_count));
  return found;
}

// Answers the store on the pins, and returns the entries that are open after it.
static uint64_t offer_store(merge_buffer *buffer, sl_merge_pins *pins, uint64_t found) {
  uint64_t open = buffer->open_q, joinable = found & open;
  bool joins = joinable && !pins->in_split_i;
  if (!joins)
    open &= ~joinable;
  if (!joins && !pins->in_ready_o)
    return open & ~bit(0);

  uint32_t position = joins ? sl_lowest_bit(joinable) : buffer->count_q;
  buffer->slot = slot_of(buffer, position);
  pins->in_ready_o = true;
  pins->in_merged_o = joins;
  unsigned stores = joins ? buffer->entries[buffer->slot].stores_q + 1U : 1;
  bool filled = stores == pins->max_stores_i || stores == SL_MERGE_MAX_STORES;
  return filled ? open & ~bit(position) : open | bit(position);
}

// Advances both timers, and returns the entry that either closes. Entries are allocated in
// different cycles, so only the oldest open one can be due.
static uint64_t run_timers(merge_buffer *buffer, const sl_merge_pins *pins) {
  buffer->now_d = buffer->now_q;
  buffer->quiet_d = pins->in_valid_i ? 0 : buffer->quiet_q;
  if (!buffer->open_q)
    return 0;

  uint32_t oldest_open = sl_lowest_bit(buffer->open_q);
  bool due = false;
  if (pins->max_age_cycles_i) {
    buffer->now_d++;
    uint16_t age = (uint16_t)(buffer->now_d - buffer->entries[slot_of(buffer, oldest_open)].born_q);
    due = age == pins->max_age_cycles_i;
  }
  if (pins->pause_cycles_i && !pins->in_valid_i) {
    if (buffer->quiet_q == pins->pause_cycles_i)
      due = true;
    else
      buffer->quiet_d++;
  }
  return (uint64_t)due << oldest_open;
}

static void offer_write(const merge_buffer *buffer, sl_merge_pins *pins, bool has_data) {
  pins->out_valid_o = buffer->count_q && !(buffer->open_q & 1);
  if (pins->out_valid_o) {
    const entry *head = &buffer->entries[buffer->head_q];
    pins->out_stores_o = (uint8_t)head->stores_q;
    pins->out_address_o = head->address_q;
    pins->out_mask_o = head->mask_q;
    if (has_data)
      memcpy(pins->out_data_o, buffer->data_q[buffer->head_q], sizeof pins->out_data_o);
  } else {
    pins->out_stores_o = 0;
    pins->out_address_o = 0;
    pins->out_mask_o = (sl_byte_mask){0};
    if (has_data)
      memset(pins->out_data_o, 0, sizeof pins->out_data_o);
  }
}

static bool moves(const sl_merge_pins *pins) {
  return (pins->in_valid_i && pins->in_ready_o) || (pins->out_valid_o && pins->out_ready_i);
}

void sl_merge_buffer_evaluate(sl_block *block, sl_merge_pins *pins, bool has_data, bool is_retry) {
  merge_buffer *buffer = (merge_buffer *)block;
  uint64_t found = is_retry             ? 0
                   : pins->in_valid_i   ? find(buffer, pins->in_address_i)
                   : pins->load_valid_i ? find(buffer, pins->load_address_i)
                                        : 0;
  pins->in_ready_o = buffer->count_q != buffer->entry_count;
  pins->in_merged_o = false;
  pins->load_blocked_o = pins->load_valid_i && found;
  pins->empty_o = !buffer->count_q;
  offer_write(buffer, pins, has_data);

  uint64_t open = pins->in_valid_i ? offer_store(buffer, pins, found) : buffer->open_q;
  open &= ~run_timers(buffer, pins);
  if (pins->load_blocked_o) // closes every entry up to the youngest that the load has found
    open &= ~(UINT64_MAX >> __builtin_clzll(found));
  buffer->open_d = pins->fence_i ? 0 : open;

  pins->idle_o = pins->rst_ni && !moves(pins) && buffer->open_d == buffer->open_q &&
                 buffer->quiet_d == buffer->quiet_q && buffer->now_d == buffer->now_q;
}

static void take_store(merge_buffer *buffer, const sl_merge_pins *pins, bool has_data) {
  entry *taker = &buffer->entries[buffer->slot];
  if (has_data) {
    if (!pins->in_merged_o)
      memset(buffer->data_q[buffer->slot], 0, sizeof buffer->data_q[buffer->slot]);
    sl_copy_masked(buffer->data_q[buffer->slot], pins->in_data_i, pins->in_mask_i);
  }
  if (pins->in_merged_o) {
    taker->stores_q++;
    taker->mask_q = sl_bytes_or(taker->mask_q, pins->in_mask_i);
    return;
  }
  buffer->count_q++;
  *taker = (entry){pins->in_address_i, pins->in_mask_i, buffer->now_d, 1};
  buffer->partial_tags[buffer->slot] = (uint8_t)sl_partial_tag(pins->in_address_i);
}

void sl_merge_buffer_tick(sl_block *block, const sl_merge_pins *pins, bool has_data) {
  merge_buffer *buffer = (merge_buffer *)block;
  if (!pins->rst_ni) {
    *buffer = (merge_buffer){.block = buffer->block,
                             .entry_count = buffer->entry_count,
                             .carries_data = buffer->carries_data};
    return;
  }
  buffer->open_q = buffer->open_d;
  buffer->quiet_q = buffer->quiet_d;
  buffer->now_q = buffer->now_d;
  if (pins->in_valid_i && pins->in_ready_o)
    take_store(buffer, pins, has_data);
  if (pins->out_valid_o && pins->out_ready_i) {
    buffer->partial_tags[buffer->head_q] = 0;
    buffer->head_q = (uint16_t)slot_of(buffer, 1);
    buffer->count_q--;
    buffer->open_q >>= 1;
  }
}

uint32_t sl_merge_buffer_quiet_cycles(sl_block *block, const void *untyped_pins) {
  const merge_buffer *buffer = (const merge_buffer *)block;
  const sl_merge_pins *pins = untyped_pins;
  if (moves(pins) || !buffer->open_q || buffer->open_d != buffer->open_q ||
      buffer->quiet_d < buffer->quiet_q)
    return 0;
  uint32_t cycles = UINT16_MAX;
  if (pins->max_age_cycles_i) {
    uint16_t born = buffer->entries[slot_of(buffer, sl_lowest_bit(buffer->open_q))].born_q;
    cycles = (uint16_t)(pins->max_age_cycles_i - (uint16_t)(buffer->now_d - born));
  }
  if (buffer->quiet_d > buffer->quiet_q)
    cycles = (uint32_t)sl_min(cycles, (uint32_t)(pins->pause_cycles_i - buffer->quiet_q));
  return cycles;
}

void sl_merge_buffer_skip(sl_block *block, uint32_t cycles) {
  merge_buffer *buffer = (merge_buffer *)block;
  if (buffer->now_d != buffer->now_q)
    buffer->now_q = (uint16_t)(buffer->now_q + cycles);
  if (buffer->quiet_d != buffer->quiet_q)
    buffer->quiet_q = (uint16_t)(buffer->quiet_q + cycles);
}

static bool evaluate(sl_block *block, void *pins, sl_error *error) {
  (void)error;
  sl_merge_buffer_evaluate(block, pins, ((merge_buffer *)block)->carries_data, false);
  return true;
}

static bool tick(sl_block *block, void *pins, sl_error *error) {
  (void)error;
  sl_merge_buffer_tick(block, pins, ((merge_buffer *)block)->carries_data);
  return true;
}

sl_block *sl_merge_buffer_create(const sl_block_shape *shape) {
  static const sl_block_timers timers = {sl_merge_buffer_quiet_cycles, sl_merge_buffer_skip};
  static const sl_block_ops ops = {evaluate, tick, sl_block_free, &timers};
  uint32_t entries = shape->parameters[SL_MERGE_ENTRIES];
  assert(entries >= 1 && entries <= SL_MERGE_MAX_ENTRIES);
  size_t data_bytes = shape->carries_data ? (size_t)entries * SL_MAX_LINE_BYTES : 0;
  merge_buffer *buffer = calloc(1, sizeof *buffer + data_bytes);
  if (!buffer)
    return NULL;
  buffer->block.ops = &ops;
  buffer->entry_count = entries;
  buffer->carries_data = shape->carries_data;
  return &buffer->block;
}
