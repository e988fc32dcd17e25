#include "bridges/accelsim/instruction.h"

#include "bridges/accelsim/bulk_copy.h"
#include "bridges/accelsim/wide_scan.h"

enum { MAX_OPERANDS = 32, MAX_WIDTH = 1 << 16 };
enum { SHARED_ROW_BYTES = 128 };
enum address_mode { MODE_LIST, MODE_STRIDE, MODE_DELTAS };

bool sl_instruction_read_ids(uint64_t *ids, unsigned columns, const sl_trace_lines *lines,
                             const char **at, sl_error *error) {
  for (unsigned column = sl_scan_short_numbers(at, false, columns, ids); column < columns; column++)
    if (!sl_scan_decimal(at, UINT32_MAX, &ids[column]))
      return sl_lines_expected(lines, *at, "the decimal ids of the block and warp", error);
  return true;
}

bool sl_instruction_read_place(sl_access *place, const sl_trace_dialect *dialect,
                               const sl_trace_lines *lines, const char **at, sl_error *error) {
  uint64_t source_line, pc, mask;
  if (dialect->line_info && !sl_scan_signed(at, &source_line))
    return sl_lines_expected(lines, *at, "a source line number", error);
  if (!sl_scan_hex(at, UINT64_MAX, &pc))
    return sl_lines_expected(lines, *at, "a hexadecimal pc", error);
  if (!sl_scan_hex(at, UINT32_MAX, &mask))
    return sl_lines_expected(lines, *at, "a hexadecimal mask of 32 lanes", error);
  *place = (sl_access){.pc = (uint32_t)pc, .lanes = (uint32_t)mask};
  return true;
}

typedef struct register_list {
  unsigned count;
  uint8_t numbers[MAX_OPERANDS];
} register_list;

// Keeps the general registers. Uniform registers and predicates are not tracked.
static bool read_registers(register_list *list, const char *count_name, const sl_trace_lines *lines,
                           const char **at, sl_error *error) {
  uint64_t count, number;
  if (!sl_scan_decimal(at, MAX_OPERANDS, &count))
    return sl_lines_expected(lines, *at, count_name, error);
  for (list->count = 0; count > 0; count--) {
    const char *name = sl_skip_gaps(*at), *letter = name + (*name == 'U'), *end = NULL;
    if (*letter == 'R' || *letter == 'P')
      end = sl_read_digits(letter + 1, &number);
    if (!end || number > SL_NO_REGISTER || !sl_finish_field(at, end))
      return sl_lines_expected(lines, name, "a register from R0 to R255", error);
    if (*name == 'R')
      list->numbers[list->count++] = (uint8_t)number;
  }
  return true;
}

static bool read_opcode(sl_trace_instruction *instruction, const sl_trace_lines *lines,
                        const char **at, sl_error *error) {
  const char *start = sl_skip_gaps(*at), *end = start;
  while (sl_is_capital(*end) || sl_is_digit(*end) || (*end >= 'a' && *end <= 'z') || *end == '.' ||
         *end == '_' || *end == '?') // the disassembler prints ??? for a modifier it does not know
    end++;
  if (!sl_is_capital(*start) || !sl_finish_field(at, end))
    return sl_lines_expected(lines, start, "an opcode", error);
  *instruction = (sl_trace_instruction){.opcode = sl_opcode_decode(start, (size_t)(end - start))};
  memcpy(instruction->mnemonic, start, sl_min(strcspn(start, ". \t\r\n"), SL_MNEMONIC_BYTES - 1));
  return true;
}

static sl_inst assemble(sl_opcode opcode, const register_list *results,
                        const register_list *sources) {
  sl_inst inst = {.result = SL_NO_REGISTER};
  sl_inst_set_kind(&inst, opcode.kind);
  sl_inst_add_flags(&inst, opcode.flags);
  if (opcode.kind == SL_INST_FENCE || opcode.kind == SL_INST_TENSOR || opcode.kind >= SL_INST_LOAD)
    inst.argument = opcode.argument;
  memset(inst.sources, SL_NO_REGISTER, sizeof inst.sources);
  unsigned next = 0, kept = 0;
  if (results->count && (opcode.flags & SL_INST_ASYNC || opcode.kind == SL_INST_PREFETCH ||
                         opcode.kind == SL_INST_DISCARD))
    inst.sources[kept++] = results->numbers[0]; // operand 0 is an address
  else if (results->count)
    inst.result = results->numbers[0];
  else if (sources->count && opcode.traits & SL_OPCODE_RESULT_FIRST)
    inst.result = sources->numbers[next++];
  for (; next < sources->count && kept < SL_INST_SOURCES; next++) {
    bool crowded = kept + sources->count - next > SL_INST_SOURCES;
    if (!crowded || sources->numbers[next] != SL_NO_REGISTER)
      inst.sources[kept++] = sources->numbers[next];
  }
  if (inst.result + (1 << (inst.flags & SL_INST_WIDE_MASK)) > SL_NO_REGISTER)
    inst.flags &= SL_INST_ALL_FLAGS & ~SL_INST_WIDE_MASK;
  return inst;
}

