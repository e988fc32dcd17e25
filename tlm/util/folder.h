// The one way to make, list and remove a folder.
#pragma once

#include "tlm/util/words.h"

// Permissions, before the umask.
typedef enum sl_folder_mode { SL_PRIVATE_FOLDER = 0700, SL_SHARED_FOLDER = 0777 } sl_folder_mode;

// Makes a folder and those above it, unless they exist. `is_new`, which may be NULL, is set to
// whether this call made the last one.
bool sl_folder_make(const char *path, sl_folder_mode mode, bool *is_new, sl_error *error);

// A new private folder with a unique name inside `parent`, or NULL.
const char *sl_folder_make_temporary(sl_arena *arena, const char *parent, sl_error *error);

// Adds the names in a folder that end with `suffix`, sorted. Hidden files are left out.
void sl_folder_list(const char *path, const char *suffix, sl_words *names);

// Removes a folder with all that it holds, as far as it can.
void sl_folder_remove(sl_arena *arena, const char *path);
