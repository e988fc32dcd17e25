// What we read of a user's Verilog ourselves: the words of a file list, and the outline of a
// source. The input is taken as both.
#include "bridges/verilator/file_list.h"
#include "bridges/verilator/list_options.h"
#include "bridges/verilator/outline.h"
#include "tests/fuzz/harness.h"

#include <string.h>

static void read_as_list(sl_arena *arena, const char *file) {
  sl_words variables = {.arena = arena};
  sl_list_word *word = NULL;
  sl_error error = {0};
  if (!sl_file_list_read(file, &word, &variables, &error))
    fuzz_check_refusal(&error, file);
  for (; word; word = word->next) {
    fuzz_require(*word->text && word->line, "a word is empty or has no line");
    const char *value = sl_list_option_of(word->text).value;
    fuzz_require(!value || (value > word->text && value <= word->text + strlen(word->text)),
                 "the value of %s is not a part of it", word->text);
  }
}

static void read_as_source(sl_arena *arena, const char *file) {
  sl_rtl_source source = {.files = (const char *[]){file, NULL}};
  sl_top top = sl_find_top(arena, &source, "VERILATOR");
  sl_design_files files = sl_design_files_of(arena, &source, (const char *[]){".sv", NULL},
                                             top.name ? top.name : "", "VERILATOR");
  fuzz_require(arena->failed || (files.all.count == 1 && files.needed.count == 1),
               "the only file is lost");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sl_arena arena = {0};
  const char *file = fuzz_write("input.sv", data, size);
  const char *text = sl_arena_format(&arena, "%.*s", (int)size, size ? (const char *)data : "");
  read_as_list(&arena, file);
  if (!strstr(text, "\"/") && !strstr(text, "..")) // an include stays in the scratch folder
    read_as_source(&arena, file);
  sl_arena_free(&arena);
  return 0;
}
