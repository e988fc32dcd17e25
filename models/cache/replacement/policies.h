// The table of replacement policies: for each, the `sl_NAME_policy` that its file defines, and the
// word that `l1.replacement` and `l2.replacement` take for it.
#pragma once

#define SL_REPLACEMENT_POLICIES(POLICY)                                                            \
  POLICY(lru, "lru")                                                                               \
  POLICY(fifo, "fifo")                                                                             \
  POLICY(random, "random")                                                                         \
  POLICY(three_age, "three-age")
