#include "lab/cli/distinct_files.h"

#include "lab/cli/outcome.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// A draft lies in the folder of its file, so it shows where that is before the file exists. A
// device or a pipe has no such place, and a file that cannot be written is reported by its writer.
static bool find_destination(const char *name, char destination[2 * PATH_MAX]) {
  struct stat status;
  if (!name || (stat(name, &status) == 0 && !S_ISREG(status.st_mode)))
    return false;
  sl_output_rules rules = {.force = true, .on_draft = lab_output_rules.on_draft};
  sl_output_file file;
  if (!sl_output_open(&file, &(sl_output){name, &sl_plain_file, false}, &rules, &(sl_error){0}))
    return false;
  bool is_found = *file.draft && realpath(file.draft, destination);
  const char *slash = strrchr(file.path, '/');
  if (is_found)
    snprintf(strrchr(destination, '/') + 1, PATH_MAX, "%s", slash ? slash + 1 : file.path);
  sl_output_discard(&file);
  return is_found;
}

bool lab_check_distinct_files(const char *option_a, const char *path_a, const char *option_b,
                              const char *path_b, sl_error *error) {
  char a[2 * PATH_MAX], b[2 * PATH_MAX];
  return !path_b || !find_destination(path_a, a) || !find_destination(path_b, b) ||
         strcmp(a, b) != 0 ||
         sl_fail_at(error, path_b, 0, "%s and %s need a file each", option_a, option_b);
}

bool lab_check_distinct_from_waves(const char *option, const char *path, const char *waves_path,
                                   sl_error *error) {
  const char *suffix = waves_path ? strrchr(waves_path, '.') : NULL;
  if (!suffix)
    return true; // there is no waveform, or its writer refuses the name
  char save_path[PATH_MAX];
  snprintf(save_path, sizeof save_path, "%.*s.gtkw", (int)(suffix - waves_path), waves_path);
  return lab_check_distinct_files(option, path, "--waves", waves_path, error) &&
         lab_check_distinct_files(option, path, "the save file of --waves", save_path, error);
}
