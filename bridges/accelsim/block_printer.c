#include "bridges/accelsim/block_printer.h"

#include <inttypes.h>

// Where the header puts the windows. Only an atomic on local memory is written through one.
#define SHARED_BASE UINT64_C(0x7FFE00000000)
#define LOCAL_BASE UINT64_C(0x7FFE01000000)

enum { INSTRUCTION_BYTES = 16, LONGEST_LINE = 1024, SHARED_ROW_BYTES = 128 };

// Each of these writes at `at`, and returns the end of what it wrote.

static char *put_text(char *at, const char *text) {
  while (*text)
    *at++ = *text++;
  return at;
}

static inline char *put_number(char *at, uint64_t value, unsigned base, unsigned min_digits) {
  char digits[20];
  unsigned count = 0;
  for (; value || count < min_digits; value /= base)
    digits[count++] = "0123456789abcdef"[value % base];
  while (count)
    *at++ = digits[--count];
  return at;
}

static char *put_field(char *at, int64_t value) {
  at = put_text(at, value < 0 ? " -" : " ");
  return put_number(at, value < 0 ? -(uint64_t)value : (uint64_t)value, 10, 1);
}

static char *put_register(char *at, uint8_t number) {
  return put_number(put_text(at, " R"), number, 10, 1);
}

static bool is_bulk(sl_inst inst) {
  return inst.kind >= SL_INST_LOAD && inst.flags & SL_INST_BULK;
}

static const char *mnemonic(sl_inst inst) {
  static const char *const plain[SL_INST_KINDS] = {
      [SL_INST_ALU] = "MOV",
      [SL_INST_INTEGER] = "IADD3",
      [SL_INST_FLOAT] = "FFMA",
      [SL_INST_TENSOR] = "HMMA.16816.F32",
      [SL_INST_DISCARD] = "CCTL.E.RML2",
      [SL_INST_CONSTANT] = "LDC",
      [SL_INST_MULTIPLY] = "IMAD",
      [SL_INST_HALF] = "HADD2",
      [SL_INST_SLOW] = "MUFU",
      [SL_INST_SPECIAL] = "S2R",
      [SL_INST_COMPARE] = "ISETP",
      [SL_INST_DOUBLE] = "DADD",
      [SL_INST_BRANCH] = "BRA",
      [SL_INST_GAP] = "NOP.GAP",
      [SL_INST_ASYNC_COMMIT] = "LDGDEPBAR",
      [SL_INST_ASYNC_WAIT] = "DEPBAR.LE",
      [SL_INST_REDUCTION] = "RED.E.ADD",
  };
  static const char *const bulk[] = {"UBLKCP.S.G", "UBLKCP.G.S", "", "UBLKRED.G.S", "UBLKPF"};
  static const char *const shared[] = {"LDS", "STS", "ATOMS.ADD"};
  static const char *const fences[] = {"MEMBAR.SC.CTA", "MEMBAR.SC.GPU", "MEMBAR.SC.SYS",
                                       "CCTL.IVALL"};
  static const char *const prefetches[2][2] = {{"CCTL.E.PF1", "CCTL.E.PF2"},
                                               {"CCTLL.PF1", "CCTLL.PF2"}};
  bool local = inst.flags & SL_INST_LOCAL;
  if (is_bulk(inst))
    return bulk[inst.kind - SL_INST_LOAD];
  switch (inst.kind) {
  case SL_INST_SHARED:
    return shared[sl_shared_op_of(inst)];
  case SL_INST_BARRIER:
    return inst.flags & SL_INST_ARRIVES ? "BAR.ARV" : "BAR.SYNC";
  case SL_INST_FENCE:
    return fences[inst.argument];
  case SL_INST_PREFETCH:
    return prefetches[local][(inst.flags & SL_INST_BYPASS_L1) != 0];
  case SL_INST_LOAD:
    if (inst.flags & SL_INST_ASYNC)
      return "LDGSTS.E";
    return local ? "LDL" : "LDG.E";
  case SL_INST_STORE:
    return local ? "STL" : "STG.E";
  case SL_INST_ATOMIC:
    return local ? "ATOM.E.ADD" : "ATOMG.E.ADD";
  default:
    return plain[inst.kind];
  }
}

// The bytes of each lane of an access, or else of the result.
static unsigned operand_bytes(sl_inst inst) {
  if (inst.kind == SL_INST_SHARED)
    return 4 * sl_shared_words_of(inst);
  return inst.kind >= SL_INST_LOAD ? inst.argument : 4u << (inst.flags & SL_INST_WIDE_MASK);
}

