#include "bridges/yosys/workspace.h"

#include "bridges/verilator/library.h"
#include "bridges/verilator/sources.h"
#include "bridges/yosys/harness.h"
#include "tlm/util/file.h"
#include "tlm/util/folder.h"
#include "tlm/util/output_file.h"
#include "tlm/util/text.h"
#include "tlm/util/tool.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_plain(const char *path) {
  for (const char *letter = path; *letter; letter++)
    if (!isalnum((unsigned char)*letter) && !strchr("/._-+@=,", *letter))
      return false;
  return *path == '/';
}

static bool cannot_write(const char *path, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "cannot write in %s: %s; TMPDIR can name another folder", path,
                 strerror(errno));
}

bool sl_workspace_open(sl_workspace *workspace, sl_arena *arena, sl_error *error) {
  *workspace = (sl_workspace){arena, NULL, {.arena = arena}, {.arena = arena}, {.arena = arena}};
  const char *parent = getenv("TMPDIR");
  parent = parent && *parent ? parent : "/tmp";
  // Yosys keeps files of its own there, and names them to ABC through a shell.
  if (!is_plain(parent))
    return sl_fail(error, SL_BAD_INPUT,
                   "Yosys could misread TMPDIR, '%s'; set it to a plain path, such as /tmp",
                   parent);
  workspace->folder = sl_folder_make_temporary(arena, parent, error);
  return workspace->folder || cannot_write(parent, error);
}

void sl_workspace_close(sl_workspace *workspace) {
  if (workspace->folder)
    sl_folder_remove(workspace->arena, workspace->folder);
}

static const char *new_alias(sl_workspace *workspace, const char *original, const char *suffix) {
  const char *alias = sl_arena_format(workspace->arena, "%s/%zu%s", workspace->folder,
                                      workspace->aliases.count, suffix);
  sl_words_add(&workspace->aliases, alias);
  sl_words_add(&workspace->originals, original);
  return alias;
}

// The alias that a path already has, with that suffix; or NULL.
static const char *known_alias(const sl_workspace *workspace, const char *original,
                               const char *suffix) {
  for (size_t i = 0; !workspace->arena->failed && i < workspace->aliases.count; i++)
    if (!strcmp(workspace->originals.items[i], original) &&
        !strcmp(strrchr(workspace->aliases.items[i], '.'), suffix))
      return workspace->aliases.items[i];
  return NULL;
}

static const char *new_include_folder(sl_workspace *workspace, const char *original,
                                      const char *suffix) {
  const char *alias = new_alias(workspace, original, suffix);
  sl_words_add(&workspace->includes, sl_arena_format(workspace->arena, "-I%s", alias));
  return alias;
}

const char *sl_workspace_add_folder(sl_workspace *workspace, const char *folder, sl_error *error) {
  const char *link = known_alias(workspace, folder, ".include");
  if (link)
    return link;
  char whole[PATH_MAX];
  if (!realpath(*folder ? folder : ".", whole)) {
    sl_error_set_at(error, folder, 0, "cannot read it: %s", strerror(errno));
    return NULL;
  }
  link = new_include_folder(workspace, folder, ".include");
  return symlink(whole, link) == 0 || cannot_write(workspace->folder, error) ? link : NULL;
}

bool sl_workspace_add_library(sl_workspace *workspace, sl_error *error) {
  const char *folder = new_include_folder(workspace, "rtl", ".library");
  return sl_rtl_library_write(workspace->arena, folder, error) ||
         cannot_write(workspace->folder, error);
}

