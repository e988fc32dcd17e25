// GPGPU-Sim's address map, for configs that were written for it. Its channels are our controllers.
//
// Its IPOLY slice hash has a power of two of values and is then reduced modulo the slice count,
// which loads some slices twice. That is kept here, so that results can be compared. IPOLY-modulo
// is even: it writes the slice count as 2^k times an odd number, and hashes only the 2^k part.
#include "models/blocks/hash/maps/map.h"

// The address with the channel divided out.
static uint64_t within_channel(const sl_config *config, uint64_t address) {
  unsigned shift = config->gpgpusim.channel_shift;
  return (address >> shift) / config->dram.controllers << shift | (address & sl_low_bits(shift));
}

static uint64_t gather(uint64_t value, const sl_number_list *bits) {
  uint64_t gathered = 0;
  for (uint32_t i = 0; i < bits->count; i++)
    gathered |= (value >> bits->values[i] & 1) << i;
  return gathered;
}

uint32_t sl_gpgpusim_doubled_slices(const sl_config *config) {
  if (config->slice_map.kind != SL_MAP_GPGPUSIM || config->gpgpusim.slice_hash != SL_INDEX_IPOLY)
    return 0;
  return (1U << sl_index_bits(config->slices)) - config->slices;
}

unsigned sl_gpgpusim_slice_hash_bits(const sl_config *config) {
  return config->gpgpusim.slice_hash == SL_INDEX_IPOLY_MODULO ? sl_lowest_bit(config->slices)
                                                              : sl_index_bits(config->slices);
}

uint32_t sl_gpgpusim_slice(const void *map, uint64_t address) {
  const sl_config *config = ((const sl_map *)map)->config;
  uint64_t channels = config->dram.controllers, per_channel = config->slices / channels;
  uint64_t stripe = address >> config->gpgpusim.channel_shift, channel = stripe % channels;
  uint64_t within =
      gather(within_channel(config, address), &config->gpgpusim.bank_bits) % per_channel;
  uint64_t high = stripe / (sl_is_power_of_two(channels) ? config->slices : channels);
  uint64_t slice = channel * per_channel + within;
  unsigned bits = sl_gpgpusim_slice_hash_bits(config);
  uint64_t odd = config->slices >> sl_lowest_bit(config->slices);
  if (config->gpgpusim.slice_hash == SL_INDEX_XOR)
    slice = (channel ^ high % channels) * per_channel + within;
  else if (config->gpgpusim.slice_hash == SL_INDEX_IPOLY)
    slice = sl_map_hash(map, high << bits | slice);
  else if (config->gpgpusim.slice_hash == SL_INDEX_IPOLY_MODULO)
    slice = sl_map_hash(map, high << bits | slice / odd) * odd + slice % odd;
  else if (config->gpgpusim.slice_hash == SL_INDEX_RANDOM)
    slice = sl_mix(stripe * per_channel + within);
  return (uint32_t)(slice % config->slices);
}

// The set hash sees the address without the channel, and without the bank bits that pick the slice.
uint32_t sl_gpgpusim_set(const void *map, uint64_t address) {
  const sl_config *config = ((const sl_map *)map)->config;
  const sl_number_list *bank_bits = &config->gpgpusim.bank_bits;
  uint64_t rest = within_channel(config, address);
  unsigned used = sl_index_bits(config->slices / config->dram.controllers);
  for (uint64_t i = sl_min(used, bank_bits->count); i-- > 0;) {
    uint64_t below = sl_low_bits((unsigned)bank_bits->values[i]);
    rest = (rest >> 1 & ~below) | (rest & below);
  }
  return sl_map_hash(map, rest) % config->l2.sets;
}

uint64_t sl_gpgpusim_row(const sl_config *config, uint64_t address) {
  return gather(within_channel(config, address), &config->gpgpusim.row_bits);
}

uint32_t sl_gpgpusim_bank(const void *map, uint64_t address) {
  const sl_config *config = ((const sl_map *)map)->config;
  uint64_t banks = config->dram.banks, groups = config->dram.bank_groups;
  uint64_t bank = gather(within_channel(config, address), &config->gpgpusim.bank_bits);
  unsigned bits = sl_index_bits(banks);
  if (config->gpgpusim.bank_hash == SL_INDEX_XOR)
    bank ^= sl_gpgpusim_row(config, address);
  else if (config->gpgpusim.bank_hash == SL_INDEX_IPOLY)
    bank ^= sl_polynomial_remainder(sl_gpgpusim_row(config, address) << bits,
                                    sl_irreducible_polynomial(bits));
  bank %= banks;
  // The model's bank group is the bank modulo the group count, so the high bits move to the bottom.
  if (config->gpgpusim.groups_from_high_bits && banks % groups == 0)
    bank = bank % (banks / groups) * groups + bank / (banks / groups);
  return (uint32_t)bank * config->dram.channels_per_controller;
}
