#include "lab/commands/correlate/pair.h"

#include "lab/cli/heap.h"
#include "lab/commands/correlate/names.h"
#include "lab/commands/correlate/reports.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 12 }; // kinds of launch for each side, in a message

static bool read_export(lab_pair *pair, sl_decimal_mark mark, sl_arena *arena, sl_error *error) {
  sl_ncu_export export;
  if (!sl_ncu_read(&export, pair->export_path, mark, error))
    return false;
  pair->export = export;
  lab_note_input(pair->export_path);
  sl_warnings_add_all(&lab_warnings, &export.warnings);
  if (export.source != SL_NCU_SINCE_VOLTA)
    return sl_fail_at(error, pair->export_path, 0,
                      "this export is from %s, whose metrics have no counterpart in the model; "
                      "correlate needs one from ncu on Volta or later. `sectorlab ncu` shows it",
                      export.source == SL_NCU_NVPROF ? "nvprof" : "a GPU before Volta");
  lab_launch *list = sl_arena_alloc(arena, export.launch_count, sizeof *list);
  if (!list)
    return sl_fail_memory(error);
  for (size_t i = 0; i < export.launch_count; i++)
    list[i] = (lab_launch){.launch = &export.launches[i],
                           .function = lab_function_name(arena, export.launches[i].name)};
  pair->exported = (lab_launches){list, export.launch_count};
  return true;
}

typedef struct launch_list {
  sl_ncu_launch *items;
  size_t count, capacity;
} launch_list;

// Notes a launch as an export would describe it.
static bool add_launch(launch_list *list, const sl_launch *launch, sl_arena *arena) {
  sl_ncu_launch *items = sl_grown(list->items, list->count, &list->capacity, sizeof *items);
  if (!items)
    return false;
  list->items = items;
  sl_ncu_launch *added = &items[list->count++];
  *added = (sl_ncu_launch){.name = sl_arena_format(arena, "%s", launch->name),
                           .id = launch->id,
                           .grid_size = sl_launch_blocks(launch),
                           .block_size = sl_launch_threads(launch),
                           .compute_capability = launch->sm_version};
  memcpy(added->grid, launch->grid, sizeof added->grid);
  memcpy(added->block, launch->block, sizeof added->block);
  return true;
}

// Reads only the kernels' headers. Damage after the first launch is left for the run to meet, so
// that the kernels before it are still compared.
static bool list_launches(lab_pair *pair, launch_list *list, sl_arena *arena, sl_error *error) {
  sl_workload *workload = lab_input_open(pair->input, &pair->defines, error);
  if (!workload)
    return false;
  sl_error damage = {0};
  sl_command command;
  bool ok = true;
  while (ok && workload->ops->next_command(workload, &command, &damage) &&
         command.kind != SL_COMMAND_END)
    ok = command.kind != SL_COMMAND_LAUNCH || add_launch(list, &command.launch, arena);
  sl_workload_destroy(workload);
  pair->is_cut = damage.status != SL_OK;
  if (!ok)
    return sl_fail_memory(error);
  if (!list->count && pair->is_cut)
    return sl_fail(error, damage.status, "%s", damage.message);
  return list->count || sl_fail_at(error, pair->input, 0, "it launches no kernel");
}

static const char *function_of(const char *name, const lab_defines *aliases, sl_arena *arena) {
  const char *function = lab_function_name(arena, name);
  for (size_t i = aliases->count; i--;)
    if (!strcmp(aliases->list[i].name, function) || !strcmp(aliases->list[i].name, name))
      return lab_function_name(arena, aliases->list[i].value);
  return function;
}

static int by_name(const void *left, const void *right) {
  return strcmp(((const sl_ncu_launch *)left)->name, ((const sl_ncu_launch *)right)->name);
}

static int by_name_and_shape(const void *left, const void *right) {
  const sl_ncu_launch *a = left, *b = right;
  int order = by_name(a, b);
  order = order ? order : memcmp(a->grid, b->grid, sizeof a->grid);
  return order ? order : memcmp(a->block, b->block, sizeof a->block);
}

