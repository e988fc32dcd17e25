#include "tlm/util/options.h"

#include "tlm/util/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

bool sl_option_apply(const sl_option *option, void *target, const char *value, sl_error *error) {
  if (option->take)
    return option->take((char *)target + option->offset, value, error) ||
           sl_fail(error, error->status, "%s: %s", option->name, error->message);
  if (option->value)
    memcpy((char *)target + option->offset, &value, sizeof value);
  else
    *((bool *)target + option->offset) = true;
  return true;
}

bool sl_take_choice(const char *value, const char *const *words, unsigned *index, sl_error *error) {
  for (*index = 0; words[*index]; ++*index)
    if (!strcasecmp(value, words[*index]))
      return true;
  sl_error_set(error, SL_BAD_INPUT, "'%.100s' is not ", value);
  for (const char *const *word = words; *word; word++)
    sl_error_append(error, "%s%s", word == words ? "" : word[1] ? ", " : " or ", *word);
  return false;
}

bool sl_take_number(const char *value, uint64_t min, uint64_t max, uint64_t *number,
                    sl_error *error) {
  return (sl_parse_u64(value, number) && *number >= min && *number <= max) ||
         sl_fail(error, SL_BAD_INPUT, "'%.100s' is not a whole number from %" PRIu64 " to %" PRIu64,
                 value, min, max);
}

const char *sl_split_pair(const char *pair, char *name, size_t name_size, sl_error *error) {
  size_t length = strcspn(pair, "=");
  if (!pair[length] || !length || length >= name_size) {
    sl_error_set(error, SL_BAD_INPUT, "expected a name, '=' and a value, not '%.100s'", pair);
    return NULL;
  }
  memcpy(name, pair, length);
  name[length] = '\0';
  return pair + length + 1;
}
