#include "lab/commands/judge/search.h"

#include "lab/cli/signals.h"
#include "lab/commands/judge/words.h"
#include "tlm/util/index.h"

#include <math.h>
#include <string.h>

// The batch has one size on every machine, so that the number of cores changes no result.
enum { BATCH_POINTS = 16, DRAWS_PER_POINT = 64 };

typedef struct point {
  uint16_t at[LAB_MAX_DEFINES]; // an index into each dimension's values
} point;

typedef struct score {
  uint64_t pairs_apart;
  double gaps;
  size_t changed_parameters;
} score;

typedef struct searcher {
  lab_search *search;
  uint64_t random;
  sl_index seen; // by a point's hash
  point batch[BATCH_POINTS];
  lab_setup setups[BATCH_POINTS];
  size_t batch_count;
  lab_prediction *results;
  point best_point;
  score best_score;
  sl_error last_rejection; // by the kernel file
} searcher;

// The measurements that would not refute a prediction.
static lab_range fitting(double predicted, lab_tolerance tolerance) {
  return (lab_range){(predicted - tolerance.amount) / (1 + tolerance.share),
                     (predicted + tolerance.amount) / (1 - tolerance.share)};
}

// The predictions lie `stride` apart. An undefined one counts in no pair.
static score score_of(const lab_prediction *predictions, size_t count, size_t stride,
                      lab_tolerance tolerance) {
  score sum = {0};
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < i; j++) {
      double a = predictions[i * stride].value, b = predictions[j * stride].value;
      if (isnan(a) || isnan(b) ||
          fitting(fmin(a, b), tolerance).high >= fitting(fmax(a, b), tolerance).low)
        continue;
      double uncertainty = (a + b) * tolerance.share + 2 * tolerance.amount;
      sum.pairs_apart++;
      sum.gaps += fabs(a - b) / (uncertainty > 0 ? uncertainty : a + b);
    }
  }
  return sum;
}

static bool is_better(score a, score b) {
  if (a.pairs_apart != b.pairs_apart)
    return a.pairs_apart > b.pairs_apart;
  if (fabs(a.gaps - b.gaps) > 1e-9 * b.gaps)
    return a.gaps > b.gaps;
  return a.changed_parameters < b.changed_parameters;
}

// Questions are by point, and within a point by observable.
static void consider(searcher *self, size_t question, size_t question_count) {
  lab_search *search = self->search;
  size_t number = question / search->observable_count;
  const lab_observable *observable = &search->observables[question % search->observable_count];
  score found = score_of(&self->results[question], search->hypothesis_count, question_count,
                         observable->tolerance);
  for (size_t i = 0; i < search->dimension_count; i++)
    found.changed_parameters += self->batch[number].at[i] != search->dimensions[i].usual;
  if (!is_better(found, self->best_score))
    return;
  self->best_score = found;
  self->best_point = self->batch[number];
  search->best = (lab_experiment){self->setups[number], observable, found.pairs_apart,
                                  search->best.predictions};
  for (size_t i = 0; i < search->hypothesis_count; i++)
    search->best.predictions[i] = self->results[i * question_count + question];
}

static bool run_batch(searcher *self, sl_error *error) {
  lab_search *search = self->search;
  lab_question questions[BATCH_POINTS * LAB_MAX_OBSERVABLES];
  size_t count = 0;
  for (size_t i = 0; i < self->batch_count; i++)
    for (size_t observable = 0; observable < search->observable_count; observable++)
      questions[count++] = (lab_question){.setup = &self->setups[i],
                                          .quantity = search->observables[observable].quantity};
  lab_predictions predictions = {.study = search->study,
                                 .hypotheses = search->hypotheses,
                                 .hypothesis_count = search->hypothesis_count,
                                 .questions = questions,
                                 .question_count = count,
                                 .workers = search->workers,
                                 .results = self->results};
  if (!lab_predict(&predictions, error))
    return false;
  for (size_t i = 0; i < count; i++) {
    for (size_t row = 0; row < search->hypothesis_count; row++) {
      const char *failure = self->results[row * count + i].failure;
      if (failure)
        return sl_fail(
            error, SL_CHECK_FAILED, "the hypothesis %s fails a check: %s\n  sectorlab run %s",
            search->hypotheses[row].name, failure,
            lab_run_words(&search->study->arena, questions[i].setup, &search->hypotheses[row]));
    }
    consider(self, i, count);
  }
  search->tried += self->batch_count;
  self->batch_count = 0;
  return true;
}

static bool make_setup(lab_search *search, const point *where, lab_setup *setup) {
  sl_arena *arena = &search->study->arena;
  *setup = search->setup;
  setup->defines =
      sl_arena_alloc(arena, setup->define_count + search->dimension_count, sizeof *setup->defines);
  if (!setup->defines)
    return false;
  for (size_t i = 0; i < setup->define_count; i++)
    setup->defines[i] = search->setup.defines[i];
  for (size_t i = 0; i < search->dimension_count; i++)
    setup->defines[setup->define_count++] =
        sl_arena_format(arena, "%s=%s", search->dimensions[i].name,
                        search->dimensions[i].values.list[where->at[i]]);
  return !arena->failed;
}

