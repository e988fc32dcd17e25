#include <cstdint>
#include <cstdio>
#include <cstdlib>

#pragma nv_diag_suppress 177 // a kernel file may declare what it does not use

// Instructions. A kernel's `zero` is 0, which the compiler cannot know.

#define SL_DEVICE __device__ __forceinline__
#define SL_ACCESS(text, result, ...) asm volatile(text : result : __VA_ARGS__ : "memory")

// A load and a store of each width, given the PTX operation and how it takes its address.
#define SL_LOAD(name, operation, address)                                                          \
  template <int bytes> SL_DEVICE unsigned long long name(char *p) {                                \
    unsigned word = 0;                                                                             \
    unsigned long long wide[2] = {};                                                               \
    if (bytes == 1)                                                                                \
      SL_ACCESS(operation ".u8 %0, [%1];", "=r"(word), address);                                   \
    if (bytes == 2)                                                                                \
      SL_ACCESS(operation ".u16 %0, [%1];", "=r"(word), address);                                  \
    if (bytes == 4)                                                                                \
      SL_ACCESS(operation ".u32 %0, [%1];", "=r"(word), address);                                  \
    if (bytes == 8)                                                                                \
      SL_ACCESS(operation ".u64 %0, [%1];", "=l"(wide[0]), address);                               \
    if (bytes == 16)                                                                               \
      asm volatile(operation ".v2.u64 {%0, %1}, [%2];"                                             \
                   : "=l"(wide[0]), "=l"(wide[1]) : address : "memory");                           \
    return word ^ wide[0] ^ wide[1];                                                               \
  }

#define SL_STORE(name, operation, address)                                                         \
  template <int bytes> SL_DEVICE void name(char *p, unsigned long long value) {                    \
    if (bytes == 1)                                                                                \
      SL_ACCESS(operation ".u8 [%0], %1;", , address, "r"((unsigned)value));                       \
    if (bytes == 2)                                                                                \
      SL_ACCESS(operation ".u16 [%0], %1;", , address, "r"((unsigned)value));                      \
    if (bytes == 4)                                                                                \
      SL_ACCESS(operation ".u32 [%0], %1;", , address, "r"((unsigned)value));                      \
    if (bytes == 8)                                                                                \
      SL_ACCESS(operation ".u64 [%0], %1;", , address, "l"(value));                                \
    if (bytes == 16)                                                                               \
      SL_ACCESS(operation ".v2.u64 [%0], {%1, %1};", , address, "l"(value));                       \
  }

