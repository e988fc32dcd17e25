// Takes jansson's place in a build without it, in which `--format json` is refused and so none of
// these is reached. Each does what jansson's does when it has no memory.
#pragma once

#include <stddef.h>

typedef struct json_t json_t;
typedef long long json_int_t;

static inline void *lab_no_json(int ignored, ...) {
  (void)ignored;
  return NULL;
}

static inline int lab_no_json_change(json_t *ignored, ...) {
  (void)ignored;
  return -1;
}

#define JSON_ENCODE_ANY 0
#define JSON_INDENT(spaces) 0
#define JSON_REAL_PRECISION(digits) 0

#define json_array() lab_no_json(0)
#define json_null() lab_no_json(0)
#define json_object() lab_no_json(0)
#define json_decref(...) lab_no_json(0, __VA_ARGS__)
#define json_dumps(...) lab_no_json(0, __VA_ARGS__)
#define json_incref(...) lab_no_json(0, __VA_ARGS__)
#define json_integer(...) lab_no_json(0, __VA_ARGS__)
#define json_pack(...) lab_no_json(0, __VA_ARGS__)
#define json_real(...) lab_no_json(0, __VA_ARGS__)
#define json_set_alloc_funcs(...) lab_no_json(0, __VA_ARGS__)
#define json_sprintf(...) lab_no_json(0, __VA_ARGS__)
#define json_string(...) lab_no_json(0, __VA_ARGS__)
#define json_string_value(...) lab_no_json(0, __VA_ARGS__)
#define json_array_append_new lab_no_json_change
#define json_object_set_new lab_no_json_change
#define json_object_update_new lab_no_json_change
