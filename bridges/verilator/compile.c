#include "bridges/verilator/compile.h"

#include "bridges/verilator/inputs.h"
#include "bridges/verilator/outline.h"
#include "bridges/verilator/sources.h"
#include "tlm/util/file.h"
#include "tlm/util/tool.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Not `verilator`: that is a Perl script, which hands its arguments to a shell.
#define VERILATOR "verilator_bin"
#define CXX_STANDARD "-std=c++17"

// Runs a command that only a broken installation makes fail, and returns its output or NULL.
static const char *run(const sl_words *command, sl_error *error) {
  sl_tool_result result;
  if (!sl_tool_run(command, &result, error))
    return NULL;
  if (result.succeeded)
    return result.output;
  sl_error_set(error, SL_SYSTEM, "%s failed:\n%s", command->items[0], result.output);
  return NULL;
}

// $CXX may hold several words, such as "ccache g++".
static sl_words compiler_program(sl_arena *arena) {
  sl_words words = {.arena = arena};
  const char *rest = getenv("CXX");
  while (rest && *(rest += strspn(rest, " "))) {
    size_t length = strcspn(rest, " ");
    sl_words_add(&words, sl_arena_format(arena, "%.*s", (int)length, rest));
    rest += length;
  }
  if (!words.count)
    sl_words_add(&words, "c++");
  return words;
}

bool sl_toolchain_find(sl_toolchain *tools, sl_arena *arena, sl_error *error) {
  sl_words questions[] = {{.arena = arena}, {.arena = arena}, compiler_program(arena)};
  sl_words_add_all(&questions[0], VERILATOR, "--getenv", "VERILATOR_ROOT");
  sl_words_add_all(&questions[1], VERILATOR, "--version");
  sl_words_add(&questions[2], "--version");
  const char *answers[SL_COUNT(questions)];
  for (size_t i = 0; i < SL_COUNT(questions); i++) {
    answers[i] = run(&questions[i], error);
    if (!answers[i])
      return sl_fail(error, error->status,
                     "%s\nA module that is not built in needs Verilator 5 and a C++ compiler.",
                     error->message);
  }

  *tools = (sl_toolchain){
      .arena = arena,
      .verilator_root = answers[0],
      .versions = sl_arena_format(arena, "%s\n%s", answers[1], answers[2]),
      .compiler = compiler_program(arena),
  };
  sl_words_add_all(&tools->compiler, "-O1", "-w", "-fPIC", "-pthread", "-fvisibility=hidden",
                   sl_arena_format(arena, "-I%s/include", answers[0]),
                   sl_arena_format(arena, "-I%s/include/vltstd", answers[0]));
  return true;
}

bool sl_compile_runtime(const sl_toolchain *tools, const char *folder, sl_error *error) {
  sl_arena *arena = tools->arena;
  sl_words command = {.arena = arena};
  sl_words_add_list(&command, tools->compiler.items);
  sl_words_add_all(&command, CXX_STANDARD, "-c", sl_arena_format(arena, "%s/runtime.cpp", folder),
                   "-o", sl_arena_format(arena, "%s/runtime.o", folder));
  return run(&command, error) != NULL;
}

sl_words sl_verilator_arguments(sl_arena *arena, const sl_block_shape *shape,
                                const sl_rtl_source *source) {
  sl_words words = {.arena = arena};
  const sl_parameter *own = sl_descriptor_of(shape)->parameters;
  for (size_t i = 0; own[i].name; i++)
    sl_words_add(&words, sl_arena_format(arena, "-G%s=%u", own[i].name, shape->parameters[i]));
  for (const char *const *parameter = source->parameters; parameter && *parameter; parameter++)
    sl_words_add(&words, sl_arena_format(arena, "-G%s", *parameter));
  for (const char *const *folder = source->include_folders; folder && *folder; folder++)
    sl_words_add(&words, sl_arena_format(arena, "-I%s", **folder ? *folder : "."));
  if (source->top)
    sl_words_add_all(&words, "--top-module", source->top);
  for (const char *const *define = source->defines; define && *define; define++)
    sl_words_add(&words, sl_arena_format(arena, "-D%s", *define));
  sl_words_add_list(&words, source->verilator_arguments);
  return words;
}

static bool is_in(const char *path, const char *folder) {
  return !strncmp(path, folder, strlen(folder)) && path[strlen(folder)] == '/';
}

// Verilator's list has a line for each source, which starts with S and ends with a quoted path.
static void list_inputs(const sl_toolchain *tools, char *list, sl_words *inputs) {
  char *rest = NULL;
  for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    char *end = strrchr(line, '"');
    if (line[0] != 'S' || !end)
      continue;
    *end = '\0';
    const char *start = strrchr(line, '"');
    if (start && !strstr(start, VERILATOR) && !strstr(start, "/runtime/options.f") &&
        !strstr(start, "/runtime/latency.vlt") &&
        fnmatch("*/runtime/include/*sectorlab_*.sv", start, 0) != 0 &&
        !is_in(start + 1, tools->verilator_root))
      sl_words_add(inputs, start + 1);
  }
}

