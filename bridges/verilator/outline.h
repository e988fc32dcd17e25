// Which modules and packages a design's files declare, and which of them use which. This follows
// `include, `define and `ifdef but does not parse, so it also works where a tool stops at the
// syntax.
//
// Each source is without lists. `tool` is the macro that the tool defines, such as "VERILATOR".
#pragma once

#include "bridges/verilator/module.h"

typedef struct sl_top {
  const char *name, *file; // NULL if there is none
  const char *rival;       // another module that could be the top, or NULL
  const char *header;      // its code up to the end of its list of ports
} sl_top;

// Whether the top's header has that name, as it does if that is a port.
bool sl_top_names(const sl_top *top, const char *name);

// The module that the source names, or else the one that no other instantiates.
sl_top sl_find_top(sl_arena *arena, const sl_rtl_source *source, const char *tool);

// The source's files but for C and C++, in their order but with each package before its users.
sl_words sl_packages_first(sl_arena *arena, const sl_rtl_source *source, const char *tool);

typedef struct sl_design_files {
  sl_words all;    // the Verilog that is given, and the libraries' that the top needs
  sl_words needed; // without the files whose modules and packages the top does not need
} sl_design_files;

// For a tool that searches no libraries. A module is looked for among the library files, and then
// in each include folder under its name with one of the suffixes. Packages come first, as above.
sl_design_files sl_design_files_of(sl_arena *arena, const sl_rtl_source *source,
                                   const char *const *suffixes, const char *top, const char *tool);
