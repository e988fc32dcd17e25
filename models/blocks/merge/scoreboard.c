#include "models/blocks/merge/scoreboard.h"

#include "models/blocks/contract.h"

#include <inttypes.h>
#include <string.h>

static bool is_empty(sl_byte_mask mask) {
  return !sl_sectors_touched(mask);
}

static unsigned first_byte(sl_byte_mask mask) {
  unsigned sector = sl_lowest_bit(sl_sectors_touched(mask));
  return sector * SL_SECTOR_BYTES + sl_lowest_bit(mask.sector[sector]);
}

static bool has_byte(sl_byte_mask mask, unsigned byte) {
  return mask.sector[byte / SL_SECTOR_BYTES] >> byte % SL_SECTOR_BYTES & 1;
}

// The subset of `bytes` in which two lines are equal.
static sl_byte_mask equal_bytes(sl_byte_mask bytes, const uint8_t *a, const uint8_t *b) {
  for (unsigned s = 0; s < SL_MAX_SECTORS; s++, a += SL_SECTOR_BYTES, b += SL_SECTOR_BYTES)
    if (bytes.sector[s] && memcmp(a, b, SL_SECTOR_BYTES) != 0)
      for (uint32_t left = bytes.sector[s]; left; left &= left - 1)
        if (a[sl_lowest_bit(left)] != b[sl_lowest_bit(left)])
          bytes.sector[s] &= ~(UINT32_C(1) << sl_lowest_bit(left));
  return bytes;
}

const sl_scoreboard_record *sl_scoreboard_oldest(const sl_scoreboard *scoreboard) {
  return scoreboard->count && !scoreboard->records[0].waits ? scoreboard->records : NULL;
}

bool sl_scoreboard_has(const sl_scoreboard *scoreboard, uint64_t address) {
  for (uint32_t i = scoreboard->count; i--;)
    if (scoreboard->records[i].address == address && !scoreboard->records[i].waits)
      return true;
  return false;
}

bool sl_scoreboard_owes(const sl_scoreboard *scoreboard, uint64_t address) {
  for (const sl_scoreboard_record *record = scoreboard->records;
       record < scoreboard->records + scoreboard->count; record++)
    if (record->address == address && !is_empty(scoreboard->stores[record->slot].owed))
      return true;
  return false;
}

static bool offers_new_store(const sl_scoreboard *scoreboard, const sl_merge_pins *pins) {
  return pins->in_valid_i && !scoreboard->knows_offer;
}

// Puts the store on the pins after the last record. It holds until it is accepted, so its bytes may
// leave before that.
static void record_offer(sl_scoreboard *scoreboard, const sl_merge_pins *pins) {
  assert(scoreboard->count < SL_SCOREBOARD_STORES);
  sl_scoreboard_record *record = &scoreboard->records[scoreboard->count];
  if (scoreboard->count == scoreboard->slots_made)
    record->slot = (uint16_t)scoreboard->slots_made++;
  *record =
      (sl_scoreboard_record){.address = pins->in_address_i, .slot = record->slot, .waits = true};
  sl_scoreboard_store *store = &scoreboard->stores[record->slot];
  store->allowed = store->owed = pins->in_mask_i;
  memcpy(store->data, pins->in_data_i, sizeof store->data);
}

// The records from the first to the last of the write's address.
typedef struct write_check {
  sl_scoreboard *scoreboard;
  sl_scoreboard_record *first, *end;
  const sl_block_site *site;
  const sl_merge_pins *pins;
} write_check;

// The record's store if it is to the write's address, or else NULL.
static sl_scoreboard_store *store_of(const write_check *check, const sl_scoreboard_record *record) {
  return record->address == check->pins->out_address_o ? &check->scoreboard->stores[record->slot]
                                                       : NULL;
}

static bool fail_on_byte(const write_check *check, unsigned byte, sl_error *error) {
  uint64_t address = check->pins->out_address_o;
  for (const sl_scoreboard_record *record = check->end; record > check->first;) {
    const sl_scoreboard_store *store = store_of(check, --record);
    if (store && has_byte(store->allowed, byte))
      return sl_broken(check->site, error,
                       "the write to 0x%" PRIx64 " has 0x%02x in byte %u, but 0x%02x was stored",
                       address, check->pins->out_data_o[byte], byte, store->data[byte]);
  }
  return sl_broken(check->site, error, "the write to 0x%" PRIx64 " invents byte %u", address, byte);
}

// A byte comes from the oldest store that has its value, and rules out the values before that.
static bool match_bytes(const write_check *check, sl_error *error) {
  sl_byte_mask unmatched = check->pins->out_mask_o;
  for (const sl_scoreboard_record *record = check->first; record < check->end; record++) {
    sl_scoreboard_store *store = store_of(check, record);
    if (!store)
      continue;
    store->equal = sl_bytes_and(store->allowed, check->pins->out_mask_o);
    if (check->site->shape.carries_data)
      store->equal = equal_bytes(store->equal, store->data, check->pins->out_data_o);
    store->allowed_after = sl_bytes_without(store->allowed, unmatched);
    unmatched = sl_bytes_without(unmatched, store->equal);
  }
  return is_empty(unmatched) || fail_on_byte(check, first_byte(unmatched), error);
}

