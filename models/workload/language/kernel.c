#include "models/workload/language/kernel.h"

#include "models/workload/language/warp.h"

#include <stdlib.h>

typedef struct kernel {
  sl_workload workload;
  sl_kernel_program program;
  size_t next_command;
  uint64_t next_block, blocks; // of the current launch
  size_t last_words;           // of the last block
  sl_kernel_warp warp;
} kernel;

static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  (void)error;
  kernel *self = (kernel *)workload;
  self->next_block = self->blocks = 0;
  *command = (sl_command){.kind = SL_COMMAND_END};
  if (self->next_command == self->program.command_count)
    return true;
  const sl_kernel_command *next = &self->program.commands[self->next_command++];
  *command = next->command;
  if (command->kind == SL_COMMAND_LAUNCH) {
    self->blocks = sl_launch_blocks(&command->launch);
    sl_kernel_warp_prepare(&self->warp, next);
  }
  return true;
}

static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  kernel *self = (kernel *)workload;
  *found = self->next_block < self->blocks;
  if (!*found)
    return true;
  sl_kernel_warp *warp = &self->warp;
  const sl_launch *launch = &warp->launch->command.launch;
  sl_thread_block_clear(block);
  sl_thread_block_expect(block, self->last_words);
  uint64_t rest = self->next_block++;
  for (int axis = 0; axis < 3; axis++) {
    block->position[axis] = (uint32_t)(rest % launch->grid[axis]);
    rest /= launch->grid[axis];
  }
  warp->block = block;
  warp->error = error;
  for (warp->index = 0; warp->index * SL_WARP_LANES < sl_launch_threads(launch); warp->index++) {
    if (sl_workload_is_abandoned(workload))
      return sl_fail(error, SL_INTERRUPTED, "interrupted");
    if (!sl_kernel_warp_run(warp))
      return false;
  }
  self->last_words = block->used;
  return true;
}

static void destroy(sl_workload *workload) {
  sl_arena_free(&((kernel *)workload)->program.arena);
  free(workload);
}

static const sl_workload_ops ops = {next_command, next_block, destroy, NULL};

static bool build(kernel *self, sl_text *text, const sl_define *defines, size_t count,
                  sl_error *error) {
  sl_kernel_program *program = &self->program;
  self->workload.ops = &ops;
  if (!sl_kernel_compile(program, text, defines, count, error))
    return false;
  self->warp.file = program->file;
  self->warp.slots = sl_arena_alloc(&program->arena, program->max_slots, sizeof(sl_slot));
  self->warp.contents_slots = sl_arena_alloc(&program->arena, program->max_slots, sizeof(sl_slot));
  return !program->arena.failed || sl_fail_memory(error);
}

// Closes the text.
static sl_workload *from_text(sl_text *text, const sl_define *defines, size_t count,
                              sl_error *error) {
  kernel *self = calloc(1, sizeof *self);
  bool ok = self ? build(self, text, defines, count, error) : sl_fail_memory(error);
  sl_text_close(text);
  if (ok)
    return &self->workload;
  if (self)
    destroy(&self->workload);
  return NULL;
}

sl_workload *sl_kernel_open(const char *path, const sl_define *defines, size_t count,
                            sl_error *error) {
  sl_text text;
  return sl_text_open(&text, path, error) ? from_text(&text, defines, count, error) : NULL;
}

sl_workload *sl_kernel_from_memory(const char *name, const char *text, size_t size,
                                   const sl_define *defines, size_t count, sl_error *error) {
  sl_text lines;
  return sl_text_from_memory(&lines, name, text, size, error)
             ? from_text(&lines, defines, count, error)
             : NULL;
}

const sl_kernel_program *sl_kernel_program_of(const sl_workload *workload) {
  return &((const kernel *)workload)->program;
}

const sl_kernel_parameter *sl_kernel_parameters(const sl_workload *workload, size_t *count) {
  *count = sl_kernel_program_of(workload)->parameter_count;
  return sl_kernel_program_of(workload)->parameters;
}

const char *sl_kernel_summary(const sl_workload *workload) {
  return sl_kernel_program_of(workload)->summary;
}
