// What any replacement policy must do: name only lines that the cache can evict or write back.
#include "models/blocks/contract.h"
#include "models/blocks/replacement/ports.h"

static bool has(uint64_t ways, unsigned way) {
  return way < SL_REPLACEMENT_MAX_WAYS && ways >> way & 1;
}

static bool cleans(const sl_replacement_pins *pins) {
  return pins->event_i == SL_EVENT_INSERT && pins->clean_o;
}

static bool check(void *state, const sl_block_site *site, const void *untyped_pins,
                  sl_error *error) {
  (void)state;
  const sl_replacement_pins *pins = untyped_pins;
  unsigned way = pins->victim_o;
  if (pins->event_i != SL_EVENT_EVICT && !cleans(pins))
    return true;
  const char *role = cleans(pins) ? "the way to clean" : "the victim";
  if (!has(pins->valid_i, way))
    return sl_broken(site, error, "%s, %u, holds no line", role, way);
  if (!has(pins->evictable_i, way))
    return sl_broken(site, error, "%s, %u, is not in evictable_i", role, way);
  if (cleans(pins) && !has(pins->dirty_i, way))
    return sl_broken(site, error, "%s, %u, is not dirty", role, way);
  return true;
}

// An unknown bit of the state counts: it would come back at the set's next event.
static void clear_dont_cares(void *untyped_pins) {
  sl_replacement_pins *pins = untyped_pins;
  pins->clean_o = cleans(pins);
  if (pins->event_i != SL_EVENT_EVICT && !pins->clean_o)
    pins->victim_o = 0;
}

const sl_contract_rules sl_replacement_contract = {.check = check,
                                                   .clear_dont_cares = clear_dont_cares};