#define SL_ATOMICS(space, address)                                                                 \
  template <int bytes>                                                                             \
  SL_DEVICE unsigned long long sl_atomic_##space(char *p, unsigned long long value) {              \
    unsigned word = 0;                                                                             \
    unsigned long long wide = 0;                                                                   \
    if (bytes == 4)                                                                                \
      SL_ACCESS("atom." #space ".add.u32 %0, [%1], %2;", "=r"(word), address,                      \
                "r"((unsigned)value));                                                             \
    else                                                                                           \
      SL_ACCESS("atom." #space ".add.u64 %0, [%1], %2;", "=l"(wide), address, "l"(value));         \
    return word ^ wide;                                                                            \
  }                                                                                                \
  template <int bytes> SL_DEVICE void sl_reduce_##space(char *p, unsigned long long value) {       \
    if (bytes == 4)                                                                                \
      SL_ACCESS("red." #space ".add.u32 [%0], %1;", , address, "r"((unsigned)value));              \
    else                                                                                           \
      SL_ACCESS("red." #space ".add.u64 [%0], %1;", , address, "l"(value));                        \
  }

#define SL_GLOBAL "l"(p)
#define SL_SHARED "r"((unsigned)__cvta_generic_to_shared(p))
#define SL_LOCAL "l"(__cvta_generic_to_local(p))
SL_LOAD(sl_load_global, "ld.relaxed.cta.global", SL_GLOBAL)
SL_LOAD(sl_load_bypass, "ld.relaxed.gpu.global", SL_GLOBAL)
SL_LOAD(sl_load_shared, "ld.volatile.shared", SL_SHARED)
SL_LOAD(sl_load_local, "ld.local", SL_LOCAL)
SL_LOAD(sl_load_constant, "ld.const", "l"(__cvta_generic_to_constant(p)))
SL_STORE(sl_store_global, "st.global", SL_GLOBAL)
SL_STORE(sl_store_repeated, "st.relaxed.cta.global", SL_GLOBAL)
SL_STORE(sl_store_shared, "st.volatile.shared", SL_SHARED)
SL_STORE(sl_store_local, "st.local", SL_LOCAL)
SL_ATOMICS(global, SL_GLOBAL)
SL_ATOMICS(shared, SL_SHARED)

extern __shared__ __align__(16) char sl_shared[];
__constant__ __align__(16) char sl_constant[64 << 10];

template <int bytes> SL_DEVICE void sl_prefetch_global(char *p) {
  SL_ACCESS("prefetch.global.L1 [%0];", , SL_GLOBAL);
}

template <int bytes> SL_DEVICE void sl_prefetch_bypass(char *p) {
  SL_ACCESS("prefetch.global.L2 [%0];", , SL_GLOBAL);
}

// These need sm_80, as does sl_bf16; for an older GPU, ptxas names the instruction.
template <int bytes> SL_DEVICE void sl_discard(char *p) {
  SL_ACCESS("discard.global.L2 [%0], 128;", , "l"((unsigned long long)p & ~127ULL));
}

#define SL_ASYNC(name, operation)                                                                  \
  template <int bytes> SL_DEVICE void name(char *from, char *p) {                                  \
    SL_ACCESS(operation " [%0], [%1], %2;", , SL_SHARED, "l"(from), "n"(bytes));                   \
  }

SL_DEVICE void sl_commit() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int groups> SL_DEVICE void sl_wait() {
  SL_ACCESS("cp.async.wait_group %0;", , "n"(groups));
}

// `times` dependent instructions of one unit.
#define SL_COMPUTE(name, operation)                                                                \
  template <int times> SL_DEVICE unsigned name(unsigned a, unsigned b, unsigned c) {               \
    _Pragma("unroll") for (int i = 0; i < times; i++)                                              \
        asm volatile(operation " %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));                     \
    return a;                                                                                      \
  }
SL_COMPUTE(sl_int, "shf.l.wrap.b32")
SL_COMPUTE(sl_imad, "mad.lo.u32")
SL_COMPUTE(sl_fp16, "fma.rn.f16x2")
SL_COMPUTE(sl_fp32, "fma.rn.f32")
SL_COMPUTE(sl_bf16, "fma.rn.bf16x2")

// The shape m16n8k16, which Turing does in two halves.
template <int times> SL_DEVICE unsigned sl_mma(unsigned a, unsigned b, unsigned c) {
  unsigned other = c;
#pragma unroll
  for (int i = 0; i < times; i++) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2, %2, %2}, "
                 "{%3, %3}, {%0, %1};" : "+r"(a), "+r"(other) : "r"(b), "r"(c));
#else
    for (int half = 0; half < 2; half++)
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2}, {%3}, "
                   "{%0, %1};" : "+r"(a), "+r"(other) : "r"(b), "r"(c));
#endif
  }
  return a;
}

// ptxas drops a result that nothing reads, so independent instructions form up to eight chains.
template <int times, unsigned (*one)(unsigned, unsigned, unsigned)>
SL_DEVICE unsigned sl_independent(unsigned a, unsigned b, unsigned c) {
  unsigned chains[8] = {}, all = 0;
#pragma unroll
  for (int i = 0; i < times; i++)
    chains[i % 8] = one(i < 8 ? a + i : chains[i % 8], b, c);
#pragma unroll
  for (int i = 0; i < 8; i++)
    all ^= chains[i];
  return all;
}

