// Reads the ports from the header that Verilator writes for a module.
#include "bridges/verilator/compile.h"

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

bool sl_ports_check(const char *header, const sl_block_shape *shape, const char *file,
                    sl_error *error) {
  sl_port_list ports = sl_module_ports_of(shape);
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
