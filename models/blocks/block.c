#include "models/blocks/descriptor.h"
#include "tlm/util/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DESCRIPTOR(word, ...) &sl_##word##_descriptor,
#define WORD(word, ...) #word,
#define FIRST_OF(first, ...) first,
#define FIRST_ROLE(word, kind, ...) FIRST_OF(__VA_ARGS__, 0)

const sl_block_descriptor *const sl_descriptors[] = {SL_BLOCKS(DESCRIPTOR)};
static const char *const words[] = {SL_BLOCKS(WORD)};
static const sl_block_role first_roles[] = {SL_BLOCKS(FIRST_ROLE) SL_ROLES};

sl_block *sl_reference_create(const sl_block_shape *shape) {
  return sl_descriptor_of(shape)->create_reference(shape);
}

sl_block *sl_site_reference(const sl_block_site *site) {
  return site->native_map ? sl_descriptor_of(&site->shape)->create_native(site)
                          : sl_reference_create(&site->shape);
}

void sl_block_free(sl_block *block) {
  free(block);
}

bool sl_block_pass(sl_block *block, void *pins, sl_error *error) {
  (void)block, (void)pins, (void)error;
  return true;
}

const char *sl_block_kind_name(sl_block_kind kind) {
  return sl_descriptors[kind]->module;
}

const char *sl_block_word(sl_block_kind kind) {
  return words[kind];
}

sl_block_kind sl_block_kind_of(sl_block_role role) {
  sl_block_kind kind = 0;
  while (kind + 1 < SL_BLOCK_KINDS && role >= first_roles[kind + 1])
    kind++;
  return kind;
}

const sl_role_descriptor *sl_role_descriptor_of(sl_block_role role) {
  sl_block_kind kind = sl_block_kind_of(role);
  return &sl_descriptors[kind]->roles[role - first_roles[kind]];
}

const char *sl_block_role_name(sl_block_role role) {
  return sl_role_descriptor_of(role)->name;
}

unsigned sl_main_roles(sl_block_kind kind) {
  unsigned roles = 0;
  for (sl_block_role role = first_roles[kind]; role < first_roles[kind + 1]; role++)
    roles |= (unsigned)!sl_role_descriptor_of(role)->is_opt_in << role;
  return roles ? roles : (1U << first_roles[kind + 1]) - (1U << first_roles[kind]);
}

bool sl_block_place(sl_block_placement *placement, sl_block_role role,
                    const struct sl_config *config, sl_arena *arena, sl_error *error) {
  sl_block_kind kind = sl_block_kind_of(role);
  *placement = (sl_block_placement){.site = {.shape = {kind, .carries_data = true}, .role = role}};
  sl_descriptors[kind]->place(placement, config, arena);
  return !arena->failed || sl_fail_memory(error);
}

sl_size_text sl_shape_size(const sl_block_shape *shape) {
  sl_size_text size = {""};
  char *end = size.text;
  for (size_t i = 0; sl_descriptor_of(shape)->parameters[i].name; i++)
    end = sl_put_digits(stpcpy(end, i ? "x" : ""), shape->parameters[i], 10);
  return size;
}

bool sl_shape_read_size(sl_block_shape *shape, const char *text, sl_error *error) {
  const sl_block_descriptor *descriptor = sl_descriptor_of(shape);
  shape->carries_data = true;
  if (!descriptor->parameters[0].name)
    return !*text || sl_fail(error, SL_BAD_INPUT, "a %s has no size", words[shape->kind]);
  const char *at = text;
  for (size_t i = 0; descriptor->parameters[i].name; i++) {
    const sl_parameter *parameter = &descriptor->parameters[i];
    size_t digits = strspn(at, "0123456789");
    uint64_t value = digits ? strtoull(at, NULL, 10) : UINT64_MAX;
    if (value < parameter->min || value > parameter->max ||
        (parameter->is_power_of_two && !sl_is_power_of_two(value)) ||
        at[digits] != (parameter[1].name ? 'x' : '\0'))
      return sl_fail(error, SL_BAD_INPUT, "the size '%.60s' is not %s", text,
                     descriptor->size_form);
    shape->parameters[i] = (uint32_t)value;
    at += digits + 1;
  }
  return true;
}

void sl_site_error(const sl_block_site *site, sl_error *error, const char *format, ...) {
  char cause[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  sl_error_set(error, SL_CHECK_FAILED, "cycle %" PRIu64 ", %s: %s", sl_site_cycle(site), site->name,
               cause);
}
