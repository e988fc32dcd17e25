#include "bridges/yosys/harness.h"

#include "models/blocks/stimulus.h"

#include <ctype.h>

bool sl_port_is_setting(sl_block_kind kind, const sl_port *port) {
  sl_byte_range settings = sl_settings_of(kind);
  return port->offset >= settings.first && port->offset < settings.end;
}

static size_t name_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$')
    length++;
  return length;
}

static const char *with_item(sl_arena *arena, const char *list, const char *item) {
  return sl_arena_format(arena, "%s%s%s", list, *list ? ", " : "", item);
}

static const char *constant(sl_arena *arena, const sl_port *port, const sl_any_pins *pins) {
  const uint8_t *bytes = (const uint8_t *)pins + port->offset;
  const char *text = sl_arena_format(arena, "%u'h", port->bits);
  for (size_t left = sl_divide_up(port->bits, 8); left--;)
    text = sl_arena_format(arena, "%s%02x", text, bytes[left]);
  return text;
}

static const char *parameter_list(sl_arena *arena, const sl_block_shape *shape,
                                  const char *const *parameters, sl_error *error) {
  const char *list = "";
  if (shape->kind == SL_MERGE_BUFFER)
    list = sl_arena_format(arena, ".ENTRIES(%u), .ENTRY_BYTES(%u)", shape->entries,
                           shape->entry_bytes);
  if (shape->kind == SL_BANK_ARBITER)
    list = sl_arena_format(arena, ".REQUESTERS(%u)", shape->requesters);
  for (; parameters && *parameters; parameters++) {
    const char *pair = *parameters;
    size_t length = name_length(pair);
    if (!length || pair[length] != '=' || !pair[length + 1]) {
      sl_error_set(error, SL_BAD_INPUT, "the Verilog parameter '%s' is not of the form NAME=VALUE",
                   pair);
      return NULL;
    }
    list = with_item(arena, list,
                     sl_arena_format(arena, ".%.*s(%s)", (int)length, pair, pair + length + 1));
  }
  return *list ? sl_arena_format(arena, "#(%s)", list) : "";
}

const char *sl_harness_text(sl_arena *arena, const sl_harness *harness, const char *top,
                            const char *const *parameters, sl_error *error) {
  if (!*top || top[name_length(top)]) {
    sl_error_set(error, SL_BAD_INPUT, "'%s' is not the name of a Verilog module", top);
    return NULL;
  }
  const char *overrides = parameter_list(arena, &harness->shape, parameters, error);
  if (!overrides)
    return NULL;

  sl_port ports[SL_MAX_PORTS + 1];
  size_t count = sl_block_ports(&harness->shape, ports);
  if (harness->shape.kind != SL_SET_HASH)
    ports[count++] = (sl_port){.name = "clk_i", .direction = SL_INPUT, .bits = 1};
  const char *declarations = "", *ties = "", *connections = "";
  for (const sl_port *port = ports; port < ports + count; port++) {
    const char *wire = sl_arena_format(arena, "wire [%u:0] %s", port->bits - 1, port->name);
    const char *direction = port->direction == SL_INPUT ? "input" : "output";
    if (harness->ties_settings && sl_port_is_setting(harness->shape.kind, port))
      ties = sl_arena_format(arena, "%s  %s = %s;\n", ties, wire,
                             constant(arena, port, &harness->pins));
    else
      declarations =
          with_item(arena, declarations, sl_arena_format(arena, "%s %s", direction, wire));
    connections =
        with_item(arena, connections, sl_arena_format(arena, ".%s(%s)", port->name, port->name));
  }
  return sl_arena_format(arena,
                         "module " SL_HARNESS_MODULE " (%s);\n%s  \\%s %s block (%s);\nendmodule\n",
                         declarations, ties, top, overrides, connections);
}
