#include "bridges/cuda/probe.h"

#include "bridges/cuda/body.h"

#include <errno.h>
#include <inttypes.h>

extern const sl_embedded sl_cuda_runtime[];

// Buffers that lie further apart get separate allocations.
enum { MAX_HOLE_BYTES = 1 << 30 };

static const char *const metrics[] = {
    "gpc__cycles_elapsed.avg",
    "gpu__time_duration.sum",
    "smsp__inst_executed.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st_lookup_hit.sum",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
    "lts__t_sectors_srcunit_tex_op_read.sum",
    "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum",
    "lts__t_sectors_srcunit_tex_op_write.sum",
    "lts__t_sectors_srcunit_tex_op_write_lookup_hit.sum",
    "lts__t_sectors_srcunit_tex_op_atom.sum",
    "lts__t_sectors_srcunit_tex_op_red.sum",
    // RTX 50 chips have only the names with `op_`, and earlier ones only those without.
    "'regex:^dram__sectors_(op_)?(read|write)[.]sum$'",
};

bool sl_probe_check(sl_workload *kernel, sl_error *error) {
  sl_thread_block block = {0};
  sl_command command;
  bool ok;
  do {
    ok = kernel->ops->next_command(kernel, &command, error);
    for (bool found = true; ok && found;)
      ok = kernel->ops->next_block(kernel, &block, &found, error);
  } while (ok && command.kind != SL_COMMAND_END);
  sl_thread_block_free(&block);
  return ok;
}

// A control character could end the comment that the text is in.
static void write_visible(char c, FILE *out) {
  fputc((unsigned char)c < ' ' ? '?' : c, out);
}

// The first `length` bytes of `path` and a suffix, as one word of a shell that is no option.
static void write_path(const char *path, size_t length, const char *suffix, FILE *out) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  const char *quote = strspn(path, plain) < length ? "'" : "";
  fprintf(out, "%s%s", quote, path[0] == '-' || !strchr(path, '/') ? "./" : "");
  for (size_t i = 0; i < length; i++)
    if (path[i] == '\'')
      fputs("'\\''", out);
    else
      write_visible(path[i], out);
  fprintf(out, "%s%s", suffix, quote);
}

