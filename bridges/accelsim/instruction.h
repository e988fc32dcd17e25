// The fields of an instruction line, and the packed words that they become.
//
//   [ids] [source line] pc mask | ndst dst... opcode nsrc src... width | [mode addresses] [imm] ...
//               place           |              operation               |           tail
//
// The operation is the same whenever a warp comes to that pc, so it is parsed apart from the rest.
#pragma once

#include "bridges/accelsim/kernel_header.h"
#include "bridges/accelsim/opcodes.h"

enum { SL_MNEMONIC_BYTES = 24 };

typedef struct sl_trace_instruction {
  sl_access access; // the pc and the mask, which may be 0
  sl_inst inst;     // before the mask and the tail are looked at
  sl_opcode opcode;
  char mnemonic[SL_MNEMONIC_BYTES]; // for messages
  bool has_addresses;
  uint32_t width; // as the line gives it
  uint8_t active; // lanes in the mask
  // The last strided access to shared memory, whose passes are slow to count.
  uint8_t passes;
  uint64_t passes_pattern;
} sl_trace_instruction;

// The last list of deltas, which the next access often repeats from another base.
typedef struct sl_delta_memo {
  unsigned active; // 0 while nothing is remembered
  size_t length;   // with the character after the last delta
  char text[320];
  uint64_t offsets[SL_WARP_LANES]; // of each lane from the first
} sl_delta_memo;

// How the words of a line depend on its first address, from which the others may follow.
typedef struct sl_trace_tail {
  const char *base_end; // of its digits; NULL if the line has no address that matters
  size_t base_digits;
  uint64_t base;
  // If only other bits of its lower half change, an access moves with it and all else stays.
  uint32_t steady_bits;
  bool is_null; // a global access whose every lane has address 0
} sl_trace_tail;

enum { SL_TRACE_MAX_COLUMNS = 13 };

// Each part is read from `*at` in the current line, and `*at` moves past it.
bool sl_instruction_read_ids(uint64_t *ids, unsigned columns, const sl_trace_lines *lines,
                             const char **at, sl_error *error);
bool sl_instruction_read_place(sl_access *place, const sl_trace_dialect *dialect,
                               const sl_trace_lines *lines, const char **at, sl_error *error);
bool sl_instruction_read_operation(sl_trace_instruction *instruction, const sl_trace_lines *lines,
                                   const char **at, sl_error *error);

// Also adds the instruction to `block`, which has room. Fields that modified or newer tracers put
// after the immediate are left unread.
bool sl_instruction_read_tail(sl_trace_instruction *instruction, sl_trace_tail *tail,
                              const sl_trace_dialect *dialect, sl_delta_memo *memo,
                              const sl_trace_lines *lines, const char **at, sl_thread_block *block,
                              sl_error *error);

// If nothing else decides it, gives the instruction's one word without and with active lanes.
bool sl_instruction_words_for_any_mask(const sl_trace_instruction *instruction, uint64_t words[2]);
