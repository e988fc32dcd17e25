#include "tlm/util/words.h"

#include <string.h>

void sl_words_add(sl_words *words, const char *word) {
  if (words->count + 1 >= words->capacity) {
    size_t capacity = 2 * words->capacity + 32;
    const char **items = sl_arena_alloc(words->arena, capacity, sizeof *items);
    if (!items)
      return;
    for (size_t i = 0; i < words->count; i++)
      items[i] = words->items[i];
    words->items = items;
    words->capacity = capacity;
  }
  words->items[words->count++] = word;
}

void sl_words_add_once(sl_words *words, const char *word) {
  for (size_t i = 0; i < words->count; i++)
    if (!strcmp(words->items[i], word))
      return;
  sl_words_add(words, word);
}

void sl_words_add_list(sl_words *words, const char *const *list) {
  for (; list && *list; list++)
    sl_words_add(words, *list);
}

const char *sl_words_joined(sl_words words, const char *separator) {
  size_t size = 1;
  for (size_t i = 0; i < words.count; i++)
    size += strlen(words.items[i]) + strlen(separator);
  char *text = sl_arena_alloc(words.arena, size, 1), *end = text;
  for (size_t i = 0; text && i < words.count; i++)
    end = stpcpy(stpcpy(end, i ? separator : ""), words.items[i]);
  return text ? text : "";
}
