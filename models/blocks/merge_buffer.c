// The C twin of rtl/merge_buffer.sv, with the same registers.
//
// Entries sit in a ring of slots. A bit mask over entries is in order of age, so bit 0 is the
// oldest. Where the RTL compares an address with every slot, the twin looks in a hash table.
#include "models/blocks/merge_buffer.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 7 };

typedef struct merge_buffer {
  sl_block block;
  sl_block_shape shape;

  uint32_t head_q;  // the slot of the oldest entry
  uint32_t count_q; // entries in use
  uint64_t open_q;  // entries that stores may still join
  uint16_t quiet_q; // cycles since the last store, up to the pause limit
  uint16_t now_q;   // counts the cycles in which some entry ages

  // Wires that the tick takes over from the last evaluation.
  uint64_t open_d;
  uint16_t quiet_d, now_d;
  uint32_t slot; // that the store goes to

  uint8_t stores_q[SL_MERGE_MAX_ENTRIES];
  uint16_t born_q[SL_MERGE_MAX_ENTRIES]; // `now_q` in the cycle after the allocation
  uint64_t address_q[SL_MERGE_MAX_ENTRIES];
  sl_byte_mask mask_q[SL_MERGE_MAX_ENTRIES];
  uint64_t slots_by_hash[1 << BUCKET_BITS]; // of the entries in use
  uint8_t data_q[][SL_MAX_LINE_BYTES];      // only if the shape carries data
} merge_buffer;

static uint64_t bit(uint32_t position) {
  return UINT64_C(1) << position;
}

static uint64_t *bucket(merge_buffer *buffer, uint64_t address) {
  return &buffer->slots_by_hash[address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS)];
}

static uint32_t wrap(const merge_buffer *buffer, uint32_t sum) {
  return sum >= buffer->shape.entries ? sum - buffer->shape.entries : sum;
}

static uint32_t slot_of(const merge_buffer *buffer, uint32_t position) {
  return wrap(buffer, buffer->head_q + position);
}

// The entries that hold stores to `address`.
static uint64_t find(merge_buffer *buffer, uint64_t address) {
  uint64_t found = 0;
  for (uint64_t slots = *bucket(buffer, address); slots; slots &= slots - 1) {
    uint32_t slot = sl_lowest_bit(slots);
    if (buffer->address_q[slot] == address)
      found |= bit(wrap(buffer, slot + buffer->shape.entries - buffer->head_q));
  }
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
  unsigned stores = joins ? buffer->stores_q[buffer->slot] + 1U : 1;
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
  if (pins->max_age_i) {
    buffer->now_d++;
    uint16_t age = (uint16_t)(buffer->now_d - buffer->born_q[slot_of(buffer, oldest_open)]);
    due = age == pins->max_age_i;
  }
  if (pins->pause_cycles_i && !pins->in_valid_i) {
    if (buffer->quiet_q == pins->pause_cycles_i)
      due = true;
    else
      buffer->quiet_d++;
  }
  return (uint64_t)due << oldest_open;
}

static void offer_write(const merge_buffer *buffer, sl_merge_pins *pins) {
  uint32_t head = buffer->head_q;
  bool valid = buffer->count_q && !(buffer->open_q & 1);
  pins->out_valid_o = valid;
  pins->out_stores_o = valid ? buffer->stores_q[head] : 0;
  pins->out_address_o = valid ? buffer->address_q[head] : 0;
  pins->out_mask_o = valid ? buffer->mask_q[head] : (sl_byte_mask){0};
  if (!buffer->shape.carries_data)
    return;
  if (valid)
    memcpy(pins->out_data_o, buffer->data_q[head], sizeof pins->out_data_o);
  else
    memset(pins->out_data_o, 0, sizeof pins->out_data_o);
}

static bool evaluate(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)error;
  merge_buffer *buffer = (merge_buffer *)block;
  sl_merge_pins *pins = untyped_pins;

  uint64_t found = 0;
  if (pins->in_valid_i || pins->load_valid_i)
    found = find(buffer, pins->in_valid_i ? pins->in_address_i : pins->load_address_i);

  pins->in_ready_o = buffer->count_q < buffer->shape.entries;
  pins->in_merged_o = false;
  pins->load_blocked_o = pins->load_valid_i && found;
  pins->empty_o = !buffer->count_q;
  offer_write(buffer, pins);

  uint64_t open = pins->in_valid_i ? offer_store(buffer, pins, found) : buffer->open_q;
  open &= ~run_timers(buffer, pins);
  if (pins->load_blocked_o)
    open &= ~(UINT64_MAX >> __builtin_clzll(found));
  buffer->open_d = pins->fence_i ? 0 : open;

  bool moves = (pins->in_valid_i && pins->in_ready_o) || (pins->out_valid_o && pins->out_ready_i);
  pins->idle_o = pins->rst_ni && !moves && buffer->open_d == buffer->open_q &&
                 buffer->quiet_d == buffer->quiet_q && buffer->now_d == buffer->now_q;
  return true;
}