bool sl_instruction_read_operation(sl_trace_instruction *instruction, const sl_trace_lines *lines,
                                   const char **at, sl_error *error) {
  register_list results, sources;
  uint64_t width;
  if (!read_registers(&results, "the number of destination registers", lines, at, error) ||
      !read_opcode(instruction, lines, at, error) ||
      !read_registers(&sources, "the number of source registers", lines, at, error))
    return false;
  if (!sl_scan_decimal(at, MAX_WIDTH, &width))
    return sl_lines_expected(lines, *at, "the width of the access, or 0", error);
  sl_opcode opcode = instruction->opcode;
  instruction->inst = assemble(opcode, &results, &sources);
  instruction->has_addresses = width && !(opcode.traits & SL_OPCODE_OWN_FIELDS);
  instruction->width = (uint32_t)width;
  if (opcode.kind >= SL_INST_LOAD && opcode.kind != SL_INST_CONSTANT && !width &&
      !(opcode.traits & SL_OPCODE_BULK))
    instruction->opcode.traits |= SL_OPCODE_UNMODELLED;
  return true;
}

// The addresses of the active lanes. While they are `strided`, only the first is filled in.
typedef struct lane_addresses {
  bool strided;
  bool relative; // the line gives the others by their distance from the first
  const char *first_start, *first_end;
  uint64_t stride;
  uint64_t of[SL_WARP_LANES];
} lane_addresses;

static bool read_deltas(sl_delta_memo *memo, unsigned active, const sl_trace_lines *lines,
                        const char **position, sl_error *error) {
  const char *start = *position, *at = start;
  if (memo->active == active && sl_lines_match(lines, start, memo->text, memo->length)) {
    *position += memo->length - 1;
    return true;
  }
  memo->active = 0;
  uint64_t *offsets = memo->offsets;
  for (unsigned lane = 1; lane < active; lane++) {
    if (*at == ' ') {
      at++;
      lane += sl_scan_short_numbers(&at, true, active - lane, offsets + lane);
      at--;
    }
    if (lane < active && !sl_scan_signed(&at, &offsets[lane]))
      return sl_lines_expected(lines, at, "a decimal delta for each further active lane", error);
  }
  for (uint64_t lane = 1, sum = 0; lane < active; lane++)
    offsets[lane] = sum += offsets[lane];
  memo->length = (size_t)(at - start) + 1;
  if (memo->length <= sizeof memo->text) {
    memcpy(memo->text, start, memo->length);
    memo->active = active;
  }
  *position = at;
  return true;
}

// Tracers write a pointer with 12 digits, or pad it to 16.
static inline bool scan_usual_address(const char **at, const char *digits, uint64_t *address) {
  size_t more = digits[12] == ' ' ? 4 : 8;
  uint32_t high, low;
  if (digits[8 + more] != ' ' || !sl_eight_hex(sl_eight_at(digits), &high) ||
      !sl_eight_hex(sl_eight_at(digits + more), &low))
    return false;
  *address = (uint64_t)high << 4 * more | low;
  *at = digits + 8 + more;
  return true;
}

static inline bool read_address(uint64_t *address, const sl_trace_lines *lines, const char **at,
                                sl_error *error) {
  const char *start = sl_skip_gaps(*at);
  if (start[0] == '0' && (start[1] == 'x' || start[1] == 'X') &&
      (scan_usual_address(at, start + 2, address) || sl_scan_hex(at, UINT64_MAX, address)))
    return true;
  return sl_lines_expected(lines, start, "an address that starts with 0x", error);
}

