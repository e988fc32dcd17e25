// Reads the ports from the header that Verilator writes for a module.
#include "bridges/verilator/compile.h"
#include "bridges/verilator/sources.h"

#include <stdlib.h>
#include <string.h>

typedef struct declaration {
  char name[128];
  const char *direction;
  unsigned long bits;
} declaration;

static const char *const INPUT = "input", *const OUTPUT = "output", *const INOUT = "inout";

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// Reads the next line like `VL_IN8(&name,7,0);` and returns where to go on, or NULL at the end.
static const char *next_declaration(const char *text, declaration *port) {
  while ((text = strstr(text, " VL_"))) {
    text += strlen(" VL_");
    port->direction = starts_with(text, "INOUT") ? INOUT
                      : starts_with(text, "IN")  ? INPUT
                      : starts_with(text, "OUT") ? OUTPUT
                                                 : NULL;
    text += strcspn(text, "(\n");
    if (!port->direction || !starts_with(text, "(&"))
      continue;
    text += strlen("(&");
    size_t length = strcspn(text, ",\n"), kept = sl_min(length, sizeof port->name - 1);
    if (text[length] != ',')
      continue;
    memcpy(port->name, text, kept);
    port->name[kept] = '\0';
    char *end;
    long high = strtol(text + length + 1, &end, 10);
    long low = *end == ',' ? strtol(end + 1, &end, 10) : 0;
    port->bits = (unsigned long)labs(high - low) + 1;
    return end;
  }
  return NULL;
}

static const char *plural(unsigned long count) {
  return count == 1 ? "" : "s";
}

// Appends a line to the error, unless the module has the port as it should be.
static bool has_port(const char *header, const sl_block_port *wanted, sl_error *error) {
  const char *direction = wanted->traits & SL_PORT_OUT ? OUTPUT : INPUT;
  declaration port;
  do
    header = next_declaration(header, &port);
  while (header && strcmp(port.name, wanted->name) != 0);
  if (header && port.direction == direction && port.bits == wanted->bits)
    return true;

  sl_error_append(error, "\n  %s must be an %s of %u bit%s, but is ", wanted->name, direction,
                  wanted->bits, plural(wanted->bits));
  if (header)
    sl_error_append(error, "an %s of %lu bit%s", port.direction, port.bits, plural(port.bits));
  else
    sl_error_append(error, "missing");
  return false;
}

// The optional ports that the header names, as in sl_block_shape.
static uint8_t optional_ports_in(const char *header, const sl_block_shape *shape) {
  sl_port_list optional = sl_optional_ports_of(shape);
  unsigned found = 0;
  declaration port;
  while ((header = next_declaration(header, &port)))
    for (size_t p = 0; p < optional.count; p++)
      found |= (unsigned)(port.direction != OUTPUT && !strcmp(port.name, optional.at[p].name)) << p;
  // A pipeline's reset needs its clock, which is the first.
  return (uint8_t)(found | (found && sl_descriptor_of(shape)->may_be_pipelined));
}

// shim/latency.vlt keeps each parameter LATENCY in the model, as a member such as
// `static constexpr IData/*31:0*/ top__DOT__LATENCY = 2U;`. This finds the value of the top
// module's, whose name has the module's in front if that is inlined. NULL if there is none.
static const char *latency_in(const char *members, bool is_inlined) {
  static const char name[] = "LATENCY = ", level[] = "__DOT__";
  for (const char *at = members; (at = strstr(at, name)); at++) {
    const char *start = at;
    while (start[-1] != ' ')
      start--;
    if (is_inlined ? strstr(start, level) == at - strlen(level) : start == at)
      return at + strlen(name);
  }
  return NULL;
}

// A top module with a `verilator public` signal is a class of its own. The model's header points to
// it with `Vmodule_top* const top;`, as it does to a public package, which has no clock.
static const char *public_latency_in(sl_arena *arena, const char *folder, const char *header) {
  static const char prefix[] = " " SL_MODEL_CLASS "_";
  while ((header = strstr(header, prefix))) {
    header += strlen(prefix);
    int length = (int)sl_name_length(header);
    if (!starts_with(header + length, sl_arena_format(arena, "* const %.*s;", length, header)))
      continue;
    const char *members = sl_product_read(
        arena, folder, sl_arena_format(arena, SL_MODEL_CLASS "_%.*s.h", length, header),
        &(sl_error){0});
    if (members && strstr(members, "clk_i"))
      return latency_in(members, false);
  }
  return NULL;
}

bool sl_ports_fit(sl_arena *arena, const char *folder, sl_block_shape *shape, sl_error *error) {
  const char *header = sl_product_read(arena, folder, SL_MODEL_CLASS ".h", error);
  if (!header)
    return false;
  shape->optional_ports = optional_ports_in(header, shape);
  shape->latency_cycles = 0;
  if (!shape->optional_ports || !sl_descriptor_of(shape)->may_be_pipelined)
    return true;
  const char *members = sl_product_read(arena, folder, SL_MODEL_CLASS "___024root.h", error);
  if (!members)
    return false;
  const char *text = latency_in(members, true);
  text = text ? text : public_latency_in(arena, folder, header);
  char *end = NULL;
  unsigned long long cycles = text ? strtoull(text, &end, 0) : 1;
  if (text && (*end != 'U' || cycles > SL_MAX_LATENCY_CYCLES))
    return sl_fail(error, SL_BAD_INPUT,
                   "the parameter LATENCY of a %s must be a whole number of cycles, 0 to %d",
                   sl_block_kind_name(shape->kind), SL_MAX_LATENCY_CYCLES);
  shape->latency_cycles = (uint8_t)cycles;
  return true;
}

bool sl_ports_check(const char *header, const sl_block_shape *shape, const char *file,
                    sl_error *error) {
  sl_block_shape fitted = *shape;
  fitted.optional_ports = optional_ports_in(header, shape);
  sl_port_list ports = sl_module_ports_of(&fitted);
  sl_error found;
  sl_error_set_at(&found, file, 0,
                  "the ports are not those of a %s:", sl_block_kind_name(shape->kind));
  bool right = true;
  for (size_t p = 0; p < ports.count; p++)
    right = has_port(header, &ports.at[p], &found) && right;

  declaration port;
  while ((header = next_declaration(header, &port))) {
    bool known = port.direction == OUTPUT;
    for (size_t p = 0; p < ports.count; p++)
      known = known || strcmp(port.name, ports.at[p].name) == 0;
    if (!known)
      sl_error_append(&found, "\n  %s is an %s that nothing drives", port.name, port.direction);
    right = right && known;
  }
  if (!right)
    *error = found;
  return right;
}
