#include "bridges/yosys/cost.h"

#include "bridges/verilator/inputs.h"
#include "bridges/verilator/outline.h"
#include "bridges/verilator/sources.h"
#include "bridges/yosys/slang.h"
#include "tlm/util/text.h"
#include "tlm/util/tool.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const sl_embedded sl_verilator_files[], sl_yosys_files[];

// Elaborates the design into word-level cells. An array is left as RAM if it has at most two read
// ports and is wide or deep. Nobody would build it of flip-flops, and Yosys would take minutes to.
static const char word_level_commands[] =
    "hierarchy -check -top " SL_HARNESS_MODULE "; setattr -unset keep_hierarchy; "
    "setattr -mod -unset keep_hierarchy; proc; flatten; chformal -remove; opt -fast; check; "
    "wreduce; memory -nomap; opt -fast; "
    "memory_map r:WIDTH<=64 r:SIZE<=256 %i r:RD_PORTS>2 %u; opt -fast -fine; wreduce; opt_clean";

// Maps those cells to gates. The ABC script is that of `abc -fast`, which newer Yosys lacks.
static const char gate_level_commands[] =
    "techmap; opt_expr -mux_undef; opt_merge; opt_dff; opt_clean; dffunmap; "
    "abc -script +strash;dretime;map -g AND,NAND,OR,NOR,XOR,XNOR,ANDNOT,ORNOT,MUX; "
    "opt_clean; memory_unpack";

// What either front end defines.
#define TOOL_MACRO "SYNTHESIS"

typedef struct job {
  sl_workspace workspace;
  const char *name; // of the module, for messages
  const char *block;
  const char *read_slang;       // the command; NULL if this Yosys has none
  const char *ours;             // the alias of our module, or NULL
  const char *macros, *harness; // the aliases of what is read before and after the design
  sl_warnings *warnings;
} job;

static bool find_tool(sl_arena *arena, sl_cost *cost, sl_error *error) {
  sl_words command = {.arena = arena};
  sl_words_add_all(&command, "yosys", "-V");
  sl_tool_result result;
  if (!sl_tool_run(&command, &result, error))
    return sl_fail(error, error->status,
                   "%s\nA cost report needs Yosys on the PATH; Debian's package is yosys.",
                   error->message);
  snprintf(cost->tool, sizeof cost->tool, "%.*s", (int)strcspn(result.output, "(\n"),
           result.output);
  sl_trim(cost->tool);
  return true;
}

// Returns Yosys's warnings, or NULL on failure.
static const char *run(const job *self, const char *commands, sl_error *error) {
  sl_tool_result result;
  if (!sl_workspace_run(&self->workspace, commands, &result, error))
    return NULL;
  if (result.succeeded)
    return result.output;
  // The error comes last, so a long output is cut from its start.
  const char *shown = result.output;
  while (strlen(shown) > sizeof error->message / 2 && strchr(shown, '\n'))
    shown = strchr(shown, '\n') + 1;
  sl_error_set_at(error, self->name, 0, "Yosys cannot make a %s of this:\n%s", self->block, shown);
  return NULL;
}

// Reads the design with one front end, and leaves the reports in the workspace. Returns as `run`.
static const char *synthesise(job *self, bool by_slang, sl_words files, sl_error *error) {
  sl_workspace *workspace = &self->workspace;
  sl_words sources = {.arena = workspace->arena};
  sl_words_add_all(&sources, self->macros, self->ours);
  for (size_t i = 0; i < files.count; i++) {
    const char *alias = (by_slang ? sl_workspace_link_file
                                  : sl_workspace_add_file)(workspace, files.items[i], error);
    if (!alias)
      return NULL;
    sl_words_add(&sources, alias);
  }
  const sl_embedded *division = sl_embedded_find(sl_yosys_files, "division");
  const char *rule = sl_workspace_write(workspace, division->file_name, division->bytes, error);
  if (!rule)
    return NULL;
  const char *commands = sl_arena_format(
      workspace->arena,
      "%s %s %s %s; %s; verilog_defaults -push; verilog_defaults -add -sv %s; techmap -map %s; "
      "verilog_defaults -pop; %s; "
      "tee -q -o %s/counts stat -json -top " SL_HARNESS_MODULE "; tee -q -o %s/path ltp -noff",
      by_slang ? self->read_slang : "read_verilog -sv -defer",
      sl_words_joined(workspace->includes, " "), sl_words_joined(sources, " "), self->harness,
      word_level_commands, sl_words_joined(workspace->includes, " "), rule, gate_level_commands,
      workspace->folder, workspace->folder);
  const char *output = run(self, commands, error);
  const char *errors = by_slang ? sl_slang_errors(workspace, self->harness) : "";
  if (!*errors || (!output && error->status != SL_BAD_INPUT))
    return output;
  sl_error_set_at(error, self->name, 0, "Yosys cannot make a %s of this:\n%s", self->block, errors);
  return NULL;
}

