// What any merge buffer must do. The checker rebuilds the entries from `in_merged_o`, and expects
// each to leave whole, after the older ones of its address. When an entry closes is up to the
// block, and so is the order between addresses; a store may even leave in the cycle of its arrival.
#include "models/blocks/any_pins.h"
#include "models/blocks/contract_rules.h"

#include <inttypes.h>
#include <string.h>

enum { SPARE_ENTRIES = 8 }; // for registers before and after the buffer proper

typedef struct entry {
  uint64_t address;
  uint64_t serial; // grows with each allocation
  uint32_t stores;
  sl_byte_mask mask;
  uint8_t data[SL_MAX_LINE_BYTES];
} entry;

typedef struct merge_state {
  uint32_t count;
  uint32_t stalled_cycles; // in which something waited and no write was offered
  uint64_t next_serial;
  uint64_t held_address; // of the write that was offered and not taken in the last cycle
  uint8_t held_stores;   // of that write, or 0 if there was none
  bool evaluated;        // in this cycle
  sl_merge_pins last;    // the pins at that evaluation
  entry entries[SL_MERGE_MAX_ENTRIES + SPARE_ENTRIES + 1]; // in no order
} merge_state;

// The oldest or the newest entry of an address, or NULL.
static entry *find(merge_state *state, uint64_t address, bool newest) {
  entry *best = NULL;
  for (entry *e = state->entries; e < state->entries + state->count; e++)
    if (e->address == address && (!best || (e->serial > best->serial) == newest))
      best = e;
  return best;
}

static bool accepts(const sl_merge_pins *pins) {
  return pins->in_valid_i && pins->in_ready_o;
}

static void add_store(entry *to, const sl_merge_pins *pins) {
  to->stores++;
  to->mask = sl_bytes_or(to->mask, pins->in_mask_i);
  sl_copy_masked(to->data, pins->in_data_i, pins->in_mask_i);
}

// What waits for the buffer to move, or NULL.
static const char *waiter(const sl_merge_pins *pins) {
  if (pins->fence_i && !pins->empty_o)
    return "a fence";
  if (pins->in_valid_i && !pins->in_ready_o)
    return "a store";
  return pins->load_valid_i && pins->load_blocked_o ? "a load" : NULL;
}

static bool check_store(merge_state *state, const sl_block_site *site, const sl_merge_pins *pins,
                        sl_error *error) {
  if (!accepts(pins) || !pins->in_merged_o)
    return true;
  if (pins->in_split_i)
    return sl_broken(site, error, "in_merged_o is high for a store with in_split_i");
  if (!find(state, pins->in_address_i, true))
    return sl_broken(site, error, "in_merged_o is high, but no store to 0x%" PRIx64 " is buffered",
                     pins->in_address_i);
  return true;
}

static bool has_byte(const sl_byte_mask *mask, unsigned byte) {
  return mask->sector[byte / SL_SECTOR_BYTES] >> byte % SL_SECTOR_BYTES & 1;
}

static bool check_bytes(const entry *expected, const sl_block_site *site, const sl_merge_pins *pins,
                        sl_error *error) {
  bool data = site->shape.carries_data;
  if (memcmp(&expected->mask, &pins->out_mask_o, sizeof expected->mask) == 0 &&
      (!data || memcmp(expected->data, pins->out_data_o, sizeof expected->data) == 0))
    return true;
  for (unsigned byte = 0; byte < site->shape.entry_bytes; byte++) {
    bool stored = has_byte(&expected->mask, byte);
    if (stored != has_byte(&pins->out_mask_o, byte))
      return sl_broken(site, error, "the write to 0x%" PRIx64 " %s byte %u", expected->address,
                       stored ? "loses" : "invents", byte);
    if (stored && data && expected->data[byte] != pins->out_data_o[byte])
      return sl_broken(site, error,
                       "the write to 0x%" PRIx64 " has 0x%02x in byte %u, but 0x%02x was stored",
                       expected->address, pins->out_data_o[byte], byte, expected->data[byte]);
  }
  return true;
}

