// Whole files that only the program uses, as in a cache or a temporary folder. A file for the user
// is written by output_file.h, and a user's text is read by text.h.
#pragma once

#include "tlm/util/arena.h"

// A whole regular file, followed by a NUL, in the arena. On failure NULL, with `errno` set.
char *sl_file_read(sl_arena *arena, const char *path, size_t *size);

// Writes through output_file.h, so whole or not at all, but replaces any file and adds no checksum.
bool sl_file_write(const char *path, const char *bytes, size_t size, sl_error *error);

bool sl_file_move(const char *from, const char *to, sl_error *error);

// Waits for the lock file of that name, and returns what sl_unlock takes. Where the file system has
// no locks it returns at once, so a lock may only serve to save work.
int sl_lock(const char *path);
void sl_unlock(int lock);
