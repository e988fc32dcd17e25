// The body of a .traceg: blocks between #BEGIN_TB and #END_TB, each a list of warps.
#include "bridges/accelsim/kernel_body.h"

#include "bridges/accelsim/block_printer.h"

#include <inttypes.h>
#include <stdlib.h>

// Reads `key =`.
static inline bool scan_key(const char **at, const char *key) {
  const char *next = *at;
  size_t length = strlen(key);
  if (memcmp(next, key, length) == 0 && memcmp(next + length, " =", 2) == 0)
    next += length + 2;
  else if (!sl_scan_text(&next, key) || !sl_scan_text(&next, "="))
    return false;
  *at = next;
  return true;
}

// Leaves the current line if it is `marker` alone.
static inline bool take_marker(sl_trace_lines *lines, const char *marker) {
  const char *at = lines->at;
  if (!sl_scan_text(&at, marker) || !sl_scan_end(&at))
    return false;
  sl_lines_advance(lines, at);
  return true;
}

static inline bool seek_in_block(sl_trace_lines *lines, sl_error *error) {
  if (!sl_lines_seek(lines, error))
    return false;
  return !sl_lines_ended(lines) || sl_fail_at(error, lines->path, lines->number - 1,
                                              "the file is cut short inside a thread block");
}

static bool read_instructions(sl_kernel_file *file, sl_thread_block *block, sl_error *error) {
  sl_trace_lines *lines = &file->lines;
  const char *at = lines->at;
  uint64_t announced, announced_at = lines->number;
  if (!scan_key(&at, "insts") || !sl_scan_decimal(&at, UINT64_MAX, &announced) || !sl_scan_end(&at))
    return sl_lines_expected(lines, lines->at, "'insts = N'", error);
  sl_lines_advance(lines, at);
  uint64_t missing = announced;
  if (!sl_decode_lines(file->decoder, lines, &missing, block, error) ||
      !seek_in_block(lines, error))
    return false;
  if (missing)
    return sl_lines_fail(lines, error,
                         "the warp ends after %" PRIu64 " instructions, but line %" PRIu64
                         " says 'insts = %" PRIu64 "'",
                         announced - missing, announced_at, announced);
  if (sl_is_digit(*lines->at))
    return sl_lines_fail(lines, error,
                         "the warp goes on, but line %" PRIu64 " says 'insts = %" PRIu64 "'",
                         announced_at, announced);
  return true;
}

// `at` is after `warp =`.
static bool read_warp(sl_kernel_file *file, const char *at, uint32_t *warps_seen,
                      sl_thread_block *block, sl_error *error) {
  sl_trace_lines *lines = &file->lines;
  uint64_t warp;
  if (!sl_scan_decimal(&at, UINT64_MAX, &warp) || !sl_scan_end(&at))
    return sl_lines_expected(lines, lines->at, "'warp = N'", error);
  if (!sl_kernel_check_warp(&file->header.launch, warp, lines, error))
    return false;
  if (*warps_seen >> warp & 1)
    return sl_lines_fail(lines, error, "warp %" PRIu64 " appears twice in this block", warp);
  *warps_seen |= UINT32_C(1) << warp;
  sl_lines_advance(lines, at);
  size_t begin = block->used;
  bool good = seek_in_block(lines, error) && read_instructions(file, block, error);
  sl_kernel_file_end_warp(file, block, warp, begin);
  return good;
}

static bool read_position(sl_kernel_file *file, const char *at, sl_thread_block *block,
                          sl_error *error) {
  if (!sl_scan_triple(&at, block->position) || !sl_scan_end(&at))
    return sl_lines_expected(&file->lines, file->lines.at, "'thread block = x,y,z'", error);
  if (!sl_census_add_block(&file->census, &file->header.launch, block->position, &file->lines,
                           error))
    return false;
  sl_lines_advance(&file->lines, at);
  return true;
}

static bool read_block(sl_kernel_file *file, sl_thread_block *block, sl_error *error) {
  sl_trace_lines *lines = &file->lines;
  bool placed = false;
  uint32_t warps_seen = 0;
  while (seek_in_block(lines, error)) {
    const char *at = lines->at;
    if (placed && scan_key(&at, "warp")) {
      if (!read_warp(file, at, &warps_seen, block, error))
        return false;
    } else if (!placed && scan_key(&at, "thread block")) {
      if (!read_position(file, at, block, error))
        return false;
      placed = true;
    } else if (sl_scan_text(&at, "cluster ")) { // the model places blocks one by one
      sl_lines_advance(lines, at);
    } else {
      const char *wanted = placed ? "'warp = N' or '#END_TB'" : "'thread block = x,y,z'";
      if (!take_marker(lines, "#END_TB"))
        return sl_lines_expected(lines, at, wanted, error);
      sl_census *census = &file->census;
      census->blocks += !placed; // an empty block need not say which it is
      if (warps_seen)
        census->missing_warps += sl_launch_warps(&file->header.launch) - sl_popcount(warps_seen);
      if (census->missing_warps && !census->first_gap_line)
        census->first_gap_line = lines->number - 1;
      return true;
    }
  }
  return false;
}

// A comment is `#` alone or before a gap. Ours may say what a trace lacked when it was rewritten.
static bool take_comment(sl_kernel_file *file) {
  enum { MAX_WARNINGS = 64, MAX_TEXT_BYTES = 1024 };
  const char *at = file->lines.at;
  if (at[0] != '#' || !sl_ends_field(at[1]))
    return false;
  if (sl_scan_text(&at, SL_LEFT_OUT_COMMENT) && file->warnings.count < MAX_WARNINGS) {
    int length = 0;
    while (length < MAX_TEXT_BYTES && (uint8_t)at[length] >= ' ')
      length++;
    sl_warn(&file->warnings, SL_LEFT_OUT, "%.*s", length, at);
  }
  sl_lines_advance(&file->lines, at);
  return true;
}

static bool next_block(sl_kernel_body *body, sl_thread_block *block, bool *found, sl_error *error) {
  sl_trace_lines *lines = &body->file->lines;
  do {
    if (!sl_lines_seek(lines, error))
      return false;
    *found = !sl_lines_ended(lines);
  } while (*found && take_comment(body->file));
  if (!*found)
    return true;
  return take_marker(lines, "#BEGIN_TB")
             ? read_block(body->file, block, error)
             : sl_lines_expected(lines, lines->at, "'#BEGIN_TB'", error);
}

static void destroy(sl_kernel_body *body) {
  free(body);
}

sl_kernel_body *sl_grouped_body_create(sl_kernel_file *file) {
  sl_kernel_body *body = malloc(sizeof *body);
  if (body)
    *body = (sl_kernel_body){next_block, destroy, file};
  return body;
}
