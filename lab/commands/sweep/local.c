// Runs a sweep's points on this machine. A worker sends its rows, and only the parent writes the
// journal.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/pool.h"
#include "lab/commands/sweep/modules.h"
#include "lab/commands/sweep/runners.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Enough to change which requests meet. More adds no noise to a long kernel, and hides real
// differences in a short one.
enum { NOISE_JITTER_CYCLES = 8 };

typedef struct local_run {
  lab_results *results;
  lab_shard shard;
  sl_warnings common; // those of the whole command; borrowed
} local_run;

// A failing block leaves files only if they are asked for, and then each point has its own.
static const char *failure_stem(const char *stem, size_t point, sl_arena *arena) {
  return !stem || !strcmp(stem, "none") ? "none"
                                        : sl_arena_format(arena, "%s-%zu", stem, point + 1);
}

static bool simulate(const lab_sweep_plan *plan, size_t point, const lab_model *model,
                     lab_kernel_rows *list, sl_error *error) {
  sl_workload *workload = lab_plan_open_workload(plan, point, error);
  if (!workload)
    return false;
  sl_rtl_settings rtl = *lab_modules_of(plan, point);
  rtl.failure.stem = failure_stem(rtl.failure.stem, point, &list->names);
  lab_simulation simulation = {.model = model, .rtl = &rtl};
  const sl_kernel_result *kernel;
  for (bool going = lab_simulation_open(&simulation, workload, error); going;)
    going = (kernel = lab_simulation_next(&simulation, error)) &&
            lab_kernel_rows_add(list, kernel, error);
  bool ok = lab_simulation_close(&simulation, error);
  return ok && (list->count ||
                sl_fail_at(error, lab_plan_input(plan, point)->name, 0, "it launches no kernel"));
}

// Runs the point with the next seed, and adds its cycles to the list.
static bool add_noise_run(const lab_sweep_plan *plan, size_t point, lab_model *model,
                          const char **list, sl_error *error) {
  sl_config *config = &model->config;
  config->memory.seed++;
  config->launch.jitter_cycles =
      config->launch.jitter_cycles ? config->launch.jitter_cycles : NOISE_JITTER_CYCLES;
  sl_warnings of_plain_run = lab_warnings; // this run's would repeat them, with other counts
  lab_warnings = (sl_warnings){0};
  lab_kernel_rows kernels = {0};
  bool ok = simulate(plan, point, model, &kernels, error);
  uint64_t cycles = 0;
  for (size_t i = 0; i < kernels.count; i++)
    cycles += kernels.items[i].view.cycles;
  *list = lab_joined(*list, " ", lab_text_of("%" PRIu64, cycles).text);
  lab_kernel_rows_free(&kernels);
  sl_warnings_clear(&lab_warnings);
  lab_warnings = of_plain_run;
  return ok || sl_fail(error, error->status,
                       "with --set memory.seed=%u --set launch.jitter_cycles=%u: %s",
                       config->memory.seed, config->launch.jitter_cycles, error->message);
}

static bool measure(const lab_sweep_plan *plan, size_t point, lab_point_outcome *outcome,
                    sl_error *error) {
  lab_model model;
  bool ok = lab_plan_model(plan, point, &model, error) && lab_model_settle(&model, error) &&
            simulate(plan, point, &model, &outcome->kernels, error);
  for (size_t run = 0; ok && run < plan->noise_runs; run++)
    ok = add_noise_run(plan, point, &model, &outcome->noise_cycles, error);
  sl_cost cost;
  if (ok && plan->costed_roles && point < plan->designs &&
      lab_modules_cost(plan, point, &model.config, &cost)) {
    outcome->figures.cells = (double)cost.cells;
    outcome->figures.depth_cells = (double)cost.depth_cells;
  }
  return ok;
}

static bool is_wanted(void *context, size_t point) {
  const local_run *run = context;
  return lab_shard_has(run->shard, point) &&
         run->results->points[point].status == LAB_POINT_MISSING;
}

static void run_point(void *context, size_t point, FILE *output, sl_error *error) {
  const local_run *run = context;
  const lab_sweep_plan *plan = run->results->plan;
  lab_point_outcome outcome = {.noise_cycles = "", .figures = LAB_NO_FIGURES};
  sl_warnings_add_all(&lab_warnings, &run->common);
  if (measure(plan, point, &outcome, error))
    lab_rows_write_kernels(output, plan, point, &outcome, &lab_warnings);
  else if (strchr(error->message, '\n')) // the row has only the first line
    fprintf(stderr, "%s\n", strchr(error->message, '\n') + 1);
  if (lab_scratch.failed)
    (void)sl_fail_memory(error);
  lab_kernel_rows_free(&outcome.kernels);
}

static bool add_failure(lab_results *results, const lab_job *job, sl_error *error) {
  if (*job->messages) // such as a failed assertion
    lab_say("note", "point %zu (%s) has printed:\n%s", job->number + 1,
            lab_plan_describe(results->plan, job->number, &results->arena), job->messages);
  lab_point_status status = job->crashed                           ? LAB_POINT_CRASHED
                            : job->error.status == SL_CHECK_FAILED ? LAB_POINT_CHECK_FAILED
                                                                   : LAB_POINT_FAILED;
  char *row = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&row, &size);
  if (stream)
    lab_rows_write_failure(stream, results->plan, job->number, status, job->error.message,
                           &job->warnings);
  bool ok = stream && !fclose(stream) && row && !lab_scratch.failed
                ? lab_results_add_rows(results, row, size, error)
                : sl_fail_memory(error);
  free(row);
  return ok;
}

// A point's rows are kept only if no file has changed from the sweep's start to the point's end.
static bool collect(void *context, lab_job *job, sl_error *error) {
  lab_results *results = ((local_run *)context)->results;
  if (!lab_snapshot_check(&results->plan->snapshot, error))
    return false;
  return job->error.status == SL_OK
             ? lab_results_add_rows(results, job->output, job->output_bytes, error)
             : add_failure(results, job, error);
}

bool lab_sweep_run_here(lab_results *results, lab_shard shard, size_t jobs, sl_error *error) {
  local_run run = {results, shard, lab_warnings};
  lab_pool pool = {.job_count = results->plan->points,
                   .workers = jobs,
                   .noun = "point",
                   .captures_messages = true,
                   .context = &run,
                   .is_wanted = is_wanted,
                   .run = run_point,
                   .collect = collect};
  bool ok = lab_pool_run(&pool, error);
  if (error->status == SL_INTERRUPTED)
    lab_say("note", "interrupted; the same command goes on from here");
  return ok;
}
