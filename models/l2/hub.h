// In an L2 of two halves, a hub stands in front of each slice. It passes requests for the slice's
// own lines on, and serves those for far lines from the slice's copies or over the fabric.
//
// Even slices are one half, and odd ones the other. Slices 2n and 2n + 1 are partners: each
// keeps the copies of the other's lines, so the fabric is one link each way between their hubs. Its
// queues have a place for every entry, so only a lack of entries holds a request up. A hub changes
// its slice's tags and its partner's, so hubs run by priority, after the slices.
#pragma once

#include "models/cache/cache_stage.h"
#include "models/l2/copies.h"

typedef struct sl_hub {
  alignas(SL_HOST_LINE_BYTES) sl_socket above;
  sl_socket below, to_partner, from_partner;
  struct sl_hub *partner;
  sl_cache_stage *slice;
  uint64_t request_free_tick, response_free_tick; // of the fabric, away from this hub
  uint32_t hit_cycles;                            // as long as the way to the slice and back
  uint64_t round_trip_ps;                         // of the fabric, for blocking transport
  bool favours_partner;                           // for the next place in the slice's queue
  sl_transfer_times transfer;
  sl_process process;
  sl_copies copies;
} sl_hub;

// Makes `hubs[number]`, for a slice that is made already.
void sl_hub_init(sl_hub *hubs, uint32_t number, sl_chip *chip, sl_cache_stage *slice,
                 uint32_t hit_cycles);

sl_link sl_fabric_link(const sl_config *config);
