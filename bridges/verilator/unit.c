// Rewrites the C++ that Verilator has made, so that we choose each power-on value and each X.
#include "bridges/verilator/compile.h"
#include "bridges/verilator/sources.h"
#include "tlm/util/file.h"
#include "tlm/util/folder.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define LEVEL "__DOT__" // between the levels of a name in Verilator's code

typedef struct unit {
  sl_arena *arena;
  FILE *to;
  const char *folder, *warnings;
  const char *members; // the class's header, while its power-on values are being set; or NULL
  unsigned sites;      // of unknown values so far
  bool reads_files;
} unit;

static void write_string(FILE *to, const char *text) {
  fputc('"', to);
  for (; *text; text++)
    fprintf(to, isalnum((unsigned char)*text) ? "%c" : "\\%03o", (unsigned char)*text);
  fputc('"', to);
}

static void write_list(FILE *to, const char *name, sl_words words) {
  fprintf(to, "static const char *const %s[] = {", name);
  for (size_t i = 0; i < words.count; i++) {
    write_string(to, words.items[i]);
    fputs(", ", to);
  }
  fputs("nullptr};\n", to);
}

// Turns top__DOT__lane__BRA__2__KET____DOT__q into lane[2].q.
static const char *verilog_name(sl_arena *arena, const char *name) {
  static const char *const codes[][2] = {
      {LEVEL, "."}, {"__BRA__", "["}, {"__KET__", "]"}, {"__PVT__", ""}, {"__05F", "_"}};
  const char *below_top = strstr(name, LEVEL);
  if (below_top && strncmp(name, "__PVT__", strlen("__PVT__")) != 0)
    name = below_top + strlen(LEVEL);
  for (size_t i = 0; i < SL_COUNT(codes); i++)
    for (const char *code; (code = strstr(name, codes[i][0]));)
      name = sl_arena_format(arena, "%.*s%s%s", (int)(code - name), name, codes[i][1],
                             code + strlen(codes[i][0]));
  const char *own = strstr(name, "__V") ? strstr(name, "__") : NULL; // a function's variable
  return own && own != name ? sl_arena_format(arena, "%.*s", (int)(own - name), name) : name;
}

// The first variable of the model that a line of C++ names; empty if there is none.
static const char *member_in(sl_arena *arena, const char *line) {
  const char *at = strstr(line, "vlSelf");
  at = at ? at + strcspn(at, ">.") : "";
  at += *at != '\0';
  return sl_arena_format(arena, "%.*s", (int)strspn(at, NAME_LETTERS), at);
}

// What to tell the user if the value that a line of C++ makes up turns out to matter.
static const char *cause_of(const unit *self, const char *line) {
  const char *member = member_in(self->arena, line);
  if (!*member || strstr(line, "__Vxrand") || strstr(line, "_ASSIGN_"))
    return "an X reaches it, from an 'x in the source or an index that is out of range";
  const char *name = verilog_name(self->arena, member);
  const char *leaf = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
  const char *undriven =
      strstr(self->warnings, sl_arena_format(self->arena, "not driven: '%s'", leaf));
  if (!undriven)
    return sl_arena_format(
        self->arena, "it depends on the power-on state of %s, which nothing has reset or driven",
        name);
  const char *bits = undriven + strlen("not driven: ''") + strlen(leaf);
  return sl_arena_format(self->arena, "%s%.*s is not driven", name, (int)strcspn(bits, "\n"), bits);
}

// The width in a declaration such as `CData/*3:0*/ member;`, or 0.
static long declared_bits(const unit *self, const char *member) {
  const char *end = strstr(self->members, sl_arena_format(self->arena, " %s;\n", member));
  const char *start = end;
  while (start && start > self->members && *start != '\n')
    start--;
  start = start ? strstr(start, "/*") : NULL;
  if (!start || start > end)
    return 0;
  char *colon;
  long high = strtol(start + strlen("/*"), &colon, 10);
  return *colon == ':' ? labs(high - strtol(colon + 1, NULL, 10)) + 1 : 0;
}

// The language starts a `bit`, an `int` or a plain enum at 0, but a chip does not. This returns the
// line as Verilator would have written it for `logic`.
static const char *as_four_state(unit *self, const char *line) {
  sl_arena *arena = self->arena;
  const char *name = strstr(line, "ctor_var_reset("), *zero = strstr(line, " = 0;");
  if (name && strchr(name, '{')) {
    name += strlen("ctor_var_reset(");
    size_t size;
    self->members = sl_file_read(
        arena,
        sl_arena_format(arena, "%s/%.*s.h", self->folder, (int)strspn(name, NAME_LETTERS), name),
        &size);
  } else if (*line == '}') {
    self->members = NULL;
  }
  if (!self->members)
    return line;
  const char *member = member_in(arena, line), *wide = strstr(line, "VL_ZERO_RESET_W(");
  if (!*member || strstr(member, "__V") || strstr(member, "_Vpast")) // Verilator's own
    return line;
  if (wide)
    return sl_arena_format(arena, "VL_RAND%s", wide + strlen("VL_ZERO"));
  long bits = zero ? declared_bits(self, member) : 0;
  return bits ? sl_arena_format(arena, "%.*s = VL_RAND_RESET_Q(%ld);", (int)(zero - line), line,
                                bits)
              : line;
}

