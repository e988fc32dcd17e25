#include "lab/commands/hash/span.h"

#include "tlm/util/bits.h"

uint64_t lab_span_reduce(const lab_span *span, uint64_t vector) {
  for (uint64_t left = vector & span->pivots; left; left &= left - 1)
    vector ^= span->rows[sl_lowest_bit(left)];
  return vector;
}

bool lab_span_add(lab_span *span, uint64_t vector) {
  vector = lab_span_reduce(span, vector);
  if (!vector)
    return false;
  unsigned pivot = sl_lowest_bit(vector);
  for (unsigned row = 0; row < pivot; row++)
    if (span->rows[row] >> pivot & 1)
      span->rows[row] ^= vector;
  span->rows[pivot] = vector;
  span->pivots |= UINT64_C(1) << pivot;
  return true;
}

unsigned lab_span_rank(const lab_span *span) {
  return sl_popcount(span->pivots);
}

lab_span lab_span_orthogonal(const lab_span *span, uint64_t bits) {
  lab_span cut = {0}, masks = {0};
  for (unsigned row = 0; row < 64; row++)
    lab_span_add(&cut, span->rows[row] & bits);
  // Each bit that is no pivot gives a mask: itself, and the pivot of every row that has it.
  for (uint64_t left = bits & ~cut.pivots; left; left &= left - 1) {
    unsigned bit = sl_lowest_bit(left);
    uint64_t mask = UINT64_C(1) << bit;
    for (unsigned row = 0; row < bit; row++)
      mask |= (cut.rows[row] >> bit & 1) << row;
    lab_span_add(&masks, mask);
  }
  return masks;
}

unsigned lab_span_list(const lab_span *span, uint64_t rows[64]) {
  unsigned count = 0;
  for (uint64_t left = span->pivots; left; left &= left - 1)
    rows[count++] = span->rows[sl_lowest_bit(left)];
  return count;
}
