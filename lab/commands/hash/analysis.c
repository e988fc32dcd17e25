#include "lab/commands/hash/analysis.h"

#include "bridges/api/caveats.h"
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "models/mmu/pages.h"
#include "models/sm/coalescer.h"
#include "models/sm/occupancy.h"
#include "tlm/util/index.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

// Default patterns stay within this: a measured map covers only the address bits of a GPU's memory.
static const uint64_t USUAL_SPAN_BYTES = UINT64_C(16) << 30;

static uint32_t line_bytes_of(const lab_analysis *analysis) {
  return analysis->map->chip.config.memory.line_bytes;
}

static bool clear_loads(lab_analysis *analysis, sl_error *error) {
  size_t places = lab_map_places(analysis->map);
  if (!analysis->loads) {
    analysis->loads = sl_arena_alloc(&analysis->arena, places, sizeof(uint32_t));
    analysis->worst_loads = sl_arena_alloc(&analysis->arena, places, sizeof(uint32_t));
    analysis->requests = sl_arena_alloc(&analysis->arena, places, sizeof(uint64_t));
  }
  if (!analysis->loads || !analysis->worst_loads || !analysis->requests)
    return sl_fail_memory(error);
  memset(analysis->loads, 0, places * sizeof(uint32_t));
  memset(analysis->requests, 0, places * sizeof(uint64_t));
  return true;
}

static lab_pattern summarise(const lab_analysis *analysis, uint32_t ways) {
  uint32_t places = lab_map_places(analysis->map), run = lab_heat_run(places);
  assert(places);
  lab_pattern pattern = {0};
  for (uint32_t place = 0; place < places; place++) {
    uint32_t load = analysis->loads[place], *heat = &pattern.heat[place / run];
    pattern.lines += load;
    pattern.used += load > 0;
    pattern.fullest = sl_max(pattern.fullest, load);
    pattern.requests += analysis->requests[place];
    pattern.busiest = sl_max(pattern.busiest, analysis->requests[place]);
    *heat = (uint32_t)sl_max(*heat, load);
  }
  pattern.share = sl_divide_up(pattern.lines, places);
  pattern.room = sl_max(pattern.share, ways);
  for (uint32_t place = 0; place < places; place++)
    pattern.conflicts += analysis->loads[place] - sl_min(analysis->loads[place], pattern.room);
  return pattern;
}

static bool is_worse(const lab_pattern *a, const lab_pattern *b) {
  uint64_t part_a = a->conflicts * b->lines, part_b = b->conflicts * a->lines;
  return part_a != part_b ? part_a > part_b : a->fullest > b->fullest;
}

// Keeps `analysis->loads` if the pattern is the worst so far. For a kernel in L1 they are not the
// pattern's, but no report shows them there.
static bool add_pattern(lab_analysis *analysis, const lab_pattern *pattern, sl_error *error) {
  if (!lab_map_check(analysis->map, error))
    return false;
  lab_pattern *patterns =
      sl_grown(analysis->patterns, analysis->count, &analysis->capacity, sizeof *pattern);
  if (!patterns)
    return sl_fail_memory(error);
  analysis->patterns = patterns;
  if (!analysis->count ||
      (pattern->kind != LAB_RANDOM && is_worse(pattern, &patterns[analysis->worst]))) {
    analysis->worst = analysis->count;
    memcpy(analysis->worst_loads, analysis->loads,
           lab_map_places(analysis->map) * sizeof(uint32_t));
  }
  patterns[analysis->count++] = *pattern;
  return !analysis->arena.failed || sl_fail_memory(error);
}

static uint64_t usual_lines(const lab_map *map, uint64_t stride) {
  enum { LINES_WITHOUT_WAYS = 256 };
  uint64_t lines = (uint64_t)lab_map_places(map) * (map->ways ? map->ways : LINES_WITHOUT_WAYS);
  return sl_min(sl_min(lines, LAB_MAX_PATTERN_LINES), sl_max(USUAL_SPAN_BYTES / stride, 1));
}

static const char *name_of_stride(sl_arena *arena, uint64_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
  size_t unit = 0;
  for (; unit + 1 < SL_COUNT(units) && bytes % 1024 == 0; unit++)
    bytes /= 1024;
  return sl_arena_format(arena, "%s %s", lab_grouped(bytes).text, units[unit]);
}

bool lab_analyze_stride(lab_analysis *analysis, uint64_t base, uint64_t stride, uint64_t lines,
                        sl_error *error) {
  if (stride < line_bytes_of(analysis))
    return sl_fail(error, SL_BAD_INPUT, "--stride: %" PRIu64 " is less than a line, %u bytes",
                   stride, line_bytes_of(analysis));
  lines = lines ? lines : usual_lines(analysis->map, stride);
  if (lines - 1 > (UINT64_MAX - base) / stride)
    return sl_fail(error, SL_BAD_INPUT,
                   "%" PRIu64 " lines at a stride of %" PRIu64 " from 0x%" PRIx64
                   " pass the end of a 64-bit address",
                   lines, stride, base);
  if (!clear_loads(analysis, error))
    return false;
  for (uint64_t i = 0; i < lines; i++)
    analysis->loads[lab_map_place(analysis->map, base + i * stride)]++;
  lab_pattern pattern = summarise(analysis, analysis->map->ways);
  pattern.kind = LAB_STRIDE;
  pattern.name = name_of_stride(&analysis->arena, stride);
  pattern.number = stride;
  return add_pattern(analysis, &pattern, error);
}

