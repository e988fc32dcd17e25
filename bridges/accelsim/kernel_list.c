#include "bridges/accelsim/kernel_list.h"

#include "bridges/accelsim/trace_lines.h"
#include "models/workload/selection.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_COPY_BITS = 40 };

static bool has_prefix(const char *text, const char *prefix) {
  return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool names_trace(const char *name) {
  while (*name && !has_prefix(name, ".trace"))
    name++;
  return *name != '\0';
}

// Puts `text` at `offset` of a path. False, with errno set, if it does not fit.
static bool put(char path[SL_TRACE_PATH_BYTES], size_t offset, const char *text) {
  size_t size = strlen(text) + 1;
  if (offset + size > SL_TRACE_PATH_BYTES) {
    errno = ENAMETOOLONG;
    return false;
  }
  memcpy(path + offset, text, size);
  return true;
}

static bool put_if_present(char path[SL_TRACE_PATH_BYTES], size_t offset, const char *text) {
  return put(path, offset, text) && access(path, F_OK) == 0;
}

static int is_context_list(const struct dirent *entry) {
  return has_prefix(entry->d_name, "kernelslist_ctx_");
}

static void free_entries(struct dirent **entries, int count) {
  while (count > 0)
    free(entries[--count]);
  free(entries);
}

// The folder's kernelslist_ctx_* files, without a raw list X that has been processed into X.g.
static int scan_context_lists(const char *folder, struct dirent ***lists) {
  int count = scandir(folder, lists, is_context_list, alphasort), kept = 0;
  for (int i = 0; i < count; i++) {
    char path[SL_TRACE_PATH_BYTES + sizeof(struct dirent)];
    snprintf(path, sizeof path, "%s/%s.g", folder, (*lists)[i]->d_name);
    if (access(path, F_OK) == 0)
      free((*lists)[i]);
    else
      (*lists)[kept++] = (*lists)[i];
  }
  return count < 0 ? count : kept;
}

// Turns the folder in `path` into its list.
static bool find_list(char path[SL_TRACE_PATH_BYTES], const char *folder, sl_error *error) {
  size_t end = strlen(path);
  end += path[end - 1] != '/' && put(path, end, "/");
  if (put_if_present(path, end, "kernelslist.g") || put_if_present(path, end, "kernelslist"))
    return true;
  struct dirent **lists;
  int count = scan_context_lists(folder, &lists);
  if (count < 0)
    return sl_fail_at(error, folder, 0, "cannot read the folder: %s", strerror(errno));
  bool found = count == 1 && put(path, end, lists[0]->d_name);
  if (count > 1)
    sl_error_set_at(error, folder, 0, "%d kernel lists are here (%s, %s%s); give the path of one",
                    count, lists[0]->d_name, lists[1]->d_name, count > 2 ? ", ..." : "");
  else if (!found)
    sl_error_set_at(error, folder, 0,
                    "no kernelslist.g, kernelslist or kernelslist_ctx_* is here; give the folder "
                    "that holds one, or a .traceg file");
  free_entries(lists, count);
  return found;
}

bool sl_kernel_list_open(sl_kernel_list *list, const char *path, sl_error *error) {
  struct stat status;
  if (stat(path, &status) != 0 || !put(list->path, 0, path))
    return sl_fail_at(error, path, 0, "cannot open it: %s", strerror(errno));
  if (S_ISDIR(status.st_mode) && !find_list(list->path, path, error))
    return false;
  const char *name = sl_base_name(list->path);
  if (names_trace(name) && !has_prefix(name, "kernelslist"))
    return put(list->kernel_path, 0, path);
  return sl_text_open(&list->text, list->path, error);
}

void sl_kernel_list_close(sl_kernel_list *list) {
  sl_text_close(&list->text);
}

// Also finds a file that was compressed or decompressed after the list was written.
static bool find_kernel(sl_kernel_list *list, const char *name, sl_error *error) {
  static const char *const suffixes[] = {"", ".xz", ".gz", ".zst"};
  char *path = list->kernel_path;
  size_t folder_length = *name == '/' ? 0 : (size_t)(sl_base_name(list->path) - list->path);
  memcpy(path, list->path, folder_length);
  if (put_if_present(path, folder_length, name))
    return true;
  int cause = errno;
  if (cause == ENOENT) {
    size_t stem = strlen(path);
    const char *dot = strrchr(path, '.');
    for (size_t i = 1; dot && i < SL_COUNT(suffixes); i++)
      if (strcmp(dot, suffixes[i]) == 0)
        stem = (size_t)(dot - path);
    for (size_t i = 0; i < SL_COUNT(suffixes); i++)
      if (put_if_present(path, stem, suffixes[i]))
        return true;
  }
  return sl_fail_at(error, list->path, list->text.line, "cannot open the kernel file '%.200s': %s",
                    name, strerror(cause));
}

// Cuts the next field off `*rest`. Modified tracers add more after a comma or a space.
static const char *take_field(char **rest) {
  char *field = *rest + strspn(*rest, " \t"), *end = field + strcspn(field, ", \t");
  *rest = end + strspn(end, " \t");
  *rest += **rest == ',';
  *end = '\0';
  return field;
}

static bool read_copy(const sl_kernel_list *list, char *line, sl_command *command,
                      sl_error *error) {
  (void)take_field(&line);
  const char *digits = take_field(&line);
  char address[64];
  snprintf(address, sizeof address, "%s%s", has_prefix(digits, "0x") ? "" : "0x", digits);
  if (!sl_parse_u64(address, &command->address) ||
      !sl_parse_u64(take_field(&line), &command->bytes))
    return sl_fail_at(error, list->path, list->text.line,
                      "expected 'MemcpyHtoD,<hexadecimal address>,<decimal bytes>'");
  if (command->bytes > UINT64_C(1) << MAX_COPY_BITS || command->bytes > ~command->address)
    return sl_fail_at(error, list->path, list->text.line,
                      "the copy is beyond the limit of 1 TiB, or beyond the last address");
  command->kind = SL_COMMAND_COPY;
  return true;
}

// Whether the line is `Name` or `Name,...`, as the calls are that other tracers log.
static bool is_other_call(const char *line) {
  const char *end = line;
  while (sl_is_capital(*end) || (*end >= 'a' && *end <= 'z') || sl_is_digit(*end) || *end == '_')
    end++;
  return end > line && !sl_is_digit(*line) && (*end == ',' || *end == '\0');
}

// Reads the N of a file named kernel-N..., and returns what follows it, or NULL.
static const char *read_kernel_number(const char *path, uint64_t *number) {
  const char *name = sl_base_name(path);
  return has_prefix(name, "kernel-") ? sl_read_digits(name + strlen("kernel-"), number) : NULL;
}

bool sl_kernel_list_next(sl_kernel_list *list, sl_command *command, sl_error *error) {
  *command = (sl_command){.kind = SL_COMMAND_END};
  if (!list->text.bytes) {
    if (list->launches++ == 0)
      command->kind = SL_COMMAND_LAUNCH;
    return true;
  }
  for (char *line; (line = sl_text_line(&list->text)) != NULL;) {
    line = sl_trim(line);
    if (*line == '\0' || *line == '#')
      continue;
    if (has_prefix(line, "MemcpyHtoD") && strchr(", \t", line[strlen("MemcpyHtoD")]))
      return read_copy(list, line, command, error);
    if (has_prefix(line, "kernel") || names_trace(line)) {
      list->launches++;
      uint64_t number = 0;
      bool is_numbered = read_kernel_number(line, &number);
      bool is_left_out =
          is_numbered && list->selection && !sl_selection_may_take(list->selection, number);
      list->ends_with_highest = is_numbered && !is_left_out && number >= list->highest_number;
      list->highest_number = sl_max(list->highest_number, number);
      if (is_left_out)
        continue;
      command->kind = SL_COMMAND_LAUNCH;
      return find_kernel(list, line, error);
    }
    if (!is_other_call(line))
      return sl_fail_at(error, list->path, list->text.line,
                        "expected the name of a kernel file, or 'MemcpyHtoD,address,bytes'%s",
                        *line == '-' ? "; a kernel file needs '.trace' in its name" : "");
  }
  list->has_ended = true;
  return list->launches > 0 || sl_fail_at(error, list->path, 0, "the list names no kernel file");
}

bool sl_kernel_list_is_at_last_line(const sl_kernel_list *list) {
  const char *rest = list->text.next;
  return list->launches && !list->has_ended && !rest[strspn(rest, " \t\r\n")];
}

// Whether the list at `path` has kernels, and is not `list` before or after post-processing.
static bool is_other_context(const sl_kernel_list *list, const char *path) {
  sl_text other = {0};
  sl_error ignored;
  char *line = NULL;
  if (sl_text_open(&other, path, &ignored))
    while ((line = sl_text_line(&other)) && !names_trace(line)) {
    }
  char *suffix = line ? strstr(line, ".trace") : NULL;
  if (suffix)
    suffix[1] = '\0';
  const char *context = suffix ? strstr(line, "-ctx_") : NULL;
  bool is_other = suffix && !strstr(list->text.bytes, context ? context : line);
  sl_text_close(&other);
  return is_other;
}

// Under any other name, the list is the user's own choice of kernels.
static bool has_tracers_name(const sl_kernel_list *list, bool of_context) {
  const char *name = sl_base_name(list->path);
  return list->text.bytes && (!strcmp(name, "kernelslist.g") || !strcmp(name, "kernelslist") ||
                              (of_context && has_prefix(name, "kernelslist_ctx_")));
}

void sl_kernel_list_warn_of_others(const sl_kernel_list *list, sl_warnings *warnings) {
  char path[SL_TRACE_PATH_BYTES];
  size_t folder_length = (size_t)(sl_base_name(list->path) - list->path);
  memcpy(path, list->path, folder_length);
  struct dirent **lists;
  int count = has_tracers_name(list, false) && put(path, folder_length, ".")
                  ? scan_context_lists(path, &lists)
                  : -1;
  for (int i = 0; i < count; i++)
    if (put(path, folder_length, lists[i]->d_name) && is_other_context(list, path))
      sl_warn(warnings, SL_LEFT_OUT,
              "a second kernel list, %s, was not run; give its path to run that CUDA context",
              lists[i]->d_name);
  if (count >= 0)
    free_entries(lists, count);
}

void sl_kernel_list_warn_of_end(const sl_kernel_list *list, sl_warnings *warnings) {
  uint64_t number;
  const char *last = list->kernel_path, *rest = read_kernel_number(last, &number);
  if (!rest || !list->ends_with_highest || !has_tracers_name(list, true))
    return;
  char next[2 * SL_TRACE_PATH_BYTES];
  snprintf(next, sizeof next, "%.*skernel-%" PRIu64 "%s", (int)(sl_base_name(last) - last), last,
           number + 1, rest);
  if (access(next, F_OK) == 0)
    sl_warn(warnings, SL_WARNING, "%s lies beside %s, which ends before it; was the list cut?",
            sl_base_name(next), sl_base_name(list->path));
}
