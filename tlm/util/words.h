// A growing list of strings, such as a command line or the names in a folder.
#pragma once

#include "tlm/util/arena.h"

// `items` is in the arena and ends with NULL. The strings are borrowed.
typedef struct sl_words {
  sl_arena *arena;
  const char **items;
  size_t count, capacity;
} sl_words;

void sl_words_add(sl_words *words, const char *word);
void sl_words_add_once(sl_words *words, const char *word); // unless the list has that text
#define sl_words_add_all(words, ...) sl_words_add_list(words, (const char *[]){__VA_ARGS__, NULL})
void sl_words_add_list(sl_words *words, const char *const *list); // ends with NULL, or is NULL

// The words in one string, with the separator between them; empty if there is no memory.
const char *sl_words_joined(sl_words words, const char *separator);
