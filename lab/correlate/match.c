#include "lab/correlate/match.h"

#include "lab/correlate/names.h"
#include "tlm/bits.h"

#include <stdlib.h>
#include <string.h>

// What the launches of one function share.
typedef struct kernel {
  const char *words;
  bool on_side[2]; // ours, and the export's
} kernel;

typedef struct entry {
  lab_launch *of;
  kernel *kernel;
  bool passed_over; // in this round
} entry;

typedef struct entries {
  entry **list;
  size_t count;
} entries;

typedef struct matcher {
  entries ours, exported;
  entries some_ours, some_exported; // room for a choice of those
} matcher;

typedef bool relation(const entry *ours, const entry *exported);

static bool sizes_agree(const uint32_t ours[3], uint64_t our_size, const uint32_t exported[3],
                        uint64_t exported_size) {
  return exported[0] ? memcmp(ours, exported, 3 * sizeof *ours) == 0
                     : !exported_size || exported_size == our_size;
}

bool lab_shapes_agree(const sl_ncu_launch *ours, const sl_ncu_launch *exported) {
  return sizes_agree(ours->grid, ours->grid_size, exported->grid, exported->grid_size) &&
         sizes_agree(ours->block, ours->block_size, exported->block, exported->block_size);
}

static bool same_name(const entry *ours, const entry *exported) {
  return ours->kernel == exported->kernel &&
         lab_shapes_agree(ours->of->launch, exported->of->launch);
}

// A function whose name is on both sides is never taken for another.
static bool are_strangers(const entry *ours, const entry *exported) {
  return !ours->kernel->on_side[1] && !exported->kernel->on_side[0] &&
         lab_shapes_agree(ours->of->launch, exported->of->launch);
}

static bool same_words(const entry *ours, const entry *exported) {
  return are_strangers(ours, exported) && !strcmp(ours->kernel->words, exported->kernel->words);
}

static bool shared_words(const entry *ours, const entry *exported) {
  const char *a = ours->kernel->words, *b = exported->kernel->words;
  return are_strangers(ours, exported) && a[1] && b[1] && (strstr(a, b) || strstr(b, a));
}

static bool same_shape(const entry *ours, const entry *exported) {
  const sl_ncu_launch *launch = exported->of->launch;
  return are_strangers(ours, exported) && launch->grid_size && launch->block_size;
}

static void join(entry *ours, entry *exported, lab_match_kind kind) {
  ours->of->partner = exported->of;
  exported->of->partner = ours->of;
  ours->of->kind = exported->of->kind = kind;
}

// With `apply` false it only counts the launches that fit when both lists start there.
static size_t join_from(entries ours, size_t our_start, entries exported, size_t exported_start,
                        bool apply) {
  size_t count = 0;
  for (size_t i = our_start, j = exported_start; i < ours.count && j < exported.count; i++, j++) {
    bool fits = same_name(ours.list[i], exported.list[j]);
    if (fits && apply)
      join(ours.list[i], exported.list[j], LAB_BY_NAME);
    count += fits;
  }
  return count;
}

static void choose_common(entries all, entries *chosen) {
  chosen->count = 0;
  for (size_t i = 0; i < all.count; i++)
    if (all.list[i]->kernel->on_side[0] && all.list[i]->kernel->on_side[1])
      chosen->list[chosen->count++] = all.list[i];
}

// Either tool may have skipped the first launches, or whole kernels. Of all shifts between the
// two sequences this takes the one at which most launches fit, and of those the smallest.
static void align(matcher *self) {
  choose_common(self->ours, &self->some_ours);
  choose_common(self->exported, &self->some_exported);
  entries ours = self->some_ours, exported = self->some_exported;
  size_t best = 0, our_start = 0, exported_start = 0, most = sl_min(ours.count, exported.count);
  for (size_t shift = 0; best < most && shift + best < sl_max(ours.count, exported.count);
       shift++) {
    for (size_t side = 0; side < 2; side++) {
      size_t i = side ? 0 : shift, j = side ? shift : 0;
      size_t count = join_from(ours, i, exported, j, false);
      if (count > best) {
        best = count;
        our_start = i;
        exported_start = j;
      }
    }
  }
  join_from(ours, our_start, exported, exported_start, true);
}

