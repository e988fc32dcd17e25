// A monitor is a block that passes its calls on to another, and watches the pins.
#pragma once

#include "models/blocks/descriptor.h"

// The start of every monitor's own struct.
typedef struct sl_monitor {
  sl_block block;
  sl_block *inner;
  sl_block_site site;
} sl_monitor;

// Allocates a zeroed struct of `size` bytes. Like every function that makes a monitor, this takes
// over `inner` even if it returns NULL, as it does if `inner` is NULL or there is no memory.
void *sl_monitor_create(size_t size, const sl_block_ops *ops, const sl_block_site *site,
                        sl_block *inner);
void sl_monitor_destroy(sl_block *block);
