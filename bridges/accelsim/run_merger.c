#include "bridges/accelsim/run_merger.h"

#include "bridges/accelsim/fuzzing.h"
#include "tlm/util/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_WORDS = SL_UNLESS_FUZZING(448, 11) };

typedef struct run {
  sl_warp_part next;
  size_t number;
  uint64_t unread, end; // words of the file
  const uint64_t *at;   // in the buffer, or in the caller's memory
  size_t left;          // from there
  uint64_t buffer[BUFFER_WORDS];
} run;

struct sl_run_merger {
  int file; // -1 until it is needed
  const char *folder;
  uint64_t file_words;
  size_t run_count;
  run *runs[SL_MERGER_MAX_RUNS]; // after the last, a heap of those with parts left
};

sl_run_merger *sl_run_merger_create(void) {
  sl_run_merger *merger = malloc(sizeof *merger);
  if (merger) {
    merger->file = -1;
    merger->file_words = merger->run_count = 0;
  }
  return merger;
}

void sl_run_merger_destroy(sl_run_merger *merger) {
  if (!merger)
    return;
  for (size_t i = 0; i < merger->run_count; i++)
    free(merger->runs[i]);
  if (merger->file >= 0)
    close(merger->file);
  free(merger);
}

static bool fail_file(const sl_run_merger *merger, const char *verb, sl_error *error) {
  return sl_fail(error, SL_SYSTEM,
                 "cannot %s a temporary file in %s to regroup a raw trace: %s; "
                 "set TMPDIR to another folder",
                 verb, merger->folder, strerror(errno));
}

static bool make_file(sl_run_merger *merger, sl_error *error) {
  const char *folder = getenv("TMPDIR");
  merger->folder = folder && *folder ? folder : "/tmp";
  char path[4096];
  snprintf(path, sizeof path, "%s/sectorlab-XXXXXX", merger->folder);
  merger->file = mkstemp(path);
  if (merger->file < 0)
    return fail_file(merger, "make", error);
  unlink(path);
  fcntl(merger->file, F_SETFD, FD_CLOEXEC);
  return true;
}

static bool write_words(sl_run_merger *merger, const uint64_t *words, size_t count,
                        sl_error *error) {
  if (merger->file < 0 && !make_file(merger, error))
    return false;
  for (size_t done = 0, size = count * sizeof *words; done < size;) {
    ssize_t written = write(merger->file, (const char *)words + done, size - done);
    if (written < 0 && errno != EINTR)
      return fail_file(merger, "write", error);
    done += written > 0 ? (size_t)written : 0;
  }
  merger->file_words += count;
  return true;
}

static bool refill(const sl_run_merger *merger, run *source, sl_error *error) {
  source->at = source->buffer;
  source->left = sl_min(BUFFER_WORDS, source->end - source->unread);
  size_t size = source->left * sizeof(uint64_t);
  off_t offset = (off_t)(source->unread * sizeof(uint64_t));
  source->unread += source->left;
  return (size && pread(merger->file, source->buffer, size, offset) == (ssize_t)size) ||
         fail_file(merger, "read", error);
}

static bool read_words(const sl_run_merger *merger, run *source, void *into, size_t count,
                       sl_error *error) {
  for (char *to = into; count;) {
    if (!source->left && !refill(merger, source, error))
      return false;
    size_t some = sl_min(count, source->left);
    memcpy(to, source->at, some * sizeof(uint64_t));
    to += some * sizeof(uint64_t);
    source->at += some;
    source->left -= some;
    count -= some;
  }
  return true;
}

static bool precedes(const run *a, const run *b) {
  return a->next.key != b->next.key ? a->next.key < b->next.key : a->number < b->number;
}

static void sift_down(sl_run_merger *merger, size_t parent) {
  run **heap = merger->runs;
  for (size_t child; (child = 2 * parent + 1) < merger->run_count; parent = child) {
    child += child + 1 < merger->run_count && precedes(heap[child + 1], heap[child]);
    if (!precedes(heap[child], heap[parent]))
      return;
    run *lower = heap[parent];
    heap[parent] = heap[child];
    heap[child] = lower;
  }
}

static bool add_run(sl_run_merger *merger, const uint64_t *words, size_t count, bool is_last,
                    sl_error *error) {
  if (merger->run_count == SL_MERGER_MAX_RUNS)
    return sl_fail(error, SL_BAD_INPUT,
                   "the raw trace needs more than the limit of %d runs to be regrouped; "
                   "post-process it with Accel-Sim's tracer",
                   SL_MERGER_MAX_RUNS);
  run *added = calloc(1, sizeof *added);
  if (!added)
    return sl_fail_memory(error);
  added->number = merger->run_count;
  merger->runs[merger->run_count++] = added;
  memcpy(&added->next, words, sizeof added->next);
  words += SL_WARP_PART_WORDS;
  count -= SL_WARP_PART_WORDS;
  if (!is_last) {
    added->unread = merger->file_words;
    added->end = added->unread + count;
    return write_words(merger, words, count, error);
  }
  added->at = words;
  added->left = count;
  return true;
}

bool sl_run_merger_add(sl_run_merger *merger, const uint64_t *words, size_t count, bool is_last,
                       sl_error *error) {
  if (count && !add_run(merger, words, count, is_last, error))
    return false;
  for (size_t i = is_last ? merger->run_count : 0; i-- > 0;)
    sift_down(merger, i);
  return true;
}

const sl_warp_part *sl_run_merger_next(const sl_run_merger *merger) {
  return merger->run_count ? &merger->runs[0]->next : NULL;
}

bool sl_run_merger_take(sl_run_merger *merger, uint64_t *words, sl_error *error) {
  run *first = merger->runs[0];
  if (!read_words(merger, first, words, first->next.words, error))
    return false;
  if (!first->left && first->unread == first->end) {
    merger->runs[0] = merger->runs[--merger->run_count];
    free(first);
  } else if (!read_words(merger, first, &first->next, SL_WARP_PART_WORDS, error)) {
    return false;
  }
  sift_down(merger, 0);
  return true;
}
