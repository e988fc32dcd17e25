#include "bridges/accelsim/opcodes.h"

#include "bridges/accelsim/trace_lines.h"

typedef struct family {
  uint8_t kind;
  uint16_t flags;
  uint8_t traits;
  const char *mnemonics; // each between spaces; one with its first modifiers goes before
} family;

enum { BULK = SL_OPCODE_OWN_FIELDS | SL_OPCODE_BULK };

static const family families[] = {
    {SL_INST_LOAD, SL_INST_BULK, BULK, " UTMALDG UBLKCP.S.G "},
    {SL_INST_STORE, SL_INST_BULK, BULK, " UTMASTG UBLKCP.G.S "},
    {SL_INST_REDUCTION, SL_INST_BULK, BULK, " UTMAREDG UBLKRED.G.S "},
    {SL_INST_PREFETCH, SL_INST_BULK, BULK, " UTMAPF UBLKPF "},
    {SL_INST_PREFETCH, 0, 0, " CCTL.E.PF1 CCTL.PF1 "},
    {SL_INST_PREFETCH, SL_INST_BYPASS_L1, 0, " CCTL.E.PF2 CCTL.PF2 CCTL.E.PML2 "},
    {SL_INST_PREFETCH, SL_INST_LOCAL, 0, " CCTLL.PF1 "},
    {SL_INST_PREFETCH, SL_INST_LOCAL | SL_INST_BYPASS_L1, 0, " CCTLL.PF2 "},
    {SL_INST_DISCARD, 0, 0, " CCTL.E.RML2 CCTL.RML2 "},
    {SL_INST_FENCE, 0, 0, " MEMBAR CCTL.IVALL "},
    {SL_INST_BARRIER, SL_INST_ARRIVES, 0, " BAR.ARV "},
    {SL_INST_CONSTANT, SL_INST_LOCAL, 0, " LDC "},
    {SL_INST_LOAD, 0, 0, " LDG "},
    {SL_INST_LOAD, SL_INST_ASYNC, 0, " LDGSTS "},
    {SL_INST_LOAD, SL_INST_LOCAL, 0, " LDL "},
    {SL_INST_LOAD, 0, SL_OPCODE_GENERIC, " LD "},
    {SL_INST_STORE, 0, 0, " STG "},
    {SL_INST_STORE, SL_INST_LOCAL, 0, " STL "},
    {SL_INST_STORE, 0, SL_OPCODE_GENERIC, " ST "},
    {SL_INST_ATOMIC, 0, SL_OPCODE_RESULT_FIRST, " ATOMG "},
    {SL_INST_ATOMIC, 0, SL_OPCODE_RESULT_FIRST | SL_OPCODE_GENERIC, " ATOM "},
    {SL_INST_REDUCTION, 0, 0, " RED REDG "},
    {SL_INST_SHARED, 0, 0, " LDS STS ATOMS LDSM STSM LDSLK STSCUL STAS REDAS "},
    {SL_INST_BARRIER, 0, 0, " BAR "},
    {SL_INST_ASYNC_COMMIT, 0, 0, " LDGDEPBAR "},
    {SL_INST_ASYNC_WAIT, 0, 0, " DEPBAR "},
    {SL_INST_BRANCH, 0, SL_OPCODE_EXIT, " EXIT KILL BPT "},
    {SL_INST_BRANCH, 0, 0, " BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET BRK CONT SYNC RTT "},
    {SL_INST_MULTIPLY, 0, 0, " IMAD IMAD32I IMADSP IMUL IMUL32I XMAD IDP IDP4A "},
    {SL_INST_COMPARE, 0, 0, " ISETP FSETP HSETP2 PSETP CSETP VSETP PLOP3 R2P FCHK UISETP "},
    {SL_INST_HALF, 0, 0, " HADD2 HADD2_32I HFMA2 HFMA2_32I HMUL2 HMUL2_32I HSET2 HMNMX2 VHMNMX "},
    {SL_INST_DOUBLE, 1, 0, " DADD DFMA DMUL DMNMX DSET DSETP "},
    {SL_INST_FLOAT, 0, 0,
     " FADD FADD32I FFMA FFMA32I FMUL FMUL32I FSWZ FSWZADD FADD2 FFMA2 FMUL2 "},
    {SL_INST_INTEGER, 0, 0,
     " FMNMX FSEL FSET FCMP RRO IADD IADD3 IADD32I IABS IMNMX ISCADD ISCADD32I ISET ICMP ISAD LEA"
     " LOP LOP3 LOP32I SHF SHL SHR SEL PRMT SGXT BMSK BFE BFI P2R PSET CSET F2FP I2FP F2IP I2IP"
     " VABSDIFF VABSDIFF4 VADD VMAD VMNMX VSET VSHL VSHR VIADDMNMX VIMNMX VIMNMX3 FMNMX3 "},
    {SL_INST_ALU, 0, SL_OPCODE_UNMODELLED, " CCTL CCTLL SYNCS.PHASECHK UCGABAR_WAIT "},
    {SL_INST_ALU, 0, 0,
     " MOV MOV32I CS2R LEPC NOP VOTE VOTEU VIADD R2UR S2UR CS2UR ULDC LDCU UMOV UIADD3 UIMAD ULEA"
     " ULOP ULOP3 ULOP32I USHF USHL USHR USEL UPRMT USGXT UBMSK UBREV UCLEA UFLO UPOPC UP2UR UR2UP"
     " UPLOP3 UPSETP UF2FP UIABS UIMNMX ULEPC BSSY BSYNC BREAK BMOV SSY PBK PCNT PRET PEXIT"
     " WARPSYNC YIELD NANOSLEEP RPCMOV ERRBAR CGAERRBAR CCTLT UCCTL FENCE TEXDEPBAR PMTRIG B2R R2B"
     " SETCTAID GETLMEMBASE SETLMEMBASE QSPC ARRIVES SYNCS ELECT ENDCOLLECTIVE ACQBULK PREEXIT"
     " USETMAXREG USETSHMSZ UCGABAR_ARV WARPGROUP WARPGROUPSET UTMACCTL UTMACMDFLUSH "},
    {SL_INST_SLOW, 0, 0, " MUFU POPC FLO BREV F2F F2I I2F I2I FRND "},
    {SL_INST_TENSOR, 0, 0, " HMMA IMMA BMMA DMMA QMMA OMMA "},
    {SL_INST_SPECIAL, 0, 0, " S2R MATCH REDUX CREDUX MOVM "},
    {SL_INST_SPECIAL, 0, SL_OPCODE_RESULT_FIRST, " SHFL "},
    {SL_INST_SPECIAL, 0, SL_OPCODE_UNMODELLED,
     " TEX TEXS TLD TLDS TLD4 TLD4S TMML TXD TXQ SULD SUST SUATOM SURED SULDGA SUSTGA "},
    {SL_INST_SPECIAL, 0, SL_OPCODE_UNMODELLED | SL_OPCODE_OWN_FIELDS, " UBLKCP UBLKRED "},
    {SL_INST_TENSOR, 0, SL_OPCODE_OWN_FIELDS, " HGMMA IGMMA QGMMA BGMMA "},
};

