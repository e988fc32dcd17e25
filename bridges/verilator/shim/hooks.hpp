// Comes before Verilator's headers, so that a module can neither print nor end the process.
#pragma once

#include <cstdarg>
#include <string>

#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_TIME_CONTEXT
#define VL_PRINTF sl_hooks::print
#define VL_VPRINTF sl_hooks::print_list

namespace sl_hooks {

// Thrown wherever Verilator would have exited or aborted.
struct Stop {
  std::string cause;
};

// Where this thread's running module prints to, if anywhere.
inline thread_local std::string *printed = nullptr;

int print(const char *format, ...) __attribute__((format(printf, 1, 2)));
int print_list(const char *format, va_list arguments);

} // namespace sl_hooks
