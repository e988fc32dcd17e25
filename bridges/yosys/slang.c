#include "bridges/yosys/slang.h"

#include "bridges/verilator/sources.h"
#include "bridges/yosys/harness.h"
#include "tlm/util/file.h"

#include <stdlib.h>

// Like Verilator, it is to keep macros from file to file, and to bear with what simulators bear.
static const char options[] =
    "--single-unit --top " SL_HARNESS_MODULE " -DYOSYS --timescale 1ns/1ns --compat vcs "
    "--ignore-timing --ignore-assertions --unroll-limit 1000000 --diag-abs-paths "
    "--diag-source=false --diag-hierarchy never -Wnone -Wport-width-trunc -Wport-width-expand "
    "-Wundefined-param-override";

// Its messages go only to Yosys's log, so they are caught in this file.
static const char *log_of(const sl_workspace *workspace) {
  return sl_path_in(workspace->arena, workspace->folder, "slang.log");
}

// Newer Yosys has it built in, and some builds of older ones have it as a plugin.
bool sl_slang_find(const sl_workspace *workspace, const char **command, sl_error *error) {
  static const char *const preludes[] = {"", "plugin -i slang; "};
  sl_arena *arena = workspace->arena;
  *command = NULL;
  for (size_t i = 0; !*command && i < SL_COUNT(preludes); i++) {
    sl_words question = {.arena = arena};
    sl_words_add_all(&question, "yosys", "-p",
                     sl_arena_format(arena, "%shelp read_slang", preludes[i]));
    sl_tool_result result;
    if (!sl_tool_run(&question, &result, error))
      return false;
    if (strstr(result.output, "--single-unit"))
      *command = sl_arena_format(arena, "%stee -q -o %s read_slang %s", preludes[i],
                                 log_of(workspace), options);
  }
  return true;
}

// A message about the harness, from its ":LINE:COLUMN: " on, with the name at that place before it.
static const char *name_port(sl_arena *arena, const char *harness, char *message) {
  size_t size;
  const char *at = sl_file_read(arena, harness, &size);
  unsigned long line = strtoul(message + 1, &message, 10);
  unsigned long column = *message == ':' ? strtoul(message + 1, &message, 10) : 0;
  for (; at && line; line--) // the copy has one more line at its start
    at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
  at = at && column && column <= strlen(at) ? at + column - 1 : "";
  const char *cause = strchr(message + strspn(message, ": "), ':');
  return sl_arena_format(arena, "%.*s%s", (int)sl_name_length(at), at, cause ? cause : message);
}

const char *sl_slang_errors(const sl_workspace *workspace, const char *harness) {
  sl_arena *arena = workspace->arena;
  sl_words errors = {.arena = arena};
  size_t size;
  char *log = sl_file_read(arena, log_of(workspace), &size), *rest = NULL;
  const char *name = sl_arena_format(arena, "%s:", harness + strlen(workspace->folder));
  for (char *line = log ? strtok_r(log, "\n", &rest) : NULL; line;
       line = strtok_r(NULL, "\n", &rest)) {
    char *in_harness = strstr(line, strrchr(workspace->folder, '/')) ? strstr(line, name) : NULL;
    if (in_harness && !strstr(line, ": note: "))
      sl_words_add(&errors, name_port(arena, harness, in_harness + strlen(name) - 1));
    else if (strstr(line, "error: "))
      sl_words_add(&errors, line);
  }
  const char *text = sl_workspace_translate(workspace, sl_words_joined(errors, "\n"));
  return text ? text : "";
}