// The calls are VL_RAND_RESET_I(bits) and so on; later versions have VL_SCOPED_RAND_RESET_I.
static void write_line(unit *self, const char *line) {
  const char *rest = line;
  for (const char *call; (call = strstr(rest, "_RAND_RESET_"));) {
    const char *end = call + strspn(call, NAME_LETTERS);
    while (call > rest && strchr(NAME_LETTERS, call[-1]))
      call--;
    bool is_call = !strncmp(call, "VL_", strlen("VL_")) && *end == '(';
    fwrite(rest, 1, (size_t)((is_call ? call : end) - rest), self->to);
    rest = end + is_call;
    if (!is_call)
      continue;
    fprintf(self->to, "%s(%u, ",
            end[-1] == 'W'   ? "sl_hooks::unknown_wide"
            : end[-1] == 'I' ? "(IData)sl_hooks::unknown"
                             : "sl_hooks::unknown",
            ++self->sites);
    write_string(self->to, cause_of(self, line));
    fputs(", ", self->to);
  }
  fprintf(self->to, "%s\n", rest);
}

static bool write_parts(unit *self, sl_error *error) {
  sl_words parts = {.arena = self->arena};
  sl_folder_list(self->folder, ".cpp", &parts);
  for (size_t i = 0; i < parts.count; i++) {
    char *code = sl_product_read(self->arena, self->folder, parts.items[i], error), *rest = NULL;
    if (!code)
      return false;
    self->reads_files |= strstr(code, "VL_READMEM") || strstr(code, "VL_FOPEN");
    for (char *line = strtok_r(code, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
      write_line(self, as_four_state(self, line));
  }
  return true;
}

// The ports that have none of the traits `left_out`.
static const char *ports_text(sl_arena *arena, sl_port_list ports, unsigned left_out) {
  const char *text = "";
  SL_EACH_PORT(port, ports) {
    if (!(port->traits & left_out))
      text =
          sl_arena_format(arena, "%s SL_PORT(%s, %u, %u, %u)", text, port->name,
                          port->traits & SL_PORT_OUT, port->traits & SL_PORT_RESET, port->offset);
  }
  return text;
}

const char *sl_unit_ports(sl_arena *arena, const sl_block_shape *shape) {
  return ports_text(arena, sl_descriptor_of(shape)->list_ports(shape), 0);
}

static void write_pipeline(const unit *self, const sl_block_shape *shape) {
  sl_port_list ports = sl_module_ports_of(shape);
  sl_byte_range settings = sl_settings_of(shape);
  fprintf(self->to,
          "#define SL_LATENCY %u\n#define SL_OPERANDS%s\n#define SL_SETTINGS_OFFSET %zu\n"
          "#define SL_SETTINGS_BYTES %zu\n#define SL_PINS_BYTES %zu\n",
          shape->latency_cycles,
          ports_text(self->arena, sl_ports_of(shape), SL_PORT_OUT | SL_PORT_SETTING),
          settings.offset, settings.size, sl_pins_size(shape));
  SL_EACH_PORT(port, ports) {
    if (port->traits & SL_PORT_RESET)
      fputs("#define SL_PIPELINE_HAS_RESET\n", self->to);
  }
}

bool sl_unit_write(sl_arena *arena, const sl_block_shape *wanted, const sl_verilated *verilated,
                   const char *path, sl_error *error) {
  sl_block_shape shape = *wanted;
  if (!sl_ports_fit(arena, verilated->folder, &shape, error))
    return false;
  char *text = NULL;
  size_t size = 0;
  unit self = {.arena = arena,
               .to = open_memstream(&text, &size),
               .folder = verilated->folder,
               .warnings = verilated->warnings};
  if (!self.to)
    return sl_fail_memory(error);
  fprintf(self.to,
          "#define SL_MODEL " SL_MODEL_CLASS "\n#define SL_SHIM " SL_LOADED_SHIM
          "\n#define SL_PORTS%s\n#include \"user.hpp\"\n",
          ports_text(arena, sl_ports_of(&shape), 0));
  if (shape.optional_ports && sl_descriptor_of(&shape)->may_be_pipelined)
    write_pipeline(&self, &shape);
  bool ok = write_parts(&self, error);
  write_list(self.to, "sl_files", verilated->inputs);
  write_list(self.to, "sl_folders", verilated->folders);
  fprintf(self.to, "#define SL_ORIGIN {sl_files, sl_folders, %u, %d, %d, %u, %u, ", self.sites + 1,
          self.reads_files, verilated->has_impure_imports, shape.optional_ports,
          shape.latency_cycles);
  write_string(self.to, verilated->warnings);
  fputs("}\n#undef while\n#include \"module.hpp\"\n", self.to);
  bool is_whole = !ferror(self.to);
  is_whole = fclose(self.to) == 0 && is_whole && text;
  ok = ok && (is_whole ? sl_file_write(path, text, size, error) : sl_fail_memory(error));
  free(text);
  return ok;
}
