#include "bridges/verilator/inputs.h"

#include "bridges/verilator/file_list.h"
#include "bridges/verilator/list_options.h"
#include "bridges/verilator/outline.h"
#include "bridges/verilator/sources.h"
#include "tlm/util/index.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct gatherer {
  sl_arena *arena;
  sl_rtl_inputs *inputs;
  sl_warnings *warnings;
  sl_words files, library_files, folders, defines, parameters, arguments;
  sl_index seen; // the identities of the files and lists so far
} gatherer;

// A file list that is being read; or the words of --verilator-arg, which have no path.
typedef struct list {
  const char *path;
  uint64_t identity;
  const struct list *parent;
  const char *bases[3]; // the folders at which a relative path may start, the likeliest first
  const char *left_out; // options that mean nothing here
  const sl_list_word *word;
} list;

// The same for all paths of one file; 0 if there is none.
static uint64_t identity_of(const char *path) {
  struct stat status;
  return stat(path, &status) ? 0 : sl_mix(sl_mix(status.st_dev) + status.st_ino) | 1;
}

static bool is_new(gatherer *self, uint64_t identity) {
  if (identity && sl_index_find(&self->seen, identity))
    return false;
  self->arena->failed |= !sl_index_add(&self->seen, identity);
  return true;
}

// Puts the place of the list's current word before the message.
static bool blame(const list *from, sl_error *error) {
  if (error->status != SL_BAD_INPUT || !from)
    return false;
  return from->path ? sl_fail_at(error, from->path, from->word->line, "%s", error->message)
                    : sl_fail(error, SL_BAD_INPUT, "--verilator-arg: %s", error->message);
}

#define fail_in(from, error, ...)                                                                  \
  (sl_error_set(error, SL_BAD_INPUT, __VA_ARGS__), blame(from, error))

// The paths that a name stands for in a folder: none, one, or several if it has wildcards. A list
// that was written on Windows has backslashes.
static sl_words matches(sl_arena *arena, const char *folder, const char *name) {
  sl_words found = {.arena = arena};
  char *path = (char *)sl_path_in(arena, folder, name);
  for (char *at; access(path, F_OK) != 0 && (at = strchr(path, '\\'));)
    *at = '/';
  glob_t paths = {0};
  if (access(path, F_OK) == 0)
    sl_words_add(&found, path);
  else if (strpbrk(name, "*?") && glob(path, 0, NULL, &paths) == 0)
    for (size_t i = 0; i < paths.gl_pathc; i++)
      sl_words_add(&found, sl_arena_format(arena, "%s", paths.gl_pathv[i]));
  globfree(&paths);
  return found;
}

static sl_words find(const gatherer *self, const list *from, const char *name) {
  sl_words found = {0};
  for (size_t i = 0; !found.count && i < SL_COUNT(from->bases); i++)
    found = matches(self->arena, from->bases[i], name);
  return found;
}

// How many of the list's paths are there if they start at `base`.
static size_t count_found(const gatherer *self, const list *from, const char *base) {
  size_t count = 0;
  for (const sl_list_word *word = from->word; word; word = word->next) {
    const char *name = strchr("-+", *word->text) ? sl_list_option_of(word->text).value : word->text;
    count += name && matches(self->arena, base, name).count;
  }
  return count;
}

// By convention, the paths of -f start at the working directory and those of -F at the list. Yet a
// list does not say which it was written for, so the base that finds the most paths comes first.
static void choose_bases(const gatherer *self, list *from, bool starts_beside) {
  const char *beside = sl_folder_of(self->arena, from->path), **bases = from->bases;
  bases[0] = starts_beside ? beside : ".";
  bases[1] = starts_beside ? "." : beside;
  bases[2] = from->parent ? from->parent->bases[0] : ".";
  size_t best = count_found(self, from, bases[0]);
  for (size_t i = 1; i < SL_COUNT(from->bases); i++) {
    size_t count = count_found(self, from, bases[i]);
    const char *other = bases[i];
    if (count > best)
      best = count, bases[i] = bases[0], bases[0] = other;
  }
}

