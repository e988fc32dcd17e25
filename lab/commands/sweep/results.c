#include "lab/commands/sweep/results.h"

#include "lab/cli/outcome.h"
#include "lab/cli/run_warnings.h"
#include "lab/commands/sweep/speedup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// It has no mark: only reading a file shows whether it is this sweep's.
static const sl_file_kind csv_file = {0};

// For a file that has been read, and found to be this sweep's or fit to replace.
static sl_output_rules replacing(void) {
  return (sl_output_rules){.force = true, .on_draft = lab_output_rules.on_draft};
}

typedef enum read_mode {
  READ_NEW,   // the points go into the journal too
  READ_OWN,   // from the sweep's own file or journal
  READ_CHECK, // the same, but nothing is kept
} read_mode;

// Puts the rows of one file together into points.
typedef struct reader {
  lab_results *results;
  read_mode mode;
  bool has_header;
  sl_csv_record fields;
  char *rows; // of the point being read; there is room for the whole file
  size_t size;
  lab_row last; // its `number` is 0 if no point is being read
  lab_point point;
} reader;

static bool fail_journal(const lab_results *results, sl_error *error) {
  return sl_fail(error, SL_SYSTEM, "%s: cannot write it: %s", results->journal_path,
                 strerror(errno));
}

static bool keep_point(reader *in, sl_error *error) {
  lab_results *results = in->results;
  lab_point *point = &results->points[in->last.point];
  if (point->status == LAB_POINT_OK || in->mode == READ_CHECK)
    return true;
  *point = in->point;
  point->status = in->last.status;
  point->rows = sl_arena_format(&results->arena, "%s", in->rows);
  point->cause = sl_arena_format(&results->arena, "%s", in->last.cause);
  point->warnings = sl_arena_format(&results->arena, "%s", in->last.warnings);
  point->cells = in->last.figures.cells;
  point->depth_cells = in->last.figures.depth_cells;
  size_t noise_bytes = results->plan->noise_runs * sizeof(double);
  double *noise = noise_bytes ? sl_arena_alloc(&results->arena, noise_bytes, 1) : NULL;
  point->noise_cycles = noise ? memcpy(noise, in->last.noise_cycles, noise_bytes) : NULL;
  if (results->arena.failed)
    return sl_fail_memory(error);
  if (in->mode != READ_NEW)
    return true;
  results->keeps_journal = true;
  return (fputs(point->rows, results->journal) >= 0 && !fflush(results->journal)) ||
         fail_journal(results, error);
}

// A row that does not continue a point, or start one, is what an interruption has left.
static bool add_row(reader *in, const lab_row *row, size_t length, sl_error *error) {
  if (row->number == 1) {
    memmove(in->rows, in->rows + in->size, length + 1);
    in->size = 0;
    in->point = (lab_point){0};
  } else if (row->point != in->last.point || row->number != in->last.number + 1) {
    in->last.number = 0;
    return true;
  }
  in->size += length;
  in->last = *row;
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    in->point.sums[i] += row->values[i];
  return row->number < row->count || keep_point(in, error);
}

// A failure of another sweep holds no result, so it does not keep a mended sweep from its file.
static bool read_line(reader *in, sl_text *text, char *line, bool may_be_cut, sl_error *error) {
  const lab_layout *layout = &in->results->layout;
  size_t length = (size_t)sprintf(in->rows + in->size, "%s\n", line);
  lab_row row;
  sl_error cause;
  if (!in->has_header)
    return (in->has_header = lab_rows_read_header(layout, line, text->next, &in->fields, &cause)) ||
           sl_fail_at(error, text->name, text->line, "%s", cause.message);
  if (!lab_rows_read(layout, line, &in->fields, &row, &cause))
    return (may_be_cut && lab_rows_is_cut(layout, &in->fields)) ||
           sl_fail_at(error, text->name, text->line, "%s", cause.message);
  if (!row.is_foreign)
    return add_row(in, &row, length, error);
  return (in->mode != READ_NEW && row.status != LAB_POINT_OK) ||
         sl_fail_at(error, text->name, text->line,
                    "this file is from a different sweep (its input, settings, values or build of "
                    "sectorlab differ)");
}

// Closes the text.
static bool read_text(reader *in, sl_text *text, sl_error *error) {
  size_t size = strlen(text->next);
  bool ends_open = size && !strchr("\r\n", text->next[size - 1]);
  bool ok = (in->rows = malloc(size + 2)) || sl_fail_memory(error);
  for (char *line; ok && (line = sl_text_line(text));) {
    line = sl_trim(line);
    if (line[strspn(line, ", \t")]) // a spreadsheet saves an empty row as commas
      ok = read_line(in, text, line, ends_open && !*text->next, error);
  }
  free(in->rows);
  free(in->fields.fields);
  sl_text_close(text);
  return ok;
}

