// Finds how a file of samples is laid out: its delimiter, its columns, and where its rows start.
#pragma once

#include "tlm/util/csv.h"
#include "tlm/util/warnings.h"

typedef struct lab_sample_layout {
  char delimiter; // a space stands for any run of blanks and arrows
  size_t address_column, group_column, width;
  uint64_t lines_before_rows;
  char address_heading[64]; // empty without a header
} lab_sample_layout;

// Leaves the text unread. Unless the header says `address` and `group`, a note names the choice.
bool lab_find_sample_layout(lab_sample_layout *layout, const sl_text *text, sl_warnings *notes,
                            sl_error *error);

// sl_csv_split, with the layout's meaning of a space.
bool lab_split_sample(sl_csv_record *record, char *line, char delimiter);
