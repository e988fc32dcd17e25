// Runs a kernel with and without a third cache level, while the model checks every byte that it
// loads. The exit status is 1 unless the cache does for DRAM what its size says that it should.
#include "l3.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLICES = 4, PASSES = 4 }; // with 128 KiB of L2 and about 1 MiB of L3 in all

typedef struct outcome {
  double cycles, dram_kib, l2_missed_kib, l3_hit_kib, l3_missed_kib;
} outcome;

static void must(sectorlab_gpu *gpu, sectorlab_status status) {
  if (status != SECTORLAB_OK) {
    fprintf(stderr, "%s\n", sectorlab_message(gpu));
    exit(status == SECTORLAB_CHECK_FAILED ? 1 : 2);
  }
}

static double counter(sectorlab_gpu *gpu, const char *name) {
  double value = 0;
  must(gpu, sectorlab_counter(gpu, name, &value));
  return value;
}

static outcome run(const char *mode, unsigned kib, bool has_l3) {
  const char *const settings[][2] = {{"mode", mode},     {"check_data", "yes"}, {"l1.kind", "none"},
                                     {"l2.slices", "4"}, {"l2.sets", "16"},     {"l2.ways", "16"}};
  sectorlab_gpu *gpu = sectorlab_create();
  must(gpu, sectorlab_load_preset(gpu, "a4000"));
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    must(gpu, sectorlab_set(gpu, settings[i][0], settings[i][1]));
  l3_cache *caches = calloc(SLICES, sizeof *caches);
  if (!caches)
    exit(2);
  for (unsigned slice = 0; has_l3 && slice < SLICES; slice++)
    must(gpu, l3_insert(&caches[slice], gpu, slice));
  must(gpu, sectorlab_start(gpu));

  char size[32];
  snprintf(size, sizeof size, "kib=%u", kib);
  must(gpu, sectorlab_open_workload(gpu, KERNEL, (const char *[]){size, NULL}));
  for (const char *kernel = ""; kernel;) // the call that finds no kernel checks the final memory
    must(gpu, sectorlab_run_kernel(gpu, &kernel, NULL, NULL));

  outcome found = {.cycles = counter(gpu, "gpc__cycles_elapsed.avg"),
                   .dram_kib = counter(gpu, "dram__bytes_read.sum") / 1024,
                   .l2_missed_kib = counter(gpu, "l2.fetched") * 32 / 1024};
  for (unsigned slice = 0; slice < SLICES; slice++) {
    found.l3_hit_kib += (double)caches[slice].hit_bytes / 1024;
    found.l3_missed_kib += (double)caches[slice].missed_bytes / 1024;
  }
  printf("%-6s %9u %4s %9.0f %12.0f %14.0f\n", mode, kib, has_l3 ? "yes" : "no", found.cycles,
         found.l3_hit_kib, found.dram_kib);
  sectorlab_destroy(gpu);
  free(caches);
  return found;
}

static void expect(bool holds, const char *claim) {
  if (!holds) {
    fprintf(stderr, "it is not so that %s\n", claim);
    exit(1);
  }
}

int main(void) {
  puts("mode   array KiB   L3    cycles  L3 hits KiB  DRAM read KiB");
  outcome without = run("timed", 512, false), with = run("timed", 512, true);
  outcome fast = run("fast", 512, true), too_large = run("timed", 2048, true);
  expect(without.dram_kib > (PASSES - 1) * 512, "L2 alone reads the array again for each pass");
  expect(with.dram_kib == 512 && fast.dram_kib == 512, "an array that fits L3 is read once");
  expect(with.cycles < without.cycles, "that takes less time");
  expect(too_large.dram_kib > (PASSES - 1) * 2048, "LRU keeps little of an array twice its size");
  expect(with.l3_hit_kib + with.l3_missed_kib == with.l2_missed_kib, "L3 sees all of L2's misses");
  expect(too_large.l3_missed_kib == too_large.dram_kib, "DRAM sees only L3's misses");
  return 0;
}
