// A fuzzer's inputs are a few kilobytes. Its build shrinks the reader's windows, tables and runs,
// so that those inputs fill them too.
#pragma once

#ifdef SL_FUZZING
#define SL_UNLESS_FUZZING(size, small_size) (small_size)
#else
#define SL_UNLESS_FUZZING(size, small_size) (size)
#endif
