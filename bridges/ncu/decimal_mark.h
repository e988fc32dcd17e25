// Settles whether "16.384" is about sixteen or sixteen thousand, once for a whole export.
//
// A number is evidence if only one mark can read it ("1,024.00", "0,5"), or if only one makes a
// whole number of a metric that counts. The delimiter and the size of a value are not evidence.
#pragma once

#include "bridges/ncu/table.h"

// Fails if the evidence conflicts, or if there is none and the mark matters.
bool sl_ncu_settle_mark(sl_ncu_table *table, const char *path, sl_decimal_mark *mark,
                        sl_error *error);
