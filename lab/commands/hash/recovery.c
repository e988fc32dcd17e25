#include "lab/commands/hash/recovery.h"

#include "lab/commands/hash/kernel_search.h"
#include "lab/commands/hash/partial_masks.h"
#include "tlm/util/bits.h"

#include <stdlib.h>
#include <string.h>

enum {
  MISFIT_SHARE =
      8, // at most one in so many samples may disagree, not counting the first of each group
  MIN_CHECKS = 10, // each halves the chance that the fit is an accident, or lacks a direction
};

static int compare_addresses(const void *left, const void *right) {
  const lab_sample *a = left, *b = right;
  return a->address != b->address ? sl_order(a->address, b->address) : sl_order(a->group, b->group);
}

static int compare_groups(const void *left, const void *right) {
  const lab_sample *a = left, *b = right;
  return a->group != b->group ? sl_order(a->group, b->group) : sl_order(a->address, b->address);
}

// Leaves each address once, with its most common label, and sorts them by group.
static void keep_distinct(lab_samples *samples) {
  lab_sample *list = samples->list;
  qsort(list, samples->count, sizeof *list, compare_addresses);
  size_t count = 0, max_votes = 0;
  for (size_t first = 0, end; first < samples->count; first = end) {
    for (end = first; end < samples->count && !compare_addresses(&list[first], &list[end]);)
      end++;
    bool is_new = !count || list[count - 1].address != list[first].address;
    if (is_new || end - first > max_votes) {
      count += is_new;
      list[count - 1] = list[first];
      max_votes = end - first;
    }
  }
  samples->count = count;
  qsort(list, count, sizeof *list, compare_groups);
}

static lab_span differences_of(const lab_samples *samples) {
  lab_span span = {0};
  for (size_t i = 1; i < samples->count; i++)
    lab_span_add(&span, samples->list[i].address ^ samples->list[0].address);
  return span;
}

// The span of the address differences between samples that fit. A group with one sample always
// fits, so directions that only such groups add are kept only if enough samples support them.
static lab_span agreeing_differences(const lab_matching *matching, const lab_search_result *found) {
  const lab_cell *cells = matching->cells;
  lab_span firm = found->kernel, all = firm;
  size_t outside = 0;
  for (size_t i = 0; i < matching->cell_count; i++) { // the largest first
    uint64_t difference = cells[i].address ^ cells[0].address;
    if (!cells[i].matched)
      continue;
    if (cells[i].count > 1)
      lab_span_add(&firm, difference);
    outside += lab_span_reduce(&firm, difference) != 0;
    lab_span_add(&all, difference);
  }
  return outside > found->support * (lab_span_rank(&all) - lab_span_rank(&firm)) ? all : firm;
}

static lab_masks masks_of(const lab_span *kernel, const lab_span *varied) {
  lab_span span = lab_span_orthogonal(kernel, varied->pivots);
  lab_masks masks = {0};
  masks.count = lab_span_list(&span, masks.values);
  return masks;
}

// Each open bit is the XOR of the pivots whose rows have it, plus a constant.
static void describe_bits(lab_recovery *recovery, const lab_span *varied) {
  recovery->open_bits = ~varied->pivots;
  for (uint64_t left = recovery->open_bits; left; left &= left - 1) {
    uint64_t tie = 0, bit = left & -left;
    for (unsigned row = 0; row < 64; row++)
      tie |= (uint64_t)((varied->rows[row] & bit) != 0) << row;
    if (tie)
      recovery->ties.values[recovery->ties.count++] = tie | bit;
  }
}

