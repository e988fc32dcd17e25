// Each thread makes the kernel file's accesses, with the same widths. Where the GPU may differ:
// - Addresses keep their offset in a 2 MiB page, and neighbouring buffers their distance. The
//   driver chooses the pages.
// - Loads are relaxed (LDG.STRONG.SM, or .GPU for `bypass`), because ptxas merges plain ones and
//   answers them from earlier stores. Stores are plain, unless a later store or trip repeats one.
// - ptxas may reorder accesses to different addresses, merge repeated loads from local memory, and
//   drop a store that is repeated under another formula.
// - Index arithmetic, loop control and `compute` are placed by the compiler, which also chooses
//   the number of registers. A wide load, `after`, and a result that nothing uses each add an
//   instruction or two.
// - A constant gap of up to 128 cycles is a run of PMTRIG, scheduled 3.5 cycles apart on sm_86.
//   Any other gap polls the clock, and may run some 40 cycles over.
// - `flush` and `invalidate` both empty all of L2, by reading four times its size.
// `cuobjdump -sass` on the program shows what the compiler did.

