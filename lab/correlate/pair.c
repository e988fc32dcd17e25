#include "lab/correlate/pair.h"

#include "lab/correlate/names.h"
#include "lab/correlate/reports.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 12 }; // kinds of launch for each side, in a message

static bool read_export(lab_pair *pair, sl_decimal_mark mark, sl_arena *arena, sl_error *error) {
  sl_ncu_export export;
  if (!sl_ncu_read(&export, pair->export_path, mark, error))
    return false;
  pair->export = export;
  if (export.source != SL_NCU_SINCE_VOLTA)
    return sl_fail_at(error, pair->export_path, 0,
                      "this export is from %s, whose metrics have no counterpart in the model; "
                      "correlate needs one from ncu on Volta or later. `sectorlab ncu` shows it",
                      export.source == SL_NCU_NVPROF ? "nvprof" : "a GPU before Volta");
  lab_launch *list = sl_arena_take(arena, export.launch_count, sizeof *list);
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

// Which entry of `ours` a summary would count this launch with; past the last if none.
static size_t summed_with(const lab_pair *pair, const sl_ncu_launch *launch) {
  const sl_ncu_launch *row = &pair->export.launches[0];
  bool by_shape = row->grid_size || row->block_size;
  for (size_t i = 0; i < pair->ours.count; i++) {
    const sl_ncu_launch *earlier = pair->ours.list[i].launch;
    if (!strcmp(earlier->name, launch->name) && (!by_shape || lab_shapes_agree(launch, earlier)))
      return i;
  }
  return pair->ours.count;
}

static bool make_entries(lab_pair *pair, const launch_list *list, const lab_defines *aliases,
                         sl_arena *arena) {
  sl_ncu_launch *kept = sl_arena_take(arena, list->count, sizeof *kept);
  pair->ours.list = sl_arena_take(arena, list->count, sizeof *pair->ours.list);
  pair->entry_of = sl_arena_take(arena, list->count, sizeof *pair->entry_of);
  if (!kept || !pair->ours.list || !pair->entry_of)
    return false;
  for (size_t i = 0; i < list->count; i++) {
    size_t entry = pair->export.layout == SL_NCU_SUMMARY ? summed_with(pair, &list->items[i]) : i;
    if (entry == pair->ours.count) {
      kept[entry] = list->items[i];
      pair->ours.list[pair->ours.count++] = (lab_launch){
          .launch = &kept[entry], .function = function_of(kept[entry].name, aliases, arena)};
    }
    kept[entry].invocations++;
    pair->entry_of[pair->launch_count++] = entry;
  }
  return !arena->failed;
}

static bool is_first_of_its_kind(lab_launches side, size_t index) {
  const sl_ncu_launch *launch = side.list[index].launch;
  for (size_t i = 0; i < index; i++)
    if (lab_shapes_agree(side.list[i].launch, launch) &&
        !strcmp(side.list[i].launch->name, launch->name))
      return false;
  return true;
}

static void append_launches(sl_error *error, const char *owner, lab_launches side) {
  sl_error_append(error, "\n%.200s has:", owner);
  for (size_t i = 0, listed = 0; i < side.count; i++) {
    if (!is_first_of_its_kind(side, i))
      continue;
    if (listed++ == MOST_LISTED) {
      sl_error_append(error, "\n  and more, %zu launches in all", side.count);
      return;
    }
    sl_error_append(error, "\n  %s  %s", lab_shortened(side.list[i].launch->name, 80).text,
                    lab_shape_text(side.list[i].launch).text);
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

static bool check_matches(lab_comparison *comparison, const lab_pair *pair, sl_error *error) {
  bool any_match = false, any_metric = false;
  for (size_t i = 0; i < pair->ours.count; i++) {
    const lab_launch *ours = &pair->ours.list[i];
    if (!ours->partner)
      continue;
    const sl_ncu_launch *exported = ours->partner->launch;
    any_match = true;
    any_metric = any_metric || has_a_metric(exported);
    if (!exported->grid_size)
      lab_warn(comparison, "%s gives no grid sizes, so its launches may differ from those of %s",
               pair->export_path, pair->input);
    if (exported->invocations != ours->launch->invocations)
      lab_warn(comparison, "%s averages %" PRIu64 " launches of %s, and %s has %" PRIu64,
               pair->export_path, exported->invocations, lab_shortened(ours->function, 60).text,
               pair->input, ours->launch->invocations);
  }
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
  return ok && lab_match_launches(pair->ours, pair->exported, error) &&
         check_matches(comparison, pair, error);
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
  for (size_t i = 0; pair->model.fast && i < LAB_METRICS; i++)
    if (lab_metrics[i].kind == LAB_TIME)
      kernel->hardware[i] = NAN;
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

static void run_launches(lab_comparison *comparison, const lab_pair *pair,
                         lab_simulation *simulation, sl_workload *workload, tally *sums,
                         sl_error *error) {
  sl_kernel_result kernel;
  uint64_t unmodelled = 0;
  for (size_t i = 0, count = launches_to_run(pair);
       i < count && lab_simulation_next(simulation, workload, &kernel, error); i++) {
    if (i >= pair->launch_count) {
      sl_error_set_at(error, pair->input, 0, "it has changed while it was read");
      return;
    }
    sl_ncu_view_add(&sums[pair->entry_of[i]].view, &kernel);
    sums[pair->entry_of[i]].launches++;
    unmodelled += kernel.counters.unmodelled_instructions;
  }
  if (unmodelled)
    lab_warn(comparison,
             "%s has %" PRIu64
             " texture, surface and TMA instructions, whose traffic is not modelled",
             pair->input, unmodelled);
}

bool lab_pair_simulate(lab_comparison *comparison, const lab_pair *pair, const lab_rtl_options *rtl,
                       const lab_wave_options *waves, sl_error *error) {
  tally *sums = sl_arena_take(&comparison->arena, pair->ours.count, sizeof *sums);
  if (!sums)
    return sl_fail_memory(error);
  sl_workload *workload = lab_input_open_ahead(pair->input, &pair->defines, pair->threads, error);
  if (!workload)
    return false;
  lab_simulation simulation;
  if (lab_simulation_open(&simulation, &pair->model, rtl, waves, error))
    run_launches(comparison, pair, &simulation, workload, sums, error);
  bool ok = lab_simulation_close(&simulation, error);
  sl_workload_destroy(workload);
  for (size_t i = 0; i < pair->ours.count; i++) {
    const lab_launch *ours = &pair->ours.list[i];
    if (ours->partner && sums[i].launches == ours->launch->invocations)
      add_kernel(comparison, pair, ours, &sums[i]);
  }
  return ok;
}
