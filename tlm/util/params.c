#include "tlm/util/params.h"

#include "tlm/util/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const sl_param *sl_param_find(const sl_param *table, const char *key, sl_error *error) {
  for (const sl_param *param = table; param->key; param++)
    if (!strcasecmp(param->key, key))
      return param;
  sl_suggestion suggestion = {.word = key};
  for (const sl_param *param = table; param->key; param++)
    sl_suggestion_offer(&suggestion, param->key);
  sl_error_set(error, SL_BAD_INPUT, "unknown key '%.100s'", key);
  if (suggestion.best)
    sl_error_append(error, "; did you mean %s?", suggestion.best);
  return NULL;
}

static bool parse_list(const sl_param *param, const char *text, sl_number_list *list) {
  static const char separators[] = ", \t";
  *list = (sl_number_list){0};
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    char word[24] = "";
    size_t length = strcspn(text, separators);
    bool groups_digits = list->count && text[-1] == ',' && length == 3 && text[0] == '0' &&
                         text[1] != 'x'; // as in 1,024
    if (groups_digits || length >= sizeof word || list->count == SL_LIST_MAX)
      return false;
    memcpy(word, text, length);
    uint64_t *value = &list->values[list->count++];
    if (!sl_parse_u64(word, value) || (param->type == SL_PARAM_LIST && *value > param->max))
      return false;
    text += length;
  }
  return true;
}

static bool parse(const sl_param *param, void *field, const char *text) {
  uint64_t whole = 0;
  double decimal = 0;
  sl_number_list list;
  switch (param->type) {
  case SL_PARAM_WHOLE:
    if (!sl_parse_u64(text, &whole) || whole < param->min || whole > param->max)
      return false;
    *(uint32_t *)field = (uint32_t)whole;
    return true;
  case SL_PARAM_DECIMAL:
    if (!sl_parse_decimal(text, &decimal) || decimal < param->min || decimal > param->max)
      return false;
    *(double *)field = decimal;
    return true;
  case SL_PARAM_CHOICE:
    while (param->choices[whole] && strcasecmp(param->choices[whole], text) != 0)
      whole++;
    if (!param->choices[whole])
      return false;
    *(uint32_t *)field = (uint32_t)whole;
    return true;
  case SL_PARAM_LIST:
  case SL_PARAM_MASKS:
    if (!parse_list(param, text, &list))
      return false;
    *(sl_number_list *)field = list;
    return true;
  case SL_PARAM_TEXT:
    if (strlen(text) >= SL_PARAM_TEXT_BYTES || strpbrk(text, "\r\n"))
      return false;
    memcpy(field, text, strlen(text) + 1);
    return true;
  }
  return false;
}

bool sl_param_parse(const sl_param *param, void *values, const char *text, sl_error *error) {
  if (parse(param, (char *)values + param->offset, text))
    return true;
  char range[SL_PARAM_PRINT_BYTES];
  sl_param_print_range(param, range);
  return sl_fail(error, SL_BAD_INPUT, "%s cannot be '%.200s'; it takes %s%s", param->key, text,
                 param->type == SL_PARAM_WHOLE ? "a whole number from " : "", range);
}

static void SL_PRINTF(2) add(char *text, const char *format, ...) {
  size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, SL_PARAM_PRINT_BYTES - used, format, arguments);
  va_end(arguments);
}

void sl_param_print(const sl_param *param, const void *values, char text[SL_PARAM_PRINT_BYTES]) {
  const void *field = (const char *)values + param->offset;
  const sl_number_list *list = NULL;
  text[0] = '\0';
  switch (param->type) {
  case SL_PARAM_WHOLE:
    add(text, "%" PRIu32, *(const uint32_t *)field);
    break;
  case SL_PARAM_DECIMAL:
    add(text, "%.10g", *(const double *)field);
    break;
  case SL_PARAM_CHOICE:
    add(text, "%s", param->choices[*(const uint32_t *)field]);
    break;
  case SL_PARAM_LIST:
  case SL_PARAM_MASKS:
    list = field;
    for (uint32_t i = 0; i < list->count; i++)
      add(text, param->type == SL_PARAM_MASKS ? "%s0x%" PRIx64 : "%s%" PRIu64, i ? ", " : "",
          list->values[i]);
    break;
  case SL_PARAM_TEXT:
    add(text, "%s", (const char *)field);
    break;
  }
}

void sl_param_print_range(const sl_param *param, char text[SL_PARAM_PRINT_BYTES]) {
  text[0] = '\0';
  switch (param->type) {
  case SL_PARAM_WHOLE:
  case SL_PARAM_DECIMAL:
    add(text, "%" PRIu32 " to %" PRIu32, param->min, param->max);
    break;
  case SL_PARAM_CHOICE:
    for (const char *const *choice = param->choices; *choice; choice++)
      add(text, "%s%s", choice == param->choices ? "" : choice[1] ? ", " : " or ", *choice);
    break;
  case SL_PARAM_LIST:
    add(text, "up to %d numbers from 0 to %" PRIu32, SL_LIST_MAX, param->max);
    break;
  case SL_PARAM_MASKS:
    add(text, "up to %d masks of 64 bits", SL_LIST_MAX);
    break;
  case SL_PARAM_TEXT:
    add(text, "a line of up to %d bytes", SL_PARAM_TEXT_BYTES - 1);
    break;
  }
}
