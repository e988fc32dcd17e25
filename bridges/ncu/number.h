// Numbers as any locale spells them, and the units that follow them.
#pragma once

#include "bridges/ncu/export.h"

enum { SL_NUMBER_DIGITS = 48, SL_UNIT_BYTES = 64 };

// digits * 10^exponent, kept apart so that scaling by a unit rounds only once.
typedef struct sl_number {
  char digits[SL_NUMBER_DIGITS]; // with a sign
  int exponent;
  const char *unit; // what follows the number in its cell, such as "%" or "MB/s"; may be empty
} sl_number;

// Whether the text starts as a number does, and is not a list of them.
bool sl_looks_like_number(const char *text);

// Reads "16,384", "41,94,304", "1 024,5", "1.4E+14" and the like. The digits may be grouped by the
// other mark, a space or an apostrophe. A list of instances after the number is skipped.
bool sl_parse_number(const char *text, sl_decimal_mark mark, sl_number *number);

typedef struct sl_unit_scale {
  char base[SL_UNIT_BYTES]; // the unscaled unit
  int exponent;             // of ten
  double factor;
  bool is_known;
} sl_unit_scale;

// nvprof's KB is 1024 bytes, and ncu's Kbyte 1000. An unknown unit is its own base.
sl_unit_scale sl_scale_of(const char *unit, bool bytes_are_binary);

double sl_number_value(const sl_number *number, const sl_unit_scale *scale);
