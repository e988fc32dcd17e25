#include "waves/save_file.h"

#include "tlm/sim.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// GTKWave's flags for a row.
#define HEXADECIMAL "22"
#define DECIMAL "24"
#define BINARY "28"
#define TEXT "20"
#define ENUMERATION "100000028"
#define ANALOGUE "88024" // in steps, scaled to the whole run
#define TALLER "20000"   // a blank row that the analogue one above grows into
#define OPEN_GROUP "800200"
#define OPEN_GROUP_END "1000200"
#define CLOSED_GROUP "c00200"
#define CLOSED_GROUP_END "1401200"

enum {
  WINDOW_WIDTH = 1600,
  WINDOW_HEIGHT = 960,
  NAMES_WIDTH = 520,         // with the values
  FAILURE_NAMES_WIDTH = 330, // which leaves room for the message
  BORDER_WIDTH = 45,
  FRAME_WIDTH = 200, // at zoom -Z, so many pixels show 2^Z time units
  NAMED_MARKERS = 26,
};

// GTKWave's colours. The first row that matches a path gives its colour.
enum { RED = 1, ORANGE, YELLOW, GREEN, BLUE, INDIGO, VIOLET };
static const struct {
  const char *glob;
  int colour;
} colours[] = {{"*.rtl.*", YELLOW},   {"run.failure", RED},    {"*.stall", ORANGE},
               {"*.refresh", ORANGE}, {"run.journey", YELLOW}, {"*.outcome", VIOLET},
               {"*.command", VIOLET}};

typedef struct row_group {
  const char *title;
  const char *globs[9]; // on paths, ending with NULL
  bool has_pins;        // which cannot be read at the scale of a whole journey
} row_group;

// The groups that are open at first: a request's path from the warp to DRAM and back.
static const row_group path_groups[] = {
    {"Warp to L1", {"sm*.l1.request*", "sm*.l1.stall", "sm*.l1.outcome"}, false},
    {"Merge buffer",
     {"sm*.merge.request", "*merge.*.clk_i", "*merge.*.in_valid_i", "*merge.*.in_merged_o",
      "*merge.*.out_valid_o", "*merge.*.out_stores_o"},
     true},
    {"Crossbar",
     {"sm*.port.request", "*arbiter.*.request_i", "*arbiter.*.grant_valid_o",
      "*arbiter.*.grant_index_o"},
     true},
    {"Halves of L2",
     {"slice*.hub.request", "slice*.fabric.request*", "slice*.fabric.response"},
     false},
    {"L2 and DRAM",
     {"slice*.l2.request*", "slice*.l2.stall", "slice*.l2.outcome", "slice*.dram.request",
      "controller*.queue_depth", "controller*.refresh", "controller*.command",
      "slice*.dram.response"},
     false},
    {"Back to the warp",
     {"slice*.l2.response", "slice*.hub.response", "sm*.port.response", "sm*.merge.response",
      "sm*.l1.response"},
     false},
};

typedef struct writer {
  FILE *file;
  const sl_signal *signals;
  const sl_view *view;
} writer;

// Whether the signal is SCOPE.SIDE.PORT, and if so, the length of SCOPE.
static size_t block_length(const sl_signal *signal) {
  if (signal->role != SL_SIGNAL_INPUT && signal->role != SL_SIGNAL_OUTPUT)
    return 0;
  size_t length = sl_signal_scope_length(signal);
  while (length && signal->path[--length] != '.')
    continue;
  return length;
}

static bool same_block(const sl_signal *a, const sl_signal *b) {
  size_t length = block_length(a);
  return length && length == block_length(b) && strncmp(a->path, b->path, length) == 0;
}

static bool same_port(const sl_signal *a, const sl_signal *b) {
  return strcmp(a->name, b->name) == 0 && same_block(a, b);
}

// Whether `alike` holds for no signal that was declared before this one.
static bool is_first(const writer *out, const sl_signal *signal,
                     bool (*alike)(const sl_signal *, const sl_signal *)) {
  for (const sl_signal *other = out->signals; other != signal; other = other->next)
    if (alike(other, signal))
      return false;
  return true;
}

