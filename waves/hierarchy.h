// Turns dotted paths, declared in any order, into an FST file's tree of scopes.
#pragma once

#include "waves/signal.h"

// Declares a list of signals to a libfst writer and sets their handles. False: no memory.
bool sl_write_hierarchy(void *writer, sl_signal *signals, sl_arena *arena);
