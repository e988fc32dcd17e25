// Gathers what an export says about a launch and its device, from columns and metrics alike.
#pragma once

#include "bridges/ncu/table.h"

// Fills in the other fields of a launch whose metrics are loaded.
bool sl_ncu_describe_launch(sl_ncu_launch *launch, sl_ncu_export *result, sl_error *error);

// Which kind of metric names a described launch has.
sl_ncu_source sl_ncu_source_of(const sl_ncu_launch *launch);

// The first positive value among the metrics of these names, or 0.
#define SL_NCU_FIRST_OF(launch, ...)                                                               \
  sl_ncu_first_of(launch, (const char *const[]){__VA_ARGS__, NULL})
double sl_ncu_first_of(const sl_ncu_launch *launch, const char *const *names);
