#include "models/cache/stamps.h"

#include <stddef.h>

void sl_stamps_renumber(sl_stamps *stamps, uint32_t ways, unsigned mask) {
  for (stamps->newest = 0;;) {
    uint16_t *next = NULL;
    for (uint16_t *stamp = stamps->by_way; stamp < stamps->by_way + ways; stamp++)
      if ((*stamp & mask) > stamps->newest && (!next || (*stamp & mask) < (*next & mask)))
        next = stamp;
    if (!next)
      return;
    *next = (uint16_t)((*next & ~mask) | ++stamps->newest);
  }
}
