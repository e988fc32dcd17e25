// Runs a sweep as a Slurm job array. Each task is a shard, with its files in FILE.csv.slurm/.
//
// The job script is a constant. Paths and options reach it as arguments, which Slurm hands on
// word by word, so the shell never reads one as code.
#include "bridges/verilator/system.h"
#include "lab/cli/output.h"
#include "lab/sweep/runners.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_TASKS = 100, LONGEST_PAUSE_SECONDS = 32 };

static const char script[] =
    "#!/bin/sh\n"
    "stem=$1/$SLURM_ARRAY_TASK_ID shard=$SLURM_ARRAY_TASK_ID/$2 input=$3\n"
    "shift 3\n"
    "exec \"$@\" --jobs 1 --shard \"$shard\" -o \"$stem.csv\" -- \"$input\" >\"$stem.log\" 2>&1\n";

typedef struct job {
  lab_results *results;
  sl_arena *arena;
  const char *folder; // absolute
  const char *name;   // the same for every run of this sweep into this folder
} job;

static bool open_folder(job *self, bool *was_there, sl_error *error) {
  const char *path = sl_arena_format(self->arena, "%s.slurm", self->results->path);
  char absolute[PATH_MAX];
  *was_there = mkdir(path, 0777) != 0;
  if ((*was_there && errno != EEXIST) || !realpath(path, absolute))
    return sl_fail(error, SL_SYSTEM, "%s: cannot make it: %s", path, strerror(errno));
  self->folder = sl_arena_format(self->arena, "%s", absolute);
  uint64_t hash = 0;
  for (const char *at = absolute; *at; at++)
    hash = sl_mix(hash ^ (unsigned char)*at);
  self->name = sl_arena_format(self->arena, "sectorlab-%08x", (unsigned)hash);
  return true;
}

// The array of an interrupted run goes on without it, and still owns the shards' files.
static bool wait_for_earlier_job(const job *self, sl_error *error) {
  sl_words command = {.arena = self->arena};
  sl_words_add_all(&command, "squeue", "--noheader", "--me", "--format=job=%i", "--name",
                   self->name);
  for (unsigned seconds = 1;; seconds = (unsigned)sl_min(2ULL * seconds, LONGEST_PAUSE_SECONDS)) {
    sl_tool_result queue;
    if (!sl_tool_run(&command, &queue, error))
      return false;
    if (!queue.succeeded)
      return sl_fail(error, SL_SYSTEM, "squeue has failed: %s", queue.output);
    if (!strstr(queue.output, "job="))
      return true;
    if (seconds == 1)
      lab_say("note", "waiting for %s, which an earlier run has submitted", self->name);
    sleep(seconds);
  }
}

// A task that was stopped, as by its time limit, has left its journal.
static bool gather(const job *self, sl_error *error) {
  sl_words names = {.arena = self->arena};
  sl_folder_list(self->folder, ".csv", &names);
  sl_folder_list(self->folder, ".csv.partial", &names);
  for (size_t i = 0; i < names.count; i++) {
    const char *path = sl_arena_format(self->arena, "%s/%s", self->folder, names.items[i]);
    if (!lab_results_add_file(self->results, path, error))
      return false;
    unlink(path);
  }
  return true;
}

// Gives each task that has work the points that it need not run, and lists those tasks for sbatch.
static const char *prepare_tasks(const job *self, size_t tasks, sl_error *error) {
  char *list = sl_arena_take(self->arena, tasks + 1, 8), *end = list;
  if (!list) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  for (lab_shard shard = {1, tasks}; shard.index <= tasks; shard.index++) {
    if (!lab_results_count(self->results, shard, LAB_POINT_MISSING))
      continue;
    const char *path = sl_arena_format(self->arena, "%s/%zu.csv", self->folder, shard.index);
    if (!lab_results_write(self->results, shard, path, error))
      return NULL;
    end += sprintf(end, "%s%zu", end > list ? "," : "", shard.index);
  }
  return list;
}

// A point that fails makes its task, and so sbatch, fail too. What counts is what is gathered.
static bool submit(const job *self, const char *const *options, size_t tasks,
                   sl_tool_result *sbatch, sl_error *error) {
  char program[PATH_MAX];
  if (!realpath("/proc/self/exe", program))
    return sl_fail(error, SL_SYSTEM, "cannot find this program: %s", strerror(errno));
  const char *script_path = sl_arena_format(self->arena, "%s/task.sh", self->folder);
  const char *list = prepare_tasks(self, tasks, error);
  if (!list || !sl_file_write(script_path, script, sizeof script - 1, error))
    return false;
  sl_words command = {.arena = self->arena};
  sl_words_add_all(&command, "sbatch", "--wait", "--output=/dev/null", "--error=/dev/null",
                   "--job-name", self->name, "--array", list, script_path, self->folder,
                   sl_arena_format(self->arena, "%zu", tasks), self->results->plan->input, program,
                   "sweep");
  sl_words_add_list(&command, options);
  lab_say(
      "note",
      "submitting %s. The job outlives this command, which resumes if it is repeated; "
      "to stop the job: scancel --name %s",
      lab_count(lab_results_count(self->results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING), "point").text,
      self->name);
  return sl_tool_run(&command, sbatch, error);
}

static bool has_logs(const job *self) {
  sl_words names = {.arena = self->arena};
  sl_folder_list(self->folder, ".log", &names);
  return names.count;
}

static bool run_job(const job *self, const char *const *options, size_t tasks, sl_error *error) {
  sl_tool_result sbatch;
  if (!submit(self, options, tasks, &sbatch, error) || !gather(self, error))
    return false;
  size_t missing = lab_results_count(self->results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING);
  if (!missing)
    return true;
  sl_error_set(error, SL_SYSTEM, "Slurm has not run %s; the same command tries again",
               lab_count(missing, "point").text);
  if (has_logs(self))
    sl_error_append(error, "\nThe tasks' logs are in %s", self->folder);
  sl_error_append(error, "\n%s", sbatch.output);
  return false;
}

bool lab_sweep_run_on_slurm(lab_results *results, const char *const *options, size_t tasks,
                            sl_error *error) {
  job self = {.results = results, .arena = &results->arena};
  bool was_there = false;
  if (!open_folder(&self, &was_there, error) ||
      (was_there && (!wait_for_earlier_job(&self, error) || !gather(&self, error))))
    return false;
  lab_results_forget_failures(results, LAB_WHOLE_SWEEP);
  tasks = sl_min(tasks ? tasks : USUAL_TASKS, results->plan->points);
  bool ok = !lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING) ||
            run_job(&self, options, tasks, error);
  bool all_ran_well =
      lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_OK) == results->plan->points;
  // Unless sbatch was interrupted, no task is left to need the folder.
  if (all_ran_well || (error->status != SL_INTERRUPTED && !has_logs(&self)))
    sl_folder_remove(self.arena, self.folder);
  return ok;
}
