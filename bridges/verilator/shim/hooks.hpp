// Comes before Verilator's headers, so that a module can neither print nor end the process.
#pragma once

#include "shim.h"

#include <cstdarg>
#include <string>

#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_USER_WARN
#define VL_TIME_CONTEXT
#define VL_PRINTF sl_hooks::print
#define VL_VPRINTF sl_hooks::print_list

namespace sl_hooks {

// Thrown wherever Verilator would have exited or aborted.
struct Stop {
  std::string cause;
  bool is_bad_input = false;
};

// What a call into a module uses and leaves behind. Each instance has one.
struct Call {
  uint64_t turns = 0;      // of its loops
  bool has_report = false; // it has printed or stopped
  sl_shim_host host = {};
  std::string printed, failure;
  bool is_bad_input = false; // the failure
  bool is_before_reset = false, ignores_stops = false;
  bool reads_table = false; // it is in $readmemh or $readmemb
  std::string table;        // the text of the file that it is reading
  uint64_t random_seed = 0, random_state = 0, edges = 0;

  // Each cycle has its own stream, so an extra draw in one cycle does not shift those of later
  // ones.
  void reseed_at_edge() { random_state = random_seed + (++edges << 32); }

  uint64_t random() { // SplitMix64
    uint64_t bits = random_state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
};

// The Call of the instance that this thread is running, or else null.
inline thread_local Call *call = nullptr;

void ask_watchdog();

// user.hpp puts this into the condition of every loop. So an endless one ends by an exception like
// any other stop, and not by a signal that may come in the middle of malloc.
inline bool turn() {
  if (call && ++call->turns % SL_SHIM_TURNS_UNWATCHED == 0)
    ask_watchdog();
  return true;
}

int print(const char *format, ...) __attribute__((format(printf, 1, 2)));
int print_list(const char *format, va_list arguments);

} // namespace sl_hooks
