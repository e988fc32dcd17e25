// How well a candidate kernel explains labelled addresses.
//
// The kernel of an XOR hash is the span of the differences between addresses that it maps alike,
// and each of its cosets is one index. Labels are only names, so each group is matched with one
// coset and each coset with one group, the largest overlaps first.
#pragma once

#include "lab/commands/hash/samples.h"
#include "lab/commands/hash/span.h"
#include "tlm/util/index.h"

// The samples that are in one group and one coset.
typedef struct lab_cell {
  uint64_t coset;   // their address, reduced by the kernel
  uint64_t address; // of one of them
  uint32_t group, count;
  bool matched;
} lab_cell;

typedef struct lab_matching {
  lab_cell *cells; // the largest first
  size_t cell_count;
  size_t agreeing;           // samples in matched cells
  size_t matched_groups;     // and how many of those there are
  const lab_cell **of_group; // its matched cell, or NULL
  uint32_t *group_sizes;
  uint32_t groups;
  sl_index cosets;
} lab_matching;

// Makes room for up to that many samples. It must be freed even if there is no memory.
bool lab_matching_init(lab_matching *matching, size_t samples, uint32_t groups);
void lab_matching_free(lab_matching *matching);

// False if there is no memory.
bool lab_match(lab_matching *matching, const lab_span *kernel, const lab_samples *samples);

// Whether some cell that is not matched is too large for stray labels: a group has two cosets, or
// a coset has two groups.
bool lab_matching_has_rival(const lab_matching *matching);

static inline bool lab_matching_agrees(const lab_matching *matching, const lab_span *kernel,
                                       const lab_sample *sample) {
  const lab_cell *cell = matching->of_group[sample->group];
  return cell && cell->coset == lab_span_reduce(kernel, sample->address);
}