// Against a summary, the launches that ncu would average share one entry.
static bool make_entries(lab_pair *pair, const launch_list *list, const lab_defines *aliases,
                         sl_arena *arena) {
  sl_ncu_launch *kept = sl_arena_alloc(arena, list->count, sizeof *kept);
  pair->ours.list = sl_arena_alloc(arena, list->count, sizeof *pair->ours.list);
  pair->entry_of = sl_arena_alloc(arena, list->count, sizeof *pair->entry_of);
  if (!kept || !pair->ours.list || !pair->entry_of)
    return false;
  bool by_shape = pair->export.launches->grid_size || pair->export.launches->block_size;
  void *tree = NULL;
  for (size_t i = 0; i < list->count; i++) {
    sl_ncu_launch *fresh = &kept[pair->ours.count], **entry = &fresh;
    *fresh = list->items[i];
    if (pair->export.layout == SL_NCU_SUMMARY)
      entry = tsearch(fresh, &tree, by_shape ? by_name_and_shape : by_name);
    if (!entry)
      break;
    if (*entry == fresh)
      pair->ours.list[pair->ours.count++] =
          (lab_launch){.launch = fresh, .function = function_of(fresh->name, aliases, arena)};
    (*entry)->invocations++;
    pair->entry_of[pair->launch_count++] = (size_t)(*entry - kept);
  }
  for (size_t i = 0; tree && i < pair->ours.count; i++)
    tdelete(&kept[i], &tree, by_shape ? by_name_and_shape : by_name);
  return pair->launch_count == list->count && !arena->failed;
}

static void append_launches(sl_error *error, const char *owner, lab_launches side) {
  const sl_ncu_launch *listed[MAX_LISTED];
  sl_error_append(error, "\n%.200s has:", owner);
  for (size_t i = 0, count = 0; i < side.count; i++) {
    const sl_ncu_launch *launch = side.list[i].launch;
    size_t same = 0;
    while (same < count &&
           (by_name(listed[same], launch) || !lab_shapes_agree(listed[same], launch)))
      same++;
    if (same < count)
      continue;
    if (count == MAX_LISTED) {
      sl_error_append(error, "\n  and more, %zu launches in all", side.count);
      return;
    }
    listed[count++] = launch;
    sl_error_append(error, "\n  %s  %s", lab_shortened(launch->name, 80).text,
                    lab_shape_text(launch).text);
  }
}

static bool fail_without_match(const lab_pair *pair, sl_error *error) {
  sl_error_set(error, SL_BAD_INPUT, "no launch matches");
  append_launches(error, pair->input, pair->ours);
  append_launches(error, pair->export_path, pair->exported);
  sl_error_append(error, "\nGrid and block must be equal. Where several kernels fit, "
                         "--alias NAME=EXPORTED says which is meant");
  return false;
}

static bool has_a_metric(const sl_ncu_launch *launch) {
  double values[LAB_METRICS];
  lab_metrics_of_export(launch, values);
  for (size_t i = 0; i < LAB_METRICS; i++)
    if (!isnan(values[i]))
      return true;
  return false;
}

static bool check_matches(const lab_pair *pair, sl_error *error) {
  bool any_match = false, any_metric = false;
  size_t uneven = 0, unordered = 0;
  for (size_t i = 0; i < pair->ours.count; i++) {
    const lab_launch *ours = &pair->ours.list[i];
    if (!ours->partner)
      continue;
    const sl_ncu_launch *exported = ours->partner->launch;
    any_match = true;
    any_metric = any_metric || has_a_metric(exported);
    if (!exported->grid_size)
      sl_warn(&lab_warnings, SL_WARNING,
              "%s gives no grid sizes, so its launches may differ from those of %s",
              pair->export_path, pair->input);
    if (pair->export.layout == SL_NCU_SUMMARY && ours->has_namesake && !unordered++)
      sl_warn(&lab_warnings, SL_WARNING,
              "%s is a summary with several instances of %s of one size, which are paired by order "
              "alone; export without --print-summary",
              pair->export_path, lab_shortened(ours->function, 60).text);
    if (exported->invocations != ours->launch->invocations && uneven++ < MAX_LISTED)
      sl_warn(&lab_warnings, SL_WARNING,
              "%s averages %" PRIu64 " launches of %s, and %s has %" PRIu64, pair->export_path,
              exported->invocations, lab_shortened(ours->function, 60).text, pair->input,
              ours->launch->invocations);
  }
  if (uneven > MAX_LISTED)
    sl_warn(&lab_warnings, SL_WARNING,
            "%s and %s differ in the number of launches of %zu more kernels", pair->export_path,
            pair->input, uneven - MAX_LISTED);
  if (!any_match)
    return fail_without_match(pair, error);
  return any_metric ||
         sl_fail_at(error, pair->export_path, 0,
                    "the matching launches have none of the model's metrics, such as %s; "
                    "`sectorlab correlate --help` has an ncu command that gives them",
                    lab_metrics[0].name);
}

