// A typed value, with the column that it stands in. Table rows and JSON objects are lists of cells:
//
//   {"id", "launch", LAB_COUNT(id)}     has a key for JSON and CSV, and a heading for people
//   {"id", LAB_COUNT(id)}               is only for JSON and CSV
//   {NULL, "launch", LAB_COUNT(id)}     is only for the terminal and pages
#pragma once

#include "tlm/util/bits.h"

#include <jansson.h>

typedef struct lab_cell {
  const char *key, *heading;
  enum {
    LAB_TYPE_TEXT,
    LAB_TYPE_NESTED,
    LAB_TYPE_FLAG,
    LAB_TYPE_COUNT, // this type and those below are set to the right
    LAB_TYPE_NUMBER,
    LAB_TYPE_DECIMAL,
    LAB_TYPE_PERCENT,
  } type;
  int places;
  union {
    const char *text;
    json_t *nested; // the cell's writer releases it
    uint64_t count;
    double number;
  };
  bool is_missing;   // null in JSON, empty in CSV and a dash for people; as are NULL text and NaN
  bool is_omitted;   // as if the cell were not in the list
  bool is_marked;    // for people, with a star or a cross
  const char *shown; // in place of the value: for people, or in CSV if the cell has no heading
  int width, gap;    // in a terminal: the column's minimum, and the spaces before it (default 2)
  const char *style, *tip, *link, *note; // on a page: classes, a tooltip, an href and a second line
} lab_cell;

// clang-format off
//                                                                          JSON    CSV     people
#define LAB_TEXT(x)       .type = LAB_TYPE_TEXT, .text = (x)
#define LAB_NESTED(x)     .type = LAB_TYPE_NESTED, .nested = (x)
#define LAB_FLAG(x)       .type = LAB_TYPE_FLAG, .count = (bool)(x)      // true    1
#define LAB_COUNT(x)      .type = LAB_TYPE_COUNT, .count = (x)           // 1234    1234    1,234
#define LAB_NUMBER(x)     .type = LAB_TYPE_NUMBER, .number = (x)         // 2, 2.5  2, 2.5  2, 2.5
#define LAB_DECIMAL(x, n) .type = LAB_TYPE_DECIMAL, .number = (x), .places = (n) // 2.0; n places
#define LAB_PERCENT(x)    .type = LAB_TYPE_PERCENT, .number = (x), .places = 1   // with % for people
// clang-format on

// A list of cells as two arguments: the array and its length.
#define LAB_LIST(...) (const lab_cell[]){__VA_ARGS__}, SL_COUNT(((const lab_cell[]){__VA_ARGS__}))
