#include "bridges/accelsim/record_sorter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  LONGEST_RECORD = 3 + SL_WARP_LANES,
  RUN_BUFFER_WORDS = SL_UNLESS_FUZZING(448, 40),
  WRITE_WORDS = SL_UNLESS_FUZZING(8192, 50)
};
enum { FIRST_RUN_WORDS = 1 << 17 };
enum {
  MOST_RUN_WORDS = SL_SORTER_RUN_WORDS + 2 * LONGEST_RECORD,
  MOST_RUN_RECORDS = MOST_RUN_WORDS / 2
};

typedef struct run {
  uint64_t first_word;  // in the file, which also orders the runs
  uint64_t unread, end; // words of the file
  size_t at, filled;    // words of the buffer
  uint64_t buffer[RUN_BUFFER_WORDS + SL_SORTER_SHORT_WORDS];
} run;

struct sl_record_sorter {
  sl_thread_block filling;
  uint64_t *order; // the key and first word of each record in `filling`, and as much room again
  size_t record_count, records_gathered;
  const uint64_t *sorted; // either half of `order`
  int file;               // -1 until a run is written
  const char *folder;
  uint64_t file_words;
  size_t run_count;
  run *runs[SL_SORTER_MAX_RUNS]; // while merging, a heap of those with records left
  uint64_t pending[WRITE_WORDS + SL_SORTER_SHORT_WORDS];
};

static bool fail_file(const sl_record_sorter *sorter, const char *verb, sl_error *error) {
  return sl_fail(error, SL_SYSTEM,
                 "cannot %s a temporary file in %s to regroup a raw trace: %s; "
                 "set TMPDIR to another folder",
                 verb, sorter->folder, strerror(errno));
}

static bool make_file(sl_record_sorter *sorter, sl_error *error) {
  const char *folder = getenv("TMPDIR");
  sorter->folder = folder && *folder ? folder : "/tmp";
  char path[4096];
  snprintf(path, sizeof path, "%s/sectorlab-XXXXXX", sorter->folder);
  sorter->file = mkstemp(path);
  if (sorter->file < 0)
    return fail_file(sorter, "make", error);
  unlink(path);
  fcntl(sorter->file, F_SETFD, FD_CLOEXEC);
  return true;
}

sl_record_sorter *sl_record_sorter_create(sl_error *error) {
  sl_record_sorter *sorter = calloc(1, sizeof *sorter);
  if (sorter) {
    sorter->file = -1;
    sorter->order = malloc(sizeof *sorter->order * 2 * MOST_RUN_RECORDS);
    if (sorter->order && sl_thread_block_grow(&sorter->filling, MOST_RUN_WORDS, error))
      return sorter;
  }
  sl_record_sorter_destroy(sorter);
  (void)sl_fail_memory(error);
  return NULL;
}

static void free_filling(sl_record_sorter *sorter) {
  sl_thread_block_free(&sorter->filling);
  free(sorter->order);
  sorter->order = NULL;
}

void sl_record_sorter_destroy(sl_record_sorter *sorter) {
  if (!sorter)
    return;
  for (size_t i = 0; i < sorter->run_count; i++)
    free(sorter->runs[i]);
  if (sorter->file >= 0)
    close(sorter->file);
  free_filling(sorter);
  free(sorter);
}

sl_thread_block *sl_record_sorter_run(sl_record_sorter *sorter) {
  return &sorter->filling;
}