static lab_recovery_verdict judge(const lab_samples *distinct, const lab_matching *matching,
                                  const lab_search_result *found, const lab_span *varied) {
  size_t groups = matching->matched_groups, misfits = distinct->count - matching->agreeing;
  unsigned rank = lab_span_rank(&found->kernel), masks = lab_span_rank(varied) - rank;
  if (distinct->groups < 2)
    return LAB_HASH_TOO_FEW_SAMPLES;
  bool is_complete = distinct->count == (UINT64_C(1) << sl_min(lab_span_rank(varied), 63)) &&
                     !misfits && masks; // there is no other address to try
  if (is_complete)
    return LAB_HASH_FITS;
  if (!masks || misfits * MISFIT_SHARE > distinct->count - groups ||
      lab_matching_has_rival(matching))
    return found->spare_pairs >= MIN_CHECKS ? LAB_HASH_NO_FIT : LAB_HASH_TOO_FEW_SAMPLES;
  // A check is a pair of one group beyond those that define the kernel. If the groups need every
  // mask, no direction can be missing, and each pair checks every mask.
  size_t pairs = matching->agreeing - groups, checks = pairs - sl_min(pairs, rank);
  checks *= masks == sl_index_bits(groups) ? masks : 1;
  return checks >= MIN_CHECKS ? LAB_HASH_FITS : LAB_HASH_TOO_FEW_SAMPLES;
}

// Checks the masks as they are printed, which ignore the open bits, against every row of the file.
static bool check_masks(lab_recovery *recovery, const lab_samples *samples,
                        lab_matching *matching) {
  lab_span masks = {0};
  recovery->unused_bits = ~recovery->open_bits;
  for (unsigned i = 0; i < recovery->masks.count; i++) {
    lab_span_add(&masks, recovery->masks.values[i]);
    recovery->unused_bits &= ~recovery->masks.values[i];
  }
  for (unsigned i = 0; i < recovery->ties.count; i++)
    recovery->unused_bits &= ~recovery->ties.values[i];
  lab_span kernel = lab_span_orthogonal(&masks, UINT64_MAX);
  if (!lab_match(matching, &kernel, samples))
    return false;
  recovery->groups_seen = matching->matched_groups;
  for (size_t i = 0, listed = 0; i < samples->count && listed < LAB_LISTED_MISFITS; i++)
    if (!lab_matching_agrees(matching, &kernel, &samples->list[i]))
      recovery->misfit_lines[listed++] = samples->list[i].line;
  return true;
}

static bool solve(const lab_samples *samples, lab_samples *distinct, lab_matching *matching,
                  lab_recovery *recovery) {
  memcpy(distinct->list, samples->list, samples->count * sizeof *samples->list);
  keep_distinct(distinct);
  lab_search_result found;
  if (!lab_search_kernel(distinct, matching, &found) ||
      !lab_match(matching, &found.kernel, distinct))
    return false;
  lab_span varied = agreeing_differences(matching, &found);
  recovery->verdict = judge(distinct, matching, &found, &varied);
  if (recovery->verdict == LAB_HASH_FITS) {
    recovery->masks = masks_of(&found.kernel, &varied);
    describe_bits(recovery, &varied);
    return check_masks(recovery, samples, matching);
  }
  varied = differences_of(distinct);
  describe_bits(recovery, &varied);
  if (recovery->verdict == LAB_HASH_NO_FIT && found.coarse.pivots) {
    lab_masks candidates = masks_of(&found.coarse, &varied);
    recovery->partial_masks =
        lab_confirm_partial_masks(&candidates, distinct, lab_span_rank(&varied));
  }
  if (recovery->partial_masks.count >= sl_index_bits(samples->groups))
    recovery->partial_masks.count = 0; // a whole hash, which has been refused
  return lab_match(matching, &found.kernel, samples);
}

bool lab_recover(const lab_samples *samples, lab_recovery *recovery, sl_error *error) {
  *recovery = (lab_recovery){.samples = samples->count, .groups = samples->groups};
  lab_samples distinct = *samples;
  distinct.list = calloc(samples->count, sizeof *distinct.list);
  lab_matching matching;
  bool ok = lab_matching_init(&matching, samples->count, samples->groups) && distinct.list &&
            solve(samples, &distinct, &matching, recovery);
  recovery->misfits = samples->count - matching.agreeing;
  lab_matching_free(&matching);
  free(distinct.list);
  return ok || sl_fail_memory(error);
}
