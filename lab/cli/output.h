// What all subcommands print with: messages, numbers, and text that is safe where it goes.
#pragma once

#include "tlm/util/error.h"

#include <jansson.h>
#include <stdio.h>

typedef enum lab_format { LAB_TABLE, LAB_JSON, LAB_CSV, LAB_ACCELSIM } lab_format;

// `take` functions for --format, whose target is, or starts with, a lab_format.
bool lab_take_table_or_json(void *format, const char *value, sl_error *error);
bool lab_take_table_json_or_csv(void *format, const char *value, sl_error *error);
bool lab_take_any_format(void *format, const char *value, sl_error *error);

// Prints "sectorlab: KIND: message" on standard error.
void lab_say(const char *kind, const char *format, ...) SL_PRINTF(2);

// Makes `later` the error if there is none yet, and otherwise prints it.
void lab_keep_first_error(sl_error *error, const sl_error *later);

// Shows a line on standard error that the next one replaces, if that is a terminal. If not,
// only a long run prints one, now and then.
void lab_status(const char *format, ...) SL_PRINTF(1);
void lab_clear_status(void);

typedef struct lab_text {
  char text[128];
} lab_text;

// 1234567 as "1,234,567".
lab_text lab_grouped(uint64_t number);

// "1 cycle" or "1,234 cycles", for a noun whose plural adds an s.
lab_text lab_count(uint64_t number, const char *noun);

// A name for a terminal: without control characters, and cut to `width` (below 128) with "...".
lab_text lab_shortened(const char *name, size_t width);

// Writes one CSV field. Text that a spreadsheet would take for a formula gets an apostrophe first.
void lab_csv_text(FILE *to, const char *text);

// Call before any JSON is made. After a lack of memory, lab_json_write then always fails.
void lab_json_start(void);

// A JSON string; bytes that are not UTF-8 become question marks.
json_t *lab_json_text(const char *text);

// A JSON integer if the value is one, or else a real; null if it is not finite.
json_t *lab_json_number(double value);

// Writes the value, on one line or indented, and releases it. NULL stands for no memory.
bool lab_json_write(FILE *to, json_t *value, bool indented, sl_error *error);
