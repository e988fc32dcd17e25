#include "models/blocks/descriptor.h"

#include <string.h>

static const sl_block_port clock_port = {.name = "clk_i", .bits = 1};

static void add(sl_port_list *list, sl_block_port port) {
  assert(list->count < SL_MAX_PORTS);
  list->at[list->count++] = port;
}

sl_port_list sl_optional_ports_of(const sl_block_shape *shape) {
  sl_port_list all = sl_descriptor_of(shape)->list_ports(shape), optional = {0};
  if (sl_descriptor_of(shape)->may_be_pipelined) {
    add(&optional, clock_port);
    add(&optional, (sl_block_port){.name = "rst_ni", .bits = 1, .traits = SL_PORT_RESET});
  }
  SL_EACH_PORT(port, all) {
    if (port->traits & SL_PORT_OPTIONAL)
      add(&optional, *port);
  }
  return optional;
}

// Adds the optional ports that the shape has: those with pins, or those without.
static void add_optional(sl_port_list *ports, const sl_block_shape *shape, bool with_pins) {
  if (!shape->optional_ports)
    return;
  sl_port_list optional = sl_optional_ports_of(shape);
  for (size_t p = 0; p < optional.count; p++)
    if (shape->optional_ports >> p & 1 && with_pins == !!(optional.at[p].traits & SL_PORT_OPTIONAL))
      add(ports, optional.at[p]);
}

sl_port_list sl_ports_of(const sl_block_shape *shape) {
  sl_port_list ports = sl_descriptor_of(shape)->list_ports(shape);
  while (ports.at[ports.count - 1].traits & SL_PORT_OPTIONAL)
    ports.count--;
  add_optional(&ports, shape, true);
  return ports;
}

sl_port_list sl_module_ports_of(const sl_block_shape *shape) {
  sl_port_list ports = sl_ports_of(shape);
  if (sl_is_clocked(shape))
    add(&ports, clock_port);
  add_optional(&ports, shape, false);
  return ports;
}

static sl_direction direction_of(const sl_block_port *port) {
  return port->traits & SL_PORT_OUT ? SL_OUTPUT : SL_INPUT;
}

size_t sl_block_ports(const sl_block_shape *shape, sl_port ports[SL_MAX_PORTS]) {
  sl_port_list list = sl_ports_of(shape);
  SL_EACH_PORT(port, list) {
    *ports++ =
        (sl_port){port->name, direction_of(port), port->offset, port->bits, port->value_names};
  }
  return list.count;
}

sl_byte_range sl_settings_of(const sl_block_shape *shape) {
  sl_port_list ports = sl_ports_of(shape);
  sl_byte_range range = {0};
  SL_EACH_PORT(port, ports) {
    if (!(port->traits & SL_PORT_SETTING))
      continue;
    range.offset = range.size ? range.offset : port->offset;
    range.size = port->offset + sl_port_bytes(port) - range.offset;
  }
  return range;
}

bool sl_pins_differ(const sl_block_shape *shape, sl_direction direction, const void *a,
                    const void *b, sl_block_port *found) {
  sl_port_list ports = sl_ports_of(shape);
  SL_EACH_PORT(port, ports) {
    if (direction_of(port) == direction &&
        (shape->carries_data || !(port->traits & SL_PORT_DATA)) &&
        memcmp((const char *)a + port->offset, (const char *)b + port->offset,
               sl_port_bytes(port)) != 0) {
      *found = *port;
      return true;
    }
  }
  return false;
}

void sl_append_port_value(sl_error *error, const sl_block_port *port, const void *pins) {
  const uint8_t *bytes = (const uint8_t *)pins + port->offset;
  size_t size = sl_port_bytes(port);
  if (port->bits <= 32 && !(port->traits & SL_PORT_HEX)) {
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