// Verilator drops a loop whose result nothing reads, and a loop that never ends would go unseen.
static bool suspects_endless_loop(const char *output) {
  return strstr(output, "%Warning-INFINITELOOP") || strstr(output, "%Warning-CMPCONST");
}

static const char *anchored(sl_arena *arena, const char *base, const char *path) {
  return *path == '/' ? path : sl_arena_format(arena, "%s/%s", base, path);
}

// Runs Verilator with the options so far and these files.
static bool run_verilator(sl_words options, const sl_rtl_source *source, const char *const *files,
                          sl_tool_result *outcome, sl_error *error) {
  sl_words command = {.arena = options.arena};
  sl_words_add_list(&command, options.items);
  // A relative path would be looked for in the include folders first, or be taken for an option.
  char here[PATH_MAX];
  bool searched = source->include_folders && *source->include_folders;
  const char *base = searched && getcwd(here, sizeof here) ? here : ".";
  for (; files && *files; files++)
    if (sl_kind_of_file(*files) != SL_DPI_SOURCE)
      sl_words_add(&command, anchored(options.arena, base, *files));
  for (files = source->library_files; files && *files; files++)
    sl_words_add_all(&command, "-v", anchored(options.arena, base, *files));
  return sl_tool_run(&command, outcome, error);
}

// Adds the files of a rule for make, as the compiler writes it, but for the tools' own.
static void list_prerequisites(const sl_toolchain *tools, char *rule, sl_verilated *result) {
  for (char *at = rule + strcspn(rule, " "); *(at += strspn(at, " \n"));) {
    char *path = at, *end = at;
    for (; *at && *at != ' ' && *at != '\n'; at++) {
      at += *at == '\\' && at[1];
      *end++ = *at;
    }
    at += *at != '\0';
    *end = '\0';
    path += *path == '\n';
    if (*path && !is_in(path, tools->verilator_root) && !strstr(path, SL_MODEL_CLASS "__"))
      sl_words_add(&result->inputs, path);
  }
}

static bool compile_dpi_source(const sl_toolchain *tools, const sl_rtl_source *source,
                               const char *file, sl_verilated *result, sl_error *error) {
  sl_arena *arena = tools->arena;
  const char *object = sl_arena_format(arena, "%s/dpi%zu.o", result->folder, result->objects.count);
  sl_words_add(&result->objects, object);
  sl_words command = {.arena = arena};
  sl_words_add_list(&command, tools->compiler.items);
  for (const char *const *folder = source->include_folders; folder && *folder; folder++)
    sl_words_add_all(&command, "-I", **folder ? *folder : ".");
  sl_words_add_all(&command, strcmp(strrchr(file, '.'), ".c") ? CXX_STANDARD : "-xc", "-I",
                   result->folder, "-MMD", "-MT", "object", "-MF",
                   sl_arena_format(arena, "%s/dpi.d", result->folder), "-o", object, "-c",
                   sl_arena_format(arena, "%s%s", *file == '/' ? "" : "./", file));
  sl_tool_result outcome;
  if (!sl_tool_run(&command, &outcome, error))
    return false;
  if (!outcome.succeeded)
    return sl_fail_at(error, file, 0, "this does not compile:\n%s", outcome.output);
  char *rule = sl_product_read(arena, result->folder, "dpi.d", error);
  if (rule)
    list_prerequisites(tools, rule, result);
  return rule;
}

// Checks the ports, lists the inputs, and compiles the DPI sources.
static bool finish(const sl_toolchain *tools, const sl_block_shape *shape,
                   const sl_rtl_source *source, sl_verilated *result, sl_error *error) {
  sl_arena *arena = tools->arena;
  const char *header = sl_product_read(arena, result->folder, SL_MODEL_CLASS ".h", error);
  char *list = header
                   ? sl_product_read(arena, result->folder, SL_MODEL_CLASS "__verFiles.dat", error)
                   : NULL;
  if (!list || !sl_ports_check(header, shape, sl_rtl_name_of(source).text, error))
    return false;
  result->inputs = result->folders = result->objects = (sl_words){.arena = arena};
  list_inputs(tools, list, &result->inputs);
  result->has_impure_imports = sl_has_impure_imports(result->inputs);
  sl_words paths = {.arena = arena};
  sl_words_add_list(&paths, source->files);
  sl_words_add_list(&paths, result->inputs.items);
  for (size_t i = 0; i < paths.count; i++) {
    const char *path = paths.items[i], *slash = strrchr(path, '/');
    if (slash)
      sl_words_add_once(&result->folders,
                        sl_arena_format(arena, "%.*s", (int)(slash - path), path));
  }
  sl_words_add_list(&result->folders, source->include_folders);
  for (const char *const *file = source->files; *file; file++)
    if (sl_kind_of_file(*file) == SL_DPI_SOURCE &&
        !compile_dpi_source(tools, source, *file, result, error))
      return false;
  return true;
}