static const char *flags_of(const sl_signal *signal) {
  if (signal->kind != SL_SIGNAL_BITS)
    return TEXT;
  if (signal->role == SL_SIGNAL_LEVEL)
    return ANALOGUE;
  if (signal->value_names)
    return ENUMERATION;
  if (signal->bits == 1)
    return BINARY;
  static const char *const sets[] = {"mask", "request", "valid", "evictable", "dirty"};
  bool is_number = signal->bits <= 32;
  for (size_t i = 0; i < SL_COUNT(sets); i++)
    is_number &= !strstr(signal->name, sets[i]);
  is_number |= signal->role == SL_SIGNAL_COUNT;
  return is_number ? DECIMAL : HEXADECIMAL;
}

static void write_row(const writer *out, const sl_signal *signal) {
  fprintf(out->file, "@%s\n", flags_of(signal));
  size_t first = 0;
  while (first < SL_COUNT(colours) && fnmatch(colours[first].glob, signal->path, 0) != 0)
    first++;
  if (first < SL_COUNT(colours))
    fprintf(out->file, "[color] %d\n", colours[first].colour);
  // GTKWave shows only what follows a name's last dot, so an alias has the path with spaces.
  fputs("+{", out->file);
  for (const char *at = signal->path; *at; at++)
    fputc(*at == '.' ? ' ' : *at, out->file);
  fprintf(out->file, "} %s", signal->path);
  if (signal->bits > 1)
    fprintf(out->file, "[%u:0]", signal->bits - 1);
  fputc('\n', out->file);
}

// An input is the same on both sides of a block, so it has one row. An output has one for each.
static void write_rows(const writer *out, const sl_signal *signal) {
  if (!is_first(out, signal, same_port))
    return;
  write_row(out, signal);
  for (const sl_signal *other = signal->next; other; other = other->next)
    if (signal->role == SL_SIGNAL_OUTPUT && same_port(signal, other))
      write_row(out, other);
}

static void write_group(const writer *out, const row_group *group) {
  bool has_begun = false, is_open = !group->has_pins || !out->view->shows_request;
  for (const char *const *glob = group->globs; *glob; glob++) {
    for (const sl_signal *signal = out->signals; signal; signal = signal->next) {
      if (!sl_focus_shows(signal) || fnmatch(*glob, signal->path, 0) != 0)
        continue;
      if (!has_begun)
        fprintf(out->file, "@%s\n-%s\n", is_open ? OPEN_GROUP : CLOSED_GROUP, group->title);
      has_begun = true;
      write_rows(out, signal);
    }
  }
  if (has_begun)
    fprintf(out->file, "@%s\n-%s\n", is_open ? OPEN_GROUP_END : CLOSED_GROUP_END, group->title);
}

// All the ports of the block that `first` is in.
static void write_block(const writer *out, const sl_signal *first, bool is_open) {
  int length = (int)block_length(first);
  fprintf(out->file, "@%s\n-%.*s ports\n", is_open ? OPEN_GROUP : CLOSED_GROUP, length,
          first->path);
  for (const sl_signal *signal = first; signal; signal = signal->next)
    if (same_block(first, signal))
      write_rows(out, signal);
  fprintf(out->file, "@%s\n-%.*s ports\n", is_open ? OPEN_GROUP_END : CLOSED_GROUP_END, length,
          first->path);
}

static bool has_failed(const writer *out, const sl_signal *port) {
  const char *at = out->view->failure;
  for (size_t length = block_length(port); at && *at; at++)
    if (strncmp(at, port->path, length) == 0)
      return true;
  return false;
}

static void write_blocks(const writer *out, bool failed, bool are_open) {
  for (const sl_signal *signal = out->signals; signal; signal = signal->next)
    if (sl_focus_shows(signal) && block_length(signal) && has_failed(out, signal) == failed &&
        is_first(out, signal, same_block))
      write_block(out, signal, are_open);
}

// The ports of the failed block that the message names, so that they are seen without scrolling.
static void write_named_ports(const writer *out) {
  bool has_begun = false;
  for (const sl_signal *signal = out->signals; signal; signal = signal->next) {
    if (!block_length(signal) || !has_failed(out, signal) ||
        !strstr(out->view->failure, signal->name))
      continue;
    if (!has_begun)
      fputs("@" OPEN_GROUP "\n-In the message\n", out->file);
    has_begun = true;
    write_rows(out, signal);
  }
  if (has_begun)
    fputs("@" OPEN_GROUP_END "\n-In the message\n", out->file);
}

static bool is_on_path(const sl_signal *signal) {
  for (size_t i = 0; i < SL_COUNT(path_groups); i++)
    for (const char *const *glob = path_groups[i].globs; *glob; glob++)
      if (fnmatch(*glob, signal->path, 0) == 0)
        return true;
  return false;
}

