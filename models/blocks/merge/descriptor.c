#include "models/blocks/descriptor.h"
#include "models/blocks/merge/ports.h"
#include "models/gpu/config/config.h"

SL_DEFINE_LIST_PORTS(sl_merge_pins, SL_MERGE_PORTS)

static void place(sl_block_placement *placement, const sl_config *config, sl_arena *arena) {
  (void)arena;
  const sl_merge_config *merge = &config->merge;
  uint32_t *parameters = placement->site.shape.parameters;
  parameters[SL_MERGE_ENTRIES] = (uint32_t)sl_max(merge->entries, 1);
  parameters[SL_MERGE_ENTRY_BYTES] =
      (uint32_t)sl_min(merge->entry_bytes, config->memory.line_bytes);
  placement->missing = merge->entries ? NULL : "no merge buffer; try --set merge.entries=32";
  sl_merge_pins *pins = (void *)&placement->settings;
  pins->max_stores_i = (uint8_t)merge->max_stores;
  pins->max_age_cycles_i = (uint16_t)merge->max_age_cycles;
  pins->pause_cycles_i = (uint16_t)merge->pause_cycles;
}

const sl_block_descriptor sl_merge_descriptor = {
    .module = "merge_buffer",
    .roles = {{.name = "merge", .absence = "merge.entries is 0"}},
    .parameters = {{"ENTRIES", .min = 1, .max = SL_MERGE_MAX_ENTRIES},
                   {"ENTRY_BYTES", .min = 32, .max = 128, .is_power_of_two = true}},
    .size_form = "like 32x128: 1 to 64 entries of 32, 64 or 128 bytes",
    .built_in_sizes = {"16x128"},
    .our_sizes = {"16x128"},
    .users_sizes = {"16x128", "3x32", "1x64"},
    SL_CLOCKED(sl_merge_pins),
    .create_reference = sl_merge_buffer_create,
    .place = place,
    .contract = &sl_merge_contract,
    .stimulus = &sl_merge_stimulus,
};
