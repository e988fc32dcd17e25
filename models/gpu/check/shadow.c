#include "models/gpu/check/shadow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// One sector's part of a store. Lists of them go from the newest to the oldest.
typedef struct sl_shadow_write {
  uint64_t address;
  uint32_t older;
  uint32_t mask;
  uint32_t sm;
  uint8_t bytes[SL_SECTOR_BYTES];
} write;

typedef struct sector {
  uint32_t ordered;   // the writes that L2 has accepted in this kernel
  uint32_t under_way; // the stores, or what is left of them, that it has not
  uint8_t at_start[SL_SECTOR_BYTES], latest[SL_SECTOR_BYTES];
  bool discarded; // so its contents are undefined, and only the arrival of its stores is checked
} sector;

// One sector of a payload.
typedef struct piece {
  const sl_payload *payload;
  uint64_t address;
  size_t offset;
  uint32_t mask;
  const uint8_t *bytes;
  sector *state;
} piece;

void sl_shadow_init(sl_shadow *shadow, const sl_pages *pages) {
  *shadow = (sl_shadow){.pages = pages, .sectors = {.record_bytes = sizeof(sector)}};
}

void sl_shadow_free(sl_shadow *shadow) {
  sl_index_free(&shadow->sectors);
  free(shadow->writes);
}

static uint32_t equal_bytes(const uint8_t *a, const uint8_t *b) {
  uint32_t equal = 0;
  for (unsigned i = 0; i < SL_SECTOR_BYTES; i++)
    equal |= (uint32_t)(a[i] == b[i]) << i;
  return equal;
}

static void copy_bytes(uint8_t *to, const uint8_t *from, uint32_t mask) {
  for (; mask; mask &= mask - 1)
    to[sl_lowest_bit(mask)] = from[sl_lowest_bit(mask)];
}

static bool take_piece(sl_shadow *shadow, const sl_payload *payload, unsigned number, piece *part,
                       sl_error *error) {
  size_t offset = (size_t)number * SL_SECTOR_BYTES, before = shadow->sectors.count;
  uint64_t address = payload->virtual_address + offset;
  *part = (piece){payload,
                  address,
                  offset,
                  payload->bytes.sector[number],
                  payload->data->bytes + offset,
                  sl_index_add(&shadow->sectors, address)};
  if (!part->state)
    return sl_fail_memory(error);
  if (shadow->sectors.count != before) {
    uint8_t line[SL_MAX_LINE_BYTES];
    sl_memory_background(sl_physical_address(shadow->pages, payload->virtual_address), line);
    memcpy(part->state->at_start, line + offset, SL_SECTOR_BYTES);
    memcpy(part->state->latest, line + offset, SL_SECTOR_BYTES);
  }
  return true;
}

static bool add_write(sl_shadow *shadow, const piece *part, uint32_t *list, sl_error *error) {
  if (shadow->write_count + 1 >= shadow->write_capacity) {
    size_t capacity = 2 * (size_t)shadow->write_capacity + 1024;
    write *larger =
        capacity < UINT32_MAX ? realloc(shadow->writes, capacity * sizeof *larger) : NULL;
    if (!larger)
      return sl_fail_memory(error);
    shadow->writes = larger;
    shadow->write_capacity = (uint32_t)capacity;
  }
  write *added = &shadow->writes[++shadow->write_count];
  *added = (write){part->address, *list, part->mask, part->payload->sm, {0}};
  memcpy(added->bytes, part->bytes, SL_SECTOR_BYTES);
  *list = shadow->write_count;
  return true;
}

// Finds the newest value of each wanted byte among one SM's writes in a list. Returns those found.
static uint32_t newest_of(const sl_shadow *shadow, uint32_t list, uint32_t sm, uint32_t wanted,
                          uint8_t *bytes) {
  uint32_t left = wanted;
  for (; list && left; list = shadow->writes[list].older) {
    const write *entry = &shadow->writes[list];
    if (entry->sm != sm)
      continue;
    copy_bytes(bytes, entry->bytes, entry->mask & left);
    left &= ~entry->mask;
  }
  return wanted & ~left;
}

