#include "tlm/payload.h"

#include "tlm/util/text.h"

#include <string.h>

// clang-format off
#define WHOLE(n) {{0U - ((n) & 1), 0U - ((n) >> 1 & 1), 0U - ((n) >> 2 & 1), 0U - ((n) >> 3 & 1)}}
const sl_byte_mask sl_whole_sectors[] = {
    WHOLE(0), WHOLE(1), WHOLE(2),  WHOLE(3),  WHOLE(4),  WHOLE(5),  WHOLE(6),  WHOLE(7),
    WHOLE(8), WHOLE(9), WHOLE(10), WHOLE(11), WHOLE(12), WHOLE(13), WHOLE(14), WHOLE(15)};
// clang-format on

const char *sl_op_name(sl_op op) {
  static const char *const names[SL_OPS] = {"load",      "store", "atomic",
                                            "reduction", "fence", "write-back"};
  return names[op];
}

// Without printf, since a waveform has one of these for each hop of each request.
char *sl_payload_describe(const sl_payload *payload, char text[SL_PAYLOAD_TEXT_BYTES]) {
  bool has_address = payload->op != SL_OP_FENCE;
  char *at = has_address && payload->space == SL_SPACE_LOCAL ? stpcpy(text, "local ") : text;
  at = stpcpy(at, sl_op_name(payload->op));
  if (has_address) {
    at = stpcpy(sl_put_digits(stpcpy(at, " 0x"), payload->address, 16), " ");
    for (unsigned s = 0; s < SL_MAX_SECTORS; s++)
      *at++ = payload->sectors >> s & 1 ? '1' : '0';
  }
  at = sl_put_digits(stpcpy(at, " sm"), payload->sm, 10);
  return sl_put_digits(stpcpy(at, " w"), payload->warp, 10);
}

void sl_synthetic_bytes(uint64_t id, uint8_t bytes[SL_MAX_LINE_BYTES]) {
  uint64_t seed = sl_mix(id);
  for (unsigned at = 0; at < SL_MAX_LINE_BYTES; at += sizeof seed) {
    uint64_t word = sl_mix(seed + at);
    memcpy(bytes + at, &word, sizeof word);
  }
}

void sl_copy_masked(uint8_t *to, const uint8_t *from, sl_byte_mask mask) {
  for (unsigned s = 0; s < SL_MAX_SECTORS; s++, to += SL_SECTOR_BYTES, from += SL_SECTOR_BYTES) {
    if (mask.sector[s] == UINT32_MAX) {
      memcpy(to, from, SL_SECTOR_BYTES);
      continue;
    }
    for (uint32_t left = mask.sector[s]; left; left &= left - 1)
      to[sl_lowest_bit(left)] = from[sl_lowest_bit(left)];
  }
}

sl_transfer_times sl_transfer_times_at(uint32_t bytes_per_cycle) {
  sl_transfer_times times;
  for (unsigned sectors = 0; sectors < SL_COUNT(times.ticks); sectors++) {
    unsigned bytes = sl_sector_count(sectors) * SL_SECTOR_BYTES;
    times.ticks[sectors] = (uint32_t)sl_max(
        SL_CYCLE_TICKS, sl_divide_up((uint64_t)bytes * SL_CYCLE_TICKS, bytes_per_cycle));
  }
  return times;
}
