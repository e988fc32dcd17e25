#include "lab/commands/correlate/match.h"

#include "lab/commands/correlate/names.h"
#include "tlm/util/bits.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PART_WORDS = 32 }; // of a name that is looked for inside longer ones

// What the launches of one function share.
typedef struct kernel {
  const char *words;
  bool on_side[2];         // ours, and the export's
  struct kernel *spelling; // one kernel that stands for all with these words
  struct kernel *family;   // a union-find parent, or NULL: joins names that contain one another
} kernel;

typedef struct entry {
  lab_launch *of;
  kernel *kernel;
  bool is_exported;
  bool is_common; // the other side has a launch of this function and shape
  bool is_tried;  // in this round
  // Launches can only pair if these are equal, so each round works through small groups.
  const kernel *group;
  uint64_t shape[6]; // as much of the grid and the block as every launch of the export has
} entry;

typedef struct entries {
  entry **list;
  size_t count;
} entries;

typedef struct matcher {
  entry *all; // ours, and then the export's
  size_t count;
  entry **sorted, **chosen[2]; // scratch lists, each with room for all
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

static bool same_shape(const entry *ours, const entry *exported) {
  return lab_shapes_agree(ours->of->launch, exported->of->launch);
}

static bool shared_words(const entry *ours, const entry *exported) {
  const char *a = ours->kernel->words, *b = exported->kernel->words;
  return same_shape(ours, exported) && a[1] && b[1] && (strstr(a, b) || strstr(b, a));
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

// Either tool may have skipped the first launches, or whole kernels. Of all shifts between the
// two sequences this takes the one at which most launches fit, and of those the smallest.
static void align(matcher *self) {
  entries sides[2] = {{self->chosen[0], 0}, {self->chosen[1], 0}};
  for (entry *each = self->all; each < self->all + self->count; each++)
    if (each->is_common)
      sides[each->is_exported].list[sides[each->is_exported].count++] = each;
  entries ours = sides[0], exported = sides[1];
  size_t best = 0, our_start = 0, exported_start = 0, max = sl_min(ours.count, exported.count);
  for (size_t shift = 0; best < max && shift + best < sl_max(ours.count, exported.count); shift++) {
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

// Pairs the launches of one group, in order, where there is no choice.
static void join_group(matcher *self, entries ours, entries exported, relation *fits,
                       lab_match_kind kind) {
  for (size_t first = 0; first < ours.count; first++) {
    if (ours.list[first]->is_tried)
      continue;
    // The free exported launches that fit `first`, and ours that compete for the first of them.
    entries rivals = {self->chosen[0], 0}, options = {self->chosen[1], 0};
    for (size_t i = 0; i < exported.count; i++)
      if (!exported.list[i]->of->partner && fits(ours.list[first], exported.list[i]))
        options.list[options.count++] = exported.list[i];
    for (size_t i = 0; options.count && i < ours.count; i++)
      if (!ours.list[i]->of->partner && fits(ours.list[i], options.list[0]))
        rivals.list[rivals.count++] = ours.list[i];
    bool is_clear =
        rivals.count == options.count || (is_one_kernel(rivals) && is_one_kernel(options));
    for (size_t i = 0; i < rivals.count; i++) {
      rivals.list[i]->is_tried = true;
      if (is_clear && i < options.count && fits(rivals.list[i], options.list[i]))
        join(rivals.list[i], options.list[i], kind);
    }
  }
}

static kernel *family_of(kernel *member) {
  for (; member->family; member = member->family)
    if (member->family->family)
      member->family = member->family->family;
  return member;
}

static int compare_groups(const entry *a, const entry *b) {
  int order = sl_order((uintptr_t)a->group, (uintptr_t)b->group);
  return order ? order : memcmp(a->shape, b->shape, sizeof a->shape);
}

static int by_group(const void *left, const void *right) {
  const entry *a = *(entry *const *)left, *b = *(entry *const *)right;
  int order = compare_groups(a, b);
  return order ? order : sl_order((uintptr_t)a, (uintptr_t)b);
}

typedef enum match_round {
  FIND_COMMON,
  SAME_NAME,
  SAME_WORDS,
  SHARED_WORDS,
  SAME_SHAPE
} match_round;

// Lists the launches that may pair in this round, by group. Returns their number.
static size_t sort_candidates(matcher *self, match_round now) {
  size_t count = 0;
  for (entry *each = self->all; each < self->all + self->count; each++) {
    const sl_ncu_launch *launch = each->of->launch;
    // A function that is on both sides is never taken for another.
    if (each->of->partner || (now > SAME_NAME && each->kernel->on_side[!each->is_exported]) ||
        (now == SAME_SHAPE && !(launch->grid_size && launch->block_size)))
      continue;
    const kernel *groups[] = {each->kernel, each->kernel, each->kernel->spelling,
                              family_of(each->kernel->spelling), NULL};
    each->group = groups[now];
    each->is_tried = false;
    self->sorted[count++] = each;
  }
  qsort(self->sorted, count, sizeof(entry *), by_group);
  return count;
}

static void run_round(matcher *self, match_round now) {
  static const lab_match_kind kinds[] = {LAB_UNMATCHED, LAB_BY_NAME, LAB_BY_SIMILAR_NAME,
                                         LAB_BY_SIMILAR_NAME, LAB_BY_SHAPE};
  entry **sorted = self->sorted;
  for (size_t count = sort_candidates(self, now), first = 0, end = 0; first < count; first = end) {
    size_t our_count = 0;
    for (; end < count && !compare_groups(sorted[first], sorted[end]); end++)
      our_count += !sorted[end]->is_exported;
    entries ours = {sorted + first, our_count};
    entries exported = {sorted + first + our_count, end - first - our_count};
    for (size_t i = first; now == FIND_COMMON && i < end; i++) {
      sorted[i]->is_common = ours.count && exported.count;
      sorted[i]->of->has_namesake = ours.count > 1;
    }
    if (now != FIND_COMMON)
      join_group(self, ours, exported, now == SHARED_WORDS ? shared_words : same_shape, kinds[now]);
  }
  for (entry *each = self->all; each < self->all + self->count; each++)
    if (each->of->partner)
      each->kernel->on_side[0] = each->kernel->on_side[1] = true;
}

static int by_function(const void *a, const void *b) {
  return strcmp((*(entry *const *)a)->of->function, (*(entry *const *)b)->of->function);
}

static int by_words(const void *a, const void *b) {
  return strcmp((*(kernel *const *)a)->words, (*(kernel *const *)b)->words);
}

typedef struct span {
  const char *start;
  size_t length;
} span;

static int span_by_words(const void *key, const void *element) {
  const span *part = key;
  const char *words = (*(kernel *const *)element)->words;
  int order = strncmp(part->start, words, part->length);
  return order ? order : -(words[part->length] != '\0');
}

// Joins the family of `whole` with that of each kernel whose words are a run of its own.
static void join_families(kernel *whole, kernel **kernels, size_t count) {
  for (const char *start = whole->words; start; start = strchr(start + 1, ' ')) {
    const char *end = start;
    for (int words = 0; words < MAX_PART_WORDS && (end = strchr(end + 1, ' ')); words++) {
      kernel **part = bsearch(&(span){start, (size_t)(end - start) + 1}, kernels, count,
                              sizeof(kernel *), span_by_words);
      if (part && family_of((*part)->spelling) != family_of(whole))
        family_of(whole)->family = family_of((*part)->spelling);
    }
  }
}

static bool find_kernels(matcher *self, sl_arena *arena) {
  kernel **kernels = sl_arena_alloc(arena, self->count, sizeof(kernel *));
  kernel *storage = sl_arena_alloc(arena, self->count, sizeof *storage);
  if (!kernels || !storage)
    return false;
  entry **sorted = self->sorted;
  qsort(sorted, self->count, sizeof(entry *), by_function);
  size_t count = 0;
  for (size_t i = 0; i < self->count; i++) {
    if (!i || by_function(&sorted[i - 1], &sorted[i]) != 0) {
      kernels[count] = &storage[count];
      storage[count++].words = lab_name_words(arena, sorted[i]->of->function);
    }
    sorted[i]->kernel = &storage[count - 1];
    sorted[i]->kernel->on_side[sorted[i]->is_exported] = true;
  }
  qsort(kernels, count, sizeof(kernel *), by_words);
  for (size_t i = 0; i < count; i++)
    kernels[i]->spelling =
        i && !by_words(&kernels[i - 1], &kernels[i]) ? kernels[i - 1]->spelling : kernels[i];
  for (size_t i = 0; i < count && !arena->failed; i++)
    join_families(kernels[i]->spelling, kernels, count);
  return !arena->failed;
}

static void find_shapes(matcher *self) {
  bool has_dimensions = true, has_grid = true, has_block = true;
  for (entry *each = self->all; each < self->all + self->count; each++) {
    has_dimensions &= each->of->launch->grid[0] && each->of->launch->block[0];
    has_grid &= each->of->launch->grid_size > 0;
    has_block &= each->of->launch->block_size > 0;
  }
  for (entry *each = self->all; each < self->all + self->count; each++) {
    const sl_ncu_launch *launch = each->of->launch;
    each->shape[0] = has_grid ? launch->grid_size : 0;
    each->shape[1] = has_block ? launch->block_size : 0;
    for (size_t i = 0; has_dimensions && i < 2; i++) {
      each->shape[2 + i] = launch->grid[i];
      each->shape[4 + i] = launch->block[i];
    }
  }
}

bool lab_match_launches(lab_launches ours, lab_launches exported, sl_error *error) {
  sl_arena arena = {0};
  size_t count = ours.count + exported.count;
  entry *all = sl_arena_alloc(&arena, count, sizeof *all);
  entry **lists = sl_arena_alloc(&arena, count, 3 * sizeof(entry *));
  bool ok = all && lists;
  for (size_t i = 0; ok && i < count; i++) {
    all[i].is_exported = i >= ours.count;
    all[i].of = all[i].is_exported ? &exported.list[i - ours.count] : &ours.list[i];
    lists[i] = &all[i];
  }
  if (ok) {
    matcher self = {all, count, lists, {lists + count, lists + 2 * count}};
    find_shapes(&self);
    ok = find_kernels(&self, &arena);
    // Alignment leaves launches to SAME_NAME where streams have run in another order.
    for (match_round now = FIND_COMMON; ok && now <= SAME_SHAPE; now++) {
      run_round(&self, now);
      if (now == FIND_COMMON)
        align(&self);
    }
  }
  sl_arena_free(&arena);
  return ok || sl_fail_memory(error);
}