void sl_probe_write_commands(const char *path, const char *prefix, FILE *out) {
  size_t length = strlen(path);
  bool is_cu = length > 3 && !strcmp(path + length - 3, ".cu") && path[length - 4] != '/';
  size_t stem = is_cu ? length - 3 : length;
  const char *program = is_cu ? "" : ".out";
  fprintf(out, "%snvcc -arch=native %s-o ", prefix, is_cu ? "" : "-x cu ");
  write_path(path, stem, program, out);
  fputc(' ', out);
  write_path(path, length, "", out);
  // The default clock is `base` in older versions of ncu, and `boost` since 2026.1.
  fprintf(out,
          "\n%sncu --csv --page raw --print-units base --clock-control base --kernel-name "
          "'regex:_[0-9]+$'",
          prefix);
  for (size_t i = 0; i < SL_COUNT(metrics); i++)
    fprintf(out, "%s%s", i ? "," : " --metrics ", metrics[i]);
  fputc(' ', out);
  write_path(path, stem, program, out);
  fputs(" > ", out);
  write_path(path, stem, ".csv", out);
  fputc('\n', out);
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static void write_comment(const char *text, FILE *out) {
  for (; *text; text++)
    write_visible(*text, out);
}

static void write_header(const sl_kernel_program *program, const char *path, FILE *out) {
  if (program->summary[0]) {
    fputs("// ", out);
    write_comment(program->summary, out);
    fputs("\n//\n", out);
  }
  fputs("// Written by sectorlab from ", out);
  write_comment(base_name(program->file), out);
  for (size_t i = 0; i < program->parameter_count; i++)
    fprintf(out, " -D %s=%" PRId64, program->parameters[i].name, program->parameters[i].value);
  fputs("\n//\n", out);
  sl_probe_write_commands(base_name(path), "//   ", out);
  fputs("//\n", out);
  static const char *const parts[] = {"notes", "device", "formulas"};
  for (size_t i = 0; i < SL_COUNT(parts); i++)
    fputs(sl_embedded_find(sl_cuda_runtime, parts[i])->bytes, out);
}

// The buffers that a launch touches, as its parameters or its arguments.
static void write_buffers(const sl_kernel_program *program, const sl_kernel_code *code,
                          const char *type, FILE *out) {
  bool used[SL_KERNEL_MAX_NAMES] = {0};
  for (const sl_step *step = code->steps; step < code->steps + code->count; step++)
    if (step->array && step->array->space == SL_KERNEL_GLOBAL)
      used[step->array - program->buffers] = true;
  for (size_t i = 0; i < program->buffer_count; i++)
    if (used[i])
      fprintf(out, "%sbuffer_%s, ", type, program->buffers[i].name);
}

static void write_values(const sl_kernel_array *buffer, FILE *out) {
  enum { ROW = 16 };
  fprintf(out, "\nstatic const uint%" PRIu64 "_t values_%s[] = {", 8 * buffer->element_bytes,
          buffer->name);
  for (uint64_t i = 0; i < sl_kernel_elements(buffer); i++)
    fprintf(out, "%s%" PRId64 ",", i % ROW ? " " : "\n  ", buffer->values[i]);
  fputs("\n};\n", out);
}

// Only the launches' names end in a number, which is how ncu tells them from the rest.
static bool write_kernels(const sl_kernel_program *program, FILE *out) {
  bool defined[SL_CUDA_HINTED_FORMS] = {0};
  for (size_t i = 0; i < program->buffer_count; i++) {
    if (program->buffers[i].values)
      write_values(&program->buffers[i], out);
    if (!program->buffers[i].has_contents || program->buffers[i].values)
      continue;
    fprintf(out, "\n__global__ void sl_fill_%s_buffer(char *buffer) {\n", program->buffers[i].name);
    if (!sl_cuda_write_fill_body(&program->buffers[i], out))
      return false;
    fputs("}\n", out);
  }
  for (size_t i = 0; i < program->command_count; i++) {
    const sl_kernel_command *command = &program->commands[i];
    const sl_launch *launch = &command->command.launch;
    if (command->command.kind != SL_COMMAND_LAUNCH)
      continue;
    for (uint32_t step = 0; step < command->code.count; step++)
      sl_cuda_define_hinted(&command->code.steps[step], defined, out);
    fprintf(out, "\nextern \"C\" __global__ void __launch_bounds__(%u)\n%s_%" PRIu64 "(",
            sl_launch_threads(launch), launch->name, launch->id);
    write_buffers(program, &command->code, "char *", out);
    fputs("unsigned zero) {\n", out);
    if (!sl_cuda_write_launch_body(command, out))
      return false;
    fputs("}\n", out);
  }
  return true;
}

static uint64_t end_of(const sl_kernel_array *buffer) {
  return buffer->address + buffer->bytes;
}

static void write_allocations(const sl_kernel_program *program, FILE *out) {
  const sl_kernel_array *end = program->buffers + program->buffer_count;
  for (const sl_kernel_array *first = program->buffers, *last; first < end; first = last + 1) {
    last = first;
    while (last + 1 < end && last[1].managed == last->managed &&
           last[1].address - end_of(last) <= MAX_HOLE_BYTES)
      last++;
    fprintf(out, "  char *buffer_%s = sl_allocate(0x%" PRIx64 ", %" PRIu64 ", %s);\n", first->name,
            first->address, end_of(last) - first->address, first->managed ? "true" : "false");
    for (const sl_kernel_array *next = first + 1; next <= last; next++)
      fprintf(out, "  char *buffer_%s = buffer_%s + %" PRIu64 ";\n", next->name, first->name,
              next->address - first->address);
  }
}

static void write_filling(const sl_kernel_array *buffer, FILE *out) {
  static const char shape[] = "dim3(64), dim3(256), 0";
  if (buffer->values)
    fprintf(out,
            "  sl_check(cudaMemcpy(buffer_%s, values_%s, %" PRIu64
            ", cudaMemcpyDefault), \"filling\");\n",
            buffer->name, buffer->name, buffer->bytes);
  else if (buffer->has_contents)
    fprintf(out, "  sl_launch(sl_fill_%s_buffer, %s, buffer_%s);\n", buffer->name, shape,
            buffer->name);
  if (buffer->is_ring) {
    fprintf(out, "  sl_launch(sl_link, %s, buffer_%s, ", shape, buffer->name);
    sl_cuda_write_ring_shape(buffer, out);
    fputs(");\n", out);
  }
}

static void write_command(const sl_kernel_program *program, const sl_kernel_command *source,
                          FILE *out) {
  const sl_command *command = &source->command;
  const sl_launch *launch = &command->launch;
  if (command->kind == SL_COMMAND_LAUNCH) {
    fprintf(out, "  sl_launch(%s_%" PRIu64 ", dim3(%u, %u, %u), dim3(%u, %u, %u), %u, ",
            launch->name, launch->id, launch->grid[0], launch->grid[1], launch->grid[2],
            launch->block[0], launch->block[1], launch->block[2], launch->shared_bytes);
    write_buffers(program, &source->code, "", out);
    fputs("0U);\n", out);
  } else if (command->kind == SL_COMMAND_FLUSH || command->kind == SL_COMMAND_INVALIDATE) {
    fputs("  sl_flush();\n", out);
  } else if (command->kind == SL_COMMAND_COPY || command->read_mostly) {
    fprintf(out, "  sl_%s(buffer_%s + %" PRIu64 ", %" PRIu64 ");\n",
            command->read_mostly ? "read_mostly" : "copy", source->buffer->name,
            command->address - source->buffer->address, command->bytes);
  }
}

bool sl_probe_write(const sl_workload *kernel, const char *path, FILE *out, sl_error *error) {
  const sl_kernel_program *program = sl_kernel_program_of(kernel);
  write_header(program, path, out);
  if (!write_kernels(program, out))
    return sl_fail_memory(error);
  fputs("\nint main() {\n", out);
  write_allocations(program, out);
  for (size_t i = 0; i < program->buffer_count; i++)
    write_filling(&program->buffers[i], out);
  fputs("  sl_flush(); // the simulator starts with an empty L2\n", out);
  for (size_t i = 0; i < program->command_count; i++)
    write_command(program, &program->commands[i], out);
  fputs("}\n", out);
  if (fflush(out) || ferror(out))
    return sl_fail(error, SL_SYSTEM, "%s: cannot write it: %s", path, strerror(errno));
  return true;
}