static bool check_write(merge_state *state, const sl_block_site *site, const sl_merge_pins *pins,
                        sl_error *error) {
  if (!pins->out_valid_o)
    return true;
  uint64_t address = pins->out_address_o;
  const entry *oldest = find(state, address, false);
  entry expected = oldest ? *oldest : (entry){.address = address};
  // The store on the pins may be part of the write, or be the whole of it.
  bool joins = accepts(pins) && pins->in_merged_o && oldest == find(state, address, true);
  bool passes = !oldest && pins->in_valid_i && (pins->in_ready_o || !pins->out_ready_i);
  if (pins->in_address_i == address && (joins || passes))
    add_store(&expected, pins);
  if (!expected.stores)
    return sl_broken(site, error, "a write to 0x%" PRIx64 ", where no store is buffered", address);
  if (pins->out_stores_o != expected.stores)
    return sl_broken(site, error,
                     "out_stores_o is %u, but the oldest entry of 0x%" PRIx64 " has taken %u",
                     pins->out_stores_o, address, expected.stores);
  return check_bytes(&expected, site, pins, error);
}

static bool check_handshake(merge_state *state, const sl_block_site *site,
                            const sl_merge_pins *pins, sl_error *error) {
  if (state->held_stores && !(pins->out_valid_o && pins->out_address_o == state->held_address &&
                              pins->out_stores_o == state->held_stores))
    return sl_broken(site, error, "the write to 0x%" PRIx64 " did not hold until out_ready_i",
                     state->held_address);

  sl_merge_pins *last = &state->last;
  if (state->evaluated && last->out_valid_o != pins->out_valid_o) {
    sl_port port;
    last->out_ready_i = pins->out_ready_i;
    if (!sl_pins_differ(&site->shape, SL_INPUT, last, pins, &port))
      return sl_broken(site, error, "out_valid_o depends on out_ready_i");
  }
  *last = *pins;
  state->evaluated = true;
  return true;
}

static bool check_order(merge_state *state, const sl_block_site *site, const sl_merge_pins *pins,
                        sl_error *error) {
  if (pins->load_valid_i && !pins->load_blocked_o && find(state, pins->load_address_i, false))
    return sl_broken(site, error, "a load passes a buffered store to 0x%" PRIx64,
                     pins->load_address_i);
  if (pins->empty_o && state->count)
    return sl_broken(site, error, "empty_o is high while a store to 0x%" PRIx64 " is buffered",
                     state->entries[0].address);
  if (state->count > site->shape.entries + SPARE_ENTRIES)
    return sl_broken(site, error, "%u entries were taken and have not left, but ENTRIES is %u",
                     state->count, site->shape.entries);
  return true;
}

static bool check_progress(const merge_state *state, const sl_block_site *site,
                           const sl_merge_pins *pins, sl_error *error) {
  if (pins->idle_o && (accepts(pins) != (pins->out_valid_o && pins->out_ready_i)))
    return sl_broken(site, error, "idle_o is high while a store enters or a write leaves");
  const char *waiting = pins->out_valid_o ? NULL : waiter(pins);
  if (waiting && pins->idle_o)
    return sl_broken(site, error, "idle_o is high while %s waits and no write is offered", waiting);
  if (waiting && state->stalled_cycles >= SL_CONTRACT_PATIENCE_CYCLES)
    return sl_broken(site, error, "%s waits, and no write was offered in %u cycles", waiting,
                     state->stalled_cycles);
  return true;
}

static bool check(void *state, const sl_block_site *site, const void *pins, sl_error *error) {
  return check_handshake(state, site, pins, error) && check_store(state, site, pins, error) &&
         check_write(state, site, pins, error) && check_order(state, site, pins, error) &&
         check_progress(state, site, pins, error);
}

static void advance(void *untyped_state, const sl_block_site *site, const void *untyped_pins) {
  (void)site;
  merge_state *state = untyped_state;
  const sl_merge_pins *pins = untyped_pins;
  if (accepts(pins)) {
    entry *to = pins->in_merged_o ? find(state, pins->in_address_i, true) : NULL;
    if (!to) {
      assert(state->count < SL_COUNT(state->entries));
      to = &state->entries[state->count++];
      *to = (entry){.address = pins->in_address_i, .serial = state->next_serial++};
    }
    add_store(to, pins);
  }
  if (pins->out_valid_o && pins->out_ready_i) {
    entry *gone = find(state, pins->out_address_o, false);
    assert(gone);
    memmove(gone, &state->entries[--state->count], sizeof *gone);
  }
  state->held_address = pins->out_address_o;
  state->held_stores = pins->out_valid_o && !pins->out_ready_i ? pins->out_stores_o : 0;
  state->stalled_cycles = waiter(pins) && !pins->out_valid_o ? state->stalled_cycles + 1 : 0;
  state->evaluated = false;
}

const sl_contract_rules sl_merge_rules = {sizeof(merge_state), check, advance};
