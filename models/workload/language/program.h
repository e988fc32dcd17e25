// A compiled kernel file: what the warp interpreter runs and the CUDA writer prints.
//
// Parameters are folded in, and `unroll` and the host's loops are expanded. What is left of a
// launch is a list of steps with nested conditions and loops. A step says both what each lane
// computes and what the issue model is charged for it.
#pragma once

#include "models/workload/language/kernel.h"
#include "tlm/util/arena.h"

enum sl_kernel_limit {
  SL_KERNEL_MAX_BYTES = 1 << 20,
  SL_KERNEL_MAX_LINES = 65535,
  SL_KERNEL_MAX_DEPTH = 32,  // of blocks, and of brackets in an expression
  SL_KERNEL_MAX_NAMES = 512, // in scope at once; also of parameters and of buffers
  SL_KERNEL_MAX_VARY_VALUES = 4096,
  SL_KERNEL_MAX_COMMANDS = 4096,
  SL_KERNEL_MAX_STEPS = 1 << 17, // of all launches, once unrolled
  SL_KERNEL_MAX_WORDS = 1 << 21, // of text, counted each time that unrolling reads them
  SL_KERNEL_MAX_REPEATS = 4096,  // of `compute ... times`
  SL_KERNEL_MAX_GAP_CYCLES = 1 << 24,
  SL_KERNEL_MAX_SHARED_BYTES = 227 << 10,
  SL_KERNEL_MAX_LOCAL_BYTES = 512 << 10,
  SL_KERNEL_MAX_CONSTANT_BYTES = 64 << 10,
  SL_KERNEL_MAX_LAUNCH_BITS = 36, // a launch has at most 2^36 warp instructions
  SL_KERNEL_MAX_BUFFER_BITS = 40,
  SL_KERNEL_ADDRESS_BITS = 48,
};

#define SL_KERNEL_HEAP UINT64_C(0x7f0000000000) // the first buffer
enum {
  SL_KERNEL_PAGE_BYTES = 2 << 20,
  SL_KERNEL_STACK_TOP = 0xFFFCC0, // local arrays lie below it, as in traces of sm_86
};

typedef enum sl_step_kind {
  // Arithmetic on operands a, b and c.
  SL_STEP_MULTIPLY_ADD,
  SL_STEP_DIVIDE,
  SL_STEP_REMAINDER,
  SL_STEP_SHIFT_LEFT,
  SL_STEP_SHIFT_RIGHT,
  SL_STEP_AND,
  SL_STEP_OR,
  SL_STEP_XOR,
  SL_STEP_MIN,
  SL_STEP_MAX,
  SL_STEP_LESS,
  SL_STEP_LESS_EQUAL,
  SL_STEP_EQUAL,
  SL_STEP_NOT_EQUAL,
  SL_STEP_BOTH,
  SL_STEP_EITHER,
  SL_STEP_SELECT,  // a ? b : c
  SL_STEP_RANDOM,  // with seed a, the b-th number below c
  SL_STEP_SHUFFLE, // with seed a, the b-th of a permutation of the numbers below c
  SL_STEP_ADDRESS, // a * b bytes into `array`

  SL_STEP_ID,      // `variant` is an sl_kernel_id
  SL_STEP_SETUP,   // loads the stack pointer or a descriptor: it only takes time
  SL_STEP_COMPUTE, // `variant` is an sl_kernel_unit; it waits for all operands
  SL_STEP_GAP,     // of a cycles
  SL_STEP_BARRIER,
  SL_STEP_FENCE,
  SL_STEP_GROUP, // closes a group of asynchronous copies, or waits for groups, as `inst` says

  // Operand a is an SL_STEP_ADDRESS, to which its constant adds bytes; b is the value written; the
  // access also waits for c and d. `variant` is the bytes of each lane. A prefetch, a discard
  // and an asynchronous copy are loads without a result; b is the copy's address in `target`.
  SL_STEP_LOAD,
  SL_STEP_STORE,
  SL_STEP_ATOMIC,
  SL_STEP_REDUCE,
  SL_STEP_CURSOR, // points at the a-th node along the ring `array`
  SL_STEP_CHASE,  // loads through the cursor a, which is also the result

  SL_STEP_IF, // a is not 0
  SL_STEP_ELSE,
  SL_STEP_END_IF,
  SL_STEP_LOOP,     // while counter a is below b
  SL_STEP_END_LOOP, // adds c to a
  SL_STEP_EXIT,     // the lanes in which a is not 0
} sl_step_kind;

