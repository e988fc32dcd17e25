// Recognises the header of an export's table, and what each column holds.
#pragma once

#include "bridges/ncu/export.h"
#include "tlm/util/csv.h"

typedef enum sl_ncu_column {
  // Columns that describe the launch.
  SL_COLUMN_ID,
  SL_COLUMN_PROCESS,
  SL_COLUMN_KERNEL,
  SL_COLUMN_GRID,
  SL_COLUMN_BLOCK,
  SL_COLUMN_DEVICE, // ncu's is a number, nvprof's a name
  SL_COLUMN_DEVICE_NAME,
  SL_COLUMN_CAPABILITY,
  SL_COLUMN_INVOCATIONS,
  SL_LAUNCH_COLUMNS,
  // Those of the long and summary layouts.
  SL_COLUMN_SECTION = SL_LAUNCH_COLUMNS,
  SL_COLUMN_BODY_ITEM, // a table or chart of the section, with --print-details all
  SL_COLUMN_METRIC,
  SL_COLUMN_UNIT,
  SL_COLUMN_VALUE,
  SL_COLUMN_MINIMUM,
  SL_COLUMN_MAXIMUM,
  SL_COLUMN_AVERAGE,
  SL_COLUMN_IGNORED,
  SL_COLUMNS,
} sl_ncu_column;

#define SL_NO_COLUMN SIZE_MAX

typedef struct sl_ncu_heading {
  const char *metric; // NULL if the column is one of the above, or has no name
  const char *unit;
} sl_ncu_heading;

typedef struct sl_ncu_header {
  char delimiter;
  sl_ncu_layout layout;
  bool is_nvprof;
  size_t index[SL_COLUMNS];
  sl_ncu_heading *headings;
  size_t count;    // without empty columns at the end
  size_t required; // the minimum number of fields in a row
} sl_ncu_header;

// In place, reduces "Label (name)" to the name, and spells DRAM__BYTES.SUM as ncu does.
void sl_ncu_normalize_name(char *name);

// Fills in `header` if the line is one. Marks the arena if there is no memory.
bool sl_ncu_parse_header(sl_ncu_header *header, const char *line, sl_csv_record *scratch,
                         sl_arena *arena);
