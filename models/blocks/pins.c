#include "models/blocks/pins.h"

#include <string.h>

static size_t port_bytes(const sl_port *port) {
  return sl_divide_up(port->bits, 8);
}

bool sl_pins_differ(const sl_block_shape *shape, sl_direction direction, const void *a,
                    const void *b, sl_port *port) {
  sl_port ports[SL_MAX_PORTS];
  size_t count = sl_block_ports(shape, ports);
  bool no_data = shape->kind == SL_MERGE_BUFFER && !shape->carries_data;
  for (size_t p = 0; p < count; p++) {
    uint32_t offset = ports[p].offset;
    if (ports[p].direction != direction ||
        (no_data && offset == offsetof(sl_merge_pins, out_data_o)))
      continue;
    if (memcmp((const char *)a + offset, (const char *)b + offset, port_bytes(&ports[p])) != 0) {
      *port = ports[p];
      return true;
    }
  }
  return false;
}

void sl_append_port_value(sl_error *error, const sl_port *port, const void *pins) {
  const uint8_t *bytes = (const uint8_t *)pins + port->offset;
  size_t size = port_bytes(port);
  if (port->bits <= 32 && !strstr(port->name, "mask") && !strstr(port->name, "request")) {
    uint32_t value = 0;
    memcpy(&value, bytes, size);
    sl_error_append(error, "%u", value);
    return;
  }
  while (size > 1 && !bytes[size - 1])
    size--;
  sl_error_append(error, "0x%x", bytes[--size]);
  while (size)
    sl_error_append(error, "%02x", bytes[--size]);
}
