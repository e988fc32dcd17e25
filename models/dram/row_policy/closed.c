// Closed rows: a row closes as soon as no request may be served from it.
#include "models/dram/channel.h"

bool sl_closed_rows(const sl_dram_channel *channel, uint32_t bank) {
  return !((channel->hit_banks[0] | channel->hit_banks[1]) >> bank & 1);
}
