// What any hash must do: give an index below the count that depends on the inputs alone.
#include "models/blocks/contract.h"
#include "models/blocks/hash/ports.h"

#include <inttypes.h>
#include <string.h>

enum { REMEMBERED = 256 };

typedef struct hash_state {
  sl_hash_pins settings; // under which the answers were given
  struct answer {
    uint64_t address;
    uint32_t index;
    bool valid;
  } answers[REMEMBERED];
} hash_state;

static bool check(void *untyped_state, const sl_block_site *site, const void *untyped_pins,
                  sl_error *error) {
  hash_state *state = untyped_state;
  const sl_hash_pins *pins = untyped_pins;
  if (pins->index_o && pins->index_o >= pins->count_i)
    return sl_broken(site, error, "index_o is %u for address 0x%" PRIx64 ", but count_i is %u",
                     pins->index_o, pins->address_i, pins->count_i);

  if (memcmp(&state->settings, pins, offsetof(sl_hash_pins, address_i)) != 0)
    *state = (hash_state){.settings = *pins};
  struct answer *last = &state->answers[sl_mix(pins->address_i) % REMEMBERED];
  if (last->valid && last->address == pins->address_i && last->index != pins->index_o) {
    (void)sl_broken(site, error, "index_o is %u for address 0x%" PRIx64 ", but was %u before",
                    pins->index_o, pins->address_i, last->index);
    if (site->shape.optional_ports)
      sl_error_append(error, "; is LATENCY = %u right? Other addresses follow it down the pipeline",
                      site->shape.latency_cycles);
    return false;
  }
  *last = (struct answer){pins->address_i, pins->index_o, true};
  return true;
}

const sl_contract_rules sl_hash_contract = {.state_size = sizeof(hash_state), .check = check};
