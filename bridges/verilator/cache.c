#include "bridges/verilator/cache.h"

#include "bridges/verilator/compile.h"
#include "bridges/verilator/inputs.h"
#include "bridges/verilator/library.h"
#include "bridges/verilator/prune.h"
#include "bridges/verilator/sources.h"
#include "tlm/util/file.h"
#include "tlm/util/folder.h"
#include "tlm/util/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

extern const sl_embedded sl_verilator_files[];

typedef struct cache {
  sl_arena *arena;
  const sl_rtl_options *options;
  sl_toolchain tools;
  const char *top;
  const char *folder; // of these tools
} cache;

typedef struct request {
  const sl_block_shape *shape;
  const sl_rtl_source *source; // without lists
  uint64_t key;
} request;

static uint64_t hash_text(uint64_t hash, const char *text) {
  return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static uint64_t hash_words(uint64_t hash, sl_words words) {
  for (size_t i = 0; i < words.count; i++)
    hash = hash_text(hash, words.items[i]);
  return hash;
}

static const char *path_of(const cache *self, uint64_t key, const char *suffix) {
  return sl_arena_format(self->arena, "%s/%016" PRIx64 "%s", self->folder, key, suffix);
}

static void say(const cache *self, const char *start, const char *end) {
  if (self->options->print && *start)
    self->options->print(self->options->print_context,
                         sl_arena_format(self->arena, "%s%s\n", start, end));
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static const char *top_folder(const cache *self) {
  const char *named = self->options->cache_folder;
  if (named || (named = setting("SECTORLAB_CACHE")))
    return sl_arena_format(self->arena, "%s%s", *named == '/' ? "" : "./", named);
  if ((named = setting("XDG_CACHE_HOME")) && *named == '/')
    return sl_arena_format(self->arena, "%s/sectorlab", named);
  named = setting("HOME");
  return named ? sl_arena_format(self->arena, "%s/.cache/sectorlab", named) : NULL;
}

static bool suggest_folder(sl_error *error) {
  sl_error_append(error, "; SECTORLAB_CACHE can name another folder for built modules");
  return false;
}

static const char *make_work_folder(const cache *self, sl_error *error) {
  const char *work = sl_folder_make_temporary(self->arena, self->folder, error);
  return work || suggest_folder(error) ? work : NULL;
}

static bool open_cache(cache *self, sl_error *error) {
  const char *top = self->top = top_folder(self);
  if (!top)
    return sl_fail(error, SL_SYSTEM, "no folder for built modules: set SECTORLAB_CACHE or HOME");
  if (!sl_toolchain_find(&self->tools, self->arena, error))
    return false;
  uint64_t key = hash_words(hash_text(0, self->tools.versions), self->tools.compiler);
  for (const sl_embedded *file = sl_verilator_files; file->name; file++)
    key = XXH3_64bits_withSeed(file->bytes, file->size, key);
  self->folder = sl_arena_format(self->arena, "%s/%016" PRIx64, top, key);
  self->tools.runtime = sl_arena_format(self->arena, "%s/runtime", self->folder);
  self->tools.shows_signals = self->options->shows_signals;
  return sl_folder_make(self->folder, SL_PRIVATE_FOLDER, NULL, error) || suggest_folder(error);
}

// Fills the runtime folder, by way of `work`. runtime.o comes last, and marks it as whole.
static bool build_runtime(const cache *self, const char *work, sl_error *error) {
  sl_arena *arena = self->arena;
  say(self, "building Verilator's library, once, in ", self->folder);
  sl_words names = {.arena = arena};
  for (const sl_embedded *file = sl_verilator_files; file->name; file++) {
    const char *path = sl_arena_format(arena, "%s/%s", work, file->file_name);
    if (!sl_file_write(path, file->bytes, file->size, error))
      return false;
    sl_words_add(&names, file->file_name);
  }
  sl_words_add(&names, "runtime.o");
  bool done =
      sl_compile_runtime(&self->tools, work, error) &&
      sl_rtl_library_write(arena, sl_arena_format(arena, "%s/include", self->tools.runtime), error);
  for (size_t i = 0; done && i < names.count; i++)
    done =
        sl_file_move(sl_arena_format(arena, "%s/%s", work, names.items[i]),
                     sl_arena_format(arena, "%s/%s", self->tools.runtime, names.items[i]), error);
  return done;
}

static bool prepare_runtime(const cache *self, sl_error *error) {
  const char *object = sl_arena_format(self->arena, "%s/runtime.o", self->tools.runtime);
  int lock = sl_lock(sl_arena_format(self->arena, "%s.lock", self->tools.runtime));
  sl_prune_note_use(self->tools.runtime);
  bool ready = access(object, R_OK) == 0;
  const char *work = ready ? NULL : make_work_folder(self, error);
  if (work) {
    ready = build_runtime(self, work, error);
    sl_folder_remove(self->arena, work);
  }
  sl_unlock(lock);
  return ready;
}

static bool check_paths(const char *const *paths, sl_error *error) {
  for (; paths && *paths; paths++)
    if (strpbrk(*paths, "$\"\n"))
      return sl_fail_at(error, *paths, 0,
                        "Verilator misreads a path with $, \" or a newline in it; rename it");
  return true;
}

static bool find_key(const cache *self, request *wanted, sl_error *error) {
  const sl_rtl_source *source = wanted->source;
  const char *block = sl_block_kind_name(wanted->shape->kind);
  if (!check_paths(source->files, error) || !check_paths(source->library_files, error) ||
      !check_paths(source->include_folders, error))
    return false;

  // With include folders, Verilator is given paths that start with the working directory.
  char here[PATH_MAX];
  bool searched = source->include_folders && *source->include_folders && getcwd(here, sizeof here);
  wanted->key =
      hash_words(hash_text(hash_text(self->tools.shows_signals, block), searched ? here : ""),
                 sl_verilator_arguments(self->arena, wanted->shape, source));
  wanted->key = hash_text(wanted->key, sl_unit_ports(self->arena, wanted->shape));
  for (const char *const *file = source->library_files; file && *file; file++)
    wanted->key = hash_text(wanted->key, *file);
  for (const char *const *file = source->files; *file; file++) {
    size_t size;
    const char *bytes = sl_file_read(self->arena, *file, &size);
    if (!bytes)
      return sl_fail_at(error, *file, 0, "cannot read it: %s",
                        errno == ESPIPE ? "not a regular file" : strerror(errno));
    wanted->key = XXH3_64bits_withSeed(bytes, size, hash_text(wanted->key, *file));
  }
  return true;
}

// Where the module belongs, given its inputs as they are now.
static const char *module_path(const cache *self, const request *wanted, sl_words inputs) {
  uint64_t key = hash_words(wanted->key, inputs);
  for (size_t i = 0; i < inputs.count; i++) {
    size_t size;
    const char *bytes = sl_file_read(self->arena, inputs.items[i], &size);
    key = bytes ? XXH3_64bits_withSeed(bytes, size, key) : sl_mix(key);
    // A new file of that name in an include folder may hide this one.
    const char *slash = strrchr(inputs.items[i], '/'), *name = slash ? slash + 1 : inputs.items[i];
    for (const char *const *folder = wanted->source->include_folders; folder && *folder; folder++)
      key = sl_mix(key + !access(sl_arena_format(self->arena, "%s/%s", *folder, name), F_OK));
  }
  return path_of(self, key, ".so");
}

static const sl_module *open_module(const char *path) {
  // Modules of one name stay apart, and none is ever unloaded.
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  return library ? dlsym(library, SL_LOADED_SHIM) : NULL;
}

static const sl_module *look_up(const cache *self, const request *wanted) {
  size_t size;
  char *list = sl_file_read(self->arena, path_of(self, wanted->key, ".inputs"), &size);
  if (!list)
    return NULL;
  sl_words inputs = {.arena = self->arena};
  char *rest = NULL;
  for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    sl_words_add(&inputs, line);
  const char *path = module_path(self, wanted, inputs);
  sl_prune_note_use(path_of(self, wanted->key, ".inputs"));
  sl_prune_note_use(path);
  return self->arena->failed ? NULL : open_module(path);
}

static bool record_inputs(const cache *self, const request *wanted, const sl_verilated *verilated,
                          sl_error *error) {
  const char *draft = sl_arena_format(self->arena, "%s/inputs", verilated->folder);
  const char *list = sl_words_joined(verilated->inputs, "\n");
  return sl_file_write(draft, list, strlen(list), error) &&
         sl_file_move(draft, path_of(self, wanted->key, ".inputs"), error);
}

static const sl_module *build(const cache *self, const request *wanted, const char *work,
                              sl_error *error) {
  sl_size_text size = sl_shape_size(wanted->shape);
  say(self, "building ",
      sl_arena_format(self->arena, "%s%s%s%s", sl_rtl_name_of(wanted->source).text,
                      *size.text ? " at size " : "", size.text,
                      self->tools.shows_signals ? ", with its internals" : ""));
  sl_verilated verilated = {.folder = work};
  if (!sl_verilate(&self->tools, wanted->shape, wanted->source, &verilated, error))
    return NULL;
  // Now, since the user may well edit a file while the compiler runs.
  const char *path = module_path(self, wanted, verilated.inputs);
  if (!sl_compile_module(&self->tools, wanted->shape, &verilated, error) ||
      !sl_file_move(sl_arena_format(self->arena, "%s/module.so", work), path, error) ||
      !record_inputs(self, wanted, &verilated, error))
    return NULL;
  const sl_module *module = open_module(path);
  if (!module)
    sl_error_set(error, SL_SYSTEM, "cannot load the module: %s", dlerror());
  return module;
}

static const sl_module *load(const cache *self, request *wanted, sl_error *error) {
  if (!find_key(self, wanted, error) || !prepare_runtime(self, error))
    return NULL;
  int lock = sl_lock(path_of(self, wanted->key, ".lock"));
  const sl_module *module = look_up(self, wanted);
  const char *work = module ? NULL : make_work_folder(self, error);
  if (work) {
    module = build(self, wanted, work, error);
    sl_folder_remove(self->arena, work);
    sl_prune(self->top);
  }
  sl_unlock(lock);
  return module;
}

static const sl_module *load_ours(const cache *self, const sl_block_shape *shape, sl_error *error) {
  const char *files[] = {sl_arena_format(self->arena, "%s/%s.sv", self->tools.runtime,
                                         sl_block_kind_name(shape->kind)),
                         NULL};
  request wanted = {.shape = shape, .source = &(sl_rtl_source){.files = files}};
  return prepare_runtime(self, error) ? load(self, &wanted, error) : NULL;
}

// The file lists are read anew each time. They are no part of the key, but all that they say is.
static const sl_module *load_users(const cache *self, const sl_block_shape *shape,
                                   const sl_rtl_source *given, sl_error *error) {
  const sl_rtl_options *options = self->options;
  sl_rtl_inputs inputs;
  bool is_read = sl_rtl_inputs_read(&inputs, self->arena, given, options->warnings, error);
  for (size_t i = 0; options->note_file && i < inputs.lists.count; i++)
    options->note_file(options->note_file_context, inputs.lists.items[i]);
  return is_read ? load(self, &(request){.shape = shape, .source = &inputs.source}, error) : NULL;
}

const sl_module *sl_cache_load(const sl_block_shape *shape, const sl_rtl_source *source,
                               const sl_rtl_options *options, sl_error *error) {
  sl_arena arena = {0};
  cache self = {.arena = &arena, .options = options};
  const sl_module *module = NULL;
  if (open_cache(&self, error))
    module = source ? load_users(&self, shape, source, error) : load_ours(&self, shape, error);
  if (arena.failed) {
    module = NULL;
    sl_error_set(error, SL_SYSTEM, "out of memory");
  }
  sl_arena_free(&arena);
  return module;
}
