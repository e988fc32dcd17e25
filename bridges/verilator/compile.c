#include "bridges/verilator/compile.h"

#include "bridges/verilator/ports.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Not `verilator`: that is a Perl script, which hands its arguments to a shell.
#define VERILATOR "verilator_bin"
#define MODEL "Vmodule"

// Verilator writes every procedural loop with `while`. Its own headers come first and stay as they
// are.
#define WATCHED_LOOPS                                                                              \
  "#include <verilated.h>\n#define while(...) while ((__VA_ARGS__) && sl_hooks::turn())\n"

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
  sl_words_add_all(&tools->compiler, "-std=c++17", "-O1", "-w", "-fPIC", "-pthread",
                   "-fvisibility=hidden", sl_arena_format(arena, "-I%s/include", answers[0]),
                   sl_arena_format(arena, "-I%s/include/vltstd", answers[0]));
  return true;
}

bool sl_compile_runtime(const sl_toolchain *tools, const char *folder, sl_error *error) {
  sl_arena *arena = tools->arena;
  sl_words command = {.arena = arena};
  sl_words_add_list(&command, tools->compiler.items);
  sl_words_add_all(&command, "-c", sl_arena_format(arena, "%s/runtime.cpp", folder), "-o",
                   sl_arena_format(arena, "%s/runtime.o", folder));
  return run(&command, error) != NULL;
}

sl_words sl_verilator_arguments(sl_arena *arena, const sl_block_shape *shape,
                                const sl_rtl_source *source) {
  sl_words words = {.arena = arena};
  if (shape->kind == SL_MERGE_BUFFER)
    sl_words_add_all(&words, sl_arena_format(arena, "-GENTRIES=%u", shape->entries),
                     sl_arena_format(arena, "-GENTRY_BYTES=%u", shape->entry_bytes));
  if (shape->kind == SL_BANK_ARBITER)
    sl_words_add(&words, sl_arena_format(arena, "-GREQUESTERS=%u", shape->requesters));
  for (const char *const *parameter = source->parameters; parameter && *parameter; parameter++)
    sl_words_add(&words, sl_arena_format(arena, "-G%s", *parameter));
  for (const char *const *folder = source->include_folders; folder && *folder; folder++)
    sl_words_add(&words, sl_arena_format(arena, "-I%s", **folder ? *folder : "."));
  if (source->top)
    sl_words_add_all(&words, "--top-module", source->top);
  // A relative path would be looked for in the include folders first, or be taken for an option.
  char here[PATH_MAX];
  bool searched = source->include_folders && *source->include_folders;
  const char *base = searched && getcwd(here, sizeof here) ? here : ".";
  for (const char *const *file = source->files; *file; file++)
    sl_words_add(&words, **file == '/' ? *file : sl_arena_format(arena, "%s/%s", base, *file));
  return words;
}

// Verilator's list has a line for each source, which starts with S and ends with a quoted path.
static void list_inputs(char *list, sl_words *inputs) {
  char *rest = NULL;
  for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    char *end = strrchr(line, '"');
    if (line[0] != 'S' || !end)
      continue;
    *end = '\0';
    const char *start = strrchr(line, '"');
    if (start && !strstr(start, VERILATOR))
      sl_words_add(inputs, start + 1);
  }
}

static char *read_product(sl_arena *arena, const char *folder, const char *name, sl_error *error) {
  size_t size;
  char *text = sl_file_read(arena, sl_arena_format(arena, "%s/%s", folder, name), &size);
  if (!text)
    sl_error_set(error, SL_SYSTEM, "cannot read Verilator's %s/%s: %s", folder, name,
                 strerror(errno));
  return text;
}

// Verilator drops a loop whose result nothing reads, and a loop that never ends would go unseen.
static bool suspects_endless_loop(const char *output) {
  return strstr(output, "%Warning-INFINITELOOP") || strstr(output, "%Warning-CMPCONST");
}

