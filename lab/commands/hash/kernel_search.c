#include "lab/commands/hash/kernel_search.h"

#include "tlm/util/bits.h"

#include <stdlib.h>
#include <string.h>

enum {
  // With 2% wrong labels and 64 address bits, one chain in five is right.
  MAX_CHAINS = 128,
  CONFIRMING_CHAINS = 4, // that have to end in the same good kernel for the search to stop early
  SUBSET_SAMPLES = 8192, // chains see no more; only the last step sees all
  MAX_SUPPORT = 8,
};

typedef struct candidate {
  lab_span kernel;
  int64_t score;
  size_t agreeing;
} candidate;

typedef struct vote {
  uint64_t difference;
  uint32_t count;
} vote;

typedef struct search {
  lab_matching *matching;
  lab_search_result *result;
  lab_samples subset;
  uint64_t differences[SUBSET_SAMPLES];
  sl_index votes;
  uint64_t random;
  bool failed; // for lack of memory
} search;

// Moves a random `chosen` of the samples to the front, in random order.
static void shuffle(search *self, lab_sample *list, size_t count, size_t chosen) {
  for (size_t i = 0; i < chosen; i++) {
    lab_sample *other = &list[i + sl_random(&self->random) % (count - i)], kept = list[i];
    list[i] = *other;
    *other = kept;
  }
}

// Takes a share of every group, or four each of some groups if there are too many for that.
static void choose_subset(search *self, const lab_samples *samples) {
  lab_samples *subset = &self->subset;
  memcpy(subset->list, samples->list, samples->count * sizeof *subset->list);
  subset->count = samples->count;
  if (samples->count <= SUBSET_SAMPLES)
    return;
  size_t each = sl_max(4, SUBSET_SAMPLES / samples->groups);
  subset->count = 0;
  for (size_t first = 0, end; first < samples->count; first = end) {
    end = lab_end_of_group(samples, first);
    size_t taken = sl_min(sl_min(each, end - first), SUBSET_SAMPLES - subset->count);
    if (end - first == 1) // it has no partner
      continue;
    shuffle(self, subset->list + first, end - first, taken);
    memmove(subset->list + subset->count, subset->list + first, taken * sizeof *subset->list);
    subset->count += taken;
  }
}

// Pairs each sample with the next of its group, in a new order. A wrong label spoils two pairs.
static size_t draw_differences(search *self) {
  lab_sample *list = self->subset.list;
  size_t count = 0;
  for (size_t first = 0, end; first < self->subset.count; first = end) {
    end = lab_end_of_group(&self->subset, first);
    shuffle(self, list + first, end - first, end - first);
    for (size_t i = first + 1; i < end; i++)
      self->differences[count++] = list[i - 1].address ^ list[i].address;
  }
  return count;
}

static uint32_t add_vote(search *self, uint64_t difference) {
  vote *entry = sl_index_add(&self->votes, difference);
  self->failed |= !entry;
  if (!entry)
    return 0;
  entry->difference = difference;
  return ++entry->count;
}

// Ties are broken at random.
static uint64_t max_common_difference(search *self, size_t count) {
  sl_index_clear(&self->votes);
  size_t start = sl_random(&self->random) % count;
  vote best = {self->differences[start], 1};
  for (size_t i = 0; i < count; i++) {
    uint64_t difference = self->differences[(start + i) % count];
    uint32_t votes = add_vote(self, difference);
    if (votes > best.count)
      best = (vote){difference, votes};
  }
  return best.difference;
}

// Keeps the differences that the kernel does not hold.
static size_t reduce_differences(search *self, const lab_span *kernel, size_t count) {
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    self->differences[left] = lab_span_reduce(kernel, self->differences[i]);
    left += self->differences[left] != 0;
  }
  return left;
}

// Replaces `best` if the kernel scores higher. The score is the samples that fit, less a penalty
// for each dimension, since any added direction explains a sample or a few by chance.
static bool try_kernel(search *self, const lab_span *kernel, const lab_samples *samples,
                       candidate *best) {
  self->failed |= !lab_match(self->matching, kernel, samples);
  size_t agreeing = self->matching->agreeing;
  int64_t score = (int64_t)agreeing - (int64_t)(self->result->support * lab_span_rank(kernel));
  if (self->failed || score <= best->score)
    return false;
  *best = (candidate){*kernel, score, agreeing};
  return true;
}