enum { LONGEST_OPCODE = 127, WORD_BYTES = 4 };

static bool lists(const family *f, const char *opcode, size_t length) {
  char key[LONGEST_OPCODE + 4] = " ";
  memcpy(key + 1, opcode, length);
  key[length + 1] = ' ';
  return strstr(f->mnemonics, key);
}

static sl_opcode find_family(const char *opcode) {
  for (const family *f = families; f < families + SL_COUNT(families); f++)
    for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
      if (lists(f, opcode, (size_t)(dot - opcode)))
        return (sl_opcode){.kind = f->kind, .flags = f->flags, .traits = f->traits};
  uint8_t layout = strstr(opcode, "GMMA") ? SL_OPCODE_OWN_FIELDS : 0;
  return (sl_opcode){.kind = SL_INST_ALU, .traits = SL_OPCODE_UNKNOWN | layout};
}

// The bytes that a modifier such as 64, S8, BF16x2 or F32x4 names, or 0.
static uint64_t type_bytes(const char *modifier) {
  uint64_t bits, count = 1;
  modifier += *modifier == 'B';
  modifier += *modifier == 'U' || *modifier == 'S' || *modifier == 'F';
  const char *end = sl_read_digits(modifier, &bits);
  if (end && (*end == 'x' || *end == 'X'))
    end = sl_read_digits(end + 1, &count);
  if (!end || *end != '.' || bits > 256 || count > 32)
    return 0;
  return sl_is_power_of_two(bits * count) && bits * count <= 256 ? bits * count / 8 : 0;
}

