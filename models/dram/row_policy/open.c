// Open rows: a row stays open until another is needed, or its bank is refreshed.
#include "models/dram/channel.h"

bool sl_open_rows(const sl_dram_channel *channel, uint32_t bank) {
  (void)channel, (void)bank;
  return false;
}