bool lab_analyze_random(lab_analysis *analysis, uint64_t base, uint64_t lines, sl_error *error) {
  if (!clear_loads(analysis, error))
    return false;
  lines = lines ? lines : usual_lines(analysis->map, line_bytes_of(analysis));
  for (uint64_t i = 0; i < lines; i++)
    analysis->loads[lab_map_place(analysis->map, base + sl_mix(i) % USUAL_SPAN_BYTES)]++;
  lab_pattern pattern = summarise(analysis, analysis->map->ways);
  pattern.kind = LAB_RANDOM;
  pattern.name = "random";
  return add_pattern(analysis, &pattern, error);
}

typedef struct walk {
  lab_analysis *analysis;
  sl_index lines; // each line's count of requests
  sl_thread_block block;
  sl_stack_place stack; // warps take the GPU's slots in turn
  sl_pages pages;
  uint32_t ways; // of a set, for the current kernel
  sl_caveats caveats;
} walk;

static bool add_access(walk *self, const uint64_t *words, sl_error *error) {
  sl_coalesced coalesced;
  sl_coalesce(&coalesced, words, line_bytes_of(self->analysis), self->stack);
  for (uint32_t i = 0; i < coalesced.count; i++) {
    uint64_t *requests = sl_index_add(&self->lines, coalesced.lines[i].address);
    if (!requests)
      return sl_fail_memory(error);
    ++*requests;
  }
  return self->lines.count <= LAB_MAX_PATTERN_LINES ||
         sl_fail_at(error, self->analysis->input, 0, "the limit is %s distinct lines in a kernel",
                    lab_grouped(LAB_MAX_PATTERN_LINES).text);
}

static bool add_block(walk *self, sl_error *error) {
  const uint64_t *words = self->block.words;
  for (size_t warp = 0; warp < SL_MAX_BLOCK_WARPS; warp++) {
    sl_warp_span span = self->block.warps[warp];
    for (size_t at = span.begin; at < span.end; at += sl_inst_words(words + at))
      if (sl_inst_at(words + at).kind >= SL_INST_LOAD && !add_access(self, words + at, error))
        return false;
    self->stack.slot = (self->stack.slot + (span.begin < span.end)) % self->stack.slots;
  }
  return true;
}

// Maps the lines collected so far, and clears them. Their pattern replaces `worst` if it is worse.
static bool map_lines(walk *self, lab_pattern *worst, sl_error *error) {
  lab_analysis *analysis = self->analysis;
  if (!clear_loads(analysis, error))
    return false;
  for (size_t i = 0; i < self->lines.count; i++) {
    uint64_t address = self->lines.keys[i];
    if (analysis->map->role != SL_ROLE_L1_SET)
      address = sl_physical_address(&self->pages, address);
    uint32_t place = lab_map_place(analysis->map, address);
    analysis->loads[place]++;
    analysis->requests[place] += *(uint64_t *)sl_index_record(&self->lines, i);
  }
  sl_index_clear(&self->lines);
  lab_pattern pattern = summarise(analysis, self->ways);
  if (is_worse(&pattern, worst))
    *worst = pattern;
  return lab_map_check(analysis->map, error);
}

static bool add_kernel(walk *self, sl_workload *workload, const sl_launch *launch,
                       sl_error *error) {
  lab_analysis *analysis = self->analysis;
  bool by_block = analysis->map->role == SL_ROLE_L1_SET;
  lab_pattern pattern = {0};
  const sl_config *config = &analysis->map->chip.config;
  sl_kernel_result kernel = {.launch = *launch};
  sl_occupancy occupancy;
  sl_error too_large; // such a launch cannot run here, but its lines can still be mapped
  bool is_carved = by_block && !config->l1.has_data_pool &&
                   sl_occupancy_of(config, launch, &occupancy, &too_large);
  self->ways =
      is_carved ? (uint32_t)sl_divide_up(occupancy.l1_lines, config->l1.sets) : analysis->map->ways;
  self->stack.slot = 0;
  for (bool found = true; found;) {
    if (!workload->ops->next_block(workload, &self->block, &found, error) ||
        (found && !add_block(self, error)) ||
        ((by_block || !found) && !map_lines(self, &pattern, error)))
      return false;
    kernel.counters.sm.unknown_instructions += found ? self->block.unknown : 0;
    kernel.counters.sm.unmodelled_instructions += found ? self->block.unmodelled : 0;
  }
  sl_warn_of_kernel(&self->caveats, config, &kernel, &lab_warnings);
  pattern.kind = LAB_KERNEL;
  pattern.name = sl_arena_format(&analysis->arena, "%s", launch->name);
  pattern.number = launch->id;
  return add_pattern(analysis, &pattern, error);
}

bool lab_analyze_workload(lab_analysis *analysis, sl_workload *workload, sl_error *error) {
  const sl_config *config = &analysis->map->chip.config;
  walk self = {.analysis = analysis,
               .lines = {.record_bytes = sizeof(uint64_t)},
               .stack = {.slots = config->sm.count * config->sm.warps}};
  sl_pages_init(&self.pages, config);
  sl_command command;
  bool ok = true;
  while (ok && (ok = workload->ops->next_command(workload, &command, error)) &&
         command.kind != SL_COMMAND_END)
    ok = command.kind != SL_COMMAND_LAUNCH || add_kernel(&self, workload, &command.launch, error);
  lab_clear_status();
  sl_workload_warn(workload, &lab_warnings);
  sl_warn_of_totals(&self.caveats, &lab_warnings);
  sl_index_free(&self.lines);
  sl_thread_block_free(&self.block);
  return ok;
}

void lab_analysis_free(lab_analysis *analysis) {
  free(analysis->patterns);
  sl_arena_free(&analysis->arena);
}