// The widest type among the modifiers, or 0. With `untyped`, only bare numbers count.
static uint8_t widest_bytes(const char *opcode, bool untyped) {
  uint64_t widest = 0;
  for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
    if (!untyped || sl_is_digit(dot[1]))
      widest = sl_max(widest, type_bytes(dot + 1));
  return (uint8_t)widest;
}

static void set_result_bytes(sl_opcode *decoded, unsigned bytes) {
  unsigned others = decoded->flags & ~(unsigned)SL_INST_WIDE_MASK;
  decoded->flags = (uint16_t)(others | sl_index_bits(bytes / WORD_BYTES));
}

// L1 is not coherent, so a load that must see other SMs' stores goes to L2.
static bool bypasses_l1(const char *opcode) {
  static const char *const modifiers[] = {".STRONG.GPU.", ".STRONG.SYS.", ".MMIO.",
                                          ".BYPASS.",     ".CG.",         ".CV."};
  for (size_t i = 0; i < SL_COUNT(modifiers); i++)
    if (strstr(opcode, modifiers[i]))
      return true;
  return strstr(opcode, ".STRONG.") && strstr(opcode, ".GPU.");
}

// A last use (.LU) is taken as evict-first.
static uint16_t hints_of(const char *opcode) {
  static const struct {
    const char *modifier;
    uint16_t flag;
  } hints[] = {{".NA.", SL_INST_NO_ALLOCATE},    {".EF.", SL_INST_EVICT_FIRST},
               {".LU.", SL_INST_EVICT_FIRST},    {".CS.", SL_INST_EVICT_FIRST},
               {".EL.", SL_INST_EVICT_LAST},     {".LTC64B.", SL_INST_FETCH_64},
               {".LTC128B.", SL_INST_FETCH_128}, {".LTC256B.", SL_INST_FETCH_256}};
  uint16_t flags = 0;
  for (size_t i = 0; i < SL_COUNT(hints); i++)
    if (strstr(opcode, hints[i].modifier))
      flags |= hints[i].flag;
  return flags;
}

// ATOMS.POPC.INC counts the lanes on a word, and so needs no pass for each.
static sl_shared_op shared_op_of(const char *opcode) {
  if (*opcode == 'L')
    return SL_SHARED_LOAD;
  return *opcode == 'S' || strstr(opcode, ".POPC.") ? SL_SHARED_STORE : SL_SHARED_ATOMIC;
}

static void decode_memory(sl_opcode *decoded, const char *opcode) {
  uint8_t bytes = widest_bytes(opcode, false);
  decoded->argument = bytes ? bytes : WORD_BYTES;
  decoded->lanes = SL_WARP_LANES;
  set_result_bytes(decoded, decoded->argument);
  if (decoded->kind == SL_INST_LOAD && bypasses_l1(opcode))
    decoded->flags |= SL_INST_BYPASS_L1;
  if (decoded->kind == SL_INST_LOAD || decoded->kind == SL_INST_STORE)
    decoded->flags |= hints_of(opcode);
  if (strncmp(opcode, "LDSM.", 5) == 0 || strncmp(opcode, "STSM.", 5) == 0) {
    // Eight lanes give the addresses of each matrix's 16-byte rows.
    unsigned matrices = strstr(opcode, ".4.") ? 4 : strstr(opcode, ".2.") ? 2 : 1;
    decoded->argument = 16;
    decoded->lanes = (uint8_t)(8 * matrices);
    set_result_bytes(decoded, matrices * WORD_BYTES);
  }
  if (decoded->kind == SL_INST_SHARED)
    decoded->flags |= (uint16_t)sl_shared_flags(
        shared_op_of(opcode), (unsigned)WORD_BYTES << (decoded->flags & SL_INST_WIDE_MASK));
  if (strstr(opcode, ".R1.")) // our own modifier: the result is one register, however wide
    set_result_bytes(decoded, WORD_BYTES);
}

