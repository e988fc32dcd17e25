// A temporary folder in which Yosys reads a user's files.
//
// Yosys splits its commands at spaces and semicolons, and expands wildcards in paths. So it never
// gets a user's path: files are copied and folders linked under plain names, and what Yosys prints
// is translated back.
#pragma once

#include "tlm/util/tool.h"

typedef struct sl_workspace {
  sl_arena *arena;
  const char *folder;
  sl_words aliases, originals; // the plain paths, and what each stands for
  sl_words includes;           // an option -I for each folder
} sl_workspace;

bool sl_workspace_open(sl_workspace *workspace, sl_arena *arena, sl_error *error);
void sl_workspace_close(sl_workspace *workspace);

// Adds an include folder, unless it has been added. Returns its alias, or NULL on failure.
const char *sl_workspace_add_folder(sl_workspace *workspace, const char *folder, sl_error *error);

// Adds our package and primitives as an include folder.
bool sl_workspace_add_library(sl_workspace *workspace, sl_error *error);

// Each returns the alias of a copy, or NULL on failure. The first adds the file's folder too. The
// second is for a Verilog text, which messages will call `name`.
const char *sl_workspace_add_file(sl_workspace *workspace, const char *path, sl_error *error);
const char *sl_workspace_add_text(sl_workspace *workspace, const char *name, const char *text,
                                  sl_error *error);

// As sl_workspace_add_file, but the alias is a link. read_slang follows it, and so finds what lies
// beside the file.
const char *sl_workspace_link_file(sl_workspace *workspace, const char *path, sl_error *error);

// The text with the user's paths in the place of the aliases; NULL if there is no memory.
char *sl_workspace_translate(const sl_workspace *workspace, const char *text);

// Runs commands. False only if Yosys could not run to its end.
bool sl_workspace_run(const sl_workspace *workspace, const char *commands, sl_tool_result *result,
                      sl_error *error);

// Puts a file in the folder, and returns its path or NULL.
const char *sl_workspace_write(const sl_workspace *workspace, const char *name, const char *text,
                               sl_error *error);