static bool read_addresses(lane_addresses *addresses, unsigned active, sl_delta_memo *memo,
                           const sl_trace_lines *lines, const char **position, sl_error *error) {
  const char *at = *position;
  uint64_t mode, *of = addresses->of;
  if (!sl_scan_decimal(&at, MODE_DELTAS, &mode))
    return sl_lines_expected(lines, at, "an address mode of 0, 1 or 2", error);
  addresses->first_start = at = sl_skip_gaps(at);
  if ((active || mode != MODE_LIST) && !read_address(&of[0], lines, &at, error))
    return false;
  addresses->first_end = at;
  addresses->relative = mode != MODE_LIST || active == 1;
  for (unsigned lane = 1; mode == MODE_LIST && lane < active; lane++)
    if (!read_address(&of[lane], lines, &at, error))
      return false;
  addresses->strided = mode == MODE_STRIDE || active == 1;
  if (mode == MODE_STRIDE && !sl_scan_signed(&at, &addresses->stride))
    return sl_lines_expected(lines, at, "a decimal stride", error);
  if (mode == MODE_DELTAS && active > 1) {
    if (!read_deltas(memo, active, lines, &at, error))
      return false;
    for (unsigned lane = 1; lane < active; lane++)
      of[lane] = of[0] + memo->offsets[lane];
  }
  *position = at;
  return !lines->unfinished || lines->is_chunked || *at != '\n' || // its last digits may be lost
         sl_lines_fail(lines, error, "the file is cut short in this line");
}

static void spell_out(lane_addresses *addresses, unsigned active) {
  if (addresses->strided)
    for (unsigned lane = 1; lane < active; lane++)
      addresses->of[lane] = addresses->of[lane - 1] + addresses->stride;
}

static bool is_short(uint64_t stride) {
  return stride + (UINT64_C(1) << 31) <= UINT32_MAX;
}

static bool has_short_stride(const lane_addresses *addresses) {
  return addresses->strided && is_short(addresses->stride);
}

static sl_inst recast(sl_inst inst, sl_inst_kind kind, uint64_t argument) {
  if (kind != inst.kind)
    inst.flags &= SL_INST_WIDE_MASK;
  sl_inst_set_kind(&inst, kind);
  inst.argument = (uint8_t)sl_min(argument, UINT8_MAX);
  return inst;
}

static void add_as(sl_thread_block *block, sl_inst inst, sl_inst_kind kind, uint64_t argument) {
  sl_thread_block_add(block, recast(inst, kind, argument));
}

// A generic access whose address has turned out to be in shared memory.
static sl_inst as_shared(sl_inst inst) {
  sl_shared_op op = (sl_shared_op)sl_min(inst.kind - (unsigned)SL_INST_LOAD, SL_SHARED_ATOMIC);
  sl_inst shared = recast(inst, SL_INST_SHARED, 0);
  sl_inst_add_flags(&shared, sl_shared_flags(op, inst.argument));
  return shared;
}

static uint8_t shared_passes(sl_trace_instruction *instruction, lane_addresses *addresses,
                             sl_shared_op op) {
  unsigned lanes = (unsigned)sl_min(instruction->active, instruction->opcode.lanes);
  uint64_t pattern = 0;
  if (has_short_stride(addresses))
    pattern = addresses->stride << 16 | addresses->of[0] % SHARED_ROW_BYTES << 8 | lanes;
  if (!pattern || pattern != instruction->passes_pattern) {
    spell_out(addresses, lanes);
    instruction->passes = sl_shared_passes(addresses->of, lanes, instruction->opcode.argument, op);
    instruction->passes_pattern = pattern;
  }
  return instruction->passes;
}

// Takes out the lanes whose address is 0, as Accel-Sim does, and returns the mask of the others.
static uint32_t drop_null_lanes(uint64_t *addresses, unsigned active, uint32_t lanes) {
  bool any = false;
  for (unsigned lane = 0; lane < active; lane++)
    any |= !addresses[lane];
  if (!any)
    return lanes;
  uint32_t left = lanes;
  for (unsigned from = 0, to = 0; from < active; from++, left &= left - 1)
    if (addresses[from])
      addresses[to++] = addresses[from];
    else
      lanes ^= left & -left;
  return lanes;
}

static bool in_window(uint64_t address, uint64_t base) {
  return base && address - base < SL_TRACE_WINDOW_BYTES;
}

