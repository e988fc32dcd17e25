// Checks what any correct block must do, whatever its policy. docs/blocks.md lists the rules.
//
// The checker only watches: it evaluates and ticks the block exactly when its own caller does.
#pragma once

#include "models/blocks/contract.h"

// A block that behaves as `inner` until that breaks a rule, and then fails with SL_CHECK_FAILED.
// It takes over `inner` even if it returns NULL, as it does if that is NULL or there is no memory.
sl_block *sl_contract_create(const sl_block_site *site, sl_block *inner);
