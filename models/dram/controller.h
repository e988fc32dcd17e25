// A DRAM controller: it takes requests from its slices and spreads them over its channels.
//
// Data is read or written when a request is taken, so the scheduler's order changes only time.
// Writes are posted. With in-band ECC, check bits lie in the same row as their data, and pass
// through a small cache.
#pragma once

#include "models/blocks/hash/maps/mapper.h"
#include "models/dram/channel.h"
#include "models/dram/memory.h"

// What all controllers share.
typedef struct sl_dram {
  sl_chip *chip;
  sl_dram_rules rules;
  sl_memory memory;
  const sl_dram_log *log; // or NULL
} sl_dram;

// The end of one slice's link.
typedef struct sl_dram_source {
  // The first request's place, once it has been worked out; until then NULL.
  alignas(SL_HOST_LINE_BYTES) sl_dram_channel *channel;
  uint64_t row;
  uint32_t bank;
  uint32_t unanswered; // reads taken; each has a place kept for it in the response queue
  uint16_t columns[2]; // that the first request reads, and writes
  sl_socket socket;
} sl_dram_source;

typedef struct sl_dram_controller {
  alignas(SL_HOST_LINE_BYTES) sl_dram_channel *channels;
  sl_dram_source *sources;
  uint32_t channel_count;
  uint32_t source_count, favoured; // the source that is asked first
  sl_dram *dram;
  sl_mapper map;
  uint64_t *check_tags; // of the cache of check bits, each plus 1; NULL without in-band ECC
  uint64_t read_ps;     // of blocking transport
  sl_dram_counters counters;
  sl_process process;
} sl_dram_controller;

// Makes a socket for each of the slices from `first_slice` up to `end_slice`.
void sl_dram_controller_init(sl_dram_controller *controller, sl_dram *dram, sl_clock *clock,
                             uint32_t number, uint32_t first_slice, uint32_t end_slice);

// The link from a slice, whose way back has DRAM's fixed latency.
sl_link sl_dram_link(const sl_config *config);

// The sectors to read for this request. Without masked writes, or with ECC, a write reads those
// that it has in part, and their partners if L2 fills by pairs.
unsigned sl_dram_sectors_to_read(const sl_config *config, const sl_payload *request);
