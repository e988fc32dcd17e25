// What any merge buffer must do: keep its handshakes, its order and its pace. scoreboard.h says
// which writes it may send.
#include "models/blocks/contract.h"
#include "models/blocks/merge/scoreboard.h"

#include <inttypes.h>
#include <string.h>

typedef struct merge_state {
  uint32_t stalled_cycles; // in which something waited and no write was offered
  bool holds_write;        // one was offered and not taken in the last cycle
  bool evaluated;          // in this cycle
  sl_merge_pins held;      // the pins with that write
  sl_merge_pins last;      // the pins at that evaluation
  sl_scoreboard scoreboard;
} merge_state;

static bool accepts(const sl_merge_pins *pins) {
  return pins->in_valid_i && pins->in_ready_o;
}

// What waits for the buffer to move, or NULL.
static const char *waiting_request(const sl_merge_pins *pins) {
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
  if (!sl_scoreboard_has(&state->scoreboard, pins->in_address_i))
    return sl_broken(site, error, "in_merged_o is high, but no store to 0x%" PRIx64 " is buffered",
                     pins->in_address_i);
  return true;
}

static bool same_write(const sl_merge_pins *a, const sl_merge_pins *b) {
  if (a->out_address_o != b->out_address_o || a->out_stores_o != b->out_stores_o ||
      memcmp(a->out_mask_o.sector, b->out_mask_o.sector, sizeof a->out_mask_o) != 0)
    return false;
  if (memcmp(a->out_data_o, b->out_data_o, sizeof a->out_data_o) == 0)
    return true;
  uint8_t data[SL_MAX_LINE_BYTES]; // outside the mask it is free
  memcpy(data, a->out_data_o, sizeof data);
  sl_copy_masked(data, b->out_data_o, b->out_mask_o);
  return memcmp(data, a->out_data_o, sizeof data) == 0;
}

static bool check_write(merge_state *state, const sl_block_site *site, const sl_merge_pins *pins,
                        sl_error *error) {
  return !pins->out_valid_o || (state->holds_write && !pins->out_ready_i) ||
         sl_scoreboard_check_write(&state->scoreboard, site, pins, error);
}

static bool check_handshake(merge_state *state, const sl_block_site *site,
                            const sl_merge_pins *pins, sl_error *error) {
  if (state->holds_write && !(pins->out_valid_o && same_write(&state->held, pins)))
    return sl_broken(site, error, "the write to 0x%" PRIx64 " did not hold until out_ready_i",
                     state->held.out_address_o);

  sl_merge_pins *last = &state->last;
  if (state->evaluated && last->out_valid_o != pins->out_valid_o) {
    sl_block_port port;
    last->out_ready_i = pins->out_ready_i;
    if (!sl_pins_differ(&site->shape, SL_INPUT, last, pins, &port))
      return sl_broken(site, error, "out_valid_o depends on out_ready_i");
  }
  *last = *pins;
  state->evaluated = true;
  return true;
}

static bool check_order(const sl_scoreboard *scoreboard, const sl_block_site *site,
                        const sl_merge_pins *pins, sl_error *error) {
  if (pins->load_valid_i && !pins->load_blocked_o &&
      sl_scoreboard_owes(scoreboard, pins->load_address_i))
    return sl_broken(site, error, "a load passes a buffered store to 0x%" PRIx64,
                     pins->load_address_i);
  if (pins->empty_o && sl_scoreboard_oldest(scoreboard))
    return sl_broken(site, error,
                     "empty_o is high while a store to 0x%" PRIx64 " is unacknowledged",
                     sl_scoreboard_oldest(scoreboard)->address);
  uint32_t entries = site->shape.parameters[SL_MERGE_ENTRIES],
           max_entries = entries + SL_SPARE_ENTRIES;
  if (scoreboard->entries > max_entries)
    return sl_broken(site, error, "%u entries were taken and have not left, but ENTRIES is %u",
                     scoreboard->entries, entries);
  if (scoreboard->count > max_entries * SL_MERGE_MAX_STORES + 1)
    return sl_broken(site, error, "%u stores are unacknowledged, but ENTRIES is %u",
                     scoreboard->count, entries);
  return true;
}

static bool check_progress(const merge_state *state, const sl_block_site *site,
                           const sl_merge_pins *pins, sl_error *error) {
  if (pins->idle_o && (accepts(pins) != (pins->out_valid_o && pins->out_ready_i)))
    return sl_broken(site, error, "idle_o is high while a store enters or a write leaves");
  const char *waiting = pins->out_valid_o ? NULL : waiting_request(pins);
  if (waiting && pins->idle_o)
    return sl_broken(site, error, "idle_o is high while %s waits and no write is offered", waiting);
  if (waiting && state->stalled_cycles >= SL_CONTRACT_TIMEOUT_CYCLES)
    return sl_broken(site, error, "%s waits, and no write was offered in %u cycles", waiting,
                     state->stalled_cycles);
  return true;
}

static bool check(void *untyped_state, const sl_block_site *site, const void *pins,
                  sl_error *error) {
  merge_state *state = untyped_state;
  return check_handshake(state, site, pins, error) && check_store(state, site, pins, error) &&
         check_write(state, site, pins, error) &&
         check_order(&state->scoreboard, site, pins, error) &&
         check_progress(state, site, pins, error);
}

static void advance(void *untyped_state, const void *untyped_pins) {
  merge_state *state = untyped_state;
  const sl_merge_pins *pins = untyped_pins;
  sl_scoreboard_advance(&state->scoreboard, pins);
  if (pins->out_valid_o && !pins->out_ready_i && !state->holds_write)
    state->held = *pins;
  state->holds_write = pins->out_valid_o && !pins->out_ready_i;
  state->stalled_cycles =
      waiting_request(pins) && !pins->out_valid_o ? state->stalled_cycles + 1 : 0;
  state->evaluated = false;
}

static void clear_dont_cares(void *untyped_pins) {
  sl_merge_pins *pins = untyped_pins;
  pins->in_ready_o &= pins->in_valid_i;
  pins->in_merged_o &= pins->in_ready_o;
  pins->load_blocked_o &= pins->load_valid_i;
  if (!pins->out_valid_o) {
    pins->out_address_o = pins->out_stores_o = 0;
    pins->out_mask_o = (sl_byte_mask){0};
  }
  uint8_t data[SL_MAX_LINE_BYTES] = {0};
  sl_copy_masked(data, pins->out_data_o, pins->out_mask_o);
  memcpy(pins->out_data_o, data, sizeof data);
}

const sl_contract_rules sl_merge_contract = {
    .state_size = sizeof(merge_state),
    .scratch_size = sizeof(merge_state) - offsetof(merge_state, scoreboard.records),
    .check = check,
    .advance = advance,
    .clear_dont_cares = clear_dont_cares,
};