static bool read_path(reader *in, const char *path, sl_error *error) {
  sl_text text;
  return sl_text_open(&text, path, error) && read_text(in, &text, error);
}

bool lab_results_add_file(lab_results *results, const char *path, sl_error *error) {
  return read_path(&(reader){.results = results}, path, error);
}

bool lab_results_add_rows(lab_results *results, const char *rows, size_t size, sl_error *error) {
  sl_text text;
  return sl_text_from_memory(&text, "a worker's rows", rows, size, error) &&
         read_text(&(reader){.results = results, .has_header = true}, &text, error);
}

bool lab_results_may_replace(const char *path, sl_error *error) {
  if (error->status == SL_BAD_INPUT && !lab_output_rules.force)
    sl_error_append(error, "\nGive -o another name, or replace the file with --force");
  else if (error->status == SL_BAD_INPUT)
    error->status = SL_OK;
  return error->status == SL_OK &&
         sl_output_is_allowed(&(sl_output){path, &csv_file, false}, &lab_output_rules, error);
}

static bool read_own_file(lab_results *results, read_mode mode, sl_error *error) {
  reader in = {.results = results, .mode = mode};
  return access(results->path, F_OK) != 0 ||
         (read_path(&in, results->path, error) && in.has_header) ||
         lab_results_may_replace(results->path, error);
}

// A lock of this kind ends with the process, and is not passed on to its workers. Some network
// file systems have none, and the sweep then does without.
static bool lock_journal(lab_results *results, sl_error *error) {
  int descriptor = open(results->journal_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor < 0)
    return fail_journal(results, error);
  struct flock whole = {.l_type = F_WRLCK};
  struct stat status;
  bool is_taken = fcntl(descriptor, F_SETLK, &whole) && (errno == EACCES || errno == EAGAIN);
  if (is_taken || (!fstat(descriptor, &status) && !status.st_nlink)) {
    close(descriptor);
    return sl_fail_at(error, results->path, 0,
                      "another sweep is writing it; each shard needs a file of its own");
  }
  results->keeps_journal = lseek(descriptor, 0, SEEK_END) != 0;
  results->journal = fdopen(descriptor, "a+");
  if (!results->journal)
    close(descriptor);
  return results->journal || sl_fail_memory(error);
}

// Reads up to the last newline, and gives how far that is. It uses the locked descriptor, since
// closing any other one for the same file would release the lock.
static bool read_journal(reader *in, size_t *size, sl_error *error) {
  int descriptor = fileno(in->results->journal);
  const char *path = in->results->journal_path;
  *size = (size_t)lseek(descriptor, 0, SEEK_END);
  char *bytes = malloc(*size + 1);
  if (!bytes)
    return sl_fail_memory(error);
  bool ok = pread(descriptor, bytes, *size, 0) == (ssize_t)*size ||
            sl_fail(error, SL_SYSTEM, "%s: cannot read it: %s", path, strerror(errno));
  while (ok && *size && bytes[*size - 1] != '\n')
    --*size;
  sl_text text;
  ok = ok && sl_text_from_memory(&text, path, bytes, *size, error) && read_text(in, &text, error);
  free(bytes);
  return ok;
}

static void forget_all(lab_results *results) {
  for (size_t i = 0; i < results->plan->points; i++)
    results->points[i].status = LAB_POINT_MISSING;
}

static bool open_journal(lab_results *results, sl_error *error) {
  reader in = {.results = results, .mode = READ_OWN};
  size_t size = 0;
  if (!lock_journal(results, error))
    return false;
  if (!read_journal(&in, &size, error) || !in.has_header) {
    if (!lab_results_may_replace(results->journal_path, error))
      return false;
    forget_all(results);
  }
  results->keeps_journal =
      lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING) < results->plan->points;
  if (ftruncate(fileno(results->journal), results->keeps_journal ? (off_t)size : 0))
    return fail_journal(results, error);
  if (!results->keeps_journal)
    fprintf(results->journal, "%s\n", results->layout.header);
  return !fflush(results->journal) || fail_journal(results, error);
}