// A written byte is no longer owed by the newest store with that value, nor by older stores. Newer
// stores still owe theirs.
static void settle_bytes(const write_check *check) {
  sl_byte_mask written = check->pins->out_mask_o, unsettled = written;
  for (sl_scoreboard_record *record = check->end; record > check->first;) {
    sl_scoreboard_store *store = store_of(check, --record);
    record->acknowledged = false;
    if (!store)
      continue;
    unsettled = sl_bytes_without(unsettled, store->equal);
    store->owed_after = sl_bytes_or(sl_bytes_without(store->owed, written),
                                    sl_bytes_and(store->allowed, unsettled));
  }
}

// Chooses the stores that `out_stores_o` acknowledges: first those with no byte that may still
// leave, then those with none that must.
static bool match_acknowledgements(const write_check *check, sl_error *error) {
  unsigned left = check->pins->out_stores_o;
  for (int is_second_pass = 0; is_second_pass < 2; is_second_pass++) {
    for (sl_scoreboard_record *record = check->first; left && record < check->end; record++) {
      const sl_scoreboard_store *store = store_of(check, record);
      if (!store || record->acknowledged ||
          !is_empty(is_second_pass ? store->owed_after : store->allowed_after))
        continue;
      record->acknowledged = true;
      left--;
    }
  }
  uint64_t address = check->pins->out_address_o;
  for (const sl_scoreboard_record *record = check->first; left && record < check->end; record++)
    if (store_of(check, record) && !record->acknowledged && !record->waits)
      return sl_broken(check->site, error,
                       "the write to 0x%" PRIx64 " acknowledges a store, but loses byte %u of it",
                       address, first_byte(store_of(check, record)->owed_after));
  return !left ||
         sl_broken(check->site, error,
                   "out_stores_o is %u, but only %u of the stores to 0x%" PRIx64 " are due",
                   check->pins->out_stores_o, check->pins->out_stores_o - left, address);
}

static write_check check_of(sl_scoreboard *scoreboard, uint32_t count, const sl_merge_pins *pins) {
  write_check check = {scoreboard, scoreboard->records, scoreboard->records + count, NULL, pins};
  while (check.first < check.end && !store_of(&check, check.first))
    check.first++;
  while (check.first < check.end && !store_of(&check, check.end - 1))
    check.end--;
  return check;
}

bool sl_scoreboard_check_write(sl_scoreboard *scoreboard, const sl_block_site *site,
                               const sl_merge_pins *pins, sl_error *error) {
  if (offers_new_store(scoreboard, pins))
    record_offer(scoreboard, pins);
  write_check check =
      check_of(scoreboard, scoreboard->count + offers_new_store(scoreboard, pins), pins);
  check.site = site;
  if (check.first == check.end)
    return sl_broken(site, error, "a write to 0x%" PRIx64 ", where no store is buffered",
                     pins->out_address_o);
  if (is_empty(pins->out_mask_o) && !pins->out_stores_o)
    return sl_broken(site, error, "the write to 0x%" PRIx64 " has no byte and acknowledges nothing",
                     pins->out_address_o);
  if (!match_bytes(&check, error))
    return false;
  settle_bytes(&check);
  return match_acknowledgements(&check, error);
}

static void take_write(sl_scoreboard *scoreboard, const sl_merge_pins *pins) {
  write_check check = check_of(scoreboard, scoreboard->count, pins);
  sl_byte_mask overtaken = {{0}}; // by a store that is acknowledged
  for (sl_scoreboard_record *record = check.end; record > check.first;) {
    sl_scoreboard_store *store = store_of(&check, --record);
    if (!store)
      continue;
    store->allowed = sl_bytes_without(store->allowed_after, overtaken);
    store->owed = store->owed_after;
    if (record->acknowledged)
      overtaken = sl_bytes_or(overtaken, store->allowed_after);
  }
  sl_scoreboard_record *kept = check.first;
  for (sl_scoreboard_record *record = kept; record < scoreboard->records + scoreboard->count;
       record++) {
    sl_scoreboard_record moved = *record;
    if (moved.acknowledged && store_of(&check, record)) {
      scoreboard->entries -= moved.allocated;
      continue;
    }
    record->slot = kept->slot;
    *kept++ = moved;
  }
  scoreboard->count = (uint32_t)(kept - scoreboard->records);
}

void sl_scoreboard_advance(sl_scoreboard *scoreboard, const sl_merge_pins *pins) {
  bool leaves = pins->out_valid_o && pins->out_ready_i;
  if (offers_new_store(scoreboard, pins)) {
    if (!leaves) // or else the check has done so
      record_offer(scoreboard, pins);
    scoreboard->count++;
  }
  scoreboard->knows_offer = pins->in_valid_i && !pins->in_ready_o;
  sl_scoreboard_record *newest =
      scoreboard->count ? &scoreboard->records[scoreboard->count - 1] : NULL;
  if (newest && newest->waits && !scoreboard->knows_offer) {
    newest->waits = false;
    newest->allocated = !pins->in_merged_o;
    scoreboard->entries += newest->allocated;
  }
  if (leaves)
    take_write(scoreboard, pins);
}