static bool is_of_run(const sl_signal *signal) {
  return strcmp(signal->unit->name, "run") == 0;
}

static void write_levels(const writer *out, bool are_open, unsigned extra_rows) {
  bool has_begun = false;
  for (const sl_signal *signal = out->signals; signal; signal = signal->next) {
    if (signal->role != SL_SIGNAL_LEVEL)
      continue;
    if (!has_begun)
      fprintf(out->file, "@%s\n-Over time\n", are_open ? OPEN_GROUP : CLOSED_GROUP);
    has_begun = true;
    write_row(out, signal);
    for (unsigned i = 0; i < extra_rows; i++)
      fputs("@" TALLER "\n-\n", out->file);
  }
  if (has_begun)
    fprintf(out->file, "@%s\n-Over time\n", are_open ? OPEN_GROUP_END : CLOSED_GROUP_END);
}

// Queues that are not on the request's path, and declared signals.
static void write_others(const writer *out, bool are_open) {
  bool has_begun = false;
  for (const sl_signal *signal = out->signals; signal; signal = signal->next) {
    if (!sl_focus_shows(signal) || block_length(signal) || is_of_run(signal) || is_on_path(signal))
      continue;
    if (!has_begun)
      fprintf(out->file, "@%s\n-Other signals\n", are_open ? OPEN_GROUP : CLOSED_GROUP);
    has_begun = true;
    write_row(out, signal);
  }
  if (has_begun)
    fprintf(out->file, "@%s\n-Other signals\n", are_open ? OPEN_GROUP_END : CLOSED_GROUP_END);
}

static void write_signals(const writer *out) {
  bool has_path = false;
  for (const sl_signal *signal = out->signals; signal; signal = signal->next) {
    has_path = has_path || (signal->kind >= SL_SIGNAL_LANE && is_on_path(signal));
    if (is_of_run(signal) && signal->role != SL_SIGNAL_LEVEL &&
        (out->view->failure || strcmp(signal->name, "failure") != 0) &&
        (out->view->shows_request || strcmp(signal->name, "request") != 0) &&
        (signal->has_latest || strcmp(signal->name, "kernel") != 0))
      write_row(out, signal);
  }
  write_levels(out, !out->view->failure && !out->view->shows_request, has_path ? 0 : 4);
  write_named_ports(out);
  write_blocks(out, true, true);
  for (size_t i = 0; has_path && i < SL_COUNT(path_groups); i++)
    write_group(out, &path_groups[i]);
  write_blocks(out, false, !has_path);
  write_others(out, !has_path);
}

static void write_time(const writer *out, uint64_t time_ps) {
  if (time_ps == SL_NEVER)
    fputs(" -1", out->file);
  else
    fprintf(out->file, " %" PRIu64, time_ps);
}

static void write_view(const writer *out) {
  const sl_view *view = out->view;
  fprintf(out->file, "[timestart] %" PRIu64 "\n[size] %d %d\n[pos] -1 -1\n", view->from_ps,
          WINDOW_WIDTH, WINDOW_HEIGHT);
  int names_width = view->failure ? FAILURE_NAMES_WIDTH : NAMES_WIDTH;
  int wave_width = WINDOW_WIDTH - BORDER_WIDTH - names_width;
  // In hundredths, because "%f" would follow the locale.
  int zoom = (int)(100 * log2(1 + (double)view->span_ps * FRAME_WIDTH / wave_width));
  fprintf(out->file, "*-%d.%02d", zoom / 100, zoom % 100);
  write_time(out, view->marker_ps);
  uint64_t named_ps = view->failure ? view->marker_ps : view->trigger_ps;
  for (int i = 0; i < NAMED_MARKERS; i++)
    write_time(out, i ? SL_NEVER : named_ps);
  if (named_ps != SL_NEVER)
    fprintf(out->file, "\n[markername] A%s", view->failure ? "failure" : "trigger");
  fprintf(out->file, "\n[signals_width] %d\n[sst_expanded] 0\n", names_width);
}

void sl_write_save_file(FILE *file, const char *absolute_stem, const sl_dump *dump,
                        const sl_view *view) {
  writer out = {.file = file, .signals = dump->signals, .view = view};
  // From the two paths GTKWave finds the dump even after both files have been moved.
  fprintf(file, "[dumpfile] \"%s.fst\"\n[savefile] \"%s.gtkw\"\n", absolute_stem, absolute_stem);
  write_view(&out);
  write_signals(&out);
}
