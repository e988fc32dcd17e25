// Shows a shadow memory what crosses the links into each L1 and each slice, in either mode.
#pragma once

#include "models/gpu/check/shadow.h"
#include "models/gpu/chip.h"

typedef struct sl_data_check {
  sl_chip *chip;
  sl_shadow shadow;
} sl_data_check;

// The model has been started, and its payloads carry data and an sl_shadow_ticket as their
// extension.
void sl_data_check_init(sl_data_check *check, sl_chip *chip, const sl_pages *pages);

// `initiator` is the socket of an SM, or that of the crossbar or the hub towards a slice.
void sl_data_check_tap(sl_data_check *check, sl_socket *initiator, bool into_l2);
