#include "bridges/accelsim/trace_writer.h"

#include "bridges/accelsim/block_printer.h"
#include "bridges/accelsim/census.h"
#include "bridges/accelsim/kernel_list.h"
#include "tlm/util/folder.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LIST = 0, LONGEST_NAME = 64, WRITTEN_SM_VERSION = 86 };

// Accel-Sim passes over the seal: it ignores a list's unknown lines, and stops at the last block.
static const sl_file_kind trace_file = {NULL, "# ", ""};

typedef struct writer {
  sl_workload *workload;
  const char *folder;
  const sl_output_rules *rules;
  sl_warnings *warnings;
  uint64_t kernels; // begun so far; their files count from 1, after LIST
  sl_thread_block block;
  sl_output_batch batch;
} writer;

typedef struct trace_output {
  char name[SL_TRACE_PATH_BYTES + LONGEST_NAME];
  sl_output output;
  sl_output_file file;
} trace_output;

static const sl_output *name_output(const writer *self, uint64_t index, trace_output *to) {
  if (index == LIST)
    snprintf(to->name, sizeof to->name, "%s/kernelslist.g", self->folder);
  else
    snprintf(to->name, sizeof to->name, "%s/kernel-%" PRIu64 ".traceg", self->folder, index);
  to->output = (sl_output){to->name, &trace_file, true};
  return &to->output;
}

static bool stage(writer *self, sl_output_file *file, bool filled, sl_error *error) {
  if (!filled)
    sl_output_discard(file);
  return filled && sl_output_stage(&self->batch, file, error);
}

static bool has_global_null_lane(const sl_thread_block *block) {
  for (const uint64_t *word = block->words; word < block->words + block->used;
       word += sl_inst_words(word)) {
    sl_inst inst = sl_inst_at(word);
    if (inst.kind >= SL_INST_LOAD && !(inst.flags & SL_INST_LOCAL))
      for (unsigned lane = sl_popcount(sl_access_at(word).lanes); lane-- > 0;)
        if (!(inst.flags & SL_INST_LISTED ? word[2 + lane] : word[2] + lane * word[3]))
          return true;
  }
  return false;
}

static void warn_of_losses(const sl_thread_block *block, sl_warnings *warnings) {
  if (block->unknown)
    sl_warn(warnings, SL_NOTE, "instructions with unknown opcodes are written as integer ones");
  if (block->unmodelled)
    sl_warn(warnings, SL_LEFT_OUT,
            "instructions that are not modelled are written without their traffic or their wait");
  if (block->used && has_global_null_lane(block))
    sl_warn(warnings, SL_LEFT_OUT,
            "accesses to global address 0 are left out when a trace is read; move that buffer");
}

// Blocks that the workload lacks come last, with only exits.
static bool print_blocks(writer *self, FILE *file, const sl_launch *launch, sl_warnings *warnings,
                         sl_error *error) {
  sl_block_set printed;
  sl_thread_block *block = &self->block;
  bool good = sl_block_set_create(&printed, launch, error);
  for (uint64_t index = 0; good && index < printed.size && !ferror(file);) {
    bool found = false;
    good = self->workload->ops->next_block(self->workload, block, &found, error);
    if (good && !found) {
      sl_thread_block_clear(block);
      sl_block_position(launch, index++, block->position);
    }
    if (good && sl_block_set_add(&printed, launch, block->position)) {
      warn_of_losses(block, warnings);
      sl_print_thread_block(file, launch, block);
    }
  }
  free(printed.bits);
  return good;
}

static bool fill_kernel(writer *self, FILE *file, const sl_launch *launch, sl_error *error) {
  sl_warnings warnings = {0};
  if (launch->sm_version && launch->sm_version != WRITTEN_SM_VERSION)
    sl_warn(&warnings, SL_NOTE, "code for sm_%u is written with the opcodes of sm_%d",
            launch->sm_version, WRITTEN_SM_VERSION);
  sl_print_kernel_header(file, launch);
  bool good = print_blocks(self, file, launch, &warnings, error);
  sl_workload_warn(self->workload, &warnings);
  for (size_t i = 0; i < warnings.count; i++) {
    const char *text = warnings.items[i].text;
    if (warnings.items[i].severity == SL_LEFT_OUT)
      fprintf(file, SL_LEFT_OUT_COMMENT "%.*s\n", (int)strcspn(text, "\r\n"), text);
  }
  sl_warnings_add_all(self->warnings, &warnings);
  good = good && (!warnings.lost || sl_fail_memory(error));
  sl_warnings_clear(&warnings);
  return good;
}

static bool refuse(const writer *self, sl_command_kind kind, sl_error *error) {
  const char *what = kind == SL_COMMAND_FLUSH        ? "a flush of L2"
                     : kind == SL_COMMAND_INVALIDATE ? "the invalidation of a range"
                                                     : "managed memory";
  return sl_fail_at(error, self->folder, 0,
                    "an Accel-Sim kernel list holds only launches and copies, so it cannot "
                    "express %s",
                    what);
}

static bool fill_list(writer *self, FILE *list, sl_error *error) {
  for (sl_command command; self->workload->ops->next_command(self->workload, &command, error);) {
    if (command.kind == SL_COMMAND_END)
      return true;
    if (command.kind == SL_COMMAND_COPY) {
      fprintf(list, "MemcpyHtoD,0x%016" PRIx64 ",%" PRIu64 "\n", command.address, command.bytes);
      continue;
    }
    if (command.kind != SL_COMMAND_LAUNCH)
      return refuse(self, command.kind, error);
    trace_output kernel;
    sl_output_file *file = &kernel.file;
    if (!sl_output_open(file, name_output(self, ++self->kernels, &kernel), self->rules, error) ||
        !stage(self, file, fill_kernel(self, file->stream, &command.launch, error), error))
      return false;
    fprintf(list, "kernel-%" PRIu64 ".traceg\n", self->kernels);
  }
  return false;
}

// Removes the later kernels of a longer trace that was ours, unless the user has edited them.
static void remove_stale_kernels(const writer *self) {
  sl_output_rules unforced = *self->rules;
  unforced.force = false;
  trace_output stale;
  struct stat status;
  sl_error ignored;
  for (uint64_t index = self->kernels + 1;
       sl_output_is_allowed(name_output(self, index, &stale), &unforced, &ignored) &&
       lstat(stale.name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
       index++)
    unlink(stale.name);
}

bool sl_trace_write(sl_workload *workload, const char *folder, const sl_output_rules *rules,
                    sl_warnings *warnings, sl_error *error) {
  if (strlen(folder) >= SL_TRACE_PATH_BYTES)
    return sl_fail(error, SL_BAD_INPUT, "the name of the trace's folder is too long");
  writer self = {.workload = workload, .folder = folder, .rules = rules, .warnings = warnings};
  bool is_new = false;
  trace_output list;
  bool written = sl_output_is_allowed(&(sl_output){folder, &trace_file, false}, rules, error) &&
                 sl_folder_make(folder, SL_SHARED_FOLDER, &is_new, error) &&
                 sl_output_open(&list.file, name_output(&self, LIST, &list), rules, error) &&
                 stage(&self, &list.file, fill_list(&self, list.file.stream, error), error);
  sl_workload_warn(workload, warnings);
  written = sl_output_batch_end(&self.batch, written, error); // the list is last
  if (written)
    remove_stale_kernels(&self);
  else if (is_new)
    rmdir(folder);
  sl_thread_block_free(&self.block);
  return written;
}