// Copies line by line, which leaves out what Yosys stumbles over, such as a byte-order mark. A
// `line directive places the copy in `folder`, since $readmemh looks beside the source file.
static const char *add_lines(sl_workspace *workspace, sl_text *text, const char *folder,
                             sl_error *error) {
  const char *alias = new_alias(workspace, text->name, ".sv");
  const char *placed =
      sl_arena_format(workspace->arena, "%s/%zu.sv", folder, workspace->aliases.count);
  sl_words_add(&workspace->aliases, placed);
  sl_words_add(&workspace->originals, text->name);
  sl_output_file file;
  bool written = sl_output_open(&file, &(sl_output){alias, &sl_plain_file, false},
                                &(sl_output_rules){0}, error);
  if (written)
    fprintf(file.stream, "`line 1 \"%s\" 0\n", placed);
  for (const char *line; written && (line = sl_text_line(text));)
    fprintf(file.stream, "%s\n", line);
  written = (written && sl_output_commit(&file, error)) || cannot_write(workspace->folder, error);
  sl_text_close(text);
  return written ? alias : NULL;
}

const char *sl_workspace_add_text(sl_workspace *workspace, const char *name, const char *text,
                                  sl_error *error) {
  sl_text lines;
  return sl_text_from_memory(&lines, name, text, strlen(text), error)
             ? add_lines(workspace, &lines, workspace->folder, error)
             : NULL;
}

const char *sl_workspace_add_file(sl_workspace *workspace, const char *path, sl_error *error) {
  const char *alias = known_alias(workspace, path, ".sv");
  sl_text lines;
  if (alias || !sl_text_open(&lines, path, error))
    return alias;
  const char *folder =
      sl_workspace_add_folder(workspace, sl_folder_of(workspace->arena, path), error);
  if (folder)
    return add_lines(workspace, &lines, folder, error);
  sl_text_close(&lines);
  return NULL;
}

const char *sl_workspace_link_file(sl_workspace *workspace, const char *path, sl_error *error) {
  char whole[PATH_MAX];
  if (!realpath(path, whole)) {
    sl_error_set_at(error, path, 0, "cannot read it: %s", strerror(errno));
    return NULL;
  }
  const char *link = new_alias(workspace, path, ".link");
  return symlink(whole, link) == 0 || cannot_write(workspace->folder, error) ? link : NULL;
}

// Writes the text with each alias replaced by the user's path, if `to` is set, and returns its
// length. Of two aliases that match, the later is the longer.
static size_t translate(const sl_workspace *workspace, const char *text, char *to) {
  size_t size = 0;
  while (*text) {
    const char *piece = text;
    size_t alias_length = 1, piece_length = 1;
    bool may_be_alias = sl_starts_with(text, workspace->folder);
    for (size_t i = 0; may_be_alias && i < workspace->aliases.count; i++)
      if (sl_starts_with(text, workspace->aliases.items[i])) {
        piece = workspace->originals.items[i];
        alias_length = strlen(workspace->aliases.items[i]);
        piece_length = strlen(piece);
      }
    if (to)
      memcpy(to + size, piece, piece_length);
    size += piece_length;
    text += alias_length;
  }
  return size;
}

char *sl_workspace_translate(const sl_workspace *workspace, const char *text) {
  char *translated =
      workspace->arena->failed
          ? NULL
          : sl_arena_alloc(workspace->arena, translate(workspace, text, NULL) + 1, 1);
  if (translated)
    translate(workspace, text, translated);
  return translated;
}

bool sl_workspace_run(const sl_workspace *workspace, const char *commands, sl_tool_result *result,
                      sl_error *error) {
  sl_words command = {.arena = workspace->arena};
  // Yosys only warns of a port of the wrong width; -e makes that an error.
  const char *wrong_width = "Resizing cell port " SL_HARNESS_MODULE;
  // In a file, since the names of thousands of sources are too long for an argument.
  const char *script = sl_workspace_write(workspace, "script.ys", commands, error);
  sl_words_add_all(&command, "yosys", "-q", "-e", wrong_width, "-s", script);
  if (!script || !sl_tool_run(&command, result, error))
    return false;
  result->output = sl_workspace_translate(workspace, result->output);
  return result->output || sl_fail_memory(error);
}

const char *sl_workspace_write(const sl_workspace *workspace, const char *name, const char *text,
                               sl_error *error) {
  const char *path = sl_arena_format(workspace->arena, "%s/%s", workspace->folder, name);
  return sl_file_write(path, text, strlen(text), error) || cannot_write(workspace->folder, error)
             ? path
             : NULL;
}
