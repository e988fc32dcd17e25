// Stands in for bridges/cuda/runtime/device.cuh, so that a probe runs on the CPU, one thread after
// another, and prints each thread's accesses with the simulator's addresses.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SL_DEVICE inline
#define __global__
#define __launch_bounds__(threads)
#define __clzll(value) ((value) ? __builtin_clzll(value) : 64)

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
} threadIdx, blockIdx, blockDim, gridDim;

struct Allocation {
  char *memory;
  size_t address, bytes;
} allocations[16];
int allocation_count;
bool started; // by the first flush, which ends the set-up

char *sl_allocate(size_t address, size_t bytes, bool) {
  allocations[allocation_count] = {(char *)calloc(bytes, 1), address, bytes};
  return allocations[allocation_count++].memory;
}

void show(const char *what, size_t bytes, char *p) {
  for (const Allocation &a : allocations)
    if (p >= a.memory && p < a.memory + a.bytes)
      printf("%s %zu %zu\n", what, bytes, a.address + (p - a.memory));
}

#define ACCESS(name, what)                                                                         \
  template <int bytes> unsigned long long name(char *p, unsigned long long = 0) {                  \
    show(what, bytes, p);                                                                          \
    unsigned long long value = 0;                                                                  \
    memcpy(&value, p, bytes < 8 ? bytes : 8);                                                      \
    return value;                                                                                  \
  }
ACCESS(sl_load_global, "load")
ACCESS(sl_load_bypass, "bypass")
ACCESS(sl_store_global, "store")
ACCESS(sl_store_repeated, "store")
ACCESS(sl_atomic_global, "atomic")
ACCESS(sl_reduce_global, "reduce")
ACCESS(sl_prefetch_global, "prefetch")
ACCESS(sl_prefetch_bypass, "bypass")
ACCESS(sl_discard, "discard")
#define SL_LOAD(name, ptx, address) ACCESS(name, strstr(ptx, ".gpu") ? "bypass" : "load")
#define SL_STORE(name, ptx, address) ACCESS(name, "store")
#define SL_ASYNC(name, ptx)                                                                        \
  template <int bytes> void name(char *from, char *) {                                             \
    show(strstr(ptx, ".cg") ? "bypass" : "load", bytes, from);                                     \
  }

#define STEP(name, text)                                                                           \
  template <int n> unsigned name(...) { return printf(text, n); }
STEP(sl_load_local, "local load %d\n")
STEP(sl_store_local, "local store %d\n")
STEP(sl_load_shared, "shared\n")
STEP(sl_store_shared, "shared\n")
STEP(sl_atomic_shared, "shared\n")
STEP(sl_reduce_shared, "shared\n")
STEP(sl_short_gap, "gap %d\n")
STEP(sl_int, "")
STEP(sl_imad, "")
STEP(sl_fp16, "")
STEP(sl_fp32, "")
STEP(sl_fp64, "")
STEP(sl_sfu, "")
STEP(sl_shfl, "")
STEP(sl_bf16, "")
STEP(sl_mma, "")
STEP(sl_wait, "")
STEP(sl_load_constant, "")
template <int times, unsigned (*one)(...)> unsigned sl_independent(...) {
  return 0;
}
#define sl_commit()
#define sl_long_gap(cycles) printf("gap %d\n", (int)(cycles))
#define __syncthreads() puts("barrier")
#define __threadfence_block() puts("fence 0")
#define __threadfence() puts("fence 1")
#define __threadfence_system() puts("fence 2")
#define sl_copy(p, bytes) show("copy", bytes, p)
#define sl_read_mostly(p, bytes) show("read_mostly", bytes, p)
#define sl_flush() (started ? puts("flush") : started = true)

char sl_shared[1], sl_constant[1];
void sl_keep(unsigned, unsigned) {}

dim3 nth(unsigned n, dim3 sides) {
  return {n % sides.x, n / sides.x % sides.y, n / sides.x / sides.y};
}

template <typename Kernel, typename... Arguments>
void sl_launch(Kernel kernel, dim3 grid, dim3 block, int shared_bytes, Arguments... arguments) {
  gridDim = grid;
  blockDim = block;
  for (unsigned b = 0; b < grid.x * grid.y * grid.z; b++)
    for (unsigned t = 0; t < block.x * block.y * block.z; t++) {
      blockIdx = nth(b, grid);
      threadIdx = nth(t, block);
      if (started)
        printf("thread with %d shared bytes\n", shared_bytes);
      kernel(arguments...);
    }
}
