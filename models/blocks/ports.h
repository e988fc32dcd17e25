// A block's port list, from which its struct of pins and its table of ports are made.
//
// The list is a macro that calls X(C type, name, bits, traits) for each port but the clock. `bits`
// may depend on `shape`, and `.value_names = ...` may follow. The settings must be neighbours, and
// the optional ports come last.
#pragma once

#include "models/blocks/block.h"

// A port's traits. They are macros, since the Verilator shim tests them with #if.
#define SL_PORT_IN 0
#define SL_PORT_OUT 1
#define SL_PORT_RESET 2      // `rst_ni`, synchronous and active low; only a clocked block has one
#define SL_PORT_SETTING 4    // an input that holds still between resets
#define SL_PORT_READY 8      // back-pressure, which may change within a cycle
#define SL_PORT_HEX 16       // a set, which is printed in hexadecimal
#define SL_PORT_DATA 32      // an output that counts only if the shape carries data
#define SL_PORT_OPTIONAL 64  // an input that a module may leave out; it is then not driven
#define SL_PORT_FED_BACK 128 // an input that follows from the block's earlier steps

enum { SL_MAX_PORTS = 32, SL_PINS_ALIGNMENT = 16, SL_MAX_PINS_BYTES = 136 * SL_PINS_ALIGNMENT };

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none
#define SL_PIN(type, name, ...) type name;
#define SL_DEFINE_PINS(type, LIST)                                                                 \
  typedef struct __attribute__((aligned(SL_PINS_ALIGNMENT))) type {                                \
    LIST(SL_PIN)                                                                                   \
  } type
// NOLINTEND(bugprone-macro-parentheses)

// Room for the pins of any block.
typedef struct __attribute__((aligned(SL_PINS_ALIGNMENT))) sl_any_pins {
  uint8_t bytes[SL_MAX_PINS_BYTES];
} sl_any_pins;

// As sl_port, with traits in place of the direction.
typedef struct sl_block_port {
  const char *name;
  uint32_t offset, bits;
  unsigned traits;
  const char *const *value_names;
} sl_block_port;

typedef struct sl_port_list {
  size_t count;
  sl_block_port at[SL_MAX_PORTS];
} sl_port_list;

// Defines `static sl_port_list list_ports(const sl_block_shape *)`, for a descriptor.
#define SL_PORT_ROW(type, port, width, ...)                                                        \
  list.at[list.count++] =                                                                          \
      (sl_block_port){#port, offsetof(pins, port), width, .traits = __VA_ARGS__};
#define SL_DEFINE_LIST_PORTS(type, LIST)                                                           \
  static sl_port_list list_ports(const sl_block_shape *shape) {                                    \
    typedef type pins;                                                                             \
    _Static_assert(sizeof(pins) <= SL_MAX_PINS_BYTES, "sl_any_pins must hold them");               \
    sl_port_list list = {0};                                                                       \
    (void)shape;                                                                                   \
    LIST(SL_PORT_ROW)                                                                              \
    return list;                                                                                   \
  }

// NOLINTBEGIN(bugprone-macro-parentheses): `port` is declared
#define SL_EACH_PORT(port, list)                                                                   \
  for (const sl_block_port *port = (list).at; port < (list).at + (list).count; port++)
// NOLINTEND(bugprone-macro-parentheses)

// The Verilog module's ports, with any `clk_i`, and with the optional ones that the shape has.
sl_port_list sl_module_ports_of(const sl_block_shape *shape);

// All the ports that a module of this kind and size may leave out.
sl_port_list sl_optional_ports_of(const sl_block_shape *shape);

// Those of the module's ports that have pins: all but the clock, and a pipeline's reset.
sl_port_list sl_ports_of(const sl_block_shape *shape);

// The same in the form that a waveform takes. Returns how many there are.
size_t sl_block_ports(const sl_block_shape *shape, sl_port ports[SL_MAX_PORTS]);

static inline size_t sl_port_bytes(const sl_block_port *port) {
  return sl_divide_up(port->bits, 8);
}

// The bytes of the pins that hold the settings.
typedef struct sl_byte_range {
  size_t offset, size;
} sl_byte_range;

sl_byte_range sl_settings_of(const sl_block_shape *shape);

// Finds the first port of that direction whose value differs between two sets of pins.
bool sl_pins_differ(const sl_block_shape *shape, sl_direction direction, const void *a,
                    const void *b, sl_block_port *found);

// Adds a port's value to the message: in hexadecimal if it is a set or has more than 32 bits.
void sl_append_port_value(sl_error *error, const sl_block_port *port, const void *pins);
