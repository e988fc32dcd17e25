// The four address maps: L1 set, L2 slice, L2 set, and DRAM channel and bank.
//
// Most are an XOR matrix with a reduction, which `set_hash` can stand in for. NVIDIA's own
// functions are known only for the RTX 4090; the others are guesses that spread lines evenly.
#pragma once

#include "models/blocks/hash/ports.h"
#include "models/gpu/config/config.h"
#include "tlm/util/warnings.h"

typedef struct sl_map sl_map;

struct sl_map {
  // index = (hash / divisor) mod count, where bit i of the hash is parity(address AND masks[i]).
  uint64_t masks[SL_HASH_BITS];
  uint32_t divisor, count;
  uint64_t reciprocal; // of divisor * count
  // A map that is not of that form has its own function, which is passed the map and may use the
  // masks in its own way.
  uint32_t (*native)(const void *map, uint64_t address);
  const sl_config *config;
  uint32_t by_byte[8][256]; // each address byte's share of the hash
};

// `role` is one of the four hashes. The config is valid, and outlives the map.
void sl_map_init(sl_map *map, const sl_config *config, sl_block_role role);

static inline uint32_t sl_map_hash(const sl_map *map, uint64_t address) {
  uint32_t hash = 0;
  for (unsigned byte = 0; byte < 8; byte++)
    hash ^= map->by_byte[byte][address >> 8 * byte & 0xFF];
  return hash;
}

// 2^64 / period, rounded up, modulo 2^64.
static inline uint64_t sl_reciprocal_of(uint64_t period) {
  assert(period && period < UINT64_C(1) << 31);
  return UINT64_MAX / period + 1;
}

// (hash / divisor) mod count, without a division: the fraction of hash / (divisor * count), times
// count. The fraction is too high by at most 2^-31, less than any step of it.
static inline uint32_t sl_map_reduce(const sl_map *map, uint32_t hash) {
  return (uint32_t)(((hash * map->reciprocal >> 32) + 1) * map->count >> 32);
}

static inline uint32_t sl_map_index(const sl_map *map, uint64_t address) {
  return map->native ? map->native(map, address) : sl_map_reduce(map, sl_map_hash(map, address));
}

// The bits of the masks that are below the line size. A map sees them as 0.
uint64_t sl_mask_bits_inside_line(const uint64_t *masks, unsigned count, uint64_t line_bytes);

// Warns of each map of a valid config whose masks have such a bit.
void sl_warn_of_masks(const sl_config *config, sl_warnings *warnings);

// What the DRAM map is given for a physical address.
uint64_t sl_dram_map_input(const sl_config *config, uint64_t address);

// A number that two addresses in one bank share exactly if they are in one row.
uint64_t sl_dram_row(const sl_config *config, uint64_t map_input);

// The lowest irreducible polynomial over GF(2) of that degree, one bit for each coefficient.
uint64_t sl_irreducible_polynomial(unsigned degree);
uint64_t sl_polynomial_remainder(uint64_t value, uint64_t polynomial);

// Fills zeroed masks with GPGPU-Sim's IPOLY hash of `bits` bits, of the address from `shift` up.
void sl_gpgpusim_ipoly_masks(uint64_t masks[SL_HASH_BITS], unsigned bits, unsigned shift);

// The width of the IPOLY hash within GPGPU-Sim's slice map.
unsigned sl_gpgpusim_slice_hash_bits(const sl_config *config);

// How many slices, from the first, get twice the others' share under GPGPU-Sim's slice hash.
uint32_t sl_gpgpusim_doubled_slices(const sl_config *config);

// Fills in the masks that sl_rtx4090_set uses.
void sl_rtx4090_set_masks(uint64_t masks[SL_HASH_BITS]);

// The functions of rtx4090.c and gpgpusim.c.
uint32_t sl_rtx4090_slice(const void *map, uint64_t address);
uint32_t sl_rtx4090_set(const void *map, uint64_t address);
uint64_t sl_rtx4090_row(uint64_t address);
uint32_t sl_rtx4090_bank(const void *map, uint64_t address);
uint32_t sl_gpgpusim_slice(const void *map, uint64_t address);
uint32_t sl_gpgpusim_set(const void *map, uint64_t address);
uint64_t sl_gpgpusim_row(const sl_config *config, uint64_t address);
uint32_t sl_gpgpusim_bank(const void *map, uint64_t address);
