// What a command prints with: --format, and the messages on standard error.
#pragma once

#include "lab/cli/arguments.h"
#include "lab/report/table.h"

// --format with table and json, or with csv too. The target is, or starts with, a lab_format.
extern const lab_option lab_format_options[], lab_csv_format_options[];
bool lab_take_table_or_json(void *format, const char *value, sl_error *error);
bool lab_take_any_format(void *format, const char *value, sl_error *error);

// Prints "sectorlab: KIND: message" on standard error.
void lab_say(const char *kind, const char *format, ...) SL_PRINTF(2);

// Makes `later` the error if there is none yet, and otherwise prints it.
void lab_keep_first_error(sl_error *error, const sl_error *later);

// Shows a line on standard error that the next one replaces, if that is a terminal. If not,
// only a long run prints one, now and then.
void lab_status(const char *format, ...) SL_PRINTF(1);
void lab_clear_status(void);
