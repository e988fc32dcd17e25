// Studies, with a kernel, a config and an export beside them to name.
#include "lab/commands/judge/study.h"
#include "tests/fuzz/harness.h"
#include "tlm/util/bits.h"

#include <ctype.h>
#include <string.h>

static void write_neighbours(void) {
  static const char *const files[][2] = {
      {"my.gpu", "base = t4\n"},
      {"my.sv", "\n"},
      {"my.kernel", "param n = 2\nbuffer a i32[64]\nlaunch k\ngrid n\nstore a[tid]\nend\n"},
      {"my.csv", "ID,Kernel Name,lts__t_sectors_srcunit_tex_op_write.sum,gpc__cycles_elapsed.avg\n"
                 "0,k,8,3000\n"},
  };
  for (size_t i = 0; i < SL_COUNT(files); i++)
    fuzz_write(files[i][0], files[i][1], strlen(files[i][1]));
}

// The files that a study names are opened, so it must not lead out of the scratch folder.
static bool stays_here(const char *text) {
  for (const char *at = text; (at = strchr(at, '/')); at++)
    if (at > text && !isalnum((unsigned char)at[-1]) && at[1] != ' ')
      return false;
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static bool has_neighbours;
  if (!has_neighbours)
    write_neighbours();
  has_neighbours = true;
  const char *file = fuzz_write("input.study", data, size);
  sl_error error = {0};
  sl_text text;
  bool may_open = !sl_text_open(&text, file, &error) || stays_here(text.bytes);
  sl_text_close(&text);
  if (!may_open)
    return 0;
  lab_study study;
  if (!lab_study_open(&study, file, false, &error))
    fuzz_check_refusal(&error, file);
  lab_study_close(&study);
  return 0;
}