bool lab_pair_match(lab_comparison *comparison, lab_pair *pair, sl_decimal_mark mark,
                    const lab_defines *aliases, sl_error *error) {
  sl_arena *arena = &comparison->arena;
  launch_list list = {0};
  bool ok = read_export(pair, mark, arena, error) && list_launches(pair, &list, arena, error) &&
            (make_entries(pair, &list, aliases, arena) || sl_fail_memory(error));
  free(list.items);
  return ok && lab_match_launches(pair->ours, pair->exported, error) && check_matches(pair, error);
}

// The launches of one entry of `ours`, so far.
typedef struct tally {
  sl_ncu_view view;
  uint64_t launches;
} tally;

static void add_kernel(lab_comparison *comparison, const lab_pair *pair, const lab_launch *ours,
                       const tally *sum) {
  lab_kernel *kernel = &comparison->kernels[comparison->kernel_count++];
  *kernel = (lab_kernel){.pair = pair, .ours = ours};
  lab_metrics_of_model(&sum->view, sum->launches, kernel->model);
  lab_metrics_of_export(ours->partner->launch, kernel->hardware);
  bool compares = false;
  for (size_t i = 0; i < LAB_METRICS; i++) {
    if (isnan(kernel->model[i]))
      kernel->hardware[i] = NAN;
    compares |= !isnan(kernel->hardware[i]);
  }
  if (!compares && has_a_metric(ours->partner->launch))
    sl_warn(&lab_warnings, SL_WARNING,
            "%s has launches with only cycles and durations, which need --mode timed",
            pair->export_path);
}

// Unmatched launches at the end change no result, unless there is something to find after them.
static size_t launches_to_run(const lab_pair *pair) {
  if (pair->is_cut || pair->model.check_data)
    return SIZE_MAX;
  size_t count = pair->launch_count;
  while (count && !pair->ours.list[pair->entry_of[count - 1]].partner)
    count--;
  return count;
}

static void run_launches(sl_arena *arena, lab_pair *pair, lab_simulation *simulation, tally *sums,
                         sl_error *error) {
  // This run's warnings are collected apart, since an earlier pair may have had the same ones.
  sl_warnings earlier = lab_warnings;
  lab_warnings = (sl_warnings){0};
  const sl_kernel_result *kernel;
  for (size_t i = 0, count = launches_to_run(pair);
       i < count && (kernel = lab_simulation_next(simulation, error)); i++) {
    if (i >= pair->launch_count) {
      sl_error_set_at(error, pair->input, 0, "it has changed while it was read");
      break;
    }
    sl_ncu_view_add(&sums[pair->entry_of[i]].view, kernel);
    sums[pair->entry_of[i]].launches++;
  }
  // The loop may have stopped before the workload's end, where the simulation would have warned.
  sl_warn_of_totals(&simulation->core.caveats, &lab_warnings);
  sl_warnings own = lab_warnings;
  lab_warnings = earlier;
  for (size_t i = 0; i < own.count && !pair->left_out; i++)
    if (own.items[i].severity == SL_LEFT_OUT)
      pair->left_out = sl_arena_format(arena, "%s", own.items[i].text);
  sl_warnings_add_all(&lab_warnings, &own);
  sl_warnings_clear(&own);
}

bool lab_pair_simulate(lab_comparison *comparison, lab_pair *pair, const sl_rtl_settings *rtl,
                       const sl_wave_settings *waves, sl_error *error) {
  tally *sums = sl_arena_alloc(&comparison->arena, pair->ours.count, sizeof *sums);
  if (!sums)
    return sl_fail_memory(error);
  lab_prefer_huge_pages();
  sl_workload *workload = lab_input_open(pair->input, &pair->defines, error);
  if (!workload)
    return false;
  lab_simulation simulation = {.model = &pair->model,
                               .rtl = rtl,
                               .waves = waves,
                               .threads = lab_thread_count(pair->threads)};
  if (lab_simulation_open(&simulation, workload, error))
    run_launches(&comparison->arena, pair, &simulation, sums, error);
  bool ok = lab_simulation_close(&simulation, error);
  for (size_t i = 0; i < pair->ours.count; i++) {
    const lab_launch *ours = &pair->ours.list[i];
    if (ours->partner && sums[i].launches == ours->launch->invocations)
      add_kernel(comparison, pair, ours, &sums[i]);
  }
  return ok;
}