// read_slang reads all of SystemVerilog, but it is strict. read_verilog knows only a part, so if it
// stops, it gets another try without the files that the top does not need.
static const char *synthesise_somehow(job *self, sl_design_files files, sl_cost *cost,
                                      sl_error *error) {
  sl_error by_slang = {0}, by_yosys = {0};
  const char *output = self->read_slang ? synthesise(self, true, files.all, &by_slang) : NULL;
  if (output) {
    size_t length = strlen(cost->tool);
    snprintf(cost->tool + length, sizeof cost->tool - length, " with read_slang");
    return output;
  }
  if (by_slang.status == SL_OK || by_slang.status == SL_BAD_INPUT)
    output = synthesise(self, false, files.all, &by_yosys);
  if (by_yosys.status == SL_BAD_INPUT && files.needed.count < files.all.count)
    output = synthesise(self, false, files.needed, &by_yosys);
  if (output && self->read_slang)
    sl_warn(self->warnings, SL_NOTE, "%s is read with read_verilog, since read_slang refuses it",
            self->name);
  if (output)
    return output;
  *error = self->read_slang && by_yosys.status <= SL_BAD_INPUT ? by_slang : by_yosys;
  if (!self->read_slang && error->status == SL_BAD_INPUT)
    sl_error_append(
        error,
        "\n%s reads only a part of SystemVerilog. If Verilator takes this module, a "
        "Yosys with read_slang, such as 0.69, would help: it is used where it is found.",
        cost->tool);
  return NULL;
}

// Each warning starts a line, and its further lines are indented.
static void add_warnings(const job *self, const char *output) {
  for (const char *start = output, *end = output; *end; start = end + 1) {
    end = start + strcspn(start, "\n");
    while (*end && (end[1] == ' ' || end[1] == '\t'))
      end += 1 + strcspn(end + 1, "\n");
    if (end > start)
      sl_warn(self->warnings, SL_WARNING, "Yosys: %.*s", (int)(end - start), start);
  }
}

static bool read_counts(const job *self, const char *text, sl_cost *cost) {
  json_t *all = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL), *types = NULL, *count = NULL;
  json_int_t memory_bits = 0;
  bool found = !json_unpack(all, "{s{sIso}}", "design", "num_memory_bits", &memory_bits,
                            "num_cells_by_type", &types);
  cost->memory_bits = (uint64_t)memory_bits;
  const char *type = NULL;
  json_object_foreach(types, type, count) {
    bool is_gate = !strncmp(type, "$_", 2);
    if (is_gate && (strstr(type, "DFF") || strstr(type, "LATCH")))
      cost->flip_flops += (uint64_t)json_integer_value(count);
    else if (is_gate)
      cost->cells += (uint64_t)json_integer_value(count);
    else if (strncmp(type, "$mem", 4) != 0 && strcmp(type, "$scopeinfo") != 0 &&
             strcmp(type, "$print") != 0)
      sl_warn(self->warnings, SL_WARNING,
              "%s: the figures leave out %s, for which Yosys has no gates", self->name, type);
  }
  json_decref(all);
  return found;
}

static bool read_cost(const job *self, sl_cost *cost, sl_error *error) {
  const sl_workspace *workspace = &self->workspace;
  const char *counts = sl_product_read(workspace->arena, workspace->folder, "counts", error);
  const char *path =
      counts ? sl_product_read(workspace->arena, workspace->folder, "path", error) : NULL;
  if (!path)
    return false;
  const char *length = strstr(path, "(length=");
  errno = 0; // jansson takes a lack of memory for a mistake in the text
  if (!length || !read_counts(self, counts, cost))
    return errno == ENOMEM
               ? sl_fail_memory(error)
               : sl_fail(error, SL_SYSTEM, "cannot understand the report of %s", cost->tool);
  long depth = strtol(length + strlen("(length="), NULL, 10);
  cost->depth_cells = depth > 0 ? (uint64_t)depth : 0;
  return true;
}

