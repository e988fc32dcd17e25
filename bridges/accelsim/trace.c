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
  bool is_in_launch;    // and its end has not been reported
  size_t last_words;    // of the last block
  sl_warnings warnings; // of the list and the finished kernels
} trace;

static void close_body(trace *self) {
  if (self->body)
    self->body->destroy(self->body);
  self->body = NULL;
}

static void close_kernel(trace *self) {
  close_body(self);
  self->is_in_launch = false;
  sl_warnings_clear(&self->file.warnings);
  free(self->file.census.seen.bits);
  self->file.census = (sl_census){0};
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

// A partial trace passes over a kernel file that is cut in its header, and a list's cut last line.
static bool read_command(trace *self, sl_command *command, sl_error *error) {
  sl_kernel_file *file = &self->file;
  for (;;) {
    close_kernel(self);
    if (!sl_kernel_list_next(&self->list, command, error)) {
      if (!file->partial || !sl_kernel_list_is_at_last_line(&self->list))
        return false;
    } else if (command->kind != SL_COMMAND_LAUNCH) {
      return true;
    } else if ((self->body = open_body(file, self->list.kernel_path, error)) != NULL) {
      sl_line_decoder_start(file->decoder, &file->header);
      command->launch = file->header.launch;
      self->is_in_launch = sl_block_set_create(&file->census.seen, &command->launch, error);
      return self->is_in_launch;
    } else if (!sl_kernel_file_forgives(file, error)) {
      return false;
    }
    sl_warn(&self->warnings, SL_LEFT_OUT, "the trace is partial, and this is left out: %s",
            error->message);
  }
}

static bool next_command(sl_workload *workload, sl_command *command, sl_error *error) {
  trace *self = (trace *)workload;
  sl_error own; // which may hold a forgiven error after a success
  if (!read_command(self, command, &own)) {
    *error = own;
    return false;
  }
  if (command->kind == SL_COMMAND_END)
    sl_kernel_list_warn_of_end(&self->list, &self->warnings);
  return true;
}

static bool end_kernel(trace *self, sl_error *error) {
  sl_kernel_file *file = &self->file;
  const sl_launch *launch = &file->header.launch;
  sl_line_decoder_warn(file->decoder, launch, &file->warnings);
  self->is_in_launch = false;
  if (!sl_census_check(&file->census, launch, &file->lines, file->partial, &file->warnings, error))
    return false;
  sl_warnings_add_all(&self->warnings, &file->warnings);
  return true;
}

// Blocks with no instructions are passed over. Once it is clear that the kernel will be refused,
// so are the others, which are only counted for the message.
static bool next_block(sl_workload *workload, sl_thread_block *block, bool *found,
                       sl_error *error) {
  trace *self = (trace *)workload;
  sl_kernel_file *file = &self->file;
  while (self->body && self->is_in_launch) {
    sl_thread_block_clear(block);
    sl_thread_block_expect(block, self->last_words);
    sl_error own; // as in next_command
    bool good = self->body->next_block(self->body, block, found, &own);
    if (!good && (file->census.is_raw || !sl_kernel_file_forgives(file, &own))) {
      close_kernel(self);
      *error = own;
      return *found = false;
    }
    if (!good || !*found)
      close_body(self);
    if (block->instructions && (file->partial || !sl_census_lacks_warps(&file->census))) {
      self->last_words = block->used;
      return *found = true;
    }
  }
  *found = false;
  return !self->is_in_launch || end_kernel(self, error);
}

static void warn(sl_workload *workload, sl_warnings *warnings) {
  trace *self = (trace *)workload;
  sl_warnings_add_all(warnings, &self->warnings);
  sl_warnings_clear(&self->warnings);
}

static void destroy(sl_workload *workload) {
  trace *self = (trace *)workload;
  close_kernel(self);
  sl_warnings_clear(&self->warnings);
  sl_line_decoder_destroy(self->file.decoder);
  sl_kernel_header_free(&self->file.header);
  sl_lines_free(&self->file.lines);
  sl_kernel_list_close(&self->list);
  free(self);
}

sl_workload *sl_trace_open(const char *path, sl_error *error) {
  static const sl_workload_ops ops = {next_command, next_block, destroy, warn};
  trace *self = calloc(1, sizeof *self);
  if (!self) {
    (void)sl_fail_memory(error);
    return NULL;
  }
  self->workload.ops = &ops;
  self->file.lines.owner = &self->workload;
  self->file.decoder = sl_line_decoder_create();
  if (self->file.decoder ? sl_kernel_list_open(&self->list, path, error) : sl_fail_memory(error)) {
    sl_kernel_list_warn_of_others(&self->list, &self->warnings);
    return &self->workload;
  }
  destroy(&self->workload);
  return NULL;
}

sl_workload *sl_trace_open_partial(const char *path, sl_error *error) {
  sl_workload *workload = sl_trace_open(path, error);
  if (workload)
    ((trace *)workload)->file.partial = true;
  return workload;
}

void sl_trace_narrow(sl_workload *workload, const struct sl_selection *selection) {
  ((trace *)workload)->list.selection = selection;
}
