// Runs a sweep as a Slurm job array. Each task is a shard, with its files in FILE.csv.slurm/.
//
// The job script is a constant. Paths and options reach it as arguments, which Slurm hands on
// word by word, so the shell never reads one as code.
#include "lab/cli/outcome.h"
#include "lab/cli/output.h"
#include "lab/commands/sweep/runners.h"
#include "tlm/util/folder.h"
#include "tlm/util/tool.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

extern char **environ;

// MAX_TASKS keeps the list of tasks within the size of one argument.
enum { DEFAULT_TASKS = 100, MAX_TASKS = 10000, DEFAULT_MAX_ARRAY_SIZE = 1001 };
enum { MAX_PAUSE_SECONDS = 32 };

// The task's own options go last, to override the sweep's, but before the `--` and the inputs.
static const char script[] =
    "#!/bin/sh\n"
    "stem=$1/$SLURM_ARRAY_TASK_ID shard=$SLURM_ARRAY_TASK_ID/$2\n"
    "shift 2\n"
    "for word; do\n"
    "  shift\n"
    "  [ \"$word\" != -- ] || set -- \"$@\" --jobs 1 --shard \"$shard\" -o \"$stem.csv\"\n"
    "  set -- \"$@\" \"$word\"\n"
    "done\n"
    "exec \"$@\" >\"$stem.log\" 2>&1\n";

// The script shows that the folder is ours.
static const sl_file_kind script_file = {.mark = "\nstem=$1/$SLURM_ARRAY_TASK_ID shard="};

typedef struct job {
  lab_results *results;
  sl_arena *arena;
  const char *folder; // absolute
  const char *script_path;
  const char *name; // the same for every run of this sweep into this folder
} job;

static bool open_folder(job *self, bool *was_there, sl_error *error) {
  const char *path = sl_arena_format(self->arena, "%s.slurm", self->results->path);
  char absolute[PATH_MAX];
  rmdir(path); // only if it is empty, and so belongs to no job
  bool is_new = false;
  if (!sl_folder_make(path, SL_SHARED_FOLDER, &is_new, error))
    return false;
  *was_there = !is_new;
  if (!realpath(path, absolute))
    return sl_fail(error, SL_SYSTEM, "%s: cannot make it: %s", path, strerror(errno));
  self->folder = sl_arena_format(self->arena, "%s", absolute);
  uint64_t hash = 0;
  for (const char *at = absolute; *at; at++)
    hash = sl_mix(hash ^ (unsigned char)*at);
  self->name = sl_arena_format(self->arena, "sectorlab-%08x", (unsigned)hash);
  self->script_path = sl_arena_format(self->arena, "%s/task.sh", absolute);
  if (*was_there && !lab_output_rules.force && access(self->script_path, F_OK) != 0)
    return sl_fail_at(error, path, 0,
                      "this exists, and may hold your work; move it, give -o another name, or "
                      "use it with --force");
  sl_output_file file;
  if (!lab_output_open(&file, self->script_path, &script_file, error))
    return false;
  fputs(script, file.stream);
  return sl_output_commit(&file, error);
}

// The paths of the tasks' files that end with `suffix`. Each is named by its task's number.
static sl_words task_files(const job *self, const char *suffix) {
  sl_words names = {.arena = self->arena}, paths = names;
  sl_folder_list(self->folder, suffix, &names);
  for (size_t i = 0; i < names.count; i++)
    if (!strcmp(names.items[i] + strspn(names.items[i], "0123456789"), suffix))
      sl_words_add(&paths, sl_arena_format(self->arena, "%s/%s", self->folder, names.items[i]));
  return paths;
}

// A file that the user has put there stays, and so does the folder.
static void remove_folder(const job *self) {
  static const char *const suffixes[] = {".csv", ".log", ".html"};
  for (size_t i = 0; i < SL_COUNT(suffixes); i++) {
    sl_words paths = task_files(self, suffixes[i]);
    for (size_t j = 0; j < paths.count; j++)
      unlink(paths.items[j]);
  }
  sl_words left = {.arena = self->arena};
  sl_folder_list(self->folder, "", &left);
  if (left.count == 1 && !unlink(self->script_path))
    rmdir(self->folder);
}