// Verilator searches its include folders before the including file's own. So our package and
// primitives come last, after any copy of them that lies beside one of the user's files.
static void add_library(const sl_toolchain *tools, const sl_rtl_source *source, sl_words *command) {
  sl_arena *arena = tools->arena;
  for (const char *const *file = source->files; *file; file++) {
    const char *slash = strrchr(*file, '/');
    const char *folder = sl_arena_format(arena, "%.*s", slash ? (int)(slash - *file) : 0, *file);
    if (slash && strcmp(folder, tools->runtime) != 0 &&
        !access(sl_arena_format(arena, "%s/sectorlab_pkg.sv", folder), F_OK))
      sl_words_add(command, sl_arena_format(arena, "-I%s", folder));
  }
  sl_words_add_all(command, "-I.", sl_arena_format(arena, "-I%s/include", tools->runtime));
}

static bool fail_to_verilate(const sl_block_shape *shape, const char *name, const char *output,
                             sl_error *error) {
  const sl_block_descriptor *block = sl_descriptor_of(shape);
  // Warnings give way if they would push the first error out of the message.
  const char *first = strstr(output, "%Error");
  bool crowded = first && (size_t)(first - output) > sizeof error->message / 2;
  const char *remedy = strstr(output, "%Error-MULTITOP") ? ", unless --rtl-top names the top" : "";
  sl_error_set_at(error, name, 0, "Verilator cannot make a %s of this%s:\n%s", block->module,
                  remedy, crowded ? first : output);
  const sl_parameter *own = block->parameters;
  if (!own->name || !strstr(output, "were not found in the design"))
    return false;
  sl_error_append(error, "\nA %s needs the parameter%s %s", block->module, own[1].name ? "s" : "",
                  own->name);
  while ((++own)->name)
    sl_error_append(error, " and %s", own->name);
  sl_error_append(error, "; `sectorlab starter` writes one.");
  return false;
}

bool sl_verilate(const sl_toolchain *tools, const sl_block_shape *shape,
                 const sl_rtl_source *source, sl_verilated *result, sl_error *error) {
  sl_arena *arena = tools->arena;
  sl_words command = {.arena = arena};
  sl_words_add_all(&command, VERILATOR, "-f",
                   sl_arena_format(arena, "%s/options.f", tools->runtime), "--Mdir", result->folder,
                   "--prefix", SL_MODEL_CLASS, "--x-initial", "unique", "--x-assign", "unique",
                   "-Wwarn-UNDRIVEN");
  if (tools->shows_signals)
    sl_words_add(&command, "--public-flat-rw");
  if (sl_descriptor_of(shape)->may_be_pipelined)
    sl_words_add(&command, sl_arena_format(arena, "%s/latency.vlt", tools->runtime));
  sl_words_add_list(&command, sl_verilator_arguments(arena, shape, source).items);
  add_library(tools, source, &command);
  const char *const *files = source->files;
  sl_tool_result outcome;
  if (!run_verilator(command, source, files, &outcome, error))
    return false;
  if (!outcome.succeeded && files[1]) { // the user's order comes first, since macros depend on it
    files = sl_packages_first(arena, source, "VERILATOR").items;
    if (!run_verilator(command, source, files, &outcome, error))
      return false;
  }
  if (outcome.succeeded && !tools->shows_signals && suspects_endless_loop(outcome.output)) {
    sl_words_add(&command, "--public-flat-rw"); // keeps every variable
    if (!run_verilator(command, source, files, &outcome, error))
      return false;
  }
  if (!outcome.succeeded && !strstr(outcome.output, "%Error")) { // the warnings filled the buffer
    sl_words_add_all(&command, "-Wno-lint", "-Wno-style", "-Wno-UNDRIVEN");
    if (!run_verilator(command, source, files, &outcome, error))
      return false;
  }
  if (!outcome.succeeded)
    return fail_to_verilate(shape, sl_rtl_name_of(source).text, outcome.output, error);
  result->warnings = strstr(outcome.output, "%Warning") ? outcome.output : "";
  return finish(tools, shape, source, result, error);
}

bool sl_compile_module(const sl_toolchain *tools, const sl_block_shape *shape,
                       const sl_verilated *verilated, sl_error *error) {
  sl_arena *arena = tools->arena;
  const char *unit = sl_arena_format(arena, "%s/module.cpp", verilated->folder);
  if (!sl_unit_write(arena, shape, verilated, unit, error))
    return false;
  sl_words command = {.arena = arena};
  sl_words_add_list(&command, tools->compiler.items);
  if (tools->shows_signals)
    sl_words_add(&command, "-DSL_SIGNALS");
  sl_words_add_all(&command, CXX_STANDARD, "-shared", "-Wl,--no-undefined", "-I", tools->runtime,
                   unit, sl_arena_format(arena, "%s/runtime.o", tools->runtime), "-o",
                   sl_arena_format(arena, "%s/module.so", verilated->folder));
  sl_words_add_list(&command, verilated->objects.items);
  if (run(&command, error))
    return true;
  const char *missing = strstr(error->message, "undefined reference to ");
  if (missing)
    missing = sl_arena_format(arena, "%.*s", (int)strcspn(missing, "\n"), missing);
  return missing && sl_fail(error, SL_BAD_INPUT,
                            "%s: give the C or C++ source of a DPI function with --rtl as well; "
                            "in C++ it must be extern \"C\"",
                            missing);
}
