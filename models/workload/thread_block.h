// The instructions of one thread block, packed for the issue model.
//
// A warp is a run of 64-bit words. Each instruction starts with an sl_inst. A gap adds one word,
// its cycles. An access to global or local memory adds an sl_access and its addresses.
#pragma once

#include "tlm/util/bits.h"
#include "tlm/util/error.h"

#include <stddef.h>
#include <string.h>

enum {
  SL_WARP_LANES = 32,
  SL_MAX_BLOCK_WARPS = 32,
  SL_NO_REGISTER = 255, // RZ: always ready
  SL_INST_SOURCES = 4,
  SL_BARRIERS = 16,
  SL_TENSOR_UNIT = 256,
  SL_MMA_UNITS = 16 * 8 * 16 / SL_TENSOR_UNIT, // of the shape m16n8k16
  SL_MAX_BLOCK_WORDS = 1 << 27,                // 1 GiB
};

typedef enum sl_inst_kind {
  // These only take time.
  SL_INST_ALU, // needs no one pipe: moves, uniform operations, index arithmetic, unknown opcodes
  SL_INST_INTEGER,  // additions, shifts and logic
  SL_INST_FLOAT,    // FP32
  SL_INST_MULTIPLY, // IMAD and its kin
  SL_INST_HALF,     // FP16
  SL_INST_SLOW,     // MUFU, POPC and conversions
  SL_INST_SPECIAL,  // S2R, shuffles, constant loads without an address, and texture operations
  SL_INST_COMPARE,  // sets a predicate, which the next branch or exit waits for
  SL_INST_DOUBLE,   // FP64, on a unit that the whole SM shares
  SL_INST_BRANCH,   // BRA, EXIT, CALL, RET; `argument` is 1 if any lane takes it
  SL_INST_GAP,      // the warp's next instruction issues so many cycles after this one would have
  SL_INST_TENSOR,   // `argument` + 1 times SL_TENSOR_UNIT multiply-adds of FP16, or as much work
  SL_INST_SHARED,   // shared memory; `argument` is the number of passes over the banks
  // These order a warp with its block or its memory.
  SL_INST_BARRIER,      // `argument` is its number
  SL_INST_FENCE,        // `argument` is an sl_fence_scope
  SL_INST_ASYNC_COMMIT, // closes a group of asynchronous copies
  SL_INST_ASYNC_WAIT,   // waits until at most `argument` groups are left
  // These have addresses. `argument` is the bytes of each lane: 1, 2, 4, 8, 16 or 32.
  // One with no active lane is an SL_INST_ALU.
  SL_INST_LOAD,
  SL_INST_STORE,
  SL_INST_ATOMIC,
  SL_INST_REDUCTION,
  SL_INST_PREFETCH, // into L1, or with SL_INST_BYPASS_L1 into L2
  SL_INST_DISCARD,  // L2 drops the lines, and their contents become undefined
  SL_INST_CONSTANT, // a load from offsets into constant memory
  SL_INST_KINDS,
} sl_inst_kind;

typedef enum sl_fence_scope {
  SL_FENCE_BLOCK,
  SL_FENCE_GPU,
  SL_FENCE_SYSTEM,
  SL_FENCE_L1, // only empties L1 (CCTL.IVALL)
} sl_fence_scope;

enum sl_inst_flag {
  SL_INST_WIDE_MASK = 3, // the result fills 1 << (flags & 3) registers
  // Of the kinds with addresses.
  SL_INST_LOCAL = 1 << 2,     // the addresses are offsets: into each thread's stack, or constants
  SL_INST_BYPASS_L1 = 1 << 3, // a load that L1 does not look up
  SL_INST_ASYNC = 1 << 4,     // a load into shared memory (LDGSTS), which has no result register
  SL_INST_LISTED = 1 << 5,    // one address for each active lane, not a base and a stride
  SL_INST_NO_ALLOCATE = 1 << 6,
  SL_INST_EVICT_FIRST = 2 << 6,
  SL_INST_EVICT_LAST = 3 << 6,
  SL_INST_PRIORITY_MASK = 3 << 6,
  SL_INST_FETCH_64 = 1 << 8, // bytes that a miss brings into L2
  SL_INST_FETCH_128 = 2 << 8,
  SL_INST_FETCH_256 = 3 << 8,
  SL_INST_FETCH_MASK = 3 << 8,
  SL_INST_BULK = 1 << 10, // a part of a TMA or bulk copy, with a lane for each 16 bytes
  SL_INST_HINT_MASK = SL_INST_PRIORITY_MASK | SL_INST_FETCH_MASK | SL_INST_BULK,
  // Of shared memory: its sl_shared_op, and the logarithm of the words of each lane.
  SL_INST_SHARED_OP_SHIFT = 6,
  SL_INST_SHARED_WORDS_SHIFT = 8,
  // Of a barrier: that the warp goes on, and how many warps take part; 0 is all.
  SL_INST_ARRIVES = 1 << 2,
  SL_INST_BARRIER_WARPS_SHIFT = 5,
  // Of a fence: that it does not empty L1, as MEMBAR without CCTL.
  SL_INST_KEEPS_L1 = 1 << 2,
  SL_INST_ALL_FLAGS = (1 << 11) - 1,
};

