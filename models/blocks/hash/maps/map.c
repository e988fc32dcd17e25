#include "models/blocks/hash/maps/map.h"

#include <string.h>

static unsigned degree_of(uint64_t polynomial) {
  return 63 - (unsigned)__builtin_clzll(polynomial);
}

uint64_t sl_polynomial_remainder(uint64_t value, uint64_t polynomial) {
  while (value && degree_of(value) >= degree_of(polynomial))
    value ^= polynomial << (degree_of(value) - degree_of(polynomial));
  return value;
}

uint64_t sl_irreducible_polynomial(unsigned degree) {
  for (uint64_t candidate = (UINT64_C(1) << degree) | 1;; candidate += 2) {
    uint64_t factor = 2, last = UINT64_C(2) << degree / 2;
    while (factor < last && sl_polynomial_remainder(candidate, factor))
      factor++;
    if (factor == last)
      return candidate;
  }
}

// Makes `bits` hash bits from the address bits at `shift` and above. With the higher bits fixed,
// the result is a permutation of the `bits` lowest, so a run of addresses fills every index once.
static void hash_field(uint64_t *masks, sl_map_kind kind, unsigned shift, unsigned bits) {
  uint64_t polynomial = kind == SL_MAP_IPOLY ? sl_irreducible_polynomial(bits) : 0;
  for (unsigned from = 0; bits && shift + from < 64; from++) {
    uint64_t to = 0;
    if (kind == SL_MAP_IPOLY)
      to = sl_polynomial_remainder(UINT64_C(1) << from, polynomial);
    else if (from < (kind == SL_MAP_XOR ? 2 * bits : bits))
      to = UINT64_C(1) << from % bits;
    for (; to; to &= to - 1)
      masks[sl_lowest_bit(to)] |= UINT64_C(1) << (shift + from);
  }
}

// At GPGPU-Sim's own three sizes the hash reads only so many bits above the index.
void sl_gpgpusim_ipoly_masks(uint64_t masks[SL_HASH_BITS], unsigned bits, unsigned shift) {
  unsigned above = bits == 4 ? 13 : bits == 5 ? 15 : bits == 6 ? 19 : 64;
  hash_field(masks, SL_MAP_IPOLY, shift, bits);
  for (unsigned i = 0; i < bits && shift + bits + above < 64; i++)
    masks[i] &= sl_low_bits(shift + bits + above);
}

// The hash is a permutation of the line number, in three fields. The first picks among the slices
// as far as their count is a power of two; the second covers the rest of that count and the sets;
// the third is left as it is, which keeps the reduction to any count even.
static void build_masks(sl_map *map, sl_map_kind kind, unsigned shift, uint32_t slices,
                        uint32_t sets) {
  unsigned first = sl_lowest_bit(slices),
           second = sl_index_bits((uint64_t)(slices >> first) * sets);
  hash_field(map->masks, kind, shift, first);
  hash_field(map->masks + first, kind, shift + first, second);
  for (unsigned bit = first + second; bit < SL_HASH_BITS; bit++)
    map->masks[bit] = UINT64_C(1) << (shift + bit);
}

static void build(sl_map *map, const sl_map_config *choice, unsigned shift, uint32_t slices,
                  uint32_t sets) {
  if (choice->kind == SL_MAP_MASKS) {
    memcpy(map->masks, choice->masks.values, choice->masks.count * sizeof *map->masks);
    map->divisor = 1;
  } else if (choice->kind < SL_MAP_MASKS) {
    build_masks(map, choice->kind, shift, slices, sets);
  }
}

static void init_l2_slice(sl_map *map, const sl_config *config, unsigned line_shift) {
  map->count = config->slices;
  build(map, &config->slice_map, line_shift, config->slices, config->l2.sets);
  if (config->slice_map.kind == SL_MAP_RTX4090)
    map->native = sl_rtx4090_slice;
  if (config->slice_map.kind == SL_MAP_GPGPUSIM) {
    map->native = sl_gpgpusim_slice;
    sl_gpgpusim_ipoly_masks(map->masks, sl_gpgpusim_slice_hash_bits(config), 0);
  }
}

