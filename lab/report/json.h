// JSON, made of cells. A lack of memory sets lab_scratch.failed, so no caller has to check.
#pragma once

#include "lab/report/cell.h"

// Call before any JSON is made.
void lab_json_start(void);

// A JSON string. If the text is not UTF-8, its bytes beyond ASCII become question marks.
json_t *lab_json_text(const char *text);

json_t *lab_json_counts(const uint64_t *counts, size_t length);

// [x, y, z], or null if x is 0.
json_t *lab_json_dimensions(const uint32_t xyz[3]);

// Adds the cells that have a key to an object, and returns it.
json_t *lab_json_add(json_t *object, const lab_cell *cells, size_t count);
#define LAB_JSON_ADD(object, ...) lab_json_add(object, LAB_LIST(__VA_ARGS__))
#define LAB_OBJECT(...) LAB_JSON_ADD(json_object(), __VA_ARGS__)

// Prints the value between two texts, and releases it. The flags are those of json_dumps.
void lab_json_print(const char *before, json_t *value, size_t flags, const char *after);

// Prints a command's result: an object with the format's number, and then the cells.
#define LAB_PRINT_JSON(...)                                                                        \
  lab_json_print("", LAB_OBJECT({"format", LAB_COUNT(1)}, __VA_ARGS__), JSON_INDENT(2), "\n")
