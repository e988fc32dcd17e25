#include "bridges/verilator/library.h"

#include "tlm/util/file.h"
#include "tlm/util/folder.h"
#include "tlm/util/text.h"

#include <fnmatch.h>

extern const sl_embedded sl_verilator_files[];

bool sl_rtl_library_write(sl_arena *arena, const char *folder, sl_error *error) {
  const char *primitives = sl_arena_format(arena, "%s/prim", folder);
  bool ok = sl_folder_make(primitives, SL_PRIVATE_FOLDER, NULL, error);
  for (const sl_embedded *file = sl_verilator_files; ok && file->name; file++) {
    if (fnmatch("sectorlab_*.sv", file->file_name, 0) != 0)
      continue;
    bool is_package = fnmatch("*_pkg", file->name, 0) == 0;
    const char *path =
        sl_arena_format(arena, "%s/%s", is_package ? folder : primitives, file->file_name);
    ok = sl_file_write(path, file->bytes, file->size, error);
  }
  return ok;
}
