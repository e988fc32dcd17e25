#include "models/blocks/descriptor.h"
#include "models/blocks/arbiter/ports.h"
#include "models/gpu/config/config.h"

static const char *const policy_names[] = {"round-robin", "fixed-priority", "oldest-first", NULL};

SL_DEFINE_LIST_PORTS(sl_arbiter_wide_pins, SL_ARBITER_WIDE_PORTS)

static size_t wide_pins_size(const sl_block_shape *shape) {
  size_t bytes = offsetof(sl_arbiter_wide_pins, request_address_i);
  if (shape->optional_ports & SL_ARBITER_HAS_ADDRESSES)
    bytes += shape->parameters[SL_ARBITER_REQUESTERS] * sizeof(uint64_t);
  return sl_divide_up(bytes, SL_PINS_ALIGNMENT) * SL_PINS_ALIGNMENT;
}

static void place(sl_block_placement *placement, const sl_config *config, sl_arena *arena) {
  (void)arena;
  placement->site.shape.parameters[SL_ARBITER_REQUESTERS] = config->sm.count;
  sl_arbiter_pins *pins = (void *)&placement->settings;
  pins->policy_i = (uint8_t)config->arbiter.policy;
  pins->busy_cycles_i = (uint8_t)config->arbiter.busy_cycles;
  pins->conflict_window_cycles_i = (uint8_t)config->arbiter.conflict_window_cycles;
  pins->conflict_cycles_i = (uint8_t)config->arbiter.conflict_cycles;
  pins->retry_cycles_i = (uint8_t)config->arbiter.retry_cycles;
}

const sl_block_descriptor sl_arbiter_descriptor = {
    .module = "bank_arbiter",
    .roles = {{.name = "arbiter", .absence = "--mode fast has no arbiters"}},
    // Requesters that never ask change nothing.
    .parameters = {{"REQUESTERS", .min = 1, .max = SL_ARBITER_MAX_REQUESTERS,
                    .larger_serves = true}},
    .size_form = "a count of requesters, 1 to 256",
    .built_in_sizes = {"64", "256"},
    .our_sizes = {"30", "1", "2", "64", "65", "256"},
    .users_sizes = {"30", "1", "144"},
    SL_CLOCKED(sl_arbiter_pins),
    .wide_pins_size = wide_pins_size,
    .create_reference = sl_bank_arbiter_create,
    .place = place,
    .contract = &sl_arbiter_contract,
    .stimulus = &sl_arbiter_stimulus,
};
