#include "bridges/api/inputs.h"

#include "bridges/accelsim/kernel_list.h"
#include "bridges/accelsim/trace.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool sl_config_from_file(sl_config *config, sl_gpgpusim_notes *notes, const char *path,
                         sl_error *error) {
  sl_text text;
  bool ok = sl_text_open(&text, path, error) &&
            (sl_is_gpgpusim_config(&text) ? sl_config_from_gpgpusim(config, notes, &text, error)
                                          : sl_config_from_text(config, &text, error));
  sl_text_close(&text);
  return ok;
}

bool sl_input_is_kernel(const char *input) {
  const char *suffix = strrchr(input, '.');
  return (suffix && !strcasecmp(suffix, ".kernel")) || sl_embedded_find(sl_builtin_kernels, input);
}

static void fail_unknown(const char *input, sl_error *error) {
  sl_suggestion suggestion = {.word = input};
  for (const sl_embedded *kernel = sl_builtin_kernels; kernel->name; kernel++)
    sl_suggestion_offer(&suggestion, kernel->name);
  sl_error_set_at(error, input, 0, "no such file or built-in kernel; ");
  if (suggestion.best)
    sl_error_append(error, "did you mean %s?", suggestion.best);
  else
    sl_error_append(error, "`sectorlab kernels` lists those");
}

sl_workload *sl_input_open(const char *input, const sl_define *defines, size_t count, bool partial,
                           sl_error *error) {
  const sl_embedded *built_in = sl_embedded_find(sl_builtin_kernels, input);
  if (built_in)
    return sl_kernel_from_memory(built_in->file_name, built_in->bytes, built_in->size, defines,
                                 count, error);
  if (sl_input_is_kernel(input))
    return sl_kernel_open(input, defines, count, error);
  if (!strpbrk(input, "/.") && access(input, F_OK) != 0)
    fail_unknown(input, error);
  else if (count)
    sl_error_set_at(error, input, 0, "-D is for kernel files, and a trace has no parameters");
  else
    return partial ? sl_trace_open_partial(input, error) : sl_trace_open(input, error);
  return NULL;
}

sl_workload *sl_input_select(sl_workload *workload, const char *input,
                             const sl_selection *selection, sl_error *error) {
  if (!sl_input_is_kernel(input))
    sl_trace_narrow(workload, selection);
  return sl_select_launches(workload, selection, error);
}

bool sl_input_visit_files(const char *input, sl_file_visitor *visit, void *context,
                          sl_error *error) {
  struct stat status;
  if (sl_embedded_find(sl_builtin_kernels, input) || stat(input, &status) != 0)
    return true;
  // A list that comes through a pipe can be read only once.
  if (!(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
    return visit(context, input, error);
  if (sl_input_is_kernel(input))
    return visit(context, input, error) && sl_kernel_visit_data_files(input, visit, context, error);
  sl_kernel_list list = {0};
  sl_error ignored;
  bool is_open = sl_kernel_list_open(&list, input, &ignored);
  bool ok = !is_open || visit(context, list.path, error);
  for (sl_command command; ok && is_open && list.text.bytes;) {
    bool is_good = sl_kernel_list_next(&list, &command, &ignored);
    if (is_good && command.kind == SL_COMMAND_LAUNCH)
      ok = visit(context, list.kernel_path, error);
    is_open = !list.has_ended;
  }
  sl_kernel_list_close(&list);
  return ok;
}
