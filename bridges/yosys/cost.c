#include "bridges/yosys/cost.h"

#include "bridges/verilator/sources.h"
#include "bridges/yosys/workspace.h"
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

typedef struct job {
  sl_workspace workspace;
  const char *name; // of the first file
  const char *block;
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

// The one module that no other instantiates, or NULL.
static const char *find_top(const job *self, sl_error *error) {
  const sl_workspace *workspace = &self->workspace;
  const char *commands =
      sl_arena_format(workspace->arena, "read_verilog -sv %s %s; tee -q -o %s/tops ls * * %%M %%d",
                      workspace->includes, workspace->sources, workspace->folder);
  char *list = run(self, commands, error)
                   ? sl_product_read(workspace->arena, workspace->folder, "tops", error)
                   : NULL;
  if (!list)
    return NULL;
  sl_words tops = {.arena = workspace->arena};
  char *rest = NULL;
  for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    if (*line == ' ')
      sl_words_add(&tops, sl_trim(line));
  if (tops.count == 1)
    return tops.items[0];
  if (tops.count)
    sl_error_set_at(error, self->name, 0, "both %s and %s could be the top module; name it",
                    tops.items[0], tops.items[1]);
  else
    sl_error_set_at(error, self->name, 0, "no module is found that could be the top");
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

static bool measure(job *self, const sl_harness *harness, const sl_rtl_source *source,
                    sl_cost *cost, sl_error *error) {
  sl_workspace *workspace = &self->workspace;
  const char *ours = sl_embedded_find(sl_verilator_files, self->block)->bytes;
  if (source ? !sl_workspace_add_source(workspace, source, error)
             : !sl_workspace_add_text(workspace, self->name, ours, error))
    return false;
  if (!sl_workspace_add_library(workspace, error)) // last, so that the user's own copy wins
    return false;
  const char *top = !source ? self->block : source->top ? source->top : find_top(self, error);
  const char *text = top ? sl_harness_text(workspace->arena, harness, top,
                                           source ? source->parameters : NULL, error)
                         : NULL;
  if (!text || !sl_workspace_add_text(workspace, SL_HARNESS_MODULE, text, error))
    return false;

  const sl_embedded *division = sl_embedded_find(sl_yosys_files, "division");
  const char *rule = sl_workspace_write(workspace, division->file_name, division->bytes, error);
  if (!rule)
    return false;
  const char *commands = sl_arena_format(
      workspace->arena,
      "read_verilog -sv -defer %s %s; %s; techmap -map %s; %s; "
      "tee -q -o %s/counts stat -json -top " SL_HARNESS_MODULE "; tee -q -o %s/path ltp -noff",
      workspace->includes, workspace->sources, word_level_commands, rule, gate_level_commands,
      workspace->folder, workspace->folder);
  const char *output = run(self, commands, error);
  if (output)
    add_warnings(self, output);
  return output && read_cost(self, cost, error);
}

bool sl_cost_measure(const sl_harness *harness, const sl_rtl_source *source, sl_cost *cost,
                     sl_warnings *warnings, sl_error *error) {
  sl_arena arena = {0};
  job self = {.block = sl_block_kind_name(harness->shape.kind), .warnings = warnings};
  self.name = source ? source->files[0] : sl_arena_format(&arena, "rtl/%s.sv", self.block);
  *cost = (sl_cost){0};
  bool done = find_tool(&arena, cost, error) && sl_workspace_open(&self.workspace, &arena, error) &&
              measure(&self, harness, source, cost, error);
  sl_workspace_close(&self.workspace);
  if (arena.failed)
    done = sl_fail_memory(error);
  sl_arena_free(&arena);
  return done;
}
