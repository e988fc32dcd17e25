#include "waves/hierarchy.h"

#include <fstapi.h>
#include <string.h>

enum { MAX_NAME_BYTES = 480 }; // libfst's reader has 512 for a name and its range

// Scope by scope, and within one in the order of declaration.
static int compare_signals(const void *left, const void *right) {
  const sl_signal *a = *(sl_signal *const *)left, *b = *(sl_signal *const *)right;
  size_t a_length = (size_t)(a->name - a->path), b_length = (size_t)(b->name - b->path);
  int order = memcmp(a->path, b->path, sl_min(a_length, b_length));
  if (order)
    return order;
  if (a_length != b_length)
    return a_length < b_length ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

// Leaves the scopes of the path `from` that `to` is not in, and enters the others of `to`.
static void change_scope(void *writer, const char *from, const char *to) {
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == to[i]; i++)
    if (from[i] == '.')
      shared = i + 1;
  for (const char *dot = strchr(from + shared, '.'); dot; dot = strchr(dot + 1, '.'))
    fstWriterSetUpscope(writer);
  for (const char *part = to + shared, *dot; (dot = strchr(part, '.')); part = dot + 1) {
    char name[MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)(dot - part), part);
    fstWriterSetScope(writer, FST_ST_VCD_MODULE, name, NULL);
  }
}

static void name_values(void *writer, const sl_signal *signal, sl_arena *arena) {
  uint32_t count = 0;
  while (signal->value_names[count] && count <= sl_low_bits(signal->bits))
    count++;
  const char **values = sl_arena_alloc(arena, count, sizeof *values);
  char *digits = sl_arena_alloc(arena, count, signal->bits + 1);
  if (!values || !digits)
    return;
  for (uint32_t value = 0; value < count; value++) {
    values[value] = digits;
    for (uint32_t bit = signal->bits; bit-- > 0;)
      *digits++ = bit < 32 && value >> bit & 1 ? '1' : '0';
    digits++;
  }
  fstWriterEmitEnumTableRef(writer,
                            fstWriterCreateEnumTable(writer, signal->name, count, signal->bits,
                                                     (const char **)signal->value_names, values));
}

static void write_variable(void *writer, sl_signal *signal, sl_arena *arena) {
  char name[MAX_NAME_BYTES + sizeof " [4294967295:0]"];
  if (signal->bits > 1)
    snprintf(name, sizeof name, "%.*s [%u:0]", MAX_NAME_BYTES, signal->name, signal->bits - 1);
  else
    snprintf(name, sizeof name, "%.*s", MAX_NAME_BYTES, signal->name);
  if (signal->value_names)
    name_values(writer, signal, arena);
  enum fstVarType type = signal->kind == SL_SIGNAL_BITS ? FST_VT_VCD_WIRE : FST_VT_GEN_STRING;
  enum fstVarDir direction = signal->role == SL_SIGNAL_INPUT    ? FST_VD_INPUT
                             : signal->role == SL_SIGNAL_OUTPUT ? FST_VD_OUTPUT
                                                                : FST_VD_IMPLICIT;
  signal->handle = fstWriterCreateVar(writer, type, direction, signal->bits, name, 0);
}

bool sl_write_hierarchy(void *writer, sl_signal *signals, sl_arena *arena) {
  size_t count = 0;
  for (const sl_signal *signal = signals; signal; signal = signal->next)
    count++;
  sl_signal **sorted = sl_arena_alloc(arena, count, sizeof(sl_signal *));
  if (!sorted)
    return false;
  for (sl_signal *signal = signals; signal; signal = signal->next)
    sorted[signal->index] = signal;
  qsort(sorted, count, sizeof(sl_signal *), compare_signals);
  const char *last_path = "";
  for (size_t i = 0; i < count; i++) {
    change_scope(writer, last_path, sorted[i]->path);
    write_variable(writer, sorted[i], arena);
    last_path = sorted[i]->path;
  }
  change_scope(writer, last_path, "");
  return !arena->failed;
}