// As a file, so that no command of Yosys has to quote their values.
static const char *macro_text(sl_arena *arena, const char *const *defines) {
  sl_words lines = {.arena = arena};
  for (; defines && *defines; defines++) {
    size_t length = sl_name_length(*defines);
    const char *end = *defines + length;
    sl_words_add(&lines, sl_arena_format(arena, "`define %.*s %s", (int)length, *defines,
                                         end + (*end == '=')));
  }
  return sl_words_joined(lines, "\n");
}

// Brings the user's design into the workspace, and gives the shape its optional ports. Returns the
// name of its top, or NULL on failure.
static const char *add_design(job *self, const sl_rtl_inputs *inputs, sl_design_files *files,
                              sl_block_shape *shape, sl_error *error) {
  sl_workspace *workspace = &self->workspace;
  const sl_rtl_source *source = &inputs->source;
  sl_top top = sl_find_top(workspace->arena, source, TOOL_MACRO);
  const char *name = source->top ? source->top : top.name;
  sl_port_list optional = sl_optional_ports_of(shape);
  for (size_t p = 0; p < optional.count; p++)
    shape->optional_ports |= (uint8_t)(sl_top_names(&top, optional.at[p].name) << p);
  *files = sl_design_files_of(workspace->arena, source, inputs->suffixes.items, name ? name : "",
                              TOOL_MACRO);
  for (const char *const *folder = source->include_folders; folder && *folder; folder++)
    if (!sl_workspace_add_folder(workspace, *folder, error))
      return NULL;
  for (size_t i = 0; i < files->all.count; i++)
    if (!sl_workspace_add_file(workspace, files->all.items[i], error))
      return NULL;
  if (top.rival)
    sl_error_set_at(error, self->name, 0,
                    "both %s and %s could be the top module; name it with --rtl-top", name,
                    top.rival);
  else if (!name)
    sl_error_set_at(error, self->name, 0, "no module is found that could be the top");
  return top.rival ? NULL : name;
}

static const char *add_ours(job *self, sl_error *error) {
  const char *text = sl_embedded_find(sl_verilator_files, self->block)->bytes;
  self->ours = sl_workspace_add_text(&self->workspace, self->name, text, error);
  return self->ours ? self->block : NULL;
}

static bool measure(job *self, const sl_harness *harness, const sl_rtl_source *given, sl_cost *cost,
                    sl_error *error) {
  sl_workspace *workspace = &self->workspace;
  sl_arena *arena = workspace->arena;
  sl_rtl_inputs inputs = {0};
  if (given && !sl_rtl_inputs_read(&inputs, arena, given, self->warnings, error))
    return false;
  sl_design_files files = {0};
  sl_harness fitted = *harness;
  const char *top =
      given ? add_design(self, &inputs, &files, &fitted.shape, error) : add_ours(self, error);
  const char *text =
      top ? sl_harness_text(arena, &fitted, top, inputs.source.parameters, error) : NULL;
  if (!text ||
      !(self->harness = sl_workspace_add_text(workspace, SL_HARNESS_MODULE, text, error)) ||
      !(self->macros = sl_workspace_add_text(workspace, "--rtl-define",
                                             macro_text(arena, inputs.source.defines), error)) ||
      !sl_workspace_add_library(workspace, error)) // last, so that the user's own copy wins
    return false;
  const char *output = synthesise_somehow(self, files, cost, error);
  if (output)
    add_warnings(self, output);
  return output && read_cost(self, cost, error);
}

bool sl_cost_measure(const sl_harness *harness, const sl_rtl_source *source, sl_cost *cost,
                     sl_warnings *warnings, sl_error *error) {
  sl_arena arena = {0};
  job self = {.block = sl_block_kind_name(harness->shape.kind), .warnings = warnings};
  self.name = source ? sl_arena_format(&arena, "%s", sl_rtl_name_of(source).text)
                     : sl_arena_format(&arena, "rtl/%s.sv", self.block);
  *cost = (sl_cost){0};
  bool done = find_tool(&arena, cost, error) && sl_workspace_open(&self.workspace, &arena, error) &&
              sl_slang_find(&self.workspace, &self.read_slang, error) &&
              measure(&self, harness, source, cost, error);
  sl_workspace_close(&self.workspace);
  if (arena.failed)
    done = sl_fail_memory(error);
  sl_arena_free(&arena);
  return done;
}
