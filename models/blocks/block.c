#include "models/blocks/block.h"

#include "models/blocks/arbiter/ports.h"
#include "models/blocks/hash/ports.h"
#include "models/blocks/merge/ports.h"
#include "tlm/util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INPUT(pins, name, bits)                                                                    \
  { #name, SL_INPUT, offsetof(pins, name), bits, NULL }
#define OUTPUT(pins, name, bits)                                                                   \
  { #name, SL_OUTPUT, offsetof(pins, name), bits, NULL }

static size_t merge_ports(uint32_t entry_bytes, sl_port *ports) {
  const sl_port list[] = {
      INPUT(sl_merge_pins, rst_ni, 1),
      INPUT(sl_merge_pins, max_stores_i, 8),
      INPUT(sl_merge_pins, max_age_cycles_i, 16),
      INPUT(sl_merge_pins, pause_cycles_i, 16),
      INPUT(sl_merge_pins, in_valid_i, 1),
      INPUT(sl_merge_pins, in_split_i, 1),
      INPUT(sl_merge_pins, in_address_i, 64),
      INPUT(sl_merge_pins, in_mask_i, entry_bytes),
      INPUT(sl_merge_pins, in_data_i, 8 * entry_bytes),
      OUTPUT(sl_merge_pins, in_ready_o, 1),
      OUTPUT(sl_merge_pins, in_merged_o, 1),
      INPUT(sl_merge_pins, load_valid_i, 1),
      INPUT(sl_merge_pins, load_address_i, 64),
      OUTPUT(sl_merge_pins, load_blocked_o, 1),
      INPUT(sl_merge_pins, fence_i, 1),
      OUTPUT(sl_merge_pins, empty_o, 1),
      INPUT(sl_merge_pins, out_ready_i, 1),
      OUTPUT(sl_merge_pins, out_valid_o, 1),
      OUTPUT(sl_merge_pins, out_stores_o, 8),
      OUTPUT(sl_merge_pins, out_address_o, 64),
      OUTPUT(sl_merge_pins, out_mask_o, entry_bytes),
      OUTPUT(sl_merge_pins, out_data_o, 8 * entry_bytes),
      OUTPUT(sl_merge_pins, idle_o, 1),
  };
  memcpy(ports, list, sizeof list);
  return SL_COUNT(list);
}

static size_t hash_ports(sl_port *ports) {
  const sl_port list[] = {
      INPUT(sl_hash_pins, masks_i, 64 * SL_HASH_BITS),
      INPUT(sl_hash_pins, divisor_i, 32),
      INPUT(sl_hash_pins, count_i, 32),
      INPUT(sl_hash_pins, address_i, 64),
      OUTPUT(sl_hash_pins, index_o, 32),
  };
  memcpy(ports, list, sizeof list);
  return SL_COUNT(list);
}

static size_t arbiter_ports(uint32_t requesters, sl_port *ports) {
  static const char *const policies[] = {"round-robin", "fixed-priority", "oldest-first", NULL};
  const sl_port list[] = {
      INPUT(sl_arbiter_pins, rst_ni, 1),
      {"policy_i", SL_INPUT, offsetof(sl_arbiter_pins, policy_i), 2, policies},
      INPUT(sl_arbiter_pins, busy_cycles_i, 8),
      INPUT(sl_arbiter_pins, conflict_window_cycles_i, 8),
      INPUT(sl_arbiter_pins, conflict_cycles_i, 8),
      INPUT(sl_arbiter_pins, retry_cycles_i, 8),
      INPUT(sl_arbiter_pins, request_i, requesters),
      INPUT(sl_arbiter_pins, ready_i, 1),
      OUTPUT(sl_arbiter_pins, grant_valid_o, 1),
      OUTPUT(sl_arbiter_pins, grant_index_o, 8),
      OUTPUT(sl_arbiter_pins, penalty_cycles_o, 8),
      OUTPUT(sl_arbiter_pins, idle_o, 1),
  };
  memcpy(ports, list, sizeof list);
  return SL_COUNT(list);
}

size_t sl_block_ports(const sl_block_shape *shape, sl_port ports[SL_MAX_PORTS]) {
  if (shape->kind == SL_MERGE_BUFFER)
    return merge_ports(shape->entry_bytes, ports);
  return shape->kind == SL_SET_HASH ? hash_ports(ports) : arbiter_ports(shape->requesters, ports);
}

size_t sl_block_pins_size(sl_block_kind kind) {
  static const size_t sizes[] = {
      [SL_MERGE_BUFFER] = sizeof(sl_merge_pins),
      [SL_SET_HASH] = sizeof(sl_hash_pins),
      [SL_BANK_ARBITER] = sizeof(sl_arbiter_pins),
  };
  return sizes[kind];
}

sl_block *sl_reference_create(const sl_block_shape *shape) {
  if (shape->kind == SL_MERGE_BUFFER)
    return sl_merge_buffer_create(shape);
  return shape->kind == SL_SET_HASH ? sl_set_hash_create(shape) : sl_bank_arbiter_create(shape);
}

const char *sl_block_kind_name(sl_block_kind kind) {
  static const char *const names[] = {
      [SL_MERGE_BUFFER] = "merge_buffer",
      [SL_SET_HASH] = "set_hash",
      [SL_BANK_ARBITER] = "bank_arbiter",
  };
  return names[kind];
}

const char *sl_block_word(sl_block_kind kind) {
  static const char *const words[] = {
      [SL_MERGE_BUFFER] = "merge", [SL_SET_HASH] = "hash", [SL_BANK_ARBITER] = "arbiter"};
  return words[kind];
}

sl_size_text sl_shape_size(const sl_block_shape *shape) {
  sl_size_text size = {""};
  if (shape->kind == SL_MERGE_BUFFER)
    snprintf(size.text, sizeof size.text, "%ux%u", shape->entries, shape->entry_bytes);
  if (shape->kind == SL_BANK_ARBITER)
    snprintf(size.text, sizeof size.text, "%u", shape->requesters);
  return size;
}

bool sl_shape_read_size(sl_block_shape *shape, const char *text, sl_error *error) {
  if (shape->kind == SL_SET_HASH)
    return sl_fail(error, SL_BAD_INPUT, "a hash has no size");
  char *rest = NULL;
  unsigned long count = isdigit((unsigned char)*text) ? strtoul(text, &rest, 10) : 0;
  if (shape->kind == SL_BANK_ARBITER) {
    shape->requesters = (uint32_t)count;
    return (count >= 1 && count <= SL_ARBITER_MAX_REQUESTERS && !*rest) ||
           sl_fail(error, SL_BAD_INPUT, "the size '%.60s' is not a count of requesters, 1 to %d",
                   text, SL_ARBITER_MAX_REQUESTERS);
  }
  uint64_t bytes = 0;
  if (count < 1 || count > SL_MERGE_MAX_ENTRIES || *rest != 'x' ||
      !sl_parse_u64(rest + 1, &bytes) || (bytes != 32 && bytes != 64 && bytes != 128))
    return sl_fail(error, SL_BAD_INPUT,
                   "the size '%.60s' is not like 32x128: 1 to %d entries of 32, 64 or 128 bytes",
                   text, SL_MERGE_MAX_ENTRIES);
  *shape = (sl_block_shape){SL_MERGE_BUFFER, (uint32_t)count, (uint32_t)bytes, 0, true};
  return true;
}

const char *sl_block_role_name(sl_block_role role) {
  static const char *const names[SL_ROLES] = {
      [SL_ROLE_MERGE] = "merge",        [SL_ROLE_ARBITER] = "arbiter",
      [SL_ROLE_L1_SET] = "hash.l1-set", [SL_ROLE_L2_SLICE] = "hash.l2-slice",
      [SL_ROLE_L2_SET] = "hash.l2-set", [SL_ROLE_DRAM] = "hash.dram",
  };
  return names[role];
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
