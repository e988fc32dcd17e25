// The signals that say why: each cache's outcomes and stalls, DRAM's commands, refreshes and
// queues, the steps of one request, and bandwidth, hit rates and occupancy over time.
#pragma once

#include "models/gpu/monitor/journeys.h"
#include "waves/waves.h"

typedef struct sl_model_waves sl_model_waves;

// Declares the signals, before sl_waves_start. `journey` is NULL, or from an earlier run of the
// same workload, and is borrowed. Destroy the result after sl_waves_close.
sl_model_waves *sl_model_waves_create(sl_waves *waves, sl_gpu *gpu, const sl_journey *journey,
                                      sl_error *error);
void sl_model_waves_destroy(sl_model_waves *self);

// Call the first before sl_waves_begin_kernel, and the second after sl_waves_end_kernel.
void sl_model_waves_begin_kernel(sl_model_waves *self);
void sl_model_waves_end_kernel(sl_model_waves *self);

// False if memory has run out, so that changes were lost.
bool sl_model_waves_check(const sl_model_waves *self, sl_error *error);
