#include "bridges/ncu/number.h"

#include "tlm/util/bits.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static bool skip(const char **text, const char *prefix) {
  size_t length = strlen(prefix);
  bool found = strncmp(*text, prefix, length) == 0;
  *text += found ? length : 0;
  return found;
}

// Skips a sign, and says whether it was a minus.
static bool skip_sign(const char **text) {
  return !skip(text, "+") && (skip(text, "-") || skip(text, MINUS_SIGN));
}

bool sl_looks_like_number(const char *text) {
  skip_sign(&text);
  text += *text == '.' || *text == ',';
  return is_digit(*text) && text[strcspn(text, ";(")] != ';';
}

// Skips a separator of thousands that a digit follows.
static bool skip_separator(const char **text, sl_decimal_mark mark) {
  // Spaces and apostrophes of several kinds: in UTF-8, then in Windows-1252.
  static const char *const separators[] = {
      " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", "\xA0", "\x92"};
  const char *after = *text;
  bool found = skip(&after, mark == SL_DECIMAL_POINT ? "," : ".");
  for (size_t i = 0; *after && !found && i < SL_COUNT(separators); i++)
    found = skip(&after, separators[i]);
  if (!found || !is_digit(*after))
    return false;
  *text = after;
  return true;
}

// Appends a run of digits and returns its length. Digits that do not fit stay in the text.
static size_t append_digits(const char **text, sl_number *number) {
  size_t used = strlen(number->digits);
  size_t length = sl_min(strspn(*text, DIGITS), SL_NUMBER_DIGITS - 1 - used);
  memcpy(number->digits + used, *text, length);
  *text += length;
  return length;
}

// The last group has three digits. Those before it have three, or two as in India.
static bool read_whole_part(const char **text, sl_decimal_mark mark, sl_number *number) {
  bool starts_with_zero = **text == '0';
  size_t first = append_digits(text, number), middle = 0, last = 0;
  while (skip_separator(text, mark)) {
    if (last && (last < 2 || last > 3 || (middle && middle != last)))
      return false;
    middle = last;
    last = append_digits(text, number);
  }
  return !last || (last == 3 && first && first <= (middle ? middle : 3) && !starts_with_zero);
}

static void read_exponent(const char **text, sl_number *number) {
  const char *at = *text;
  if (!skip(&at, "e") && !skip(&at, "E"))
    return;
  int sign = skip_sign(&at) ? -1 : 1;
  size_t length = strspn(at, DIGITS);
  if (length < 1 || length > 3)
    return;
  number->exponent += sign * (int)strtol(at, NULL, 10);
  *text = at + length;
}

bool sl_parse_number(const char *text, sl_decimal_mark mark, sl_number *number) {
  *number = (sl_number){.digits = {skip_sign(&text) ? '-' : '+'}};
  const char *start = text;
  if (!read_whole_part(&text, mark, number))
    return false;
  bool is_grouped = (size_t)(text - start) != strlen(number->digits + 1);
  if (skip(&text, mark == SL_DECIMAL_POINT ? "." : ","))
    number->exponent = -(int)append_digits(&text, number);
  if (!is_grouped)
    read_exponent(&text, number);
  while (skip(&text, " ") || skip(&text, "\xC2\xA0"))
    continue;
  number->unit = *text == '(' || *text == '{' ? "" : text;
  for (const char *at = number->unit; *at; at++)
    if (!isalpha((unsigned char)*at) && *at != '%' && *at != '/')
      return false;
  return number->digits[1] != '\0';
}

static bool equals(const char *text, size_t length, const char *word) {
  return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

// A second's power of ten, if the text is a unit of time.
static bool time_exponent(const char *text, size_t length, int *exponent) {
  static const struct {
    const char *prefix;
    int exponent;
  } prefixes[] = {{"", 0},    {"m", -3},        {"u", -6},        {"n", -9},
                  {"p", -12}, {"\xC2\xB5", -6}, {"\xCE\xBC", -6}, {"\xB5", -6}};
  for (size_t i = 0; i < SL_COUNT(prefixes); i++) {
    size_t used = strlen(prefixes[i].prefix);
    if (used < length && strncasecmp(text, prefixes[i].prefix, used) == 0 &&
        (equals(text + used, length - used, "s") || equals(text + used, length - used, "second"))) {
      *exponent = prefixes[i].exponent;
      return true;
    }
  }
  return false;
}

static const char *counted_base(const char *text, size_t length) {
  static const char *const bases[] = {"byte", "hz", "cycle", "sector", "request", "inst", "thread"};
  for (size_t i = 0; i < SL_COUNT(bases); i++)
    if (equals(text, length, bases[i]))
      return bases[i];
  return equals(text, length, "B") || equals(text, length, "bytes") ? "byte" : NULL;
}

// Reads one side of a unit such as "Gbyte/s". `power` is 1 before a slash and -1 after it.
static void add_part(sl_unit_scale *scale, const char *text, size_t length, int power,
                     bool bytes_are_binary) {
  static const char prefixes[] = "KMGT";
  const char *base = counted_base(text, length);
  const char *prefix = length > 1 ? strchr(prefixes, toupper((unsigned char)*text)) : NULL;
  size_t prefix_length = prefix && text[1] == 'i' && equals(text + 2, length - 2, "B") ? 2 : 1;
  int exponent = 0;
  if (time_exponent(text, length, &exponent)) {
    base = power > 0 ? "nsecond" : "second";
    exponent += power > 0 ? 9 : 0;
  } else if (!base && prefix &&
             (base = counted_base(text + prefix_length, length - prefix_length))) {
    int thousands = (int)(prefix - prefixes) + 1;
    double binary = (double)(UINT64_C(1) << 10 * thousands);
    if (prefix_length == 2 || (bytes_are_binary && strcmp(base, "byte") == 0))
      scale->factor *= power > 0 ? binary : 1 / binary;
    else
      exponent = 3 * thousands;
  }
  scale->exponent += power * exponent;
  scale->is_known = scale->is_known && (base || equals(text, length, "%"));
  size_t used = strlen(scale->base);
  snprintf(scale->base + used, sizeof scale->base - used, "%s%.*s", power > 0 ? "" : "/",
           (int)(base ? strlen(base) : length), base ? base : text);
}

sl_unit_scale sl_scale_of(const char *unit, bool bytes_are_binary) {
  sl_unit_scale scale = {.factor = 1, .is_known = true};
  // Four parts are more than any unit has, and keep the exponent small.
  for (int part = 0; *unit && part < 4; part++) {
    size_t length = strcspn(unit, "/");
    add_part(&scale, unit, length, part ? -1 : 1, bytes_are_binary);
    unit += length + (unit[length] == '/');
  }
  return scale;
}

double sl_number_value(const sl_number *number, const sl_unit_scale *scale) {
  char text[SL_NUMBER_DIGITS + 16]; // has no decimal mark, so the locale does not matter
  snprintf(text, sizeof text, "%se%d", number->digits, number->exponent + scale->exponent);
  return strtod(text, NULL) * scale->factor;
}
