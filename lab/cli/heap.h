// How the process gets its memory.
#pragma once

// Asks for huge pages for the next 32 MiB of the heap, which all threads then share. Touching that
// much in small pages takes as long as a short run. Does nothing without glibc and Linux.
void lab_prefer_huge_pages(void);
