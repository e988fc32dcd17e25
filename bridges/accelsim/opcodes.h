// What a SASS opcode means to the issue model and the memory path, from Kepler to Blackwell.
//
// The mnemonics are those of NVIDIA's "CUDA Binary Utilities". Their timing classes are a guess
// at the unit that runs them. One table serves every SM version.
#pragma once

#include "models/workload/thread_block.h"

enum sl_opcode_trait {
  SL_OPCODE_UNKNOWN = 1 << 0,
  SL_OPCODE_UNMODELLED = 1 << 1,   // its memory traffic, or its wait, is left out
  SL_OPCODE_GENERIC = 1 << 2,      // its address selects shared, local or global memory
  SL_OPCODE_RESULT_FIRST = 1 << 3, // the tracer lists its result as the first source
  SL_OPCODE_OWN_FIELDS = 1 << 4,   // after the sources, its line is laid out as no other is
  SL_OPCODE_EXIT = 1 << 5,
  SL_OPCODE_BULK = 1 << 6, // those fields list the addresses of a copy
};

typedef struct sl_opcode {
  uint8_t kind;     // sl_inst_kind
  uint8_t traits;   // sl_opcode_trait
  uint8_t argument; // the bytes of each lane for any memory, or else as in sl_inst
  uint8_t lanes;    // how many of a shared access's addresses are used
  uint16_t flags;   // sl_inst_flag
} sl_opcode;

// `text` is a mnemonic with its modifiers, such as LDG.E.64.
sl_opcode sl_opcode_decode(const char *text, size_t length);
