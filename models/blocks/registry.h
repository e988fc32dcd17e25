// The blocks. A line has the name of a block's folder, by which users choose it too; then its kind,
// and its roles: the places in a GPU where it sits. The folder's descriptor.c has all the rest.
#pragma once

// clang-format off
#define SL_BLOCKS(X) \
  X(merge, SL_MERGE_BUFFER, SL_ROLE_MERGE) \
  X(arbiter, SL_BANK_ARBITER, SL_ROLE_ARBITER) \
  X(hash, SL_SET_HASH, SL_ROLE_L1_SET, SL_ROLE_L2_SLICE, SL_ROLE_L2_SET, SL_ROLE_DRAM) \
  X(replacement, SL_REPLACEMENT_POLICY, SL_ROLE_L1_REPLACEMENT, SL_ROLE_L2_REPLACEMENT)
// clang-format on
