// Verilator's run-time library as one translation unit, with our hooks in place of its own.
#include "hooks.hpp"

#include <verilated.h>

#include <cstdio>
#include <fstream>

// Verilator takes it for granted that there is memory for a module's name.
static char *checked_strdup(const char *text) {
  char *copy = strdup(text);
  if (!copy && std::get_new_handler())
    std::get_new_handler()();
  return copy ? copy : throw std::bad_alloc();
}
#define strdup checked_strdup

// Every file that a module opens. Verilator calls it as std::fopen.
namespace std {
static FILE *module_fopen(const char *name, const char *mode) { // NOLINT(cert-dcl58-cpp)
  sl_hooks::Call *call = sl_hooks::call;
  if (!call || *mode != 'r')
    return fopen(call && call->host.is_shadow ? "/dev/null" : name, mode);
  FILE *file = fopen(call->host.find_file(call->host.block, name), mode);
  if (!file || !call->reads_table)
    return file;
  // Verilator 5.006 drops a table's last value unless a space follows it.
  call->table.clear();
  for (int letter; (letter = getc(file)) != EOF;)
    call->table += static_cast<char>(letter);
  call->table += '\n';
  bool failed = ferror(file);
  fclose(file);
  size_t bom = call->table.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0;
  return failed ? nullptr : fmemopen(call->table.data() + bom, call->table.size() - bom, "r");
}
} // namespace std
#define fopen module_fopen

// NOLINTBEGIN(bugprone-suspicious-include)
#include <verilated.cpp>
#include <verilated_dpi.cpp>
#include <verilated_threads.cpp>
// NOLINTEND(bugprone-suspicious-include)

namespace sl_hooks {

int print_list(const char *format, va_list arguments) {
  constexpr size_t max_bytes = 1 << 16; // for one call of the module, which may loop
  char text[4096];
  int length = std::vsnprintf(text, sizeof text, format, arguments);
  if (call && length > 0 && call->printed.size() < max_bytes) {
    call->printed.append(text);
    call->has_report = true;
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
  if (call && call->reads_table) {
    std::string path = file && *file ? call->host.find_file(call->host.block, file) : "";
    throw Stop{path + ": " + cause +
                   (std::strstr(cause, "not found")
                        ? " in the working directory, beside a source file or in an include folder"
                        : " at line " + std::to_string(line + 1)),
               true};
  }
  std::string place = file && *file ? std::string(file) + ":" + std::to_string(line) + ": " : "";
  throw Stop{place + cause};
}

} // namespace sl_hooks

using sl_hooks::call;

void vl_finish(const char *filename, int linenum, const char * /*hier*/) {
  if (!call || !call->ignores_stops)
    sl_hooks::stop(filename, linenum, "$finish");
}

void vl_stop(const char *filename, int linenum, const char * /*hier*/) {
  // Until the reset, the state may be one that a `unique case` does not list.
  size_t violation = call ? call->printed.rfind("case, but ") : std::string::npos;
  if (violation != std::string::npos && call->is_before_reset)
    call->printed.erase(call->printed.rfind('\n', violation) + 1);
  else if (!call || !call->ignores_stops)
    sl_hooks::stop(filename, linenum, "$stop, $error, $fatal or a failed assertion");
}

void vl_warn(const char *filename, int linenum, const char * /*hier*/, const char *msg) {
  if (call && call->reads_table)
    sl_hooks::stop(filename, linenum, msg);
  sl_hooks::print("%%Warning: %s:%d: %s\n", filename ? filename : "", linenum, msg);
}

void vl_fatal(const char *filename, int linenum, const char * /*hier*/, const char *msg) {
  bool oscillates = std::strstr(msg, "converge") != nullptr;
  sl_hooks::stop(filename, linenum,
                 (std::string(oscillates ? "the logic oscillates: " : "") + msg).c_str());
}
