#include "lab/report/json.h"

#include "lab/report/text.h"

#include <math.h>
#include <string.h>

// jansson leaves out whatever it has no memory for, and goes on.
static void *allocate(size_t size) {
  void *memory = malloc(size);
  lab_scratch.failed |= !memory;
  return memory;
}

void lab_json_start(void) {
  json_set_alloc_funcs(allocate, free);
}

json_t *lab_json_text(const char *text) {
  json_t *string = json_string(text);
  char *ascii = string ? NULL : allocate(strlen(text) + 1);
  if (!ascii)
    return string;
  for (size_t i = 0; (ascii[i] = text[i]); i++)
    if ((unsigned char)text[i] >= 0x80)
      ascii[i] = '?';
  string = json_string(ascii);
  free(ascii);
  return string;
}

json_t *lab_json_counts(const uint64_t *counts, size_t length) {
  json_t *array = json_array();
  for (size_t i = 0; i < length; i++)
    json_array_append_new(array, json_integer((json_int_t)counts[i]));
  return array;
}

json_t *lab_json_dimensions(const uint32_t xyz[3]) {
  return xyz[0] ? lab_json_counts((const uint64_t[]){xyz[0], xyz[1], xyz[2]}, 3) : json_null();
}

static json_t *value_of(const lab_cell *cell) {
  if (cell->type == LAB_TYPE_TEXT)
    return cell->text ? lab_json_text(cell->text) : json_null();
  if (cell->type == LAB_TYPE_NESTED)
    return cell->nested ? json_incref(cell->nested) : json_null();
  if (cell->type == LAB_TYPE_FLAG)
    return json_boolean(cell->count);
  if (cell->type == LAB_TYPE_COUNT)
    return json_integer((json_int_t)cell->count);
  double number = cell->number;
  if (cell->type == LAB_TYPE_NUMBER && number == floor(number) && fabs(number) < 0x1p62)
    return json_integer((json_int_t)number);
  return isfinite(number) ? json_real(number) : json_null();
}

json_t *lab_json_add(json_t *object, const lab_cell *cells, size_t count) {
  for (const lab_cell *cell = cells; cell < cells + count; cell++) {
    json_t *key = cell->key && !cell->is_omitted ? lab_json_text(cell->key) : NULL;
    if (key)
      json_object_set_new(object, json_string_value(key),
                          cell->is_missing ? json_null() : value_of(cell));
    json_decref(key);
    json_decref(cell->type == LAB_TYPE_NESTED ? cell->nested : NULL);
  }
  return object;
}

void lab_json_print(const char *before, json_t *value, size_t flags, const char *after) {
  char *text = json_dumps(value, flags | JSON_REAL_PRECISION(12));
  lab_scratch.failed |= !text;
  if (!lab_scratch.failed)
    printf("%s%s%s", before, text, after);
  free(text);
  json_decref(value);
}
