// A permutation test. Say that a parity is odd for k of n samples in g groups, and differs from its
// group's majority for e of them. If the labels have nothing to do with the addresses, all C(n, k)
// placements of the odd samples are equally likely, and at most 2^g (e + 1) C(n, e) of them have so
// few exceptions. That ratio, times the number of parities that the search could have found, bounds
// the chance of a false finding, however skewed the addresses or the group sizes are.
#include "lab/commands/hash/partial_masks.h"

#include "lab/commands/hash/span.h"
#include "tlm/util/bits.h"

#include <math.h>

enum {
  MIN_EVIDENCE_BITS = 20, // a false finding has a chance below 2^-20
  MAX_WORK_BITS = 28,     // combinations of the candidates times samples, as a power of two
};

static double log2_choose(size_t n, size_t k) {
  return (lgamma((double)n + 1) - lgamma((double)k + 1) - lgamma((double)(n - k) + 1)) / M_LN2;
}

// The parity's exceptions if it passes the test, or else SIZE_MAX.
static size_t test_parity(uint64_t mask, const lab_samples *samples, unsigned varying_bits) {
  size_t count = 0, odd = 0, groups = 0, exceptions = 0;
  for (size_t first = 0, end; first < samples->count; first = end) {
    end = lab_end_of_group(samples, first);
    if (end - first == 1) // a group of one is no evidence
      continue;
    size_t odd_here = 0;
    for (size_t i = first; i < end; i++)
      odd_here += sl_parity(samples->list[i].address & mask);
    count += end - first;
    odd += odd_here;
    groups++;
    exceptions += sl_min(odd_here, end - first - odd_here);
  }
  double evidence_bits = log2_choose(count, odd) - log2_choose(count, exceptions) -
                         log2((double)exceptions + 1) - (double)groups - varying_bits;
  bool is_nearly_constant = 4 * exceptions <= sl_min(odd, count - odd);
  return is_nearly_constant && evidence_bits >= MIN_EVIDENCE_BITS ? exceptions : SIZE_MAX;
}

static uint64_t combine(const lab_masks *masks, uint64_t choice) {
  uint64_t mask = 0;
  for (; choice; choice &= choice - 1)
    mask ^= masks->values[sl_lowest_bit(choice)];
  return mask;
}

// A real parity still passes when one that hardly varies is added to it. So each round takes the
// combination with the fewest exceptions, among those that earlier and failed ones do not span.
lab_masks lab_confirm_partial_masks(const lab_masks *candidates, const lab_samples *samples,
                                    unsigned varying_bits) {
  lab_masks masks = {0};
  if (candidates->count + sl_index_bits(samples->count) > MAX_WORK_BITS)
    return masks;
  uint64_t choices = UINT64_C(1) << candidates->count;
  lab_span spanned = {0}, confirmed = {0};
  for (uint64_t choice = 1; choice < choices; choice++)
    if (test_parity(combine(candidates, choice), samples, varying_bits) == SIZE_MAX)
      lab_span_add(&spanned, combine(candidates, choice));
  while (lab_span_rank(&spanned) < candidates->count) {
    uint64_t best = 0;
    size_t min_exceptions = SIZE_MAX;
    for (uint64_t choice = 1; choice < choices; choice++) {
      uint64_t mask = combine(candidates, choice);
      size_t exceptions =
          lab_span_reduce(&spanned, mask) ? test_parity(mask, samples, varying_bits) : SIZE_MAX;
      if (exceptions < min_exceptions) {
        min_exceptions = exceptions;
        best = mask;
      }
    }
    lab_span_add(&spanned, best);
    lab_span_add(&confirmed, best);
  }
  masks.count = lab_span_list(&confirmed, masks.values);
  return masks;
}
