#include "lab/commands/run/summary.h"

#include "lab/commands/run/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

enum { LISTED_NAMES = 10, NAME_WIDTH = 44 };

// The launches of one name. Fast mode has no time, so there instructions stand for it.
typedef struct group {
  const char *name;
  size_t order;
  bool is_fast;
  uint64_t launches, time, dram_sectors;
  uint64_t longest, longest_id;
  uint64_t bound_times[SL_RESOURCES + 1];
} group;

bool lab_summary_add(lab_summary *summary, const sl_kernel_result *kernel,
                     const sl_usage_report *usage, sl_error *error) {
  const char *name = kernel->launch.name;
  summary->by_name.record_bytes = sizeof(group);
  group *own = sl_index_add(&summary->by_name, XXH3_64bits(name, strlen(name)));
  if (!own)
    return sl_fail_memory(error);
  if (!own->launches++) {
    own->name = sl_arena_format(&summary->names, "%s", name);
    own->order = summary->by_name.count;
  }
  uint64_t time = kernel->is_fast ? kernel->counters.sm.instructions : kernel->cycles;
  own->is_fast = kernel->is_fast;
  own->time += time;
  own->dram_sectors += kernel->counters.dram.reads + kernel->counters.dram.writes;
  if (time > own->longest || own->launches == 1) {
    own->longest = time;
    own->longest_id = kernel->launch.id;
  }
  if (usage)
    own->bound_times[usage->bound] += time;
  return !summary->names.failed || sl_fail_memory(error);
}

static int by_falling_time(const void *first, const void *second) {
  const group *a = first, *b = second;
  return a->time != b->time ? sl_order(b->time, a->time) : sl_order(a->order, b->order);
}

// The bound of most of the time, or "".
static const char *bound_of(const group *own) {
  sl_resource most = 0;
  for (sl_resource bound = 0; bound <= SL_RESOURCES; bound++)
    most = own->bound_times[bound] > own->bound_times[most] ? bound : most;
  return own->bound_times[most] ? sl_resource_name(most) : "";
}

static void add_row(lab_table *table, const char *name, const group *own, const group *first,
                    uint64_t total) {
  LAB_ROW(table,
          {NULL, first->is_fast ? "where the work went" : "where the time went", LAB_TEXT(name)},
          {NULL, "launches", LAB_COUNT(own->launches)},
          {NULL, first->is_fast ? "instructions" : "cycles", LAB_COUNT(own->time)},
          {NULL, "share", LAB_PERCENT(100 * (double)own->time / (double)total)},
          {NULL, "DRAM sectors", LAB_COUNT(own->dram_sectors)},
          {NULL, "longest", LAB_COUNT(own->longest_id), .is_missing = !own->name,
           .shown = own->name ? lab_printed("kernel %" PRIu64, own->longest_id) : NULL},
          {NULL, *bound_of(first) ? "bound" : "", LAB_TEXT(bound_of(own))});
}

void lab_summary_print(const lab_summary *summary) {
  size_t count = summary->by_name.count;
  if (!count)
    return;
  group *groups = sl_index_record(&summary->by_name, 0), rest = {0};
  qsort(groups, count, sizeof *groups, by_falling_time);
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += groups[i].time;
  lab_table table = {.title = "", .heading_indent = 2, .indent = 4};
  for (size_t i = 0; i < count; i++) {
    if (i < LISTED_NAMES) {
      add_row(&table, lab_kernel_name(groups[i].name, NAME_WIDTH).text, &groups[i], groups, total);
      continue;
    }
    rest.launches += groups[i].launches;
    rest.time += groups[i].time;
    rest.dram_sectors += groups[i].dram_sectors;
  }
  if (rest.launches)
    add_row(&table, lab_count(count - LISTED_NAMES, "other name").text, &rest, groups, total);
  lab_table_end(&table);
}

void lab_summary_free(lab_summary *summary) {
  sl_index_free(&summary->by_name);
  sl_arena_free(&summary->names);
}