typedef enum sl_kernel_id {
  SL_ID_THREAD = 0, // x, y and z follow each other
  SL_ID_BLOCK = 3,
  SL_IDS = 6,
} sl_kernel_id;

typedef enum sl_kernel_unit {
  SL_UNIT_INT,
  SL_UNIT_IMAD,
  SL_UNIT_FP16,
  SL_UNIT_FP32,
  SL_UNIT_FP64,
  SL_UNIT_SFU,
  SL_UNIT_SHUFFLE,
  SL_UNIT_BF16,
  SL_UNIT_MMA,
} sl_kernel_unit;

// A slot holds one number for each lane. Slot 0 is none: the operand is then its constant.
typedef struct sl_operand {
  uint32_t slot;
  int64_t constant;
} sl_operand;

typedef struct sl_kernel_array sl_kernel_array;

typedef struct sl_step {
  sl_step_kind kind;
  uint32_t variant;
  uint32_t line;
  uint32_t result; // a slot, or 0
  sl_operand operands[SL_INST_SOURCES];
  const sl_kernel_array *array, *target;
  sl_operand guard; // if `is_guarded`: an access is made by the lanes in which this is not 0
  bool is_guarded;
  bool clears_result;  // in the other lanes
  bool is_independent; // the repeats do not wait for each other
  sl_inst inst;
  uint32_t repeats; // of `inst`, each waiting for the last; may be 0
  uint32_t pc;
  uint32_t partner;    // the ELSE or END that follows an IF, ELSE or LOOP; an END_LOOP's LOOP
  uint64_t trips;      // of a LOOP, if they are known; else 0
  uint64_t trip_words; // of a LOOP: the least that one trip adds to a thread block
} sl_step;

typedef struct sl_kernel_code {
  const sl_step *steps;
  uint32_t count;
  uint32_t slots; // one more than the highest
} sl_kernel_code;

typedef enum sl_kernel_space {
  SL_KERNEL_GLOBAL,
  SL_KERNEL_SHARED,
  SL_KERNEL_LOCAL,
  SL_KERNEL_CONSTANT,
} sl_kernel_space;

enum { SL_CONTENTS_INDEX_SLOT = 1 };

struct sl_kernel_array {
  const char *name;
  sl_kernel_space space;
  uint64_t address; // virtual; or an offset into shared memory, the stack or constant memory
  uint64_t bytes;
  uint64_t element_bytes; // of a ring, from one node to the next
  bool managed, read_mostly;
  bool is_ring, shuffled;
  int64_t seed;
  // With `holds`: arithmetic from SL_CONTENTS_INDEX_SLOT to `element`.
  bool has_contents;
  sl_kernel_code contents;
  sl_operand element;
  const int64_t *values; // with `from`, in place of those two
};

typedef struct sl_kernel_command {
  sl_command command;
  uint32_t line;
  const sl_kernel_array *buffer; // that holds the command's range
  sl_kernel_code code;           // of a launch
  uint32_t local_bytes;
} sl_kernel_command;

typedef struct sl_kernel_program {
  sl_arena arena;
  const char *file;
  const char *summary;
  sl_kernel_parameter *parameters;
  sl_kernel_array *buffers;
  sl_kernel_command *commands;
  size_t parameter_count, buffer_count, command_count;
  uint32_t max_slots; // of any code
} sl_kernel_program;

// Fills in a zeroed program. Its arena is the caller's to free, also after a failure.
bool sl_kernel_compile(sl_kernel_program *program, sl_text *text, const sl_define *defines,
                       size_t count, sl_error *error);

const sl_kernel_program *sl_kernel_program_of(const sl_workload *workload);

static inline uint64_t sl_kernel_elements(const sl_kernel_array *array) {
  return array->bytes / array->element_bytes;
}

static inline bool sl_step_is_access(const sl_step *step) {
  return (step->kind >= SL_STEP_LOAD && step->kind <= SL_STEP_REDUCE) ||
         step->kind == SL_STEP_CHASE;
}
