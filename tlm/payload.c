#include "tlm/payload.h"

#include <inttypes.h>
#include <stdio.h>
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

void sl_payload_describe(const sl_payload *payload, char *text, size_t size) {
  if (payload->op == SL_OP_FENCE) {
    snprintf(text, size, "fence sm%u w%u", payload->sm, payload->warp);
    return;
  }
  char sectors[SL_MAX_SECTORS + 1] = "";
  for (unsigned s = 0; s < SL_MAX_SECTORS; s++)
    sectors[s] = payload->sectors >> s & 1 ? '1' : '0';
  snprintf(text, size, "%s%s 0x%" PRIx64 " %s sm%u w%u",
           payload->space == SL_SPACE_LOCAL ? "local " : "", sl_op_name(payload->op),
           payload->address, sectors, payload->sm, payload->warp);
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

void sl_pool_start(sl_pool *pool, sl_arena *arena, bool carries_data) {
  pool->payloads = sl_arena_take(arena, pool->capacity, sizeof *pool->payloads);
  if (carries_data)
    pool->data = sl_arena_take(arena, pool->capacity, sizeof *pool->data);
}
