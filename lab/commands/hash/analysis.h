// How a map spreads patterns of lines over its places: strides, and the kernels of a workload.
//
// It counts where distinct lines go. Their order, and so replacement, is left to a run.
#pragma once

#include "lab/commands/hash/chosen_map.h"
#include "models/workload/workload.h"

enum { LAB_HEAT_CELLS = 64, LAB_MAX_PATTERN_LINES = 1 << 24 };

typedef enum lab_pattern_kind { LAB_STRIDE, LAB_RANDOM, LAB_KERNEL } lab_pattern_kind;

typedef struct lab_pattern {
  lab_pattern_kind kind;
  const char *name;
  uint64_t number; // the stride in bytes, or the kernel's id
  uint64_t lines;
  uint64_t used;                 // places with a line
  uint64_t fullest;              // the most lines in one place
  uint64_t share;                // what it would be if they were spread evenly
  uint64_t room;                 // that share, or the ways of a set if they are more
  uint64_t conflicts;            // lines beyond the room of their place
  uint64_t requests, busiest;    // of a kernel: in all, and at the place with the most
  uint32_t heat[LAB_HEAT_CELLS]; // the most lines in one place, for each run of places
} lab_pattern;

// Zeroed but for `map`, it is empty.
typedef struct lab_analysis {
  lab_map *map;
  const char *input; // the workload's name, or NULL
  lab_pattern *patterns;
  size_t count, capacity;
  size_t worst;          // the stride or kernel with the largest part in conflict
  uint32_t *worst_loads; // and its lines in each place
  uint32_t *loads;
  uint64_t *requests;
  sl_arena arena;
} lab_analysis;

// Adds `lines` lines from `base` on. With 0 lines it takes as many as fill the map, within 16 GiB.
bool lab_analyze_stride(lab_analysis *analysis, uint64_t base, uint64_t stride, uint64_t lines,
                        sl_error *error);

// The same for random lines within 16 GiB, as a baseline.
bool lab_analyze_random(lab_analysis *analysis, uint64_t base, uint64_t lines, sl_error *error);

// Adds each kernel's lines. Every SM has its own L1, so for that it takes the kernel's worst block.
bool lab_analyze_workload(lab_analysis *analysis, sl_workload *workload, sl_error *error);

void lab_analysis_free(lab_analysis *analysis);

// analysis_report.c: a table with a heat map, JSON, and a page.
void lab_analysis_print_table(const lab_analysis *analysis);
void lab_analysis_print_json(const lab_analysis *analysis);
bool lab_analysis_write_page(const lab_analysis *analysis, const char *path, sl_error *error);

// How many of `places` one cell of a heat map stands for, and how many cells that makes.
static inline uint32_t lab_heat_run(uint32_t places) {
  return (uint32_t)sl_divide_up(places, LAB_HEAT_CELLS);
}

static inline uint32_t lab_heat_cells(uint32_t places) {
  return (uint32_t)sl_divide_up(places, lab_heat_run(places));
}

// 1 is as even as can be, and 0 stands for no lines.
static inline double lab_pattern_imbalance(const lab_pattern *pattern) {
  return (double)pattern->fullest / (double)sl_max(pattern->share, 1);
}

static inline double lab_pattern_request_imbalance(const lab_pattern *pattern, uint32_t places) {
  return (double)pattern->busiest / (double)sl_max(sl_divide_up(pattern->requests, places), 1);
}

static inline double lab_pattern_conflict_percent(const lab_pattern *pattern) {
  return 100 * (double)pattern->conflicts / (double)sl_max(pattern->lines, 1);
}