// SQUEUE_STATES, SQUEUE_PARTITION and their like would hide a live job.
static void clear_squeue_variables(sl_arena *arena) {
  sl_words names = {.arena = arena};
  for (char **entry = environ; *entry; entry++)
    if (!strncmp(*entry, "SQUEUE_", strlen("SQUEUE_")))
      sl_words_add(&names, sl_arena_format(arena, "%.*s", (int)strcspn(*entry, "="), *entry));
  for (size_t i = 0; i < names.count; i++)
    unsetenv(names.items[i]);
}

// The array of an interrupted run goes on without it, and still owns the shards' files.
static bool wait_for_earlier_job(const job *self, sl_error *error) {
  sl_words command = {.arena = self->arena};
  sl_words_add_all(&command, "squeue", "--noheader", "--all", "--me", "--format=job=%i", "--name",
                   self->name);
  if (getenv("SBATCH_CLUSTERS"))
    sl_words_add_all(&command, "--clusters", getenv("SBATCH_CLUSTERS"));
  clear_squeue_variables(self->arena);
  for (unsigned seconds = 1;; seconds = (unsigned)sl_min(2ULL * seconds, MAX_PAUSE_SECONDS)) {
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
  sl_words paths = task_files(self, ".csv");
  sl_words_add_list(&paths, task_files(self, ".csv.partial").items);
  for (size_t i = 0; i < paths.count; i++) {
    if (!lab_results_add_file(self->results, paths.items[i], error) &&
        !lab_results_may_replace(paths.items[i], error))
      return false;
    unlink(paths.items[i]);
  }
  return true;
}

// The number after `name` in what scontrol shows, or `otherwise`.
static size_t site_setting(const char *config, const char *name, size_t otherwise) {
  const char *at = strstr(config, name);
  if (!at)
    return otherwise;
  at += strlen(name);
  return strtoul(at + strspn(at, " ="), NULL, 10);
}

// Tasks count from 1, and Slurm wants every number below MaxArraySize.
static size_t max_tasks(sl_arena *arena) {
  sl_words command = {.arena = arena};
  sl_words_add_all(&command, "scontrol", "show", "config");
  sl_tool_result shown;
  const char *config = sl_tool_run(&command, &shown, &(sl_error){0}) ? shown.output : "";
  size_t size = site_setting(config, "MaxArraySize", DEFAULT_MAX_ARRAY_SIZE);
  size_t at_once = site_setting(config, "max_array_tasks", MAX_TASKS);
  return sl_min(sl_min(sl_max(size, 2) - 1, sl_max(at_once, 1)), MAX_TASKS);
}

// Gives each task that has work the points that it need not run, and lists those tasks for sbatch.
static const char *prepare_tasks(const job *self, size_t tasks, sl_error *error) {
  char *list = sl_arena_alloc(self->arena, tasks + 1, 8), *end = list;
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
  const char *list = prepare_tasks(self, tasks, error);
  if (!list)
    return false;
  sl_words command = {.arena = self->arena};
  sl_words_add_all(&command, "sbatch", "--wait", "--output=/dev/null", "--error=/dev/null",
                   "--job-name", self->name, "--array", list, self->script_path, self->folder,
                   sl_arena_format(self->arena, "%zu", tasks), program, "sweep");
  sl_words_add_list(&command, options);
  lab_say(
      "note",
      "submitting %s. The job outlives this command, which resumes if it is repeated; "
      "to stop the job: scancel --name %s",
      lab_count(lab_results_count(self->results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING), "point").text,
      self->name);
  return sl_tool_run(&command, sbatch, error);
}

static bool run_job(const job *self, const char *const *options, size_t tasks, sl_error *error) {
  sl_tool_result sbatch;
  if (!submit(self, options, tasks, &sbatch, error) || !gather(self, error))
    return false;
  size_t missing = lab_results_count(self->results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING);
  if (!missing)
    return true;
  if (!lab_snapshot_check(&self->results->plan->snapshot, error)) // the tasks refuse to run then
    return false;
  sl_error_set(error, SL_SYSTEM, "Slurm has not run %s; the same command tries again",
               lab_count(missing, "point").text);
  if (task_files(self, ".log").count)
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
  tasks =
      sl_min(sl_min(tasks ? tasks : DEFAULT_TASKS, results->plan->points), max_tasks(self.arena));
  bool ok = !lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING) ||
            run_job(&self, options, tasks, error);
  bool all_ran_well =
      lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_OK) == results->plan->points;
  // Unless sbatch was interrupted, no task is left to need the folder.
  if (all_ran_well || (error->status != SL_INTERRUPTED && !task_files(&self, ".log").count))
    remove_folder(&self);
  return ok;
}