static void init_l2_set(sl_map *map, const sl_config *config, unsigned line_shift) {
  map->count = config->l2.sets;
  if (config->l2.set_map.kind == SL_MAP_RTX4090) {
    map->native = sl_rtx4090_set;
    sl_rtx4090_set_masks(map->masks);
  } else if (config->slice_map.kind == SL_MAP_GPGPUSIM) {
    map->native = sl_gpgpusim_set;
    if (config->l2.set_map.kind == SL_MAP_IPOLY && sl_is_power_of_two(config->l2.sets))
      sl_gpgpusim_ipoly_masks(map->masks, sl_index_bits(config->l2.sets), line_shift);
    else
      build(map, &config->l2.set_map, line_shift, 1, config->l2.sets);
  } else {
    map->divisor = config->slices;
    build(map, &config->l2.set_map, line_shift, config->slices, config->l2.sets);
  }
}

static void init_dram(sl_map *map, const sl_config *config) {
  const sl_dram_config *dram = &config->dram;
  map->count = dram->channels_per_controller * dram->banks;
  build(map, &dram->map, sl_index_bits(dram->row_bytes), 1, map->count);
  if (dram->map.kind == SL_MAP_RTX4090)
    map->native = sl_rtx4090_bank;
  if (dram->map.kind == SL_MAP_GPGPUSIM)
    map->native = sl_gpgpusim_bank;
}

static void build_tables(sl_map *map) {
  map->reciprocal = sl_reciprocal_of((uint64_t)map->divisor * map->count);
  for (unsigned bit = 0; bit < 64; bit++) {
    uint32_t share = 0, *table = map->by_byte[bit / 8];
    for (unsigned i = 0; i < SL_HASH_BITS; i++)
      share |= (uint32_t)(map->masks[i] >> bit & 1) << i;
    for (unsigned lower = 0, high = 1U << bit % 8; lower < high; lower++)
      table[high + lower] = table[lower] ^ share;
  }
}

void sl_map_init(sl_map *map, const sl_config *config, sl_block_role role) {
  *map = (sl_map){.divisor = 1, .config = config};
  unsigned line_shift = sl_index_bits(config->memory.line_bytes);
  if (role == SL_ROLE_L1_SET) {
    map->count = config->l1.sets;
    build(map, &config->l1.set_map, line_shift, 1, config->l1.sets);
  } else if (role == SL_ROLE_L2_SLICE) {
    init_l2_slice(map, config, line_shift);
  } else if (role == SL_ROLE_L2_SET) {
    init_l2_set(map, config, line_shift);
  } else {
    init_dram(map, config);
  }
  build_tables(map);
}

uint64_t sl_mask_bits_inside_line(const uint64_t *masks, unsigned count, uint64_t line_bytes) {
  uint64_t bits = 0;
  for (unsigned i = 0; i < count; i++)
    bits |= masks[i] & (line_bytes - 1);
  return bits;
}

void sl_warn_of_masks(const sl_config *config, sl_warnings *warnings) {
  const sl_map_config *maps[] = {&config->l1.set_map, &config->slice_map, &config->l2.set_map,
                                 &config->dram.map};
  for (size_t i = 0; i < SL_COUNT(maps); i++) {
    // The DRAM map is given a quotient. Its low bits are constant only if the divisor is 2^k.
    uint32_t divisor = maps[i] == &config->dram.map ? config->dram.controllers : 1;
    uint64_t step =
        sl_is_power_of_two(divisor) ? sl_max(config->memory.line_bytes / divisor, 1) : 1;
    uint64_t bits = sl_mask_bits_inside_line(maps[i]->masks.values, maps[i]->masks.count, step);
    if (maps[i]->kind == SL_MAP_MASKS && bits)
      sl_warn(warnings, SL_WARNING,
              "%s: bit %u lies inside a line of %u bytes; a map places whole lines, so it reads "
              "that bit as 0",
              sl_config_key_at(config, &maps[i]->masks)->key, sl_lowest_bit(bits),
              config->memory.line_bytes);
  }
}

uint64_t sl_dram_map_input(const sl_config *config, uint64_t address) {
  return config->dram.map.kind > SL_MAP_MASKS ? address : address / config->dram.controllers;
}

uint64_t sl_dram_row(const sl_config *config, uint64_t map_input) {
  if (config->dram.map.kind == SL_MAP_RTX4090)
    return sl_rtx4090_row(map_input);
  if (config->dram.map.kind == SL_MAP_GPGPUSIM)
    return sl_gpgpusim_row(config, map_input);
  return map_input >> sl_lowest_bit(config->dram.row_bytes);
}
