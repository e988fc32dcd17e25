// A step of the build: writes sectorlab_dpi_modules.sv, which has three modules for each block,
// with the ports and parameters of its descriptor.
#include "bridges/dpi/part.h"
#include "tlm/util/file.h"

#include <sectorlab/dpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char preamble[] =
    "// Made by sectorlab's build. Compile it after sectorlab_dpi_pkg.sv. For each block:\n"
    "//\n"
    "//   sectorlab_BLOCK_model      the reference model, in the place of a design\n"
    "//   sectorlab_BLOCK_checker    checks a design's contract at each rising edge; or, with\n"
    "//                              LOCKSTEP, that its outputs are the reference model's\n"
    "//   sectorlab_BLOCK_stimulus   drives a design's inputs and its reset with random traffic\n"
    "//\n"
    "// Those with _wide in their names also have the inputs that a design may leave out.\n"
    "/* verilator lint_off DECLFILENAME */\n";

typedef struct module {
  FILE *to;
  sl_block_shape shape; // of the default size
  const sl_block_descriptor *block;
  sl_dpi_job job;
  sl_port_list ports; // with the optional ones only if it is wide
  bool is_wide;
} module;

// NOLINTBEGIN(bugprone-macro-parentheses): `parameter` is declared
#define EACH_PARAMETER(parameter, self)                                                            \
  for (const sl_parameter *parameter = (self)->block->parameters; parameter->name; parameter++)
// NOLINTEND(bugprone-macro-parentheses)

static uint32_t bits_at(const module *self, size_t port, size_t parameter, uint32_t value) {
  sl_block_shape shape = self->shape;
  shape.parameters[parameter] = value;
  return sl_dpi_ports_of(&shape).at[port].bits;
}

typedef struct width {
  char text[80];
} width;

// A width is a constant, or a multiple of one parameter. Anything else stops the build.
static width width_of(const module *self, const sl_block_port *port) {
  size_t index = (size_t)(port - self->ports.at);
  const sl_parameter *cause = NULL;
  uint32_t factor = port->bits;
  EACH_PARAMETER(parameter, self) {
    size_t number = (size_t)(parameter - self->block->parameters);
    if (bits_at(self, index, number, parameter->min) ==
        bits_at(self, index, number, parameter->max))
      continue;
    factor = port->bits / self->shape.parameters[number];
    for (uint32_t value = parameter->min; value <= parameter->max; value++)
      assert(!cause && bits_at(self, index, number, value) == factor * value);
    cause = parameter;
  }
  assert(factor * (cause ? cause->max : 1) <= SECTORLAB_DPI_MAX_BITS);
  width bits;
  if (cause && factor == 1)
    snprintf(bits.text, sizeof bits.text, "%s", cause->name);
  else
    snprintf(bits.text, sizeof bits.text, "%u%s%s", factor, cause ? "*" : "",
             cause ? cause->name : "");
  return bits;
}

static bool drives(const module *self, const sl_block_port *port) {
  return self->job == (port->traits & SL_PORT_OUT ? SL_DPI_MODEL : SL_DPI_STIMULUS);
}

static void write_header(const module *self) {
  FILE *to = self->to;
  bool is_model = self->job == SL_DPI_MODEL, is_stimulus = self->job == SL_DPI_STIMULUS;
  fprintf(to, "\nmodule sectorlab_%s%s_%s\n  import sectorlab_dpi_pkg::*;\n#(", self->block->module,
          self->is_wide ? "_wide" : "",
          is_model      ? "model"
          : is_stimulus ? "stimulus"
                        : "checker");
  EACH_PARAMETER(parameter, self) {
    fprintf(to, "\n    parameter int %s = %u,", parameter->name,
            self->shape.parameters[parameter - self->block->parameters]);
  }
  fputs(self->block->may_be_pipelined ? "\n    parameter int LATENCY = 0," : "", to);
  fputs(is_model      ? ""
        : is_stimulus ? "\n    parameter int SEED = 1,  // +sectorlab_seed=N adds to it"
                      : "\n    parameter bit LOCKSTEP = 0,",
        to);
  fputs("\n    parameter string NAME = \"\"  // for messages; by default the instance's path"
        "\n) (\n    input logic clk_i",
        to);
  SL_EACH_PORT(port, self->ports) {
    fprintf(to, ",\n    %s logic ", drives(self, port) ? "output" : "input");
    width bits = width_of(self, port);
    if (strcmp(bits.text, "1") != 0)
      fprintf(to, "[%s-1:0] ", bits.text);
    fputs(port->name, to);
  }
  fprintf(to, "\n);\n  chandle handle = sectorlab_dpi_start(\n      %s, \"%s\", ",
          is_model      ? "\"model\""
          : is_stimulus ? "\"stimulus\""
                        : "LOCKSTEP ? \"lockstep\" : \"contract\"",
          sl_block_word(self->shape.kind));
  fputs(self->block->parameters->name ? "$sformatf(\"" : "\"", to);
  EACH_PARAMETER(parameter, self) {
    fputs(parameter[1].name ? "%0dx" : "%0d", to);
  }
  fputc('"', to);
  EACH_PARAMETER(parameter, self) {
    fprintf(to, parameter[1].name ? ", %s" : ", %s)", parameter->name);
  }
  fprintf(to, ", %s, NAME == \"\" ? $sformatf(\"%%m\") : NAME\n  );\n\n",
          self->block->may_be_pipelined ? "LATENCY" : "0");
}