// In a cluster, a shared address has the rank of its block above bit 24.
static bool is_shared(uint64_t address, const sl_trace_dialect *dialect) {
  uint64_t rank = (address - dialect->shared_base) / SL_TRACE_WINDOW_BYTES;
  return dialect->shared_base &&
         (!rank || (dialect->has_clusters && rank < SL_TRACE_MAX_CLUSTER_BLOCKS &&
                    !in_window(address, dialect->local_base)));
}

static void add_access(sl_trace_instruction *instruction, const sl_trace_dialect *dialect,
                       lane_addresses *addresses, sl_thread_block *block) {
  sl_inst inst = instruction->inst;
  sl_access access = instruction->access;
  unsigned active = instruction->active;
  uint64_t first = addresses->of[0];
  bool generic = instruction->opcode.traits & SL_OPCODE_GENERIC;
  if (inst.kind == SL_INST_SHARED || (generic && is_shared(first, dialect))) {
    inst = generic ? as_shared(inst) : inst;
    add_as(block, inst, SL_INST_SHARED,
           shared_passes(instruction, addresses, sl_shared_op_of(inst)));
    return;
  }
  if (!generic && has_short_stride(addresses) && (int64_t)first > 0 &&
      (int64_t)(first + (active - 1) * addresses->stride) > 0) {
    int64_t stride = active > 1 ? (int64_t)addresses->stride : 0;
    sl_thread_block_add_strided(block, inst, access, first, stride);
    return;
  }
  spell_out(addresses, active);
  if (generic && in_window(first, dialect->local_base)) {
    inst.flags = (inst.flags | SL_INST_LOCAL) & (SL_INST_ALL_FLAGS & ~SL_INST_BYPASS_L1);
    for (unsigned lane = 0; lane < active; lane++) // a lane that points elsewhere stays in range
      addresses->of[lane] = (addresses->of[lane] - dialect->local_base) % SL_TRACE_WINDOW_BYTES;
  }
  if (!(inst.flags & SL_INST_LOCAL))
    access.lanes = drop_null_lanes(addresses->of, active, access.lanes);
  if (access.lanes)
    sl_thread_block_add_listed(block, inst, access, addresses->of);
  else
    add_as(block, inst, SL_INST_ALU, 0);
}

static bool near_window(uint64_t address, uint64_t base) {
  const uint64_t reach = UINT64_C(1) << 33;
  return base && address - base + reach < 2 * reach;
}

// See sl_trace_tail. `words` are what add_access made of the line.
static uint32_t steady_bits(const sl_trace_instruction *instruction,
                            const sl_trace_dialect *dialect, uint64_t first,
                            const uint64_t *words) {
  if (instruction->inst.kind == SL_INST_SHARED)
    return SHARED_ROW_BYTES - 1;
  sl_inst inst = sl_inst_at(words);
  if (inst.kind < SL_INST_LOAD || inst.flags & SL_INST_LISTED ||
      (instruction->opcode.traits & SL_OPCODE_GENERIC &&
       (near_window(first, dialect->shared_base) || near_window(first, dialect->local_base))))
    return UINT32_MAX;
  // No lane may come to address 0, where it would be dropped.
  bool stays_clear = is_short(words[3]) && first >> 37 && !(first >> 62);
  return stays_clear ? 0 : UINT32_MAX;
}

// It takes its issue slot, and does nothing.
static sl_inst without_lanes(sl_inst inst) {
  return recast(inst, inst.kind > SL_INST_BRANCH ? SL_INST_ALU : inst.kind, 0);
}

static sl_inst without_addresses(sl_inst inst) {
  if (inst.kind == SL_INST_BRANCH || inst.kind == SL_INST_SHARED)
    return recast(inst, inst.kind, 1);
  return inst.kind >= SL_INST_LOAD ? recast(inst, SL_INST_SPECIAL, 0) : inst;
}

bool sl_instruction_words_for_any_mask(const sl_trace_instruction *instruction, uint64_t words[2]) {
  sl_inst inst = instruction->inst;
  if (instruction->has_addresses || inst.kind == SL_INST_GAP || inst.kind == SL_INST_ASYNC_WAIT ||
      inst.kind == SL_INST_BARRIER)
    return false;
  sl_inst both[] = {without_lanes(inst), without_addresses(inst)};
  memcpy(words, both, sizeof both);
  return true;
}

