#include "tests/fuzz/harness.h"

#include "models/gpu/gpu.h"
#include "models/workload/language/kernel.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COMMANDS = 16, MAX_BLOCKS = 3, MAX_CYCLES = 20000 };

// NOLINTBEGIN(bugprone-reserved-identifier): AddressSanitizer asks for this name
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "allocator_may_return_null=1:max_allocation_size_mb=32";
}
// NOLINTEND(bugprone-reserved-identifier)

void fuzz_require(bool condition, const char *format, ...) {
  if (condition)
    return;
  va_list arguments;
  va_start(arguments, format);
  FILE *to = fopen("fault.txt", "w"); // libFuzzer has closed standard error
  vfprintf(to ? to : stderr, format, arguments);
  va_end(arguments);
  fflush(NULL);
  abort();
}

const char *fuzz_write(const char *name, const void *data, size_t size) {
  remove(name); // some file systems go to the disk when a file is cut
  FILE *file = fopen(name, "wb");
  fuzz_require(file && fwrite(data, 1, size, file) == size && !fclose(file), "cannot write %s",
               name);
  return name;
}

static bool lacks_memory(const sl_error *error) {
  return error->status == SL_SYSTEM && strstr(error->message, "out of memory");
}

void fuzz_check_refusal(const sl_error *error, const char *file) {
  size_t length = strlen(file);
  bool is_named = !strncmp(error->message, file, length) && error->message[length] == ':';
  fuzz_require(lacks_memory(error) || (error->status == SL_BAD_INPUT && is_named),
               "a refusal of %s has status %d and the message '%s'", file, error->status,
               error->message);
}

void fuzz_check_block(const sl_thread_block *block, const sl_launch *launch) {
  for (uint32_t warp = 0; warp * SL_WARP_LANES < sl_launch_threads(launch); warp++) {
    size_t at = block->warps[warp].begin, end = block->warps[warp].end;
    while (at < end && end <= block->used)
      at += sl_inst_words(&block->words[at]);
    fuzz_require(at == end, "warp %u ends at word %zu, and its instructions at %zu", warp, end, at);
  }
}

bool fuzz_read_workload(sl_workload *workload, sl_error *error) {
  sl_thread_block block = {0};
  bool ok = true;
  for (int commands = 0; ok && commands < MAX_COMMANDS; commands++) {
    sl_command command;
    ok = workload->ops->next_command(workload, &command, error);
    if (!ok || command.kind == SL_COMMAND_END)
      break;
    bool found = command.kind == SL_COMMAND_LAUNCH;
    for (int blocks = 0; ok && found && blocks < MAX_BLOCKS; blocks++) {
      ok = workload->ops->next_block(workload, &block, &found, error);
      if (ok && found)
        fuzz_check_block(&block, &command.launch);
    }
  }
  sl_thread_block_free(&block);
  sl_workload_destroy(workload);
  return ok;
}

static bool is_brief(void *context, const sl_progress *progress) {
  (void)context;
  return progress->cycles < MAX_CYCLES;
}

static void run_kernel(const sl_config *config, bool fast) {
  static const char text[] = "buffer a i32[4096]\n"
                             "copy a\n"
                             "launch k\n"
                             "  grid 2\n"
                             "  local spill i32[2]\n"
                             "  load x = a[tid * 9]\n"
                             "  store spill[1] = x\n"
                             "  store a[tid * 3] = x\n"
                             "  atomic y = a[lane % 4]\n"
                             "  fence gpu\n"
                             "  load z = a[tid * 3 + 1]\n"
                             "end\n";
  sl_error error = {0};
  sl_gpu_options options = {.fast = fast, .check_data = true, .progress = is_brief};
  sl_workload *kernel = sl_kernel_from_memory("k", text, sizeof text - 1, NULL, 0, &error);
  fuzz_require(kernel, "%s", error.message);
  sl_gpu *gpu = sl_gpu_create(config, &options, &error);
  bool ok = gpu;
  for (bool found = true; ok && found;)
    ok = sl_gpu_run_kernel(gpu, kernel, &(sl_kernel_result){0}, &found, &error);
  bool does_not_fit = gpu && error.status == SL_BAD_INPUT;
  fuzz_require(ok || does_not_fit || error.status == SL_INTERRUPTED || lacks_memory(&error),
               "a config that settled fails with: %s", error.message);
  sl_gpu_destroy(gpu);
  sl_workload_destroy(kernel);
}

void fuzz_try_config(sl_config *config, const char *file) {
  sl_error error = {0};
  if (!sl_config_settle(config, &error)) {
    fuzz_check_refusal(&error, file);
    return;
  }
  if (config->sm.count > 4 || config->slices > 8 || sl_config_channels(config) > 8)
    return;
  run_kernel(config, false);
  run_kernel(config, true);
}
