// What a GPU offers to components from outside the model, which sit on its links.
#pragma once

#include "models/gpu/chip.h"
#include "models/gpu/gpu.h"

// The links, from the SM down, by their targets.
typedef enum sl_link_kind {
  SL_LINK_L1,
  SL_LINK_MERGE,
  SL_LINK_CROSSBAR,
  SL_LINK_L2,
  SL_LINK_DRAM,
  SL_LINK_KINDS,
} sl_link_kind;

typedef struct sl_link_site {
  sl_chip *chip;
  sl_link_kind kind;
  uint32_t number; // of the SM or the slice
  sl_socket *initiator, *target;
  sl_link link;
} sl_link_site;

// A GPU that has these carries data.
typedef struct sl_outside {
  void *context;
  bool splices_l2; // some link of the kind SL_LINK_L2
  // Offers each link as the GPU is built. True if it has bound both sockets itself.
  bool (*splice)(void *context, const sl_link_site *site);
  // Has the components on one side of L2 write back and forget what they hold.
  bool (*flush)(void *context, bool below_l2, sl_error *error);
} sl_outside;

// After any of these has failed, the GPU can only be destroyed.

// Runs until nothing is under way.
bool sl_gpu_drain(sl_gpu *gpu, sl_error *error);

// Runs to the end of the first instant in which a process sets `*done`.
bool sl_gpu_wait(sl_gpu *gpu, const bool *done, sl_error *error);

// Empties the TLBs, L2 and the outside components, when nothing is under way.
bool sl_gpu_flush(sl_gpu *gpu, sl_error *error);

// Whether nothing is under way and no merge buffer holds a store.
bool sl_gpu_is_still(const sl_gpu *gpu);

// These see a line by its virtual address, while the GPU is still, and disturb nothing. Peeking
// gives L2's view; it is false if an L1 has newer bytes. Poking changes every copy.
bool sl_gpu_peek(sl_gpu *gpu, uint64_t address, uint8_t bytes[SL_MAX_LINE_BYTES]);
bool sl_gpu_poke(sl_gpu *gpu, uint64_t address, const sl_line_data *data, sl_byte_mask mask,
                 sl_error *error);

// Those since the last kernel's start: of one instance such as "sm3.l1", or of all if it is NULL.
void sl_gpu_counters(const sl_gpu *gpu, const char *instance, sl_counters *counters);