static candidate run_chain(search *self) {
  candidate best = {.score = INT64_MIN};
  lab_span kernel = {0}, *coarse = &self->result->coarse;
  size_t pairs = draw_differences(self);
  for (size_t left = pairs; left && !self->failed;) {
    lab_span_add(&kernel, max_common_difference(self, left));
    left = reduce_differences(self, &kernel, left);
    if (left <= pairs / 10 && (!coarse->pivots || lab_span_rank(&kernel) < lab_span_rank(coarse)))
      *coarse = kernel;
    if (left <= pairs / 2 && !try_kernel(self, &kernel, &self->subset, &best))
      break;
  }
  return best;
}

static size_t count_spare_pairs(search *self) {
  lab_span all = {0};
  size_t pairs = draw_differences(self), spare = 0;
  for (size_t i = 0; i < pairs; i++)
    spare += !lab_span_add(&all, self->differences[i]);
  return spare;
}

static lab_span best_of_chains(search *self) {
  candidate best = {.score = INT64_MIN};
  try_kernel(self, &(lab_span){0}, &self->subset, &best);
  for (unsigned chain = 0, same = 0; chain < MAX_CHAINS && same < CONFIRMING_CHAINS; chain++) {
    candidate found = run_chain(self);
    if (found.score > best.score) {
      best = found;
      same = 0;
    }
    bool is_good = best.agreeing >= self->subset.count - self->subset.count / 8;
    same += is_good && !memcmp(&found.kernel, &best.kernel, sizeof best.kernel);
  }
  return best.kernel;
}

static int compare_votes(const void *left, const void *right) {
  const vote *a = left, *b = right;
  return a->count != b->count ? sl_order(b->count, a->count)
                              : sl_order(a->difference, b->difference);
}

// A chain misses an address bit that varies in fewer samples than have wrong labels. This tries the
// differences between each group's coset and its misfits, and adds the first that raises the score.
static bool add_rare_direction(search *self, const lab_samples *samples, candidate *best) {
  const lab_matching *matching = self->matching;
  sl_index_clear(&self->votes);
  for (size_t i = 0; i < matching->cell_count; i++) {
    const lab_cell *cell = &matching->cells[i], *home = matching->of_group[cell->group];
    for (uint32_t k = 0; home && home != cell && k < cell->count; k++)
      add_vote(self, cell->coset ^ home->coset);
  }
  if (!self->votes.count)
    return false;
  vote *votes = sl_index_record(&self->votes, 0); // sorting spoils the index until it is cleared
  qsort(votes, self->votes.count, sizeof *votes, compare_votes);
  size_t tries =
      sl_min(self->votes.count, sl_min(256, 4 * (size_t)LAB_MAX_SAMPLES / samples->count));
  for (size_t i = 0; i < tries && votes[i].count > self->result->support; i++) {
    lab_span larger = best->kernel;
    lab_span_add(&larger, votes[i].difference);
    if (try_kernel(self, &larger, samples, best))
      return true;
  }
  return false;
}

static void find(search *self, const lab_samples *samples) {
  choose_subset(self, samples);
  self->result->spare_pairs = count_spare_pairs(self);
  lab_span kernel = best_of_chains(self);
  candidate best = {.score = INT64_MIN};
  try_kernel(self, &kernel, samples, &best);
  while (!self->failed && best.agreeing > samples->count / 2 &&
         add_rare_direction(self, samples, &best)) {
  }
  self->result->kernel = best.kernel;
}

bool lab_search_kernel(const lab_samples *samples, lab_matching *matching,
                       lab_search_result *result) {
  *result = (lab_search_result){.support = sl_min(1 + samples->count / 1000, MAX_SUPPORT)};
  search self = {.matching = matching,
                 .result = result,
                 .subset = {calloc(samples->count, sizeof(lab_sample)), 0, samples->groups},
                 .votes = {.record_bytes = sizeof(vote)}};
  self.failed = !self.subset.list;
  if (!self.failed)
    find(&self, samples);
  free(self.subset.list);
  sl_index_free(&self.votes);
  return !self.failed;
}