static bool is_one_kernel(entries some) {
  for (size_t i = 1; i < some.count; i++)
    if (some.list[i]->kernel != some.list[0]->kernel)
      return false;
  return true;
}

// Collects the free launches that fit `first`, and on its own side their other suitors.
static void gather(matcher *self, const entry *first, relation *fits) {
  entries *ours = &self->some_ours, *exported = &self->some_exported;
  ours->count = exported->count = 0;
  for (size_t i = 0; i < self->exported.count; i++)
    if (!self->exported.list[i]->of->partner && fits(first, self->exported.list[i]))
      exported->list[exported->count++] = self->exported.list[i];
  for (size_t i = 0; exported->count && i < self->ours.count; i++)
    if (!self->ours.list[i]->of->partner && fits(self->ours.list[i], exported->list[0]))
      ours->list[ours->count++] = self->ours.list[i];
}

static void close_matched_kernels(entries side) {
  for (size_t i = 0; i < side.count; i++) {
    side.list[i]->passed_over = false;
    if (side.list[i]->of->partner)
      side.list[i]->kernel->on_side[0] = side.list[i]->kernel->on_side[1] = true;
  }
}

static void join_in_order(matcher *self, relation *fits, lab_match_kind kind) {
  for (size_t first = 0; first < self->ours.count; first++) {
    if (self->ours.list[first]->of->partner || self->ours.list[first]->passed_over)
      continue;
    gather(self, self->ours.list[first], fits);
    entries ours = self->some_ours, exported = self->some_exported;
    bool is_clear =
        ours.count == exported.count || (is_one_kernel(ours) && is_one_kernel(exported));
    for (size_t i = 0; i < ours.count; i++) {
      ours.list[i]->passed_over = true;
      if (is_clear && i < exported.count && fits(ours.list[i], exported.list[i]))
        join(ours.list[i], exported.list[i], kind);
    }
  }
  close_matched_kernels(self->ours);
  close_matched_kernels(self->exported);
}

static int by_function(const void *a, const void *b) {
  return strcmp((*(entry *const *)a)->of->function, (*(entry *const *)b)->of->function);
}

// `all` holds our entries and then the export's, and `sorted` is room for as many pointers.
static bool find_kernels(entry *all, size_t our_count, size_t count, entry **sorted,
                         sl_arena *arena) {
  for (size_t i = 0; i < count; i++)
    sorted[i] = &all[i];
  qsort(sorted, count, sizeof(entry *), by_function);
  kernel *current = NULL;
  for (size_t i = 0; i < count; i++) {
    if (!i || by_function(&sorted[i - 1], &sorted[i]) != 0) {
      current = sl_arena_take(arena, 1, sizeof *current);
      if (!current)
        return false;
      current->words = lab_name_words(arena, sorted[i]->of->function);
    }
    current->on_side[sorted[i] >= all + our_count] = true;
    sorted[i]->kernel = current;
  }
  return !arena->failed;
}

bool lab_match_launches(lab_launches ours, lab_launches exported, sl_error *error) {
  sl_arena arena = {0};
  size_t count = ours.count + exported.count;
  entry *all = sl_arena_take(&arena, count, sizeof *all);
  entry **every = sl_arena_take(&arena, count, sizeof(entry *));
  entry **some = sl_arena_take(&arena, count, sizeof(entry *));
  bool ok = all && every && some;
  for (size_t i = 0; ok && i < count; i++) {
    all[i].of = i < ours.count ? &ours.list[i] : &exported.list[i - ours.count];
    every[i] = &all[i];
  }
  ok = ok && find_kernels(all, ours.count, count, some, &arena);
  if (ok) {
    matcher self = {{every, ours.count},
                    {every + ours.count, exported.count},
                    {some, 0},
                    {some + ours.count, 0}};
    align(&self);
    join_in_order(&self, same_name, LAB_BY_NAME); // streams may have run in another order
    join_in_order(&self, same_words, LAB_BY_SIMILAR_NAME);
    join_in_order(&self, shared_words, LAB_BY_SIMILAR_NAME);
    join_in_order(&self, same_shape, LAB_BY_SHAPE);
  }
  sl_arena_free(&arena);
  return ok || sl_fail_memory(error);
}