static char *put_opcode(char *at, sl_inst inst) {
  unsigned bytes = operand_bytes(inst), implied = inst.kind == SL_INST_DOUBLE ? 8 : 4;
  at = put_text(at, mnemonic(inst));
  if (inst.kind == SL_INST_TENSOR && inst.argument + 1 != SL_MMA_UNITS)
    return put_number(put_text(at, ".UNITS"), inst.argument + 1U, 10, 1);
  if (inst.kind == SL_INST_FENCE &&
      (inst.argument == SL_FENCE_GPU || inst.argument == SL_FENCE_SYSTEM))
    return put_text(at, inst.flags & SL_INST_KEEPS_L1 ? "" : ".IVALL");
  if (bytes != implied && inst.kind != SL_INST_GAP && !is_bulk(inst))
    at = put_number(put_text(at, bytes < 4 ? ".U" : "."), UINT64_C(8) * bytes, 10, 1);
  if (inst.kind == SL_INST_LOAD && inst.flags & SL_INST_BYPASS_L1)
    at = put_text(at, inst.flags & SL_INST_ASYNC ? ".BYPASS" : ".STRONG.GPU");
  if (inst.kind == SL_INST_SHARED && bytes > 4 && !(inst.flags & SL_INST_WIDE_MASK) &&
      inst.result != SL_NO_REGISTER)
    at = put_text(at, ".R1");
  if (inst.kind == SL_INST_LOAD || inst.kind == SL_INST_STORE) {
    static const char *const priorities[] = {"", ".NA", ".EF", ".EL"};
    static const char *const fetches[] = {"", ".LTC64B", ".LTC128B", ".LTC256B"};
    at = put_text(at, priorities[(inst.flags & SL_INST_PRIORITY_MASK) / SL_INST_NO_ALLOCATE]);
    at = put_text(at, fetches[(inst.flags & SL_INST_FETCH_MASK) / SL_INST_FETCH_64]);
  }
  return at;
}

static char *put_operation(char *at, sl_inst inst, bool exits) {
  // An atomic with no destination would be read as having its first source for one.
  if (inst.result != SL_NO_REGISTER || inst.kind == SL_INST_ATOMIC)
    at = put_text(put_register(put_text(at, " 1"), inst.result), " ");
  else
    at = put_text(at, " 0 ");
  at = exits ? put_text(at, "EXIT") : put_opcode(at, inst);
  unsigned sources = SL_INST_SOURCES;
  while (sources > 0 && inst.sources[sources - 1] == SL_NO_REGISTER)
    sources--;
  at = put_field(at, sources);
  for (unsigned i = 0; i < sources; i++)
    at = put_register(at, inst.sources[i]);
  return at;
}

// Accel-Sim takes a stride only if it has 32 bits and the lanes are one unbroken run.
static char *put_addresses(char *at, const uint64_t *word) {
  sl_inst inst = sl_inst_at(word);
  uint64_t lanes = sl_access_at(word).lanes;
  const uint64_t *payload = word + 2;
  unsigned count = sl_popcount(lanes);
  bool listed = inst.flags & SL_INST_LISTED;
  bool strided = !listed && count > 1 && lanes >> sl_lowest_bit(lanes) == sl_low_bits(count) &&
                 (int64_t)payload[1] >= INT32_MIN && (int64_t)payload[1] <= INT32_MAX;
  uint64_t window = inst.kind == SL_INST_ATOMIC && inst.flags & SL_INST_LOCAL ? LOCAL_BASE : 0;
  at = put_field(at, inst.argument);
  if (is_bulk(inst)) {
    at = put_text(put_field(put_text(at, " 0x0 0"), (int64_t)count * inst.argument), " 0 4 0x");
    at = put_field(put_number(at, payload[0], 16, 1), count);
    strided = false;
  } else {
    at = put_number(put_text(at, strided ? " 1 0x" : " 2 0x"), window + payload[0], 16, 1);
  }
  for (unsigned lane = 1; lane < (strided ? 2 : count); lane++)
    at = put_field(at, (int64_t)(listed ? payload[lane] - payload[lane - 1] : payload[1]));
  return at;
}