static bool fail_piece(const piece *part, uint32_t wrong, const char *what, sl_error *error) {
  char text[SL_PAYLOAD_TEXT_BYTES];
  sl_payload_describe(part->payload, text);
  unsigned at = sl_lowest_bit(wrong);
  return sl_fail(error, SL_CHECK_FAILED,
                 "data check: %s (id %" PRIu64 ", pc 0x%" PRIx32 ") has 0x%02x at 0x%" PRIx64
                 ", %s; the last ordered value is 0x%02x",
                 text, part->payload->id, part->payload->pc, part->bytes[at], part->address + at,
                 what, part->state->latest[at]);
}

bool sl_shadow_issue(sl_shadow *shadow, const sl_payload *request, sl_shadow_ticket *ticket,
                     sl_error *error) {
  if (request->op == SL_OP_FENCE && !(request->flags & SL_FLAG_DRAIN) &&
      !(request->hints & SL_HINT_KEEP_L1))
    shadow->synchronised_at[request->sm] = shadow->write_count;
  *ticket = (sl_shadow_ticket){.issued_at = shadow->write_count,
                               .synchronised_at = shadow->synchronised_at[request->sm]};
  for (unsigned number = 0; request->hints & SL_HINT_DISCARD && number < SL_MAX_SECTORS; number++) {
    piece part;
    if (!take_piece(shadow, request, number, &part, error))
      return false;
    part.state->discarded = true;
  }
  for (unsigned left = request->sectors; left; left &= left - 1) {
    piece part;
    if (!take_piece(shadow, request, sl_lowest_bit(left), &part, error))
      return false;
    if (request->op == SL_OP_LOAD)
      ticket->own.known.sector[sl_lowest_bit(left)] = newest_of(
          shadow, part.state->under_way, request->sm, part.mask, ticket->own.bytes + part.offset);
    else if (!add_write(shadow, &part, &part.state->under_way, error))
      return false;
  }
  return true;
}

// Strikes off, for each byte, the SM's oldest store of that value and those before it, which
// merging may have replaced. Returns the bytes for which there is no such store.
static uint32_t strike_off(sl_shadow *shadow, const piece *part) {
  uint32_t oldest_match[SL_SECTOR_BYTES] = {0}, matched = 0;
  for (uint32_t at = part->state->under_way; at; at = shadow->writes[at].older) {
    const write *entry = &shadow->writes[at];
    if (entry->sm != part->payload->sm)
      continue;
    uint32_t same = entry->mask & part->mask & equal_bytes(entry->bytes, part->bytes);
    for (matched |= same; same; same &= same - 1)
      oldest_match[sl_lowest_bit(same)] = at;
  }
  for (uint32_t *link = &part->state->under_way; *link;) {
    write *entry = &shadow->writes[*link];
    if (entry->sm == part->payload->sm)
      for (uint32_t left = entry->mask & matched; left; left &= left - 1)
        if (*link <= oldest_match[sl_lowest_bit(left)])
          entry->mask &= ~(left & -left);
    if (entry->mask)
      link = &entry->older;
    else
      *link = entry->older;
  }
  return part->mask & ~matched;
}

bool sl_shadow_order(sl_shadow *shadow, const sl_payload *store, sl_shadow_ticket *ticket,
                     sl_error *error) {
  ticket->exact = true;
  for (unsigned left = sl_sectors_touched(store->bytes); left; left &= left - 1) {
    piece part;
    if (!take_piece(shadow, store, sl_lowest_bit(left), &part, error))
      return false;
    uint32_t invented = strike_off(shadow, &part);
    if (invented)
      return fail_piece(&part, invented, "which its SM has not stored, or has since replaced",
                        error);
    memcpy(ticket->own.bytes + part.offset, part.state->latest, SL_SECTOR_BYTES);
    copy_bytes(part.state->latest, part.bytes, part.mask);
    if (!add_write(shadow, &part, &part.state->ordered, error))
      return false;
  }
  return true;
}