static void take_store(merge_buffer *buffer, const sl_merge_pins *pins) {
  uint32_t slot = buffer->slot;
  if (!pins->in_merged_o) {
    buffer->count_q++;
    buffer->address_q[slot] = pins->in_address_i;
    buffer->born_q[slot] = buffer->now_d;
    buffer->stores_q[slot] = 0;
    buffer->mask_q[slot] = (sl_byte_mask){0};
    if (buffer->shape.carries_data)
      memset(buffer->data_q[slot], 0, sizeof buffer->data_q[slot]);
    *bucket(buffer, pins->in_address_i) |= bit(slot);
  }
  buffer->stores_q[slot]++;
  buffer->mask_q[slot] = sl_bytes_or(buffer->mask_q[slot], pins->in_mask_i);
  if (buffer->shape.carries_data)
    sl_copy_masked(buffer->data_q[slot], pins->in_data_i, pins->in_mask_i);
}

static bool tick(sl_block *block, void *untyped_pins, sl_error *error) {
  (void)error;
  merge_buffer *buffer = (merge_buffer *)block;
  const sl_merge_pins *pins = untyped_pins;
  if (!pins->rst_ni) {
    *buffer = (merge_buffer){.block = buffer->block, .shape = buffer->shape};
    return true;
  }

  buffer->open_q = buffer->open_d;
  buffer->quiet_q = buffer->quiet_d;
  buffer->now_q = buffer->now_d;
  if (pins->in_valid_i && pins->in_ready_o)
    take_store(buffer, pins);
  if (pins->out_valid_o && pins->out_ready_i) {
    *bucket(buffer, buffer->address_q[buffer->head_q]) &= ~bit(buffer->head_q);
    buffer->head_q = slot_of(buffer, 1);
    buffer->count_q--;
    buffer->open_q >>= 1;
  }
  return true;
}

uint32_t sl_merge_buffer_quiet_cycles(const sl_block *twin, const sl_merge_pins *pins) {
  const merge_buffer *buffer = (const merge_buffer *)twin;
  bool moves = (pins->in_valid_i && pins->in_ready_o) || (pins->out_valid_o && pins->out_ready_i);
  if (moves || !buffer->open_q || buffer->open_d != buffer->open_q ||
      buffer->quiet_d < buffer->quiet_q)
    return 0;
  uint32_t cycles = UINT16_MAX;
  if (pins->max_age_i) {
    uint16_t born = buffer->born_q[slot_of(buffer, sl_lowest_bit(buffer->open_q))];
    cycles = (uint16_t)(pins->max_age_i - (uint16_t)(buffer->now_d - born));
  }
  if (buffer->quiet_d > buffer->quiet_q)
    cycles = (uint32_t)sl_min(cycles, (uint32_t)(pins->pause_cycles_i - buffer->quiet_q));
  return cycles;
}

void sl_merge_buffer_wait(sl_block *twin, uint32_t cycles) {
  merge_buffer *buffer = (merge_buffer *)twin;
  if (buffer->now_d != buffer->now_q)
    buffer->now_q = (uint16_t)(buffer->now_q + cycles);
  if (buffer->quiet_d != buffer->quiet_q)
    buffer->quiet_q = (uint16_t)(buffer->quiet_q + cycles);
}

static void destroy(sl_block *block) {
  free(block);
}

sl_block *sl_merge_buffer_create(const sl_block_shape *shape) {
  static const sl_block_ops ops = {evaluate, tick, destroy};
  assert(shape->entries >= 1 && shape->entries <= SL_MERGE_MAX_ENTRIES);
  size_t data_bytes = shape->carries_data ? (size_t)shape->entries * SL_MAX_LINE_BYTES : 0;
  merge_buffer *buffer = calloc(1, sizeof *buffer + data_bytes);
  if (!buffer)
    return NULL;
  buffer->block.ops = &ops;
  buffer->shape = *shape;
  return &buffer->block;
}
