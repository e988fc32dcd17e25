#include "bridges/accelsim/record_sorter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_RECORD = 3 + SL_WARP_LANES, RUN_BUFFER_WORDS = 512, WRITE_WORDS = 8192 };

typedef struct run {
  uint64_t first_word;  // in the file, which also orders the runs
  uint64_t unread, end; // words of the file
  size_t at, filled;    // words of the buffer
  uint64_t buffer[RUN_BUFFER_WORDS];
} run;

struct sl_record_sorter {
  int file;
  const char *folder;
  uint64_t file_words;
  bool merging;
  size_t run_count;
  run *runs[SL_SORTER_MAX_RUNS]; // while merging, a heap of those with records left
  uint64_t pending[WRITE_WORDS];
};

static size_t record_words(const uint64_t *record) {
  return 1 + sl_inst_words(record + 1);
}

static bool fail_file(const sl_record_sorter *sorter, const char *verb, sl_error *error) {
  return sl_fail(error, SL_SYSTEM,
                 "cannot %s a temporary file in %s to regroup a raw trace: %s; "
                 "set TMPDIR to another folder",
                 verb, sorter->folder, strerror(errno));
}

sl_record_sorter *sl_record_sorter_create(sl_error *error) {
  sl_record_sorter *sorter = calloc(1, sizeof *sorter);
  if (!sorter) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  const char *folder = getenv("TMPDIR");
  sorter->folder = folder && *folder ? folder : "/tmp";
  char path[4096];
  snprintf(path, sizeof path, "%s/sectorlab-XXXXXX", sorter->folder);
  sorter->file = mkstemp(path);
  if (sorter->file < 0) {
    fail_file(sorter, "make", error);
    free(sorter);
    return NULL;
  }
  unlink(path);
  fcntl(sorter->file, F_SETFD, FD_CLOEXEC);
  return sorter;
}

void sl_record_sorter_destroy(sl_record_sorter *sorter) {
  if (!sorter)
    return;
  for (size_t i = 0; i < sorter->run_count; i++)
    free(sorter->runs[i]);
  close(sorter->file);
  free(sorter);
}

// A radix sort by key. Returns whichever of the two arrays holds the result.
static uint64_t *sort_by_key(uint64_t *from, uint64_t *to, size_t count) {
  enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
  uint64_t differing = 0;
  for (size_t i = 0; i < count; i++)
    differing |= from[i] ^ from[0];
  for (unsigned shift = SL_SORTER_NOTE_BITS; shift < 64; shift += DIGIT_BITS) {
    if ((differing >> shift) % DIGITS == 0)
      continue;
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
      starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
      to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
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

// `order` has room for twice `count` words.
static bool write_sorted(sl_record_sorter *sorter, const uint64_t *words, size_t count,
                         uint64_t *order, sl_error *error) {
  uint64_t offset_mask = sl_low_bits(SL_SORTER_NOTE_BITS);
  for (size_t i = 0, offset = 0; i < count; i++, offset += record_words(words + offset))
    order[i] = (words[offset] & ~offset_mask) | offset;
  order = sort_by_key(order, order + count, count);
  size_t used = 0;
  for (size_t i = 0; i < count; i++) {
    const uint64_t *record = words + (order[i] & offset_mask);
    size_t size = record_words(record);
    memcpy(sorter->pending + used, record, size * sizeof *record);
    used += size;
    if (used + LONGEST_RECORD > WRITE_WORDS || i + 1 == count) {
      if (!write_pending(sorter, used, error))
        return false;
      used = 0;
    }
  }
  return true;
}

bool sl_record_sorter_add(sl_record_sorter *sorter, const uint64_t *words, size_t count,
                          sl_error *error) {
  if (count == 0)
    return true;
  if (sorter->run_count == SL_SORTER_MAX_RUNS)
    return sl_fail(error, SL_BAD_INPUT,
                   "the raw trace needs more than the limit of %d GiB to be regrouped",
                   SL_SORTER_MAX_RUNS * (SL_SORTER_RUN_WORDS >> 17) >> 10);
  run *added = calloc(1, sizeof *added);
  if (!added)
    return sl_fail_memory(error);
  sorter->runs[sorter->run_count++] = added;
  added->first_word = added->unread = sorter->file_words;
  uint64_t *order = calloc(2 * count, sizeof *order);
  bool written = order ? write_sorted(sorter, words, count, order, error) : sl_fail_memory(error);
  free(order);
  added->end = sorter->file_words;
  return written;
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
  sorter->merging = true;
  for (size_t i = sorter->run_count; i-- > 0;) {
    if (!top_up(sorter, sorter->runs[i], error))
      return false;
    sift_down(sorter, i);
  }
  return true;
}

static bool drop_first(sl_record_sorter *sorter, sl_error *error) {
  run *first = sorter->runs[0];
  first->at += record_words(first->buffer + first->at);
  if (!top_up(sorter, first, error))
    return false;
  if (first->at == first->filled) {
    sorter->runs[0] = sorter->runs[--sorter->run_count];
    free(first);
  }
  sift_down(sorter, 0);
  return true;
}

bool sl_record_sorter_next(sl_record_sorter *sorter, const uint64_t **record, sl_error *error) {
  if (sorter->run_count && !(sorter->merging ? drop_first : start_merge)(sorter, error))
    return false;
  *record = sorter->run_count ? sorter->runs[0]->buffer + sorter->runs[0]->at : NULL;
  return true;
}