typedef enum sl_shared_op {
  SL_SHARED_LOAD,
  SL_SHARED_STORE,
  SL_SHARED_ATOMIC,
  SL_SHARED_OPS,
} sl_shared_op;

typedef struct sl_inst {
  uint16_t kind : 5;   // sl_inst_kind
  uint16_t flags : 11; // sl_inst_flag
  uint8_t argument;
  uint8_t result; // or SL_NO_REGISTER
  uint8_t sources[SL_INST_SOURCES];
} sl_inst;

// Followed by two words, the first active lane's address and the signed step to each next active
// lane; or, with SL_INST_LISTED, by one address for each active lane.
typedef struct sl_access {
  uint32_t pc;
  uint32_t lanes; // never 0
} sl_access;

typedef struct sl_warp_span {
  uint32_t begin, end; // in words; equal for a warp with no instructions
} sl_warp_span;

// A zeroed block is empty. Its buffer is kept from one use to the next.
typedef struct sl_thread_block {
  uint64_t *words;
  size_t used, capacity;
  sl_warp_span warps[SL_MAX_BLOCK_WARPS];
  uint32_t position[3];  // in the grid
  uint64_t instructions; // of all warps
  uint64_t unknown;      // of those, with an opcode that is in no table
  uint64_t unmodelled;   // of those, timed, but with their traffic or their wait left out
  uint64_t lanes;        // active in those, summed; the reader of the workload counts them
} sl_thread_block;

static inline sl_inst sl_inst_at(const uint64_t *word) {
  sl_inst inst;
  memcpy(&inst, word, sizeof inst);
  return inst;
}

// These two narrow a value to its field.
static inline void sl_inst_set_kind(sl_inst *inst, unsigned kind) {
  inst->kind = kind & 31;
}

static inline void sl_inst_add_flags(sl_inst *inst, unsigned flags) {
  inst->flags = (inst->flags | flags) & SL_INST_ALL_FLAGS;
}

static inline bool sl_inst_is_atomic(sl_inst inst) {
  return inst.kind == SL_INST_ATOMIC || inst.kind == SL_INST_REDUCTION;
}

// The flags that say what an access does in shared memory.
static inline unsigned sl_shared_flags(sl_shared_op op, unsigned width) {
  return op << SL_INST_SHARED_OP_SHIFT | sl_index_bits(width / 4) << SL_INST_SHARED_WORDS_SHIFT;
}

static inline sl_shared_op sl_shared_op_of(sl_inst inst) {
  return (sl_shared_op)(inst.flags >> SL_INST_SHARED_OP_SHIFT & 3);
}

static inline unsigned sl_shared_words_of(sl_inst inst) {
  return 1U << (inst.flags >> SL_INST_SHARED_WORDS_SHIFT & 3);
}

static inline sl_access sl_access_at(const uint64_t *word) {
  sl_access access;
  memcpy(&access, word + 1, sizeof access);
  return access;
}

// The words of the instruction that starts at `word`.
static inline size_t sl_inst_words(const uint64_t *word) {
  sl_inst inst = sl_inst_at(word);
  if (inst.kind < SL_INST_LOAD)
    return inst.kind == SL_INST_GAP ? 2 : 1;
  return inst.flags & SL_INST_LISTED ? 2 + sl_popcount(sl_access_at(word).lanes) : 4;
}

void sl_thread_block_clear(sl_thread_block *block);
void sl_thread_block_free(sl_thread_block *block);

// Makes room for `words` more. Past SL_MAX_BLOCK_WORDS it fails with SL_BAD_INPUT and a bare
// cause, to which the caller adds the file and line.
bool sl_thread_block_grow(sl_thread_block *block, size_t words, sl_error *error);

// Gives a block that has no buffer yet one for about `words`, which saves growing it step by step.
void sl_thread_block_expect(sl_thread_block *block, size_t words);

// Call before adding each instruction.
static inline bool sl_thread_block_reserve(sl_thread_block *block, sl_error *error) {
  enum { LONGEST = 2 + SL_WARP_LANES };
  return block->used + LONGEST <= block->capacity || sl_thread_block_grow(block, LONGEST, error);
}

// Adds an instruction of one word.
static inline void sl_thread_block_add(sl_thread_block *block, sl_inst inst) {
  memcpy(&block->words[block->used++], &inst, sizeof inst);
  block->instructions++;
}

void sl_thread_block_add_gap(sl_thread_block *block, sl_inst inst, uint32_t cycles);
void sl_thread_block_add_strided(sl_thread_block *block, sl_inst inst, sl_access access,
                                 uint64_t base, int64_t stride);

// Takes one address for each active lane, and packs them as a stride if they have one.
void sl_thread_block_add_listed(sl_thread_block *block, sl_inst inst, sl_access access,
                                const uint64_t *addresses);

// The passes that `count` lanes of `width` bytes need over 32 banks of 4 bytes. Lanes that read
// or write one word share a pass, unless the operation is atomic.
uint8_t sl_shared_passes(const uint64_t *addresses, unsigned count, unsigned width,
                         sl_shared_op op);
