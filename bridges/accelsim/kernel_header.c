#include "bridges/accelsim/kernel_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024, MAX_SHARED_BYTES = 1 << 20, MAX_REGISTERS = 256, MAX_VERSION = 9999 };

// One line of the header.
typedef struct entry {
  const sl_trace_lines *lines;
  const char *key, *value;
  size_t key_length;
} entry;

static const char *trim_end(const char *start, const char *end) {
  while (end > start && sl_is_gap(end[-1]))
    end--;
  return end;
}

static bool has_key(const entry *line, const char *key) {
  const char *at = line->key;
  return sl_scan_text(&at, key) && at == line->key + line->key_length;
}

static bool reject(const entry *line, const char *form, sl_error *error) {
  char what[128];
  snprintf(what, sizeof what, "%s for '%.*s'", form, (int)line->key_length, line->key);
  return sl_lines_expected(line->lines, line->value, what, error);
}

static bool read_number(const entry *line, uint32_t largest, uint32_t *value, sl_error *error) {
  const char *at = line->value;
  uint64_t number;
  if (sl_scan_decimal(&at, largest, &number) && sl_scan_end(&at)) {
    *value = (uint32_t)number;
    return true;
  }
  char form[48];
  snprintf(form, sizeof form, "a number from 0 to %" PRIu32, largest);
  return reject(line, form, error);
}

static bool read_address(const entry *line, uint64_t *address, sl_error *error) {
  const char *at = line->value;
  return (sl_scan_hex(&at, UINT64_MAX, address) && sl_scan_end(&at)) ||
         reject(line, "a hexadecimal address", error);
}

static bool read_shape(const entry *line, uint64_t most, uint32_t shape[3], sl_error *error) {
  const char *at = line->value;
  if (!sl_scan_text(&at, "(") || !sl_scan_triple(&at, shape) || !sl_scan_text(&at, ")") ||
      !sl_scan_end(&at))
    return reject(line, "(x,y,z)", error);
  uint64_t area = (uint64_t)shape[0] * shape[1];
  if (area && shape[2] && area <= most / shape[2])
    return true;
  char form[64];
  snprintf(form, sizeof form, "sizes whose product is from 1 to %" PRIu64, most);
  return reject(line, form, error);
}

static bool set_name(sl_kernel_header *header, const char *start, const char *end,
                     sl_error *error) {
  free(header->name);
  header->launch.name = header->name = strndup(start, (size_t)(end - start));
  return header->name || sl_fail_memory(error);
}

static bool read_value(sl_kernel_header *header, const entry *line, const char *end,
                       sl_error *error) {
  sl_launch *launch = &header->launch;
  const char *at = line->value;
  if (has_key(line, "kernel name"))
    return set_name(header, at, trim_end(at, end), error);
  if (has_key(line, "kernel id"))
    return sl_scan_decimal(&at, INT64_MAX, &launch->id) || reject(line, "a number", error);
  if (has_key(line, "grid dim"))
    return read_shape(line, UINT64_C(1) << SL_TRACE_MAX_GRID_BITS, launch->grid, error);
  if (has_key(line, "block dim"))
    return read_shape(line, MAX_THREADS, launch->block, error);
  if (has_key(line, "shmem"))
    return read_number(line, MAX_SHARED_BYTES, &launch->shared_bytes, error);
  if (has_key(line, "nregs"))
    return read_number(line, MAX_REGISTERS, &launch->registers, error);
  if (has_key(line, "binary version"))
    return read_number(line, MAX_VERSION, &launch->sm_version, error);
  if (has_key(line, "shmem base_addr"))
    return read_address(line, &header->dialect.shared_base, error);
  if (has_key(line, "local mem base_addr"))
    return read_address(line, &header->dialect.local_base, error);
  if (has_key(line, "enable lineinfo")) {
    uint32_t enabled = 0;
    bool valid = read_number(line, 1, &enabled, error);
    header->dialect.line_info = enabled;
    return valid;
  }
  if (has_key(line, "accelsim tracer version")) {
    uint64_t major; // of 1.2, say
    if (!sl_read_digits(at, &major) || major > MAX_VERSION)
      return reject(line, "a version", error);
    header->tracer_version = (uint32_t)major;
  }
  return true;
}

static bool read_entry(sl_kernel_header *header, sl_trace_lines *lines, sl_error *error) {
  const char *end = memchr(lines->at, '\n', (size_t)(lines->end - lines->at));
  const char *equals = memchr(lines->at, '=', (size_t)(end - lines->at));
  if (*lines->at != '-' || !equals)
    return sl_lines_expected(lines, lines->at, "a header line, '-key = value' or '#traces format'",
                             error);
  entry line = {.lines = lines, .key = lines->at + 1, .value = sl_skip_gaps(equals + 1)};
  line.key_length = (size_t)(trim_end(line.key, equals) - line.key);
  if (!read_value(header, &line, end, error))
    return false;
  sl_lines_advance(lines, end);
  return true;
}

static bool check_encoding(sl_trace_lines *lines, sl_error *error) {
  if (!sl_lines_seek(lines, error))
    return false;
  if (sl_lines_ended(lines))
    return sl_fail_at(error, lines->path, 0, "the file is empty");
  const char *at = lines->at;
  if (sl_scan_text(&at, "\xFF\xFE") || sl_scan_text(&at, "\xFE\xFF"))
    return sl_lines_fail(lines, error, "this is UTF-16; save the trace as UTF-8");
  const char *first_end = at + strcspn(at, "\r\n");
  if (first_end[0] == '\r' && first_end[1] == '-')
    return sl_lines_fail(lines, error, "its lines end with CR alone; save the trace with LF");
  (void)sl_scan_text(&lines->at, "\xEF\xBB\xBF");
  return true;
}

bool sl_kernel_header_read(sl_kernel_header *header, sl_trace_lines *lines, bool alone,
                           sl_error *error) {
  sl_kernel_header_free(header);
  if (!check_encoding(lines, error))
    return false;
  bool closed = false;
  for (;;) {
    if (!sl_lines_seek(lines, error))
      return false;
    const char *at = lines->at;
    if (!alone && (sl_lines_ended(lines) ? !closed : lines->unfinished && !closed))
      return sl_lines_fail(lines, error, "the file is cut short in its header");
    if (sl_lines_ended(lines) || sl_scan_text(&at, "#BEGIN_TB") ||
        (closed && (lines->unfinished || (*at != '#' && *at != '-'))))
      break;
    if (*at == '#') {
      closed = header->launch.grid[0] || header->name; // an earlier one is a comment
      sl_lines_advance(lines, at);
    } else if (!read_entry(header, lines, error)) {
      return false;
    }
  }
  if (!header->launch.grid[0] || !header->launch.block[0])
    return sl_lines_fail(lines, error, "the header ends without a '-%s dim = (x,y,z)' line",
                         header->launch.grid[0] ? "block" : "grid");
  header->dialect.has_clusters = header->launch.sm_version >= SL_TRACE_FIRST_CLUSTER_VERSION;
  const char *unnamed = "unnamed";
  return header->name || set_name(header, unnamed, unnamed + strlen(unnamed), error);
}

void sl_kernel_header_free(sl_kernel_header *header) {
  free(header->name);
  memset(header, 0, sizeof *header);
}
