// Runs a sweep's points on this machine. A worker sends its rows, and only the parent writes the
// journal.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/cli/pool.h"
#include "lab/commands/sweep/runners.h"

#include <stdlib.h>
#include <string.h>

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

static bool simulate(const lab_sweep_plan *plan, size_t point, lab_kernel_rows *list,
                     sl_error *error) {
  lab_model model;
  sl_workload *workload = lab_plan_open_point(plan, point, &model, error);
  if (!workload)
    return false;
  sl_rtl_settings rtl = plan->rtl;
  rtl.failure.stem = failure_stem(rtl.failure.stem, point, &list->names);
  lab_simulation simulation = {.model = &model, .rtl = &rtl};
  const sl_kernel_result *kernel;
  for (bool going = lab_simulation_open(&simulation, workload, error); going;)
    going = (kernel = lab_simulation_next(&simulation, error)) &&
            lab_kernel_rows_add(list, kernel, error);
  bool ok = lab_simulation_close(&simulation, error);
  return ok && (list->count || sl_fail_at(error, plan->input, 0, "it launches no kernel"));
}

static bool is_wanted(void *context, size_t point) {
  const local_run *run = context;
  return lab_shard_has(run->shard, point) &&
         run->results->points[point].status == LAB_POINT_MISSING;
}

static void run_point(void *context, size_t point, FILE *output, sl_error *error) {
  const local_run *run = context;
  const lab_sweep_plan *plan = run->results->plan;
  lab_kernel_rows list = {0};
  sl_warnings_add_all(&lab_warnings, &run->common);
  if (simulate(plan, point, &list, error))
    lab_rows_write_kernels(output, plan, point, &list, &lab_warnings);
  else if (strchr(error->message, '\n')) // the row has only the first line
    fprintf(stderr, "%s\n", strchr(error->message, '\n') + 1);
  if (lab_scratch.failed)
    (void)sl_fail_memory(error);
  lab_kernel_rows_free(&list);
}

static bool add_failure(lab_results *results, const lab_job *job, sl_error *error) {
  if (*job->messages) // such as a failed assertion
    lab_say("note", "point %zu (%s) has printed:\n%s", job->number + 1,
            lab_plan_describe(results->plan, job->number, SIZE_MAX, &results->arena),
            job->messages);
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
