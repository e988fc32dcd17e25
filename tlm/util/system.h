// What a build asks of the operating system: other programs, files and folders.
#pragma once

#include "tlm/util/arena.h"

// A growing list of strings that ends with NULL. It borrows them, and its room is in an arena.
typedef struct sl_words {
  sl_arena *arena;
  const char **items;
  size_t count, capacity;
} sl_words;

void sl_words_add(sl_words *words, const char *word);
#define sl_words_add_all(words, ...) sl_words_add_list(words, (const char *[]){__VA_ARGS__, NULL})
void sl_words_add_list(sl_words *words, const char *const *list); // ends with NULL, or is NULL

typedef struct sl_tool_result {
  bool succeeded;
  char *output; // standard output and error together, without final newlines; in the arena
} sl_tool_result;

// Runs a program from the PATH, with no shell. False only if it could not run to its end.
bool sl_tool_run(const sl_words *command, sl_tool_result *result, sl_error *error);

// A whole regular file, followed by a NUL, in the arena. On failure NULL, with `errno` set.
char *sl_file_read(sl_arena *arena, const char *path, size_t *size);

bool sl_file_write(const char *path, const char *bytes, size_t size, sl_error *error);
bool sl_file_move(const char *from, const char *to, sl_error *error);

// Makes a folder, and those above it, for the user alone.
bool sl_folder_make(sl_arena *arena, const char *path, sl_error *error);

// A new folder with a unique name inside `parent`, or NULL.
const char *sl_folder_make_temporary(sl_arena *arena, const char *parent, sl_error *error);

// Adds the names of a folder's files that end with `suffix`, in order.
void sl_folder_list(const char *path, const char *suffix, sl_words *names);

// Removes a folder with all that it holds.
void sl_folder_remove(sl_arena *arena, const char *path);

// Waits for the lock of that name, and returns what sl_unlock takes. Where the file system has no
// locks it returns at once, so a lock may only serve to save work.
int sl_lock(const char *path);
void sl_unlock(int lock);
