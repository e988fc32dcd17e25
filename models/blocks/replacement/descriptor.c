#include "models/blocks/descriptor.h"
#include "models/blocks/replacement/ports.h"
#include "models/cache/replacement/policies.h"
#include "models/gpu/config/config.h"

#include <string.h>

static const char *const policy_names[] = {"lru", "fifo", "random", "three-age", NULL};
static const char *const event_names[] = {"use",    "read-hit", "insert", "clean",
                                          "remove", "evict",    NULL};

SL_DEFINE_LIST_PORTS(sl_replacement_pins, SL_REPLACEMENT_PORTS)

#define WORD(name, word) word,

// The value of `policy_i` for a value of the key; SL_REPLACE_CHOICES if only C has that policy.
static uint8_t choice_of(uint32_t replacement) {
  static const char *const words[] = {SL_REPLACEMENT_POLICIES(WORD)};
  uint8_t choice = 0;
  while (policy_names[choice] && strcmp(policy_names[choice], words[replacement]) != 0)
    choice++;
  return choice;
}

static void place(sl_block_placement *placement, const sl_config *config, sl_arena *arena) {
  (void)arena;
  const sl_cache_config *cache =
      placement->site.role == SL_ROLE_L1_REPLACEMENT ? &config->l1 : &config->l2;
  sl_replacement_pins *pins = (void *)&placement->settings;
  placement->site.shape.parameters[SL_REPLACEMENT_WAYS] =
      (uint32_t)sl_min(cache->ways, SL_REPLACEMENT_MAX_WAYS);
  pins->policy_i = choice_of(cache->replacement);
  if (cache->kind == SL_CACHE_NONE)
    placement->missing = "no cache there; try a kind other than none";
  else if (cache->ways > SL_REPLACEMENT_MAX_WAYS)
    placement->missing = "no replacement block there; try at most 64 ways";
  else if (pins->policy_i == SL_REPLACE_CHOICES)
    placement->missing = "no replacement block there, as only C has its policy; try lru";
}

#define ABSENCE(cache)                                                                             \
  cache ".kind is none, " cache ".ways is above 64, or only C has this " cache ".replacement"

const sl_block_descriptor sl_replacement_descriptor = {
    .module = "replacement_policy",
    // Opt-in, since it would make a run with a plain `--cosim lockstep` take half as long again.
    .roles = {{.name = "replacement.l1", .absence = ABSENCE("l1"), .is_opt_in = true},
              {.name = "replacement.l2", .absence = ABSENCE("l2"), .is_opt_in = true}},
    // A way that never holds a line changes nothing.
    .parameters = {{"WAYS", .min = 1, .max = SL_REPLACEMENT_MAX_WAYS, .larger_serves = true}},
    .size_form = "a count of ways, 1 to 64",
    .built_in_sizes = {"64"},
    .our_sizes = {"16", "1", "4", "22", "64"},
    .users_sizes = {"16", "1", "22"},
    SL_COMBINATIONAL(sl_replacement_pins),
    .create_reference = sl_replacement_policy_create,
    .place = place,
    .contract = &sl_replacement_contract,
    .stimulus = &sl_replacement_stimulus,
};
