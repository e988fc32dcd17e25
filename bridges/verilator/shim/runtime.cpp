// Verilator's run-time library as one translation unit, with our hooks in place of its own.
#include "hooks.hpp"

#include <verilated.h>

// Verilator takes it for granted that there is memory for a module's name.
static char *checked_strdup(const char *text) {
  char *copy = strdup(text);
  if (!copy && std::get_new_handler())
    std::get_new_handler()();
  return copy ? copy : throw std::bad_alloc();
}
#define strdup checked_strdup

// NOLINTBEGIN(bugprone-suspicious-include)
#include <verilated.cpp>
#include <verilated_threads.cpp>
// NOLINTEND(bugprone-suspicious-include)

namespace sl_hooks {

int print_list(const char *format, va_list arguments) {
  constexpr size_t most_bytes = 1 << 16; // for one call of the module, which may loop
  char text[4096];
  int length = std::vsnprintf(text, sizeof text, format, arguments);
  if (call && length > 0 && call->printed.size() < most_bytes) {
    call->printed.append(text);
    call->has_news = true;
  }
  return length;
}

int print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = print_list(format, arguments);
  va_end(arguments);
  return length;
}

void ask_watchdog() {
  if (!call->host.watchdog(call->host.block, call->turns))
    throw Stop{"the watchdog ended a loop"};
}

[[noreturn]] static void stop(const char *file, int line, const char *cause) {
  std::string place = file && *file ? std::string(file) + ":" + std::to_string(line) + ": " : "";
  throw Stop{place + cause};
}

} // namespace sl_hooks

void vl_finish(const char *filename, int linenum, const char * /*hier*/) {
  sl_hooks::stop(filename, linenum, "$finish");
}

void vl_stop(const char *filename, int linenum, const char * /*hier*/) {
  sl_hooks::stop(filename, linenum, "$stop, $error, $fatal or a failed assertion");
}

void vl_fatal(const char *filename, int linenum, const char * /*hier*/, const char *msg) {
  bool oscillates = std::strstr(msg, "converge") != nullptr;
  sl_hooks::stop(filename, linenum,
                 (std::string(oscillates ? "the logic oscillates: " : "") + msg).c_str());
}