template <int times> SL_DEVICE unsigned sl_fp64(unsigned a, unsigned b, unsigned c) {
  double x = __hiloint2double(a, c), y = __hiloint2double(b, c);
#pragma unroll
  for (int i = 0; i < times; i++)
    asm volatile("add.f64 %0, %0, %1;" : "+d"(x) : "d"(y));
  return __double2hiint(x);
}

template <int times> SL_DEVICE unsigned sl_sfu(unsigned a, unsigned b, unsigned c) {
  a |= b | c;
#pragma unroll
  for (int i = 0; i < times; i++)
    asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+r"(a));
  return a;
}

template <int times> SL_DEVICE unsigned sl_shfl(unsigned a, unsigned b, unsigned c) {
#pragma unroll
  for (int i = 0; i < times; i++)
    a = __shfl_xor_sync(__activemask(), a, b | c);
  return a;
}

// PMTRIG is an instruction without effect that ptxas neither drops nor moves.
template <int cycles> SL_DEVICE void sl_short_gap() {
#pragma unroll
  for (int i = 0; i < (2 * cycles + 5) / 7; i++)
    asm volatile("pmevent 0;" ::: "memory");
}

SL_DEVICE void sl_long_gap(unsigned cycles) {
  unsigned start = (unsigned)clock();
  while ((unsigned)clock() - start < cycles) {
  }
}

// Keeps results that nothing uses, and so the loads behind them.
SL_DEVICE void sl_keep(unsigned unused, unsigned zero) {
  if (unused & zero)
    __trap();
}

// The host.

void sl_check(cudaError_t status, const char *what) {
  if (status == cudaSuccess)
    return;
  fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
  exit(1);
}

// Zeroed memory that starts as far into a 2 MiB page as `address` does.
char *sl_allocate(size_t address, size_t bytes, bool managed) {
  const size_t page = 2 << 20;
  char *p = nullptr;
  sl_check(managed ? cudaMallocManaged(&p, bytes + page) : cudaMalloc(&p, bytes + page),
           "allocating");
  p += (address - (size_t)p) % page;
  sl_check(cudaMemset(p, 0, bytes), "clearing");
  return p;
}

void sl_read_mostly(char *p, size_t bytes) {
#if CUDART_VERSION >= 13000
  cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
#else
  int device = 0;
#endif
  sl_check(cudaMemAdvise(p, bytes, cudaMemAdviseSetReadMostly, device), "advising");
}

// The host writes the range with what it already holds.
void sl_copy(char *p, size_t bytes) {
  static char part[16 << 20];
  for (size_t done = 0; done < bytes; done += sizeof part) {
    size_t size = bytes - done < sizeof part ? bytes - done : sizeof part;
    sl_check(cudaMemcpy(part, p + done, size, cudaMemcpyDefault), "copying");
    sl_check(cudaMemcpy(p + done, part, size, cudaMemcpyDefault), "copying");
  }
}

template <typename Kernel, typename... Arguments>
void sl_launch(Kernel kernel, dim3 grid, dim3 block, int shared_bytes, Arguments... arguments) {
  sl_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
           "asking for shared memory");
  kernel<<<grid, block, shared_bytes>>>(arguments...);
  sl_check(cudaGetLastError(), "launching");
  sl_check(cudaDeviceSynchronize(), "running");
}

__global__ void sl_sweep(char *p, unsigned zero) {
  sl_keep(sl_load_bypass<4>(p + 32 * (256ULL * blockIdx.x + threadIdx.x)), zero);
}

void sl_flush() {
  int l2_bytes = 0;
  sl_check(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, 0), "asking for L2's size");
  static char *other = sl_allocate(0, 4ULL * l2_bytes, false);
  sl_launch(sl_sweep, dim3(4ULL * l2_bytes / (32 * 256)), dim3(256), 0, other, 0U);
}

