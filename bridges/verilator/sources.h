// Small things that both Verilator and Yosys need to know of a user's source files.
#pragma once

#include "tlm/util/words.h"

#include <string.h>

typedef enum sl_source_kind {
  SL_OTHER_FILE, // which is taken for Verilog
  SL_VERILOG_FILE,
  SL_DPI_SOURCE, // C or C++, for functions that the Verilog imports
  SL_VERILATOR_CONFIG,
  SL_FILE_LIST,
  SL_VHDL_FILE,
} sl_source_kind;

// By its suffix.
sl_source_kind sl_kind_of_file(const char *path);

// The folder that holds a file: "." if the path names none.
const char *sl_folder_of(sl_arena *arena, const char *path);

// A new string with the path of `name`, which starts at the folder unless it is absolute.
const char *sl_path_in(sl_arena *arena, const char *folder, const char *name);

// The file with spaces for its comments; empty if it cannot be read, which the tool then reports.
const char *sl_code_of(sl_arena *arena, const char *path);

// Whether any of the files imports a DPI function or task that it does not declare `pure`.
bool sl_has_impure_imports(sl_words files);

// Fails unless each is NAME=VALUE. The list ends with NULL, or is NULL.
bool sl_check_parameters(const char *const *parameters, sl_error *error);

// The length of the Verilog name that starts the text; and of the string, with its quotes.
size_t sl_name_length(const char *text);
size_t sl_string_length(const char *text);

static inline bool sl_starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

// Whether the Verilog name that starts the text is this word.
static inline bool sl_is_word(const char *text, const char *word) {
  return sl_starts_with(text, word) && sl_name_length(text) == strlen(word);
}

// The text of a file that a tool has written, or NULL.
char *sl_product_read(sl_arena *arena, const char *folder, const char *name, sl_error *error);
