// libfst does not check its allocations, and Verilator's models do not survive an exception while
// they are made. A lack of memory in either cannot become an error value.
#pragma once

// A program may define this to end with a message. It must not return. Without it, such a lack of
// memory aborts.
__attribute__((weak)) void sl_last_resort(void);
