#include "bridges/accelsim/trace.h"

#include "bridges/accelsim/kernel_body.h"
#include "bridges/accelsim/kernel_list.h"

#include <stdlib.h>
#include <strings.h>

typedef struct trace {
  sl_workload workload;
  sl_kernel_list list;
  sl_kernel_file file;
  sl_kernel_body *body; // NULL unless a launch has blocks left
  size_t last_words;    // of the last block
} trace;

static void close_body(trace *self) {
  if (self->body)
    self->body->destroy(self->body);
  self->body = NULL;
}

static sl_kernel_body *open_body(sl_kernel_file *file, const char *path, sl_error *error) {
  if (!sl_lines_open(&file->lines, path, error))
    return NULL;
  const char *suffix = strrchr(path, '.');
  if (suffix && strcasecmp(suffix, ".tracez") == 0)
    return sl_seekable_body_open(file, error);
  if (!sl_kernel_header_read(&file->header, &file->lines, false, error))
    return NULL;
  bool raw = !sl_lines_ended(&file->lines) && sl_is_digit(*file->lines.at);
  sl_kernel_body *body = raw ? sl_raw_body_create(file) : sl_grouped_body_create(file);
  if (!body)
    (void)sl_fail_memory(error);
  return body;
}

static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  trace *self = (trace *)workload;
  close_body(self);
  if (!sl_kernel_list_next(&self->list, command, error))
    return false;
  if (command->kind != SL_COMMAND_LAUNCH)
    return true;
  self->body = open_body(&self->file, self->list.kernel_path, error);
  if (!self->body)
    return false;
  sl_line_decoder_start(self->file.decoder, &self->file.header);
  command->launch = self->file.header.launch;
  return true;
}

// Blocks with no instructions are passed over, as most tracers leave them out.
static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  trace *self = (trace *)workload;
  bool good = true;
  while (self->body) {
    sl_thread_block_clear(block);
    sl_thread_block_expect(block, self->last_words);
    good = self->body->next_block(self->body, block, found, error);
    if (!good || !*found)
      close_body(self);
    else if (block->instructions) {
      self->last_words = block->used;
      return true;
    }
  }
  *found = false;
  return good;
}

static void destroy(sl_workload *workload) {
  trace *self = (trace *)workload;
  close_body(self);
  sl_line_decoder_destroy(self->file.decoder);
  sl_kernel_header_free(&self->file.header);
  sl_lines_free(&self->file.lines);
  sl_kernel_list_close(&self->list);
  free(self);
}

sl_workload *sl_trace_open(const char *path, sl_error *error) {
  static const sl_workload_ops ops = {next_command, next_block, destroy, NULL};
  trace *self = calloc(1, sizeof *self);
  if (!self) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  self->workload.ops = &ops;
  self->file.lines.owner = &self->workload;
  self->file.decoder = sl_line_decoder_create();
  if (self->file.decoder ? sl_kernel_list_open(&self->list, path, error) : sl_fail_memory(error))
    return &self->workload;
  destroy(&self->workload);
  return NULL;
}

sl_workload *sl_trace_open_partial(const char *path, sl_error *error) {
  sl_workload *workload = sl_trace_open(path, error);
  if (workload)
    ((trace *)workload)->file.partial = true;
  return workload;
}
