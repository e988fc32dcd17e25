#include "bridges/testbench/monitor.h"

#include <stdlib.h>

void *sl_monitor_create(size_t size, const sl_block_ops *ops, const sl_block_site *site,
                        sl_block *inner) {
  sl_monitor *monitor = inner ? calloc(1, size) : NULL;
  if (monitor)
    *monitor = (sl_monitor){{ops}, inner, *site};
  else
    sl_block_destroy(inner);
  return monitor;
}

void sl_monitor_destroy(sl_block *block) {
  sl_block_destroy(((sl_monitor *)block)->inner);
  free(block);
}
