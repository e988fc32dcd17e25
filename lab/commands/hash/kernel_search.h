// Finds the kernel of an XOR hash from labelled addresses, of which some have the wrong label.
//
// The XOR of two addresses of one group is in the kernel, unless a label is wrong. A chain starts
// with an empty kernel and keeps adding the difference that is most common once the kernel so far
// is taken out. Its first steps are blind, since no difference repeats, and one wrong label among
// them spoils the chain. Later, right differences crowd into what is left of the kernel while wrong
// ones scatter. So several chains are tried, as in RANSAC, and the best kernel on any is kept.
#pragma once

#include "lab/commands/hash/matching.h"

typedef struct lab_search_result {
  lab_span kernel;
  // The smallest span that holds nearly all differences, even if it leaves groups in one coset.
  lab_span coarse;
  size_t spare_pairs; // of one group, whose difference follows from those of other pairs
  size_t support;     // a direction needs more samples than this to count
} lab_search_result;

// The samples have distinct addresses and are sorted by group. The matching is used as scratch.
// The result depends on nothing else. False if there is no memory.
bool lab_search_kernel(const lab_samples *samples, lab_matching *matching,
                       lab_search_result *result);