// A radix sort by the distance from the lowest key, which is mostly one digit: the warps of a run
// are those that were resident together. Returns whichever of the two arrays holds the result.
static uint64_t *sort_by_key(uint64_t *from, uint64_t *to, size_t count) {
  enum { DIGIT_BITS = SL_UNLESS_FUZZING(14, 6), DIGITS = 1 << DIGIT_BITS };
  uint64_t lowest = UINT64_MAX, highest = 0;
  for (size_t i = 0; i < count; i++) {
    lowest = sl_min(lowest, from[i]);
    highest = sl_max(highest, from[i]);
  }
  lowest &= ~sl_low_bits(SL_SORTER_NOTE_BITS);
  for (unsigned shift = SL_SORTER_NOTE_BITS; shift < 64 && (highest - lowest) >> shift;
       shift += DIGIT_BITS) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
      starts[((from[i] - lowest) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
      to[starts[((from[i] - lowest) >> shift) % DIGITS]++] = from[i];
    uint64_t *sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

static bool write_pending(sl_record_sorter *sorter, size_t words, sl_error *error) {
  const char *bytes = (const char *)sorter->pending;
  for (size_t done = 0, size = words * sizeof(uint64_t); done < size;) {
    ssize_t count = write(sorter->file, bytes + done, size - done);
    if (count < 0 && errno != EINTR)
      return fail_file(sorter, "write", error);
    done += count > 0 ? (size_t)count : 0;
  }
  sorter->file_words += words;
  return true;
}

static void sort_filling(sl_record_sorter *sorter) {
  sorter->records_gathered = 0;
  sorter->sorted =
      sort_by_key(sorter->order, sorter->order + MOST_RUN_RECORDS, sorter->record_count);
}

// Copies the next of the sorted records to `pending`, and returns their words.
static size_t gather(sl_record_sorter *sorter) {
  enum { AHEAD = 12 };
  const uint64_t *words = sorter->filling.words, *sorted = sorter->sorted;
  const uint64_t start_mask = sl_low_bits(SL_SORTER_NOTE_BITS);
  size_t used = 0, rank = sorter->records_gathered, count = sorter->record_count;
  for (; rank < count && used + LONGEST_RECORD <= WRITE_WORDS; rank++) {
    __builtin_prefetch(words + (sorted[sl_min(rank + AHEAD, count - 1)] & start_mask));
    const uint64_t *record = words + (sorted[rank] & start_mask);
    sorter->pending[used++] = record[0];
    used += sl_record_copy_instruction(sorter->pending + used, record);
  }
  sorter->records_gathered = rank;
  return used;
}

static bool write_run(sl_record_sorter *sorter, sl_error *error) {
  if (sorter->file < 0 && !make_file(sorter, error))
    return false;
  run *added = calloc(1, sizeof *added);
  if (!added)
    return sl_fail_memory(error);
  sorter->runs[sorter->run_count++] = added;
  added->first_word = added->unread = sorter->file_words;
  sort_filling(sorter);
  for (size_t words; (words = gather(sorter)) != 0;)
    if (!write_pending(sorter, words, error))
      return false;
  added->end = sorter->file_words;
  sl_thread_block_clear(&sorter->filling);
  sorter->record_count = 0;
  return true;
}

bool sl_record_sorter_add(sl_record_sorter *sorter, size_t start, sl_error *error) {
  if (sorter->run_count == SL_SORTER_MAX_RUNS)
    return sl_fail(error, SL_BAD_INPUT,
                   "the raw trace needs more than the limit of %d GiB to be regrouped",
                   SL_SORTER_MAX_RUNS * (SL_SORTER_RUN_WORDS >> 17) >> 10);
  uint64_t key = sorter->filling.words[start] & ~sl_low_bits(SL_SORTER_NOTE_BITS);
  sorter->order[sorter->record_count++] = key | start;
  // The first runs are short, since touching new memory costs more than merging a few of them.
  uint64_t words = sl_min(FIRST_RUN_WORDS + sorter->file_words / 64, SL_SORTER_RUN_WORDS);
  return sorter->filling.used < words || write_run(sorter, error);
}

// Sees to it that the run's next record is whole in its buffer.
static bool top_up(const sl_record_sorter *sorter, run *source, sl_error *error) {
  size_t left = source->filled - source->at;
  if (left >= LONGEST_RECORD || source->unread == source->end)
    return true;
  memmove(source->buffer, source->buffer + source->at, left * sizeof(uint64_t));
  size_t words = sl_min(RUN_BUFFER_WORDS - left, source->end - source->unread);
  ssize_t count = pread(sorter->file, source->buffer + left, words * sizeof(uint64_t),
                        (off_t)(source->unread * sizeof(uint64_t)));
  if (count != (ssize_t)(words * sizeof(uint64_t)))
    return fail_file(sorter, "read", error);
  source->at = 0;
  source->filled = left + words;
  source->unread += words;
  return true;
}

static bool precedes(const run *a, const run *b) {
  uint64_t a_key = a->buffer[a->at] >> SL_SORTER_NOTE_BITS;
  uint64_t b_key = b->buffer[b->at] >> SL_SORTER_NOTE_BITS;
  return a_key != b_key ? a_key < b_key : a->first_word < b->first_word;
}

static void sift_down(sl_record_sorter *sorter, size_t parent) {
  run **heap = sorter->runs;
  for (size_t child; (child = 2 * parent + 1) < sorter->run_count; parent = child) {
    child += child + 1 < sorter->run_count && precedes(heap[child + 1], heap[child]);
    if (!precedes(heap[child], heap[parent]))
      return;
    run *lower = heap[parent];
    heap[parent] = heap[child];
    heap[child] = lower;
  }
}

static bool start_merge(sl_record_sorter *sorter, sl_error *error) {
  if (sorter->record_count && !write_run(sorter, error))
    return false;
  free_filling(sorter);
  for (size_t i = sorter->run_count; i-- > 0;) {
    if (!top_up(sorter, sorter->runs[i], error))
      return false;
    sift_down(sorter, i);
  }
  return true;
}

// The first run has been read up to `at`.
static bool go_on(sl_record_sorter *sorter, const uint64_t *at, sl_error *error) {
  run *first = sorter->runs[0];
  first->at = (size_t)(at - first->buffer);
  if (!top_up(sorter, first, error))
    return false;
  if (first->at == first->filled) {
    sorter->runs[0] = sorter->runs[--sorter->run_count];
    free(first);
  }
  sift_down(sorter, 0);
  return true;
}

static void next_in_memory(sl_record_sorter *sorter, sl_records *records) {
  if (!records->at)
    sort_filling(sorter);
  if (records->at == records->end) {
    size_t words = gather(sorter);
    *records = (sl_records){words ? sorter->pending : NULL, sorter->pending + words};
  }
}

bool sl_record_sorter_next(sl_record_sorter *sorter, sl_records *records, sl_error *error) {
  if (sorter->file < 0) {
    next_in_memory(sorter, records);
    return true;
  }
  if (!(records->at ? go_on(sorter, records->at, error) : start_merge(sorter, error)))
    return false;
  *records = (sl_records){0};
  if (sorter->run_count) {
    const run *first = sorter->runs[0];
    size_t unsure = first->unread == first->end ? 0 : LONGEST_RECORD - 1;
    *records = (sl_records){first->buffer + first->at, first->buffer + first->filled - unsure};
  }
  return true;
}
