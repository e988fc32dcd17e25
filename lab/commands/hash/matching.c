#include "lab/commands/hash/matching.h"

#include "tlm/util/bits.h"

#include <stdlib.h>
#include <string.h>

typedef struct coset_record {
  uint32_t size;
  bool taken;
} coset_record;

bool lab_matching_init(lab_matching *matching, size_t samples, uint32_t groups) {
  *matching = (lab_matching){.cells = calloc(samples, sizeof(lab_cell)),
                             .of_group = calloc(groups, sizeof(lab_cell *)),
                             .group_sizes = calloc(groups, sizeof(uint32_t)),
                             .groups = groups,
                             .cosets = {.record_bytes = sizeof(coset_record)}};
  return matching->cells && matching->of_group && matching->group_sizes;
}

void lab_matching_free(lab_matching *matching) {
  free(matching->cells);
  free(matching->of_group);
  free(matching->group_sizes);
  sl_index_free(&matching->cosets);
}

static int compare_keys(const void *left, const void *right) {
  const lab_cell *a = left, *b = right;
  return a->group != b->group ? sl_order(a->group, b->group) : sl_order(a->coset, b->coset);
}

static int compare_sizes(const void *left, const void *right) {
  const lab_cell *a = left, *b = right;
  return a->count != b->count ? sl_order(b->count, a->count) : compare_keys(a, b);
}

static void find_cells(lab_matching *matching, const lab_span *kernel, const lab_samples *samples) {
  lab_cell *cells = matching->cells;
  for (size_t i = 0; i < samples->count; i++) {
    const lab_sample *sample = &samples->list[i];
    cells[i] = (lab_cell){lab_span_reduce(kernel, sample->address), sample->address, sample->group,
                          1, false};
  }
  qsort(cells, samples->count, sizeof *cells, compare_keys);
  size_t count = 0;
  for (size_t i = 0; i < samples->count; i++) {
    if (count && compare_keys(&cells[count - 1], &cells[i]) == 0)
      cells[count - 1].count++;
    else
      cells[count++] = cells[i];
  }
  qsort(cells, count, sizeof *cells, compare_sizes);
  matching->cell_count = count;
}

bool lab_match(lab_matching *matching, const lab_span *kernel, const lab_samples *samples) {
  find_cells(matching, kernel, samples);
  memset(matching->of_group, 0, matching->groups * sizeof(lab_cell *));
  memset(matching->group_sizes, 0, matching->groups * sizeof(uint32_t));
  sl_index_clear(&matching->cosets);
  matching->agreeing = matching->matched_groups = 0;
  for (lab_cell *cell = matching->cells; cell < matching->cells + matching->cell_count; cell++) {
    coset_record *coset = sl_index_add(&matching->cosets, cell->coset);
    if (!coset)
      return false;
    coset->size += cell->count;
    matching->group_sizes[cell->group] += cell->count;
    if (coset->taken || matching->of_group[cell->group])
      continue;
    cell->matched = coset->taken = true;
    matching->of_group[cell->group] = cell;
    matching->agreeing += cell->count;
    matching->matched_groups++;
  }
  return true;
}

bool lab_matching_has_rival(const lab_matching *matching) {
  enum { MIN_SAMPLES = 8, SHARE = 4 }; // a quarter of both its group and its coset
  for (size_t i = 0; i < matching->cell_count && matching->cells[i].count >= MIN_SAMPLES; i++) {
    const lab_cell *cell = &matching->cells[i];
    const coset_record *coset = sl_index_find(&matching->cosets, cell->coset);
    if (!cell->matched &&
        (uint64_t)cell->count * SHARE >= sl_max(coset->size, matching->group_sizes[cell->group]))
      return true;
  }
  return false;
}
