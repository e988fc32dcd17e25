#include "bridges/verilator/outline.h"

#include "bridges/verilator/preprocess.h"
#include "bridges/verilator/sources.h"

#include <string.h>
#include <unistd.h>

#define SPACES " \t\r\n"

typedef struct file {
  const char *path, *code;
  bool is_library;   // it is read only for a module that is needed
  bool is_always_in; // it declares nothing, or it defines macros that others may use
  bool is_needed, is_placed;
  struct file *next;
} file;

typedef enum unit_kind { MODULE, PACKAGE, INTERFACE } unit_kind;

// A module, a package or an interface.
typedef struct unit {
  unit_kind kind;
  const char *name, *end; // in the file's code
  file *file;
  bool is_instantiated;
  struct unit *next;
} unit;

typedef struct outline {
  sl_arena *arena;
  const sl_rtl_source *source;
  sl_preprocessor preprocessor;
  file *files, **files_end;
  unit *units, **units_end;
  sl_index by_name; // to the first unit of that name; or to NULL if no folder has one
} outline;

// The first name at or after `at`, or the end of the code.
static const char *next_name(const char *at) {
  while (*at && !sl_name_length(at))
    at++;
  return at;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define EACH_NAME(name, from)                                                                      \
  for (const char *name = next_name(from); *name; name = next_name(name + sl_name_length(name)))
// NOLINTEND(bugprone-macro-parentheses)

static const char *after(const char *name) {
  name += sl_name_length(name);
  return name + strspn(name, SPACES);
}

static unit *unit_named(const outline *self, const char *name) {
  unit **found = sl_index_find(&self->by_name, sl_name_key(name));
  return found ? *found : NULL;
}

// A module's name is followed by parameters or by the name of an instance.
static bool may_instantiate(const char *name) {
  return *after(name) == '#' || *after(name) == '\\' || sl_name_length(after(name));
}

// The unit that a name in the code refers to; NULL if it is a signal of the same name, say.
static unit *unit_used(const outline *self, const char *name) {
  unit *used = unit_named(self, name);
  bool is_use = used && name != used->name &&
                (used->kind == PACKAGE  ? sl_starts_with(after(name), "::")
                 : used->kind == MODULE ? may_instantiate(name)
                                        : true);
  return is_use ? used : NULL;
}

static unit *add_unit(outline *self, file *in, unit_kind kind, const char *name) {
  if (sl_is_word(name, "automatic") || sl_is_word(name, "static"))
    name = after(name);
  unit *added = sl_name_length(name) ? sl_arena_alloc(self->arena, 1, sizeof *added) : NULL;
  unit **known = added ? sl_index_add(&self->by_name, sl_name_key(name)) : NULL;
  self->arena->failed |= added && !known;
  if (!known)
    return NULL;
  *added = (unit){.kind = kind, .name = name, .end = name + strlen(name), .file = in};
  *known = *known ? *known : added;
  *self->units_end = added;
  self->units_end = &added->next;
  return added;
}

static void add_file(outline *self, const char *path, bool is_library) {
  file *added = sl_arena_alloc(self->arena, 1, sizeof *added);
  if (!added || sl_kind_of_file(path) == SL_DPI_SOURCE)
    return;
  *added = (file){.path = path, .is_library = is_library};
  added->code = sl_preprocess(&self->preprocessor, path, &added->is_always_in);
  *self->files_end = added;
  self->files_end = &added->next;
  unit *open = NULL, **first = self->units_end;
  EACH_NAME(word, added->code) {
    if (open && (sl_is_word(word, "endmodule") || sl_is_word(word, "endpackage") ||
                 sl_is_word(word, "endinterface")))
      open->end = word, open = NULL;
    else if (!open && (sl_is_word(word, "module") || sl_is_word(word, "macromodule")))
      open = add_unit(self, added, MODULE, after(word));
    else if (!open && (sl_is_word(word, "package") || sl_is_word(word, "interface")))
      open = add_unit(self, added, *word == 'p' ? PACKAGE : INTERFACE, after(word));
  }
  added->is_always_in |= !*first;
}

static void outline_open(outline *self, sl_arena *arena, const sl_rtl_source *source,
                         const char *tool) {
  *self = (outline){.arena = arena,
                    .source = source,
                    .preprocessor = sl_preprocessor_start(arena, source, tool),
                    .files_end = &self->files,
                    .units_end = &self->units,
                    .by_name.record_bytes = sizeof(unit *)};
  for (const char *const *path = source->files; *path; path++)
    add_file(self, *path, false);
}

static void outline_close(outline *self) {
  sl_preprocessor_free(&self->preprocessor);
  sl_index_free(&self->by_name);
}

static const char *name_of(sl_arena *arena, const char *name) {
  return sl_arena_format(arena, "%.*s", (int)sl_name_length(name), name);
}

// Imports, each with its semicolon, may come before the first parenthesis.
static const char *header_of(sl_arena *arena, const unit *module) {
  size_t length = strcspn(module->name, "(");
  length += strcspn(module->name + length, ";");
  return sl_arena_format(arena, "%.*s", (int)length, module->name);
}

bool sl_top_names(const sl_top *top, const char *name) {
  EACH_NAME(word, top->header ? top->header : "") {
    if (sl_is_word(word, name))
      return true;
  }
  return false;
}

sl_top sl_find_top(sl_arena *arena, const sl_rtl_source *source, const char *tool) {
  outline self;
  outline_open(&self, arena, source, tool);
  for (const unit *user = self.units; user; user = user->next) {
    EACH_NAME(name, user->name) {
      if (name >= user->end)
        break;
      unit *used = unit_used(&self, name);
      if (used && used != user)
        used->is_instantiated = true;
    }
  }
  sl_top top = {0};
  for (const unit *each = self.units; each && !top.rival; each = each->next) {
    if (each->kind != MODULE || each != unit_named(&self, each->name) ||
        (source->top ? !sl_is_word(each->name, source->top) : each->is_instantiated))
      continue;
    if (top.name)
      top.rival = name_of(arena, each->name);
    else
      top =
          (sl_top){name_of(arena, each->name), each->file->path, .header = header_of(arena, each)};
  }
  outline_close(&self);
  return top;
}

// Places a file after those whose packages it uses.
// NOLINTNEXTLINE(misc-no-recursion): each call marks a file as placed
static void place(const outline *self, file *user, sl_words *sorted) {
  if (user->is_placed)
    return;
  user->is_placed = true;
  EACH_NAME(name, user->code) {
    const unit *used = unit_used(self, name);
    if (used && used->kind == PACKAGE)
      place(self, used->file, sorted);
  }
  sl_words_add(sorted, user->path);
}

sl_words sl_packages_first(sl_arena *arena, const sl_rtl_source *source, const char *tool) {
  outline self;
  outline_open(&self, arena, source, tool);
  sl_words sorted = {.arena = arena};
  for (file *each = self.files; each; each = each->next)
    place(&self, each, &sorted);
  outline_close(&self);
  return sorted;
}

// Adds the file that has a module's name, from the first folder with one. Each name is tried once.
static void search_folders(outline *self, const char *name, const char *const *suffixes) {
  if (sl_index_find(&self->by_name, sl_name_key(name)) || !may_instantiate(name))
    return;
  self->arena->failed |= !sl_index_add(&self->by_name, sl_name_key(name));
  for (const char *const *folder = self->source->include_folders; folder && *folder; folder++) {
    const char *stem = sl_path_in(self->arena, *folder, name_of(self->arena, name));
    for (const char *const *suffix = suffixes; *suffix; suffix++) {
      const char *path = sl_arena_format(self->arena, "%s%s", stem, *suffix);
      if (access(path, F_OK) == 0) {
        add_file(self, path, true);
        return;
      }
    }
  }
}

// Marks a file, and the files of all that it uses.
// NOLINTNEXTLINE(misc-no-recursion): each call marks a file as needed
static void need(outline *self, file *user, const char *const *suffixes) {
  if (user->is_needed)
    return;
  user->is_needed = true;
  EACH_NAME(name, user->code) {
    search_folders(self, name, suffixes);
    const unit *used = unit_used(self, name);
    if (used)
      need(self, used->file, suffixes);
  }
}

sl_design_files sl_design_files_of(sl_arena *arena, const sl_rtl_source *source,
                                   const char *const *suffixes, const char *top, const char *tool) {
  outline self;
  outline_open(&self, arena, source, tool);
  for (const char *const *path = source->library_files; path && *path; path++)
    add_file(&self, *path, true);
  const unit *root = unit_named(&self, top);
  for (file *each = self.files; each; each = each->next)
    if (!each->is_library && (each->is_always_in || !root || each == root->file))
      need(&self, each, suffixes);
  sl_design_files files = {{.arena = arena}, {.arena = arena}};
  for (sl_words *sorted = &files.all; sorted;
       sorted = sorted == &files.all ? &files.needed : NULL) {
    for (file *each = self.files; each; each = each->next)
      each->is_placed = sl_kind_of_file(each->path) == SL_VERILATOR_CONFIG;
    for (file *each = self.files; each; each = each->next)
      if (each->is_needed || (sorted == &files.all && !each->is_library))
        place(&self, each, sorted);
  }
  outline_close(&self);
  return files;
}