static char *put_tail(char *at, const uint64_t *word) {
  sl_inst inst = sl_inst_at(word);
  if (inst.kind >= SL_INST_LOAD) {
    at = put_addresses(at, word);
  } else if (inst.kind == SL_INST_SHARED) { // one lane for each pass, all in one bank
    at = put_text(put_field(at, operand_bytes(inst)), " 1 0x0");
    at = put_field(at, inst.argument > 1 ? SHARED_ROW_BYTES : 0);
  } else {
    at = put_field(at, 0);
  }
  if (inst.kind == SL_INST_GAP)
    return put_field(at, (int64_t)word[1]);
  if (inst.kind == SL_INST_BARRIER) {
    int64_t threads = (int64_t)(inst.flags >> SL_INST_BARRIER_WARPS_SHIFT) * SL_WARP_LANES;
    at = put_field(at, inst.argument);
    return threads ? put_field(at, threads) : at;
  }
  return put_field(at, inst.kind == SL_INST_ASYNC_WAIT ? inst.argument : 0);
}

typedef struct warp_printer {
  FILE *file;
  uint32_t lanes; // that have a thread
  uint32_t pc;    // of the next instruction, unless it has its own
} warp_printer;

static void print_instruction(warp_printer *warp, const uint64_t *word, bool exits) {
  sl_inst inst = sl_inst_at(word);
  sl_access place = {warp->pc, warp->lanes};
  if (inst.kind >= SL_INST_LOAD)
    place = sl_access_at(word);
  else if (inst.kind == SL_INST_BRANCH && !inst.argument)
    place.lanes = 0;
  else if (inst.kind == SL_INST_SHARED &&
           (inst.argument > 1 || sl_shared_op_of(inst) == SL_SHARED_ATOMIC))
    place.lanes = (uint32_t)sl_low_bits(inst.argument);
  warp->pc = place.pc + INSTRUCTION_BYTES;

  char line[LONGEST_LINE];
  char *at = put_number(put_text(put_number(line, place.pc, 16, 4), " "), place.lanes, 16, 8);
  at = put_text(put_tail(put_operation(at, inst, exits), word), " \n");
  fwrite(line, 1, (size_t)(at - line), warp->file);
}

static void print_warp(warp_printer *warp, const uint64_t *words, sl_warp_span span) {
  size_t count = 0, last = 0;
  for (size_t at = span.begin; at < span.end; at += sl_inst_words(words + at), count++)
    last = at;
  sl_inst final = count ? sl_inst_at(words + last) : (sl_inst){0};
  bool has_exit = final.kind == SL_INST_BRANCH && final.argument;
  fprintf(warp->file, "insts = %zu\n", count + !has_exit);
  for (size_t at = span.begin; at < span.end; at += sl_inst_words(words + at))
    print_instruction(warp, words + at, has_exit && at == last);
  if (!has_exit)
    fprintf(warp->file, "%04x %08x 0 EXIT 0 0 0 \n", warp->pc, warp->lanes);
}

void sl_print_thread_block(FILE *file, const sl_launch *launch, const sl_thread_block *block) {
  fprintf(file, "\n#BEGIN_TB\n\nthread block = %u,%u,%u\n", block->position[0], block->position[1],
          block->position[2]);
  uint32_t threads = sl_launch_threads(launch);
  for (unsigned index = 0; index * SL_WARP_LANES < threads; index++) {
    warp_printer warp = {file, (uint32_t)sl_low_bits(threads - index * SL_WARP_LANES), 0};
    fprintf(file, "\nwarp = %u\n", index);
    print_warp(&warp, block->words, block->warps[index]);
  }
  fputs("\n#END_TB\n", file);
}

void sl_print_kernel_header(FILE *file, const sl_launch *launch) {
  fputs("-kernel name = ", file);
  for (const char *c = launch->name; *c; c++)
    fputc((uint8_t)*c < ' ' ? '_' : *c, file);
  fprintf(file, "\n-kernel id = %" PRIu64 "\n", launch->id);
  fprintf(file, "-grid dim = (%u,%u,%u)\n", launch->grid[0], launch->grid[1], launch->grid[2]);
  fprintf(file, "-block dim = (%u,%u,%u)\n", launch->block[0], launch->block[1], launch->block[2]);
  fprintf(file, "-shmem = %u\n-nregs = %u\n", launch->shared_bytes, launch->registers);
  fputs("-binary version = 86\n-cuda stream id = 0\n", file);
  fprintf(file, "-shmem base_addr = 0x%016" PRIx64 "\n-local mem base_addr = 0x%016" PRIx64 "\n",
          SHARED_BASE, LOCAL_BASE);
  fputs("-nvbit version = 1.7\n-accelsim tracer version = 5\n-enable lineinfo = 0\n\n"
        "#traces format = PC mask dest_num [reg_dests] opcode src_num [reg_srcs] mem_width "
        "[address_mode mem_addresses] immediate\n",
        file);
}