// The multiply-adds of a shape such as 16816 or 64x128x16, for one warp.
static uint64_t shape_size(const char *opcode) {
  for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.')) {
    uint64_t m, n, k;
    const char *end = sl_read_digits(dot + 1, &m);
    if (end && *end == 'x' && (end = sl_read_digits(end + 1, &n)) && *end == 'x' &&
        sl_read_digits(end + 1, &k))
      return sl_min(m, 256) * sl_min(n, 256) * sl_min(k, 256) / 4; // four warps share it
    bool is_tall = !strncmp(dot, ".168", 4);
    if ((is_tall || !strncmp(dot, ".88", 3)) && sl_read_digits(dot + 3 + is_tall, &k))
      return (is_tall ? 16 : 8) * UINT64_C(8) * sl_min(k, 256);
  }
  return (uint64_t)SL_MMA_UNITS * SL_TENSOR_UNIT;
}

// A pipe's rate doubles as its type halves, and for sparse operands. FP64 has a sixteenth of
// FP16's.
static uint8_t tensor_units(const char *opcode) {
  uint64_t bits = 16;
  if (*opcode == 'D' || *opcode == 'B')
    bits = *opcode == 'D' ? 256 : 1;
  else if (*opcode != 'H')
    bits = *opcode == 'O' || strstr(opcode, ".S4.") || strstr(opcode, ".U4.") ? 4 : 8;
  else if (strstr(opcode, ".TF32."))
    bits = 32;
  uint64_t work = shape_size(opcode) * bits / (strstr(opcode, ".SP.") ? 32 : 16);
  if (strstr(opcode, ".STEP") && strstr(opcode, ".884.F16.")) // Volta: two steps in place of four
    work *= 2;
  const char *own = strstr(opcode, ".UNITS"); // our own modifier, for any size
  uint64_t units = sl_divide_up(work, SL_TENSOR_UNIT);
  if (own)
    sl_read_digits(own + strlen(".UNITS"), &units);
  return (uint8_t)(sl_min(sl_max(units, 1), UINT8_MAX + 1) - 1);
}

static sl_fence_scope fence_scope(const char *opcode) {
  if (*opcode == 'C')
    return SL_FENCE_L1;
  if (strstr(opcode, ".CTA.") || strstr(opcode, ".SM."))
    return SL_FENCE_BLOCK;
  return strstr(opcode, ".SYS.") ? SL_FENCE_SYSTEM : SL_FENCE_GPU;
}

// MEMBAR with .IVALL is our own: both halves of __threadfence() in one instruction.
static void decode_fence(sl_opcode *decoded, const char *opcode) {
  decoded->argument = (uint8_t)fence_scope(opcode);
  if (decoded->argument != SL_FENCE_BLOCK && !strstr(opcode, ".IVALL."))
    decoded->flags = SL_INST_KEEPS_L1;
}

sl_opcode sl_opcode_decode(const char *text, size_t length) {
  char opcode[LONGEST_OPCODE + 2] = {0}; // with a dot after the last modifier too
  length = sl_min(length, LONGEST_OPCODE);
  memcpy(opcode, text, length);
  opcode[length] = '.';

  sl_opcode decoded = find_family(opcode);
  if (decoded.kind == SL_INST_SHARED || decoded.kind >= SL_INST_LOAD)
    decode_memory(&decoded, opcode);
  else if (decoded.kind == SL_INST_FENCE)
    decode_fence(&decoded, opcode);
  else if (decoded.kind == SL_INST_TENSOR)
    decoded.argument = tensor_units(opcode);
  else if (strcmp(opcode, "NOP.GAP.") == 0)
    decoded.kind = SL_INST_GAP;
  else if (widest_bytes(opcode, true))
    set_result_bytes(&decoded, widest_bytes(opcode, true));
  else if (strstr(opcode, ".WIDE.") || strcmp(opcode, "CS2R.") == 0)
    set_result_bytes(&decoded, 2 * WORD_BYTES);
  return decoded;
}