static void write_sets(const module *self) {
  SL_EACH_PORT(port, self->ports) {
    if (!drives(self, port))
      fprintf(self->to, "    sectorlab_dpi_set(handle, \"%s\", sectorlab_value_t'(%s));\n",
              port->name, port->name);
  }
}

static void write_gets(const module *self, const char *assignment) {
  SL_EACH_PORT(port, self->ports) {
    if (drives(self, port))
      fprintf(self->to, "    %s %s (%s)'(sectorlab_dpi_value(handle, \"%s\"));\n", port->name,
              assignment, width_of(self, port).text, port->name);
  }
}

static void write_edge(const module *self) {
  fputs("  always @(posedge clk_i) begin\n", self->to);
  write_sets(self);
  fputs("    sectorlab_dpi_step(handle);\n", self->to);
}

static void write_model(const module *self) {
  fputs("  longint edges;  // makes the outputs follow each edge\n\n", self->to);
  write_edge(self);
  fputs("    edges <= edges + 1;\n  end\n\n  always_comb begin\n", self->to);
  write_sets(self);
  fputs("    if (edges >= 0) void'(sectorlab_dpi_evaluate(handle));\n", self->to);
  write_gets(self, "=");
  fputs("  end\n", self->to);
}

static void write_checker(const module *self) {
  write_edge(self);
  fputs("  end\n\n  final begin\n    if (sectorlab_dpi_checked(handle) == 0)\n"
        "      $warning(\"no cycle was checked; see to clk_i and rst_ni\");\n  end\n",
        self->to);
}

static void write_stimulus(const module *self) {
  fputs("  initial begin\n    automatic int seed = 0;\n"
        "    void'($value$plusargs(\"sectorlab_seed=%d\", seed));\n"
        "    sectorlab_dpi_seed(handle, SEED + seed);\n",
        self->to);
  write_gets(self, "=");
  fputs("  end\n\n", self->to);
  write_edge(self);
  write_gets(self, "<=");
  fputs("  end\n", self->to);
}

static void write_module(module self, sl_dpi_job job, void (*write_body)(const module *self)) {
  self.job = job;
  write_header(&self);
  write_body(&self);
  fputs("endmodule\n", self.to);
}

static bool write_block(FILE *to, sl_block_kind kind, sl_error *error) {
  module plain = {.to = to, .shape.kind = kind, .block = sl_descriptors[kind]};
  if (!sl_shape_read_size(&plain.shape, plain.block->users_sizes[0], error))
    return false;
  plain.ports = sl_dpi_ports_of(&plain.shape);
  module wide = plain;
  while (plain.ports.at[plain.ports.count - 1].traits & SL_PORT_OPTIONAL) // they come last
    plain.ports.count--, wide.is_wide = true;
  write_module(plain, SL_DPI_MODEL, write_model);
  write_module(plain, SL_DPI_CONTRACT, write_checker);
  write_module(plain, SL_DPI_STIMULUS, write_stimulus);
  if (wide.is_wide) {
    write_module(wide, SL_DPI_CONTRACT, write_checker);
    write_module(wide, SL_DPI_STIMULUS, write_stimulus);
  }
  return true;
}

int main(int count, char **arguments) {
  char *text = NULL;
  size_t size = 0;
  sl_error error = {SL_SYSTEM, "it needs memory, and the path of the file to write"};
  FILE *to = count == 2 ? open_memstream(&text, &size) : NULL;
  bool ok = to && fputs(preamble, to) >= 0;
  for (sl_block_kind kind = 0; ok && kind < SL_BLOCK_KINDS; kind++)
    ok = write_block(to, kind, &error);
  ok = to && fclose(to) == 0 && ok && sl_file_write(arguments[1], text, size, &error);
  free(text);
  if (!ok)
    fprintf(stderr, "%s: %s\n", arguments[0], error.message);
  return !ok;
}