// The bytes of a load that no permitted write explains.
static uint32_t unexplained(const sl_shadow *shadow, const piece *part,
                            const sl_shadow_ticket *ticket) {
  uint32_t like_own = equal_bytes(part->bytes, ticket->own.bytes + part->offset);
  if (ticket->exact)
    return part->mask & ~like_own;
  uint32_t own = ticket->own.known.sector[part->offset / SL_SECTOR_BYTES];
  uint32_t left = part->mask & ~(own & like_own), unsettled = own;
  for (uint32_t at = part->state->ordered; at > ticket->issued_at; at = shadow->writes[at].older)
    unsettled |= shadow->writes[at].mask;
  left &= unsettled | ~equal_bytes(part->state->latest, part->bytes); // spares most of the walk
  for (uint32_t at = part->state->ordered; at && left; at = shadow->writes[at].older) {
    const write *entry = &shadow->writes[at];
    bool is_own = entry->sm == part->payload->sm;
    if (is_own && at > ticket->issued_at)
      continue; // later than the load, or else in the ticket
    left &= ~(entry->mask & ~(is_own ? own : 0) & equal_bytes(entry->bytes, part->bytes));
    if (left & entry->mask && (is_own || at <= ticket->synchronised_at))
      return left & entry->mask; // the load has to see this write or a later one
  }
  return left & (own | ~equal_bytes(part->state->at_start, part->bytes));
}

bool sl_shadow_return(sl_shadow *shadow, const sl_payload *load, const sl_shadow_ticket *ticket,
                      sl_error *error) {
  shadow->loads_checked++;
  for (unsigned left = load->sectors; left; left &= left - 1) {
    piece part;
    if (!take_piece(shadow, load, sl_lowest_bit(left), &part, error))
      return false;
    uint32_t wrong = part.state->discarded ? 0 : unexplained(shadow, &part, ticket);
    if (wrong)
      return fail_piece(&part, wrong, "which it may not see", error);
  }
  return true;
}

// A store that was not struck off is still accounted for if one of equal value stood in for it.
static bool check_arrived(const sl_shadow *shadow, const sector *state, sl_error *error) {
  for (uint32_t at = state->under_way; at; at = shadow->writes[at].older) {
    const write *entry = &shadow->writes[at];
    uint8_t stored[SL_SECTOR_BYTES] = {0}, arrived[SL_SECTOR_BYTES] = {0};
    newest_of(shadow, state->under_way, entry->sm, entry->mask, stored);
    uint32_t came = newest_of(shadow, state->ordered, entry->sm, entry->mask, arrived);
    uint32_t lost = entry->mask & ~(came & equal_bytes(stored, arrived));
    if (lost)
      return sl_fail(error, SL_CHECK_FAILED,
                     "data check: sm%" PRIu32 "'s store to 0x%" PRIx64 " never reached L2",
                     entry->sm, entry->address + sl_lowest_bit(lost));
  }
  return true;
}

bool sl_shadow_end_kernel(sl_shadow *shadow, sl_error *error) {
  for (uint32_t at = 1; at <= shadow->write_count; at++) {
    sector *state = sl_index_find(&shadow->sectors, shadow->writes[at].address);
    if (!check_arrived(shadow, state, error))
      return false;
    state->ordered = state->under_way = 0;
    memcpy(state->at_start, state->latest, SL_SECTOR_BYTES);
  }
  shadow->write_count = 0;
  memset(shadow->synchronised_at, 0, sizeof shadow->synchronised_at);
  return true;
}

bool sl_shadow_compare(const sl_shadow *shadow, const sl_memory *memory, uint32_t line_bytes,
                       sl_error *error) {
  for (size_t number = 0; number < shadow->sectors.count; number++) {
    const sector *state = sl_index_record(&shadow->sectors, number);
    uint64_t address = shadow->sectors.keys[number], offset = address % line_bytes;
    uint8_t line[SL_MAX_LINE_BYTES];
    sl_memory_read(memory, sl_physical_address(shadow->pages, address - offset), line);
    uint32_t wrong = ~equal_bytes(line + offset, state->latest);
    if (!wrong || state->discarded)
      continue;
    unsigned at = sl_lowest_bit(wrong);
    return sl_fail(error, SL_CHECK_FAILED,
                   "data check: at the end DRAM has 0x%02x at 0x%" PRIx64
                   ", and should have 0x%02x",
                   line[offset + at], address + at, state->latest[at]);
  }
  return true;
}