// Newer traces give a barrier's number and its count of threads. Older ones have only the last
// immediate, which is the count if there is one; a number is then made up from that.
static sl_inst read_barrier(sl_inst inst, const char *at) {
  uint64_t number = 0, threads = 0;
  if (!sl_scan_decimal(&at, SL_MAX_BLOCK_WARPS * (uint64_t)SL_WARP_LANES, &number))
    return inst;
  if (number >= SL_BARRIERS) {
    threads = number;
    number = 1 + threads / SL_WARP_LANES % (SL_BARRIERS - 1);
  } else if (!sl_scan_decimal(&at, SL_MAX_BLOCK_WARPS * (uint64_t)SL_WARP_LANES, &threads)) {
    threads = 0;
  }
  inst.argument = (uint8_t)number;
  if (threads % SL_WARP_LANES == 0)
    sl_inst_add_flags(&inst, (unsigned)threads / SL_WARP_LANES << SL_INST_BARRIER_WARPS_SHIFT);
  return inst;
}

// For an instruction with active lanes and no addresses that matter.
static bool add_plain(sl_inst inst, const sl_trace_lines *lines, const char **at,
                      sl_thread_block *block, sl_error *error) {
  uint64_t immediate;
  if (inst.kind == SL_INST_GAP) {
    if (!sl_scan_decimal(at, UINT32_MAX, &immediate))
      return sl_lines_expected(lines, *at, "the cycles of the gap", error);
    sl_thread_block_add_gap(block, inst, (uint32_t)immediate);
  } else if (inst.kind == SL_INST_ASYNC_WAIT) {
    add_as(block, inst, inst.kind, sl_scan_decimal(at, UINT64_MAX, &immediate) ? immediate : 0);
  } else if (inst.kind == SL_INST_BARRIER) {
    sl_thread_block_add(block, read_barrier(inst, *at));
  } else {
    sl_thread_block_add(block, without_addresses(inst));
  }
  return true;
}

// What is left is an optional immediate, and then anything that starts as a word or a number does.
static bool skip_immediate(const sl_trace_lines *lines, const char **at, sl_error *error) {
  const char *start = sl_skip_gaps(*at), *end = start + (*start == '-');
  while (sl_is_digit(*end))
    end++;
  if (sl_finish_field(at, end) || (*start >= 'A' && *start <= 'z') ||
      (*start == '0' && *end == 'x'))
    return true;
  return sl_lines_expected(lines, start, "a decimal immediate or the end of the line", error);
}

bool sl_instruction_read_tail(sl_trace_instruction *instruction, sl_trace_tail *tail,
                              const sl_trace_dialect *dialect, sl_delta_memo *memo,
                              const sl_trace_lines *lines, const char **at, sl_thread_block *block,
                              sl_error *error) {
  sl_inst inst = instruction->inst;
  lane_addresses addresses;
  addresses.first_start = addresses.first_end = *at;
  addresses.relative = addresses.strided = false;
  addresses.of[0] = addresses.stride = 0;
  if (instruction->has_addresses &&
      !read_addresses(&addresses, instruction->active, memo, lines, at, error))
    return false;
  tail->base_end = NULL;
  tail->is_null = false;
  if (!instruction->active) {
    sl_thread_block_add(block, without_lanes(inst));
  } else if (instruction->opcode.traits & SL_OPCODE_BULK) {
    return sl_bulk_copy_read(instruction, lines, at, block, error);
  } else if (instruction->has_addresses &&
             (inst.kind >= SL_INST_LOAD || inst.kind == SL_INST_SHARED)) {
    const uint64_t *words = block->words + block->used;
    *tail = (sl_trace_tail){.base_end = addresses.first_end,
                            .base_digits = (size_t)(addresses.first_end - addresses.first_start) -
                                           strlen("0x"),
                            .base = addresses.of[0]};
    add_access(instruction, dialect, &addresses, block);
    // An asynchronous copy may name offset 0 of shared memory, or fill it from no address.
    tail->is_null = sl_inst_at(words).kind == SL_INST_ALU && !(inst.flags & SL_INST_ASYNC);
    tail->steady_bits =
        addresses.relative ? steady_bits(instruction, dialect, tail->base, words) : UINT32_MAX;
  } else if (!add_plain(inst, lines, at, block, error)) {
    return false;
  }
  return instruction->opcode.traits & SL_OPCODE_OWN_FIELDS || skip_immediate(lines, at, error);
}
