// Gathers what an export says about a launch and its device, from columns and metrics alike.
#pragma once

#include "bridges/ncu/table.h"

// Fills in all but the metrics, which the launch already has, and a device name that is one.
bool sl_ncu_describe_launch(sl_ncu_launch *launch, const sl_ncu_rows *rows, sl_ncu_export *result,
                            sl_error *error);

// Tells from the described launches which kind of metric names they have.
sl_ncu_source sl_ncu_source_of(const sl_ncu_export *result);
