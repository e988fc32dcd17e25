#include "bridges/yosys/harness.h"

#include "bridges/verilator/sources.h"

static const char *with_item(sl_arena *arena, const char *list, const char *item) {
  return sl_arena_format(arena, "%s%s%s", list, *list ? ", " : "", item);
}

static const char *constant(sl_arena *arena, const sl_block_port *port, const sl_any_pins *pins) {
  const uint8_t *bytes = pins->bytes + port->offset;
  const char *text = sl_arena_format(arena, "%u'h", port->bits);
  for (size_t left = sl_port_bytes(port); left--;)
    text = sl_arena_format(arena, "%s%02x", text, bytes[left]);
  return text;
}

static const char *parameter_list(sl_arena *arena, const sl_block_shape *shape,
                                  const char *const *parameters) {
  const char *list = "";
  const sl_parameter *own = sl_descriptor_of(shape)->parameters;
  for (size_t i = 0; own[i].name; i++)
    list = with_item(arena, list,
                     sl_arena_format(arena, ".%s(%u)", own[i].name, shape->parameters[i]));
  for (; parameters && *parameters; parameters++) {
    const char *pair = *parameters;
    size_t length = sl_name_length(pair);
    list = with_item(arena, list,
                     sl_arena_format(arena, ".%.*s(%s)", (int)length, pair, pair + length + 1));
  }
  return *list ? sl_arena_format(arena, "#(%s)", list) : "";
}

const char *sl_harness_text(sl_arena *arena, const sl_harness *harness, const char *top,
                            const char *const *parameters, sl_error *error) {
  if (!*top || top[sl_name_length(top)]) {
    sl_error_set(error, SL_BAD_INPUT, "'%s' is not the name of a Verilog module", top);
    return NULL;
  }
  if (!sl_check_parameters(parameters, error))
    return NULL;

  sl_port_list ports = sl_module_ports_of(&harness->shape);
  const char *declarations = "", *ties = "", *connections = "";
  SL_EACH_PORT(port, ports) {
    const char *wire = sl_arena_format(arena, "wire [%u:0] %s", port->bits - 1, port->name);
    const char *direction = port->traits & SL_PORT_OUT ? "output" : "input";
    if (harness->ties_settings && port->traits & SL_PORT_SETTING)
      ties = sl_arena_format(arena, "%s  %s = %s;\n", ties, wire,
                             constant(arena, port, &harness->pins));
    else
      declarations =
          with_item(arena, declarations, sl_arena_format(arena, "%s %s", direction, wire));
    connections =
        with_item(arena, connections, sl_arena_format(arena, ".%s(%s)", port->name, port->name));
  }
  return sl_arena_format(
      arena, "module " SL_HARNESS_MODULE " (%s);\n%s  \\%s %s block (%s);\nendmodule\n",
      declarations, ties, top, parameter_list(arena, &harness->shape, parameters), connections);
}
