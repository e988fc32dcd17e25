// A temporary folder in which Yosys reads a user's files.
//
// Yosys splits its commands at spaces and semicolons, and expands wildcards in paths. So it never
// gets a user's path: files are copied and folders linked under plain names, and what Yosys prints
// is translated back.
#pragma once

#include "bridges/verilator/module.h"
#include "tlm/util/tool.h"

typedef struct sl_workspace {
  sl_arena *arena;
  const char *folder;
  sl_words aliases, originals;    // the plain paths, and what each stands for
  const char *includes, *sources; // the arguments for `read_verilog`
} sl_workspace;

bool sl_workspace_open(sl_workspace *workspace, sl_arena *arena, sl_error *error);
void sl_workspace_close(sl_workspace *workspace);

// Adds the source's files and include folders.
bool sl_workspace_add_source(sl_workspace *workspace, const sl_rtl_source *source, sl_error *error);

// Adds our package and primitives as an include folder.
bool sl_workspace_add_library(sl_workspace *workspace, sl_error *error);

// Adds a Verilog text, which messages will call `name`.
bool sl_workspace_add_text(sl_workspace *workspace, const char *name, const char *text,
                           sl_error *error);

// Runs commands. False only if Yosys could not run to its end.
bool sl_workspace_run(const sl_workspace *workspace, const char *commands, sl_tool_result *result,
                      sl_error *error);

// Puts a file in the folder, and returns its path or NULL.
const char *sl_workspace_write(const sl_workspace *workspace, const char *name, const char *text,
                               sl_error *error);
