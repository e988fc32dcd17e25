// Bounds the folder of built modules, which cache.h describes.
#pragma once

enum { SL_CACHE_MAX_BYTES = 256 << 20 };

// Marks a file or folder as used now.
void sl_prune_note_use(const char *path);

// Removes what was used longest ago until the rest fits. It spares what was used within the last
// day, which another process may need, and everything that has not got a name of ours.
void sl_prune(const char *top);