// Adds the point to the batch, unless it has been met before or the kernel refuses it.
static bool offer(searcher *self, const point *where, sl_error *error) {
  uint64_t hash = 0;
  for (size_t i = 0; i < self->search->dimension_count; i++)
    hash = sl_mix(hash ^ where->at[i]);
  if (lab_stop_requested())
    return sl_fail(error, SL_INTERRUPTED, "interrupted");
  if (sl_index_find(&self->seen, hash))
    return true;
  lab_setup *setup = &self->setups[self->batch_count];
  if (!sl_index_add(&self->seen, hash) || !make_setup(self->search, where, setup))
    return sl_fail_memory(error);
  sl_workload *workload = lab_setup_open(setup, &self->last_rejection);
  if (!workload && self->last_rejection.status != SL_BAD_INPUT) {
    *error = self->last_rejection;
    return false;
  }
  if (!workload) {
    self->search->refused++;
    return true;
  }
  sl_workload_destroy(workload);
  self->batch[self->batch_count++] = *where;
  return self->batch_count < BATCH_POINTS || run_batch(self, error);
}

static bool try_all(searcher *self, sl_error *error) {
  const lab_search *search = self->search;
  for (uint64_t number = 0; (double)number < search->points; number++) {
    point where = {0};
    uint64_t left = number;
    for (size_t i = search->dimension_count; i--; left /= search->dimensions[i].values.count)
      where.at[i] = (uint16_t)(left % search->dimensions[i].values.count);
    if (!offer(self, &where, error))
      return false;
  }
  return true;
}

static void redraw(searcher *self, point *where, size_t dimension) {
  where->at[dimension] =
      (uint16_t)(sl_random(&self->random) % self->search->dimensions[dimension].values.count);
}

// A random point, or a neighbour of the best one. A neighbour differs in more parameters as
// `misses`, the draws in a row that gave no new point, grows.
static point draw(searcher *self, bool near_best, uint64_t misses) {
  size_t count = self->search->dimension_count;
  point where = self->best_point;
  for (size_t i = 0; i < (near_best ? 1 + misses / 16 : count); i++)
    redraw(self, &where, near_best ? sl_random(&self->random) % count : i);
  return where;
}

// The defaults, and then one parameter changed at a time, last values first. A rule with a limit
// often shows only there, since the other parameters can hide it.
static bool try_simplest(searcher *self, uint64_t max_points, sl_error *error) {
  const lab_search *search = self->search;
  point usual = {0};
  for (size_t i = 0; i < search->dimension_count; i++)
    usual.at[i] = (uint16_t)search->dimensions[i].usual;
  bool ok = offer(self, &usual, error);
  for (size_t rank = 1; rank <= max_points; rank++) {
    for (size_t i = 0; ok && i < search->dimension_count; i++) {
      size_t count = search->dimensions[i].values.count;
      if (rank > count || search->tried + self->batch_count >= max_points)
        continue;
      point where = usual;
      where.at[i] = (uint16_t)(count - rank);
      ok = offer(self, &where, error);
    }
  }
  return ok;
}

static bool try_some(searcher *self, sl_error *error) {
  const lab_search *search = self->search;
  if (!try_simplest(self, search->budget / 4, error))
    return false;
  uint64_t misses = 0;
  for (uint64_t draws = 0; draws < DRAWS_PER_POINT * search->budget; draws++) {
    size_t taken = search->tried + self->batch_count;
    if (taken >= search->budget || misses >= UINT64_C(16) * DRAWS_PER_POINT)
      break;
    point where = draw(self, search->best.pairs_apart && 2 * taken >= search->budget, misses);
    if (!offer(self, &where, error))
      return false;
    misses = search->tried + self->batch_count > taken ? 0 : misses + 1;
  }
  return true;
}

bool lab_search_run(lab_search *search, sl_error *error) {
  sl_arena *arena = &search->study->arena;
  size_t count = search->hypothesis_count;
  searcher self = {.search = search, .random = search->seed, .seen = {.record_bytes = 1}};
  self.results =
      sl_arena_alloc(arena, count * BATCH_POINTS * LAB_MAX_OBSERVABLES, sizeof *self.results);
  search->best.predictions = sl_arena_alloc(arena, count, sizeof(lab_prediction));
  if (!self.results || !search->best.predictions)
    return sl_fail_memory(error);
  search->points = 1;
  for (size_t i = 0; i < search->dimension_count; i++)
    search->points *= (double)search->dimensions[i].values.count;
  bool fits = !search->dimension_count || search->points <= (double)search->budget;
  bool ok = (fits ? try_all(&self, error) : try_some(&self, error)) && run_batch(&self, error);
  sl_index_free(&self.seen);
  return ok && (search->tried ||
                sl_fail(error, SL_BAD_INPUT, "the kernel refuses every point that was tried: %s",
                        self.last_rejection.message));
}
