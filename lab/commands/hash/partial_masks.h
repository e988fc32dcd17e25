// Which parities really depend on the group, when no XOR hash explains the groups in full.
#pragma once

#include "lab/commands/hash/recovery.h"

// A basis of the combinations of `candidates` that are nearly constant within each group, and more
// so than chance allows. The samples have distinct addresses and are sorted by group. They vary in
// `varying_bits` independent bits.
lab_masks lab_confirm_partial_masks(const lab_masks *candidates, const lab_samples *samples,
                                    unsigned varying_bits);
