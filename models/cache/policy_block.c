#include "models/cache/policy_block.h"

#include "models/blocks/descriptor.h"
#include "models/blocks/replacement/ports.h"

// The block has no state of its own, so a cache can have two of it. One finds the victims and the
// other takes all other events: a miss has both in one cycle, and a waveform then shows both.
struct sl_policy_block {
  sl_sim *sim;
  sl_block *updater, *victim_finder;
  sl_replacement_pins pins;
};

// What the adapter keeps for each set, at an address that need not be aligned.
typedef struct __attribute__((packed)) set_state {
  uint64_t valid;
  sl_replacement_state state;
} set_state;

static struct sl_policy_block *block_of(sl_tags *tags) {
  return ((sl_cache *)(void *)((char *)tags - offsetof(sl_cache, tags)))->policy_block;
}

// Puts the set on the pins. The lines `left_out` count as neither evictable nor dirty.
static void show_set(sl_replacement_pins *pins, const sl_tags *tags, uint32_t set,
                     uint64_t left_out) {
  const set_state *kept = sl_tags_policy_state(tags, set);
  uint64_t evictable = 0, dirty = 0;
  for (uint64_t left = kept->valid & ~left_out; left; left &= left - 1) {
    unsigned way = sl_lowest_bit(left);
    const sl_line *line = sl_tags_way(tags, set, way);
    evictable |= (uint64_t)!line->pending << way;
    dirty |= (uint64_t)(line->dirty != 0) << way;
  }
  pins->valid_i = kept->valid;
  pins->evictable_i = evictable;
  pins->dirty_i = dirty;
  pins->random_way_i = (uint8_t)(sl_mix(tags->random) % sl_tags_ways_in(tags, set));
  memcpy(pins->state_i, (const char *)kept + offsetof(set_state, state), sizeof pins->state_i);
}

// False once the run has failed. The cache still ends its cycle, so the valid ways are kept true.
static bool ask(struct sl_policy_block *self, sl_block *block, sl_tags *tags, uint32_t set) {
  set_state *kept = sl_tags_policy_state(tags, set);
  kept->valid = sl_replacement_valid_after(&self->pins);
  if (!sl_sim_evaluate(self->sim, block, &self->pins))
    return false;
  memcpy((char *)kept + offsetof(set_state, state), self->pins.state_o, sizeof kept->state);
  return true;
}

// Whether the block has named one of these ways. If not, the run ends.
static bool names_one_of(struct sl_policy_block *self, uint64_t ways) {
  unsigned way = self->pins.victim_o;
  if (way < SL_REPLACEMENT_MAX_WAYS && ways >> way & 1)
    return true;
  sl_error_set(&self->sim->error, SL_CHECK_FAILED,
               "a replacement policy chose way %u, which it could not", way);
  return false;
}

static uint32_t update(sl_tags *tags, uint32_t set, uint32_t way, sl_way_event event) {
  static const uint8_t events[] = {[SL_WAY_INSERTED] = SL_EVENT_INSERT,
                                   [SL_WAY_READ_HIT] = SL_EVENT_READ_HIT,
                                   [SL_WAY_USED] = SL_EVENT_USE,
                                   [SL_WAY_CLEANED] = SL_EVENT_CLEAN,
                                   [SL_WAY_REMOVED] = SL_EVENT_REMOVE};
  struct sl_policy_block *self = block_of(tags);
  sl_replacement_pins *pins = &self->pins;
  bool comes_or_goes = event == SL_WAY_INSERTED || event == SL_WAY_REMOVED;
  show_set(pins, tags, set, (uint64_t)comes_or_goes << way);
  pins->event_i = events[event];
  pins->way_i = (uint8_t)way;
  bool cleans = ask(self, self->updater, tags, set) && event == SL_WAY_INSERTED && pins->clean_o;
  return cleans && names_one_of(self, pins->evictable_i & pins->dirty_i) ? pins->victim_o
                                                                         : SL_NO_WAY;
}

static uint32_t victim(sl_tags *tags, uint32_t set) {
  struct sl_policy_block *self = block_of(tags);
  sl_replacement_pins *pins = &self->pins;
  show_set(pins, tags, set, 0);
  if (!pins->evictable_i)
    return SL_NO_WAY;
  tags->random = sl_mix(tags->random);
  pins->event_i = SL_EVENT_EVICT;
  pins->way_i = 0;
  return ask(self, self->victim_finder, tags, set) && names_one_of(self, pins->evictable_i)
             ? pins->victim_o
             : sl_lowest_bit(pins->evictable_i);
}

static sl_block *make(const sl_cache *cache, sl_chip *chip, sl_block_site site, unsigned number,
                      const char *job) {
  site.name = sl_chip_path(chip, cache->role->unit, number,
                           sl_arena_format(&chip->sim.arena, "%s_%s", cache->role->name, job));
  return sl_chip_custom_block(chip, &site);
}

void sl_policy_block_init(sl_cache *cache, sl_chip *chip, const sl_clock *clock, unsigned number) {
  static const sl_replacement_policy policy = {sizeof(set_state), 0, update, victim};
  sl_block_placement placement;
  if (!chip->factory || sl_chip_failed(chip) ||
      !sl_block_place(&placement, cache->role->replacement, &chip->config, &chip->sim.arena,
                      &chip->sim.error) ||
      placement.missing)
    return;
  placement.site.clock = clock;
  sl_block *updater = make(cache, chip, placement.site, number, "replacement");
  sl_block *victim_finder = updater ? make(cache, chip, placement.site, number, "victim") : NULL;
  struct sl_policy_block *self = victim_finder ? sl_chip_alloc(chip, 1, sizeof *self) : NULL;
  if (!self)
    return;
  *self = (struct sl_policy_block){clock->sim, updater, .victim_finder = victim_finder};
  memcpy(&self->pins, &placement.settings, sizeof self->pins);
  cache->policy_block = self;
  cache->policy = &policy;
}