// Only the command line leaves the convention open, so only there is a second match worth a word.
static void warn_of_namesake(const gatherer *self, const list *from, const char *name,
                             const char *path) {
  if (from->parent || !from->path || !self->warnings)
    return;
  sl_words beside = matches(self->arena, sl_folder_of(self->arena, from->path), name);
  if (beside.count && identity_of(beside.items[0]) != identity_of(path))
    sl_warn(self->warnings, SL_WARNING,
            "%s:%" PRIu64 ": %s is taken from the working directory, as -f takes it, and not %s",
            from->path, from->word->line, name, beside.items[0]);
}

static bool add_file(gatherer *self, const list *from, const char *path, sl_words *files,
                     sl_error *error) {
  struct stat status;
  if (from && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    return fail_in(from, error, "%s is a folder; write +incdir+ or -y before it", path);
  if (sl_kind_of_file(path) == SL_VHDL_FILE)
    return fail_in(from, error, "%s is VHDL, which Verilator cannot read", path);
  if (is_new(self, identity_of(path)))
    sl_words_add(files, path);
  return true;
}

// A later NAME=VALUE takes the place of an earlier one.
static void add_pair(sl_words *pairs, const char *pair) {
  size_t length = strcspn(pair, "=");
  for (size_t i = 0; i < pairs->count; i++) {
    if (strcspn(pairs->items[i], "=") == length && !strncmp(pairs->items[i], pair, length)) {
      pairs->items[i] = pair;
      return;
    }
  }
  sl_words_add(pairs, pair);
}

static bool add_define(gatherer *self, const list *from, const char *define, sl_error *error) {
  const char *end = define + sl_name_length(define);
  if (end == define || strchr("0123456789$", *define) || (*end && *end != '=') || strchr(end, '\n'))
    return fail_in(from, error, "the macro '%.100s' is not of the form NAME or NAME=VALUE", define);
  add_pair(&self->defines, define);
  return true;
}

static bool add_parameter(gatherer *self, const list *from, const char *pair, sl_error *error) {
  add_pair(&self->parameters, pair);
  return sl_check_parameters((const char *[]){pair, NULL}, error) || blame(from, error);
}

// Generated lists often name folders that do not exist, and simulators let that pass.
static void add_folder(gatherer *self, const list *from, const char *name) {
  sl_words found = find(self, from, name);
  for (size_t i = 0; i < found.count; i++)
    sl_words_add_once(&self->folders, found.items[i]);
  if (!found.count && self->warnings)
    sl_warn(self->warnings, SL_WARNING, "%s: there is no folder %s",
            from->path ? sl_arena_format(self->arena, "%s:%" PRIu64, from->path, from->word->line)
                       : "--verilator-arg",
            name);
}

static bool read_list(gatherer *self, const list *parent, const char *path, bool starts_beside,
                      sl_error *error);

// NOLINTBEGIN(misc-no-recursion): lists nest, and read_list refuses a cycle

// For a source, a library file or a nested list.
static bool take_path(gatherer *self, const list *from, sl_list_meaning meaning, const char *name,
                      sl_error *error) {
  sl_words found = find(self, from, name);
  for (size_t i = 0; !found.count && i < self->folders.count; i++) // as Verilator would
    found = matches(self->arena, self->folders.items[i], name);
  if (!found.count)
    return fail_in(from, error, "cannot find %.1000s%s", name,
                   *name == '/' || !from->path ? ""
                                               : ", in the working directory or beside this list");
  warn_of_namesake(self, from, name, found.items[0]);
  bool ok = true;
  for (const char *const *path = found.items; ok && *path; path++)
    ok = meaning == SL_LIST_LIBRARY_FILE ? add_file(self, from, *path, &self->library_files, error)
         : meaning == SL_LIST_UNKNOWN && sl_kind_of_file(*path) != SL_FILE_LIST
             ? add_file(self, from, *path, &self->files, error)
             : read_list(self, from, *path, meaning == SL_LIST_NESTED_BESIDE, error);
  return ok;
}

static bool take_value(gatherer *self, const list *from, sl_list_meaning meaning, const char *value,
                       sl_error *error) {
  switch (meaning) {
  case SL_LIST_FOLDER:
    add_folder(self, from, value);
    return true;
  case SL_LIST_SUFFIX:
    sl_words_add_once(&self->inputs->suffixes, value);
    sl_words_add_once(&self->arguments, sl_arena_format(self->arena, "+libext+%s", value));
    return true;
  case SL_LIST_DEFINE:
    return add_define(self, from, value, error);
  case SL_LIST_PARAMETER:
    return add_parameter(self, from, value, error);
  case SL_LIST_TOP:
    self->inputs->source.top = value;
    return true;
  default:
    return take_path(self, from, meaning, value, error);
  }
}

// The length of the first of several values. A plus within brackets or quotes is part of a value,
// and so is one in the name of a folder.
static size_t first_length(const gatherer *self, const list *from, sl_list_meaning meaning,
                           const char *values) {
  if (meaning == SL_LIST_FOLDER && find(self, from, values).count)
    return strlen(values);
  size_t length = 0;
  bool is_quoted = false;
  for (int depth = 0; values[length] && (values[length] != '+' || depth || is_quoted); length++) {
    is_quoted ^= values[length] == '"';
    depth += !is_quoted * ((values[length] == '(') - (values[length] == ')'));
  }
  return length;
}

// An option that Verilator gets as it is, or that is left out. An unknown one is taken to have a
// value if a word follows on its line that is neither an option nor a source.
static bool take_other(gatherer *self, list *from, sl_list_option option, sl_error *error) {
  const sl_list_word *word = from->word, *next = word->next;
  if (!from->path && option.meaning == SL_LIST_OURS)
    return fail_in(from, error, "%s would change how sectorlab builds or checks a module",
                   word->text);
  bool has_value = option.takes_next_word ||
                   (option.meaning != SL_LIST_FOR_VERILATOR && next && next->line == word->line &&
                    !strchr("-+", *next->text) && sl_kind_of_file(next->text) == SL_OTHER_FILE);
  const char *value = has_value && next ? (from->word = next)->text : NULL;
  if (!from->path || option.meaning == SL_LIST_FOR_VERILATOR)
    sl_words_add_all(&self->arguments, word->text, value);
  else if (strlen(from->left_out) < sizeof error->message)
    from->left_out = sl_arena_format(self->arena, "%s %s%s%s", from->left_out, word->text,
                                     value ? " " : "", value ? value : "");
  return true;
}

static bool take_option(gatherer *self, list *from, sl_error *error) {
  sl_list_option option = sl_list_option_of(from->word->text);
  if (option.takes_next_word && !from->word->next)
    return fail_in(from, error, "%s needs a value", from->word->text);
  if (option.meaning == SL_LIST_UNKNOWN || option.meaning >= SL_LIST_FOR_VERILATOR)
    return take_other(self, from, option, error);
  const char *values =
      option.takes_next_word ? (from->word = from->word->next)->text : option.value;
  if (!*values)
    return fail_in(from, error, "%s needs a value, with no space before it", from->word->text);
  for (size_t length = 0; *values; values += length + (values[length] != '\0')) {
    length = option.has_several_values ? first_length(self, from, option.meaning, values)
                                       : strlen(values);
    if (length && !take_value(self, from, option.meaning,
                              sl_arena_format(self->arena, "%.*s", (int)length, values), error))
      return false;
  }
  return true;
}

static bool take_words(gatherer *self, list *from, sl_error *error) {
  for (; from->word; from->word = from->word->next)
    if (strchr("-+", *from->word->text)
            ? !take_option(self, from, error)
            : !take_path(self, from, SL_LIST_UNKNOWN, from->word->text, error))
      return false;
  return true;
}

static bool read_list(gatherer *self, const list *parent, const char *path, bool starts_beside,
                      sl_error *error) {
  list from = {.path = path, .identity = identity_of(path), .parent = parent, .left_out = ""};
  struct stat status;
  if (stat(path, &status) != 0)
    return fail_in(parent, error, "%s: cannot read it: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode)) // it is read again for each build
    return fail_in(parent, error, "%s: a file list must be a regular file", path);
  for (const list *open = parent; open; open = open->parent)
    if (open->identity == from.identity)
      return fail_in(parent, error, "%s includes itself", path);
  if (!is_new(self, from.identity))
    return true;
  sl_words_add(&self->inputs->lists, path);
  sl_list_word *first = NULL;
  if (!sl_file_list_read(path, &first, &self->inputs->variables, error))
    return false;
  from.word = first;
  choose_bases(self, &from, starts_beside);
  if (!take_words(self, &from, error))
    return false;
  if (*from.left_out && self->warnings)
    sl_warn(self->warnings, SL_NOTE, "%s: these options are left out:%s", path, from.left_out);
  return true;
}

// NOLINTEND(misc-no-recursion)

// An argument may be an option and its value in one: "--unroll-count 256".
static bool take_arguments(gatherer *self, const char *const *arguments, sl_error *error) {
  sl_words texts = {.arena = self->arena};
  for (; arguments && *arguments; arguments++) {
    const char *text = *arguments;
    size_t length = strcspn(text, " =");
    if (*text == '-' && text[length] == ' ') {
      sl_words_add(&texts, sl_arena_format(self->arena, "%.*s", (int)length, text));
      text += length + strspn(text + length, " ");
    }
    if (*text)
      sl_words_add(&texts, text);
  }
  sl_list_word *words = sl_arena_alloc(self->arena, texts.count + 1, sizeof *words);
  if (self->arena->failed)
    return sl_fail_memory(error);
  for (size_t i = 0; i < texts.count; i++)
    words[i] = (sl_list_word){texts.items[i], 0, i + 1 < texts.count ? &words[i + 1] : NULL};
  return !texts.count || take_words(self, &(list){.bases = {".", ".", "."}, .word = words}, error);
}

static bool gather(gatherer *self, const sl_rtl_source *given, sl_error *error) {
  sl_words_add_list(&self->folders, given->include_folders);
  bool ok = true;
  for (size_t i = 0; ok && given->files && given->files[i]; i++)
    ok = (given->is_list && given->is_list[i]) || sl_kind_of_file(given->files[i]) == SL_FILE_LIST
             ? read_list(self, NULL, given->files[i], false, error)
             : add_file(self, NULL, given->files[i], &self->files, error);
  sl_words_add_list(&self->library_files, given->library_files);
  ok = ok && take_arguments(self, given->verilator_arguments, error);
  for (const char *const *define = given->defines; ok && define && *define; define++)
    ok = add_define(self, NULL, *define, error);
  for (const char *const *pair = given->parameters; ok && pair && *pair; pair++)
    ok = add_parameter(self, NULL, *pair, error);
  return ok && (self->files.count ||
                sl_fail_at(error, given->files && *given->files ? *given->files : "--rtl", 0,
                           "no Verilog file is named"));
}

bool sl_rtl_inputs_read(sl_rtl_inputs *inputs, sl_arena *arena, const sl_rtl_source *given,
                        sl_warnings *warnings, sl_error *error) {
  const sl_words none = {.arena = arena};
  *inputs = (sl_rtl_inputs){.suffixes = none, .lists = none, .variables = none};
  sl_words_add_all(&inputs->suffixes, ".v", ".sv");
  gatherer self = {arena, inputs, warnings, none, none,
                   none,  none,   none,     none, {.record_bytes = 1}};
  bool ok = gather(&self, given, error);
  sl_index_free(&self.seen);
  inputs->source = (sl_rtl_source){.files = self.files.items,
                                   .include_folders = self.folders.items,
                                   .parameters = self.parameters.items,
                                   .top = given->top ? given->top : inputs->source.top,
                                   .defines = self.defines.items,
                                   .verilator_arguments = self.arguments.items,
                                   .library_files = self.library_files.items};
  return arena->failed ? sl_fail_memory(error) : ok;
}

uint64_t sl_rtl_inputs_hash(const sl_rtl_inputs *inputs, uint64_t hash) {
  const sl_rtl_source *source = &inputs->source;
  const char *const *lists[] = {source->defines, source->parameters, source->verilator_arguments,
                                (const char *[]){source->top, NULL}};
  for (size_t i = 0; i < SL_COUNT(lists); i++)
    for (const char *const *word = lists[i]; word && *word; word++)
      hash = XXH3_64bits_withSeed(*word, strlen(*word), hash + i);
  return hash;
}

sl_rtl_name sl_rtl_name_of(const sl_rtl_source *given) {
  sl_arena arena = {0};
  sl_rtl_inputs inputs;
  sl_error reported_later;
  sl_top top = {0};
  if (sl_rtl_inputs_read(&inputs, &arena, given, NULL, &reported_later))
    top = sl_find_top(&arena, &inputs.source, "VERILATOR");
  bool is_found = top.file && !top.rival;
  sl_rtl_name name;
  snprintf(name.text, sizeof name.text, "%s%s%s", is_found ? top.name : "", is_found ? " in " : "",
           is_found ? top.file : given->files[0]);
  sl_arena_free(&arena);
  return name;
}
