// Checks a block against its contract. It evaluates and ticks the block only when its caller does.
#pragma once

#include "models/blocks/contract.h"

// A monitor that fails with SL_CHECK_FAILED once `inner` breaks a rule.
sl_block *sl_contract_create(const sl_block_site *site, sl_block *inner);