bool lab_results_open(lab_results *results, const lab_sweep_plan *plan, const char *path,
                      char *const *shards, sl_error *error) {
  *results = (lab_results){.plan = plan, .path = path};
  results->journal_path = sl_arena_format(&results->arena, "%s.partial", path);
  results->points = sl_arena_alloc(&results->arena, plan->points, sizeof *results->points);
  if (!lab_layout_init(&results->layout, plan, shards, &results->arena))
    return sl_fail_memory(error);
  forget_all(results);
  struct stat status;
  if (!stat(path, &status) && !S_ISREG(status.st_mode))
    return sl_fail_at(error, path, 0, "a sweep needs a regular file, to resume from");
  sl_output_rules rules = replacing();
  return sl_output_check(&(sl_output){path, &csv_file, false}, &rules, error) &&
         open_journal(results, error) && read_own_file(results, READ_OWN, error);
}

void lab_results_close(lab_results *results) {
  if (results->journal && !results->keeps_journal)
    unlink(results->journal_path);
  if (results->journal)
    fclose(results->journal);
  sl_arena_free(&results->arena);
}

void lab_results_forget_failures(lab_results *results, lab_shard shard) {
  for (size_t i = 0; i < results->plan->points; i++)
    if (lab_shard_has(shard, i) && results->points[i].status != LAB_POINT_OK)
      results->points[i].status = LAB_POINT_MISSING;
}

size_t lab_results_count(const lab_results *results, lab_shard shard, lab_point_status status) {
  size_t count = 0;
  for (size_t i = 0; i < results->plan->points; i++)
    count += lab_shard_has(shard, i) && results->points[i].status == status;
  return count;
}

double lab_point_sum(const lab_point *point, const char *metric) {
  sl_ncu_value names[SL_NCU_VALUES];
  sl_ncu_values(&(sl_ncu_view){0}, names);
  for (size_t i = 0; i < SL_NCU_VALUES; i++)
    if (!strcmp(names[i].name, metric))
      return point->sums[i];
  return NAN;
}

lab_figures lab_results_figures(const lab_results *results, size_t point) {
  size_t design = point % results->plan->designs;
  const lab_point *costed = &results->points[design];
  lab_speedup speedup = lab_speedup_of(results, design, point / results->plan->designs);
  bool has_cost = costed->status == LAB_POINT_OK;
  return (lab_figures){has_cost ? costed->cells : NAN, has_cost ? costed->depth_cells : NAN,
                       speedup.value, speedup.band};
}

void lab_results_warn(lab_results *results) {
  if (results->layout.is_release_1)
    sl_warn(&lab_warnings, SL_WARNING,
            "these rows are from sectorlab 0.1.0, which kept no warnings; they share one "
            "fingerprint, but it cannot be compared with this command's input and settings");
  lab_run_warnings all = {0};
  for (size_t i = 0; i < results->plan->points; i++) {
    const lab_point *point = &results->points[i];
    if (point->status == LAB_POINT_MISSING || !*point->warnings)
      continue;
    const char *name = lab_plan_describe(results->plan, i, &results->arena);
    char *text = strdup(point->warnings);
    lab_warnings.lost |= !text;
    for (char *each = text, *bar; each; each = bar ? bar + 3 : NULL) {
      if ((bar = strstr(each, " | ")))
        *bar = '\0';
      lab_run_warnings_add(&all, &(sl_warning){SL_WARNING, each}, name, &results->arena);
    }
    free(text);
  }
  lab_run_warnings_report(&all, results->plan->points, "point");
}

bool lab_results_write(const lab_results *results, lab_shard shard, const char *path,
                       sl_error *error) {
  sl_output_file file;
  sl_output_rules rules = replacing();
  if (!sl_output_open(&file, &(sl_output){path, &csv_file, false}, &rules, error))
    return false;
  fprintf(file.stream, "%s\n", results->layout.header);
  for (size_t i = 0; i < results->plan->points; i++) {
    if (!lab_shard_has(shard, i) || results->points[i].status == LAB_POINT_MISSING)
      continue;
    lab_figures figures = lab_results_figures(results, i);
    if (results->layout.is_release_1)
      fputs(results->points[i].rows, file.stream);
    else
      lab_rows_write_again(file.stream, results->points[i].rows, &figures);
  }
  return sl_output_commit(&file, error);
}

// The file is read again, since the user may have made or edited it while the sweep ran.
bool lab_results_commit(lab_results *results, sl_error *error) {
  if (!read_own_file(results, READ_CHECK, error) ||
      !lab_results_write(results, LAB_WHOLE_SWEEP, results->path, error))
    return false;
  results->keeps_journal = false;
  return true;
}