bool sl_verilate(const sl_toolchain *tools, const sl_block_shape *shape,
                 const sl_rtl_source *source, sl_verilated *result, sl_error *error) {
  sl_arena *arena = tools->arena;
  sl_words command = {.arena = arena};
  sl_words_add_all(&command, VERILATOR, "-f",
                   sl_arena_format(arena, "%s/options.f", tools->runtime), "--Mdir", result->folder,
                   "--prefix", MODEL);
  if (tools->shows_signals)
    sl_words_add(&command, "--public-flat-rw");
  sl_words_add_list(&command, sl_verilator_arguments(arena, shape, source).items);
  sl_tool_result outcome;
  if (!sl_tool_run(&command, &outcome, error))
    return false;
  if (outcome.succeeded && !tools->shows_signals && suspects_endless_loop(outcome.output)) {
    sl_words_add(&command, "--public-flat-rw"); // keeps every variable
    if (!sl_tool_run(&command, &outcome, error))
      return false;
  }
  if (!outcome.succeeded) {
    // Warnings give way if they would push the first error out of the message.
    const char *first = strstr(outcome.output, "%Error");
    bool crowded = first && (size_t)(first - outcome.output) > sizeof error->message / 2;
    sl_error_set_at(error, source->files[0], 0, "Verilator cannot make a %s of this:\n%s",
                    sl_block_kind_name(shape->kind), crowded ? first : outcome.output);
    if (shape->kind != SL_SET_HASH && strstr(outcome.output, "were not found in the design"))
      sl_error_append(error, "\nA %s needs %s; `sectorlab starter` writes one.",
                      sl_block_kind_name(shape->kind),
                      shape->kind == SL_MERGE_BUFFER ? "the parameters ENTRIES and ENTRY_BYTES"
                                                     : "the parameter REQUESTERS");
    return false;
  }

  const char *header = read_product(arena, result->folder, MODEL ".h", error);
  char *list = header ? read_product(arena, result->folder, MODEL "__verFiles.dat", error) : NULL;
  if (!list)
    return false;
  result->warnings = strstr(outcome.output, "%Warning") ? outcome.output : "";
  result->inputs = (sl_words){.arena = arena};
  list_inputs(list, &result->inputs);
  return sl_ports_check(header, shape, source->files[0], error);
}

bool sl_compile_module(const sl_toolchain *tools, sl_block_kind kind, const char *folder,
                       sl_error *error) {
  sl_arena *arena = tools->arena;
  // One translation unit, so that Verilator's headers are read once.
  sl_words parts = {.arena = arena};
  sl_folder_list(folder, ".cpp", &parts);
  const char *text =
      sl_arena_format(arena,
                      "#define SL_MODEL " MODEL "\n#define SL_SHIM " SL_LOADED_SHIM
                      "\n#define SL_BLOCK_%s\n#include \"hooks.hpp\"\n" WATCHED_LOOPS,
                      sl_block_kind_name(kind));
  for (size_t i = 0; i < parts.count; i++)
    text = sl_arena_format(arena, "%s#include \"%s\"\n", text, parts.items[i]);
  text = sl_arena_format(arena, "%s#undef while\n#include \"module.hpp\"\n", text);
  const char *unit = sl_arena_format(arena, "%s/module.cpp", folder);
  if (!sl_file_write(unit, text, strlen(text), error))
    return false;

  sl_words command = {.arena = arena};
  sl_words_add_list(&command, tools->compiler.items);
  if (tools->shows_signals)
    sl_words_add(&command, "-DSL_SIGNALS");
  sl_words_add_all(&command, "-shared", "-Wl,--no-undefined", "-I", tools->runtime, unit,
                   sl_arena_format(arena, "%s/runtime.o", tools->runtime), "-o",
                   sl_arena_format(arena, "%s/module.so", folder));
  return run(&command, error) != NULL;
}
