#include "lab/sweep/results.h"

#include "lab/cli/result_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Puts the rows of one file together into points.
typedef struct reader {
  lab_results *results;
  bool is_news; // its points go into the journal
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
  if (point->status == LAB_POINT_OK)
    return true;
  *point = in->point;
  point->status = in->last.status;
  point->rows = sl_arena_format(&results->arena, "%s", in->rows);
  point->cause = *in->last.cause ? sl_arena_format(&results->arena, "%s", in->last.cause) : "";
  if (results->arena.failed)
    return sl_fail_memory(error);
  if (!in->is_news)
    return true;
  results->journal_has_points = true;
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

static bool is_empty_row(const char *line) {
  return !line[strspn(line, ", \t")];
}

static bool read_rows(reader *in, sl_text *text, bool ends_open, sl_error *error) {
  const lab_sweep_plan *plan = in->results->plan;
  bool has_header = false;
  for (char *line; (line = sl_text_line(text));) {
    line = sl_trim(line);
    if (is_empty_row(line))
      continue;
    size_t length = (size_t)sprintf(in->rows + in->size, "%s\n", line);
    lab_row row;
    sl_error cause;
    if (has_header ? !lab_rows_read(plan, line, &in->fields, &row, &cause)
                   : !lab_rows_read_header(plan, line, text->next, &in->fields, &cause)) {
      bool is_cut =
          has_header && ends_open && !*text->next && !lab_rows_is_whole(plan, &in->fields);
      return is_cut || sl_fail_at(error, text->name, text->line, "%s", cause.message);
    }
    if (has_header && !add_row(in, &row, length, error))
      return false;
    has_header = true;
  }
  return true;
}

// Closes the text.
static bool read_text(lab_results *results, sl_text *text, bool is_news, sl_error *error) {
  size_t size = strlen(text->next);
  reader in = {.results = results, .is_news = is_news, .rows = malloc(size + 2)};
  bool ends_open = size && !strchr("\r\n", text->next[size - 1]);
  bool ok = in.rows ? read_rows(&in, text, ends_open, error) : sl_fail_memory(error);
  free(in.rows);
  free(in.fields.fields);
  sl_text_close(text);
  return ok;
}

static bool read_path(lab_results *results, const char *path, bool is_news, sl_error *error) {
  sl_text text;
  return sl_text_open(&text, path, error) && read_text(results, &text, is_news, error);
}

// Reads up to the last newline, and gives how far that is.
static bool read_stream(lab_results *results, FILE *stream, const char *name, size_t *size,
                        sl_error *error) {
  struct stat status;
  if (fflush(stream) || fstat(fileno(stream), &status))
    return sl_fail(error, SL_SYSTEM, "%s: %s", name, strerror(errno));
  char *bytes = malloc((size_t)status.st_size + 1);
  if (!bytes)
    return sl_fail_memory(error);
  rewind(stream);
  *size = fread(bytes, 1, (size_t)status.st_size, stream);
  while (*size && bytes[*size - 1] != '\n')
    --*size;
  sl_text text;
  bool ok = (!ferror(stream) || sl_fail(error, SL_SYSTEM, "%s: %s", name, strerror(errno))) &&
            sl_text_from_memory(&text, name, bytes, *size, error) &&
            read_text(results, &text, stream != results->journal, error);
  free(bytes);
  return ok;
}

bool lab_results_add_file(lab_results *results, const char *path, sl_error *error) {
  return read_path(results, path, true, error);
}

bool lab_results_add_stream(lab_results *results, FILE *stream, const char *name, sl_error *error) {
  size_t size = 0;
  return read_stream(results, stream, name, &size, error);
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
  results->journal = fdopen(descriptor, "a+");
  if (!results->journal)
    close(descriptor);
  return results->journal || sl_fail_memory(error);
}

static bool open_journal(lab_results *results, sl_error *error) {
  if (!lock_journal(results, error))
    return false;
  results->journal_has_points = true; // until it is known to have none
  size_t size = 0;
  if (!read_stream(results, results->journal, results->journal_path, &size, error))
    return false;
  results->journal_has_points =
      lab_results_count(results, LAB_WHOLE_SWEEP, LAB_POINT_MISSING) < results->plan->points;
  if (ftruncate(fileno(results->journal), results->journal_has_points ? (off_t)size : 0) ||
      fseek(results->journal, 0, SEEK_END))
    return fail_journal(results, error);
  if (!results->journal_has_points)
    lab_rows_write_header(results->journal, results->plan);
  return !fflush(results->journal) || fail_journal(results, error);
}

bool lab_results_open(lab_results *results, const lab_sweep_plan *plan, const char *path,
                      sl_error *error) {
  *results = (lab_results){.plan = plan, .path = path};
  results->journal_path = sl_arena_format(&results->arena, "%s.partial", path);
  results->points = sl_arena_take(&results->arena, plan->points, sizeof *results->points);
  if (results->arena.failed)
    return sl_fail_memory(error);
  for (size_t i = 0; i < plan->points; i++)
    results->points[i].status = LAB_POINT_MISSING;
  struct stat status;
  bool exists = !stat(path, &status);
  if (exists && !S_ISREG(status.st_mode))
    return sl_fail_at(error, path, 0, "a sweep needs a regular file, to resume from");
  return lab_result_file_check(path, error) && open_journal(results, error) &&
         (!exists || read_path(results, path, false, error));
}

void lab_results_close(lab_results *results) {
  if (results->journal && !results->journal_has_points)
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

bool lab_results_write(const lab_results *results, lab_shard shard, const char *path,
                       sl_error *error) {
  lab_result_file file;
  if (!lab_result_file_open(&file, path, error))
    return false;
  lab_rows_write_header(file.stream, results->plan);
  for (size_t i = 0; i < results->plan->points; i++)
    if (lab_shard_has(shard, i) && results->points[i].status != LAB_POINT_MISSING)
      fputs(results->points[i].rows, file.stream);
  return lab_result_file_commit(&file, error);
}

bool lab_results_commit(lab_results *results, sl_error *error) {
  if (!lab_results_write(results, LAB_WHOLE_SWEEP, results->path, error))
    return false;
  results->journal_has_points = false;
  return true;
}
