#include "bridges/accelsim/bulk_copy.h"

// A copy's addresses and sizes are multiples of a granule, and each becomes one lane.
enum { GRANULE_BYTES = 16, LINE_BYTES = 128, LINE_GRANULES = LINE_BYTES / GRANULE_BYTES };
enum { MODE_LIST = 3, MODE_DELTAS = 4, MAX_ELEMENT_BYTES = 256 };

typedef struct copy {
  sl_inst inst;
  uint32_t pc;
  sl_thread_block *block;
  unsigned count;
  uint64_t granules[SL_WARP_LANES];
} copy;

static bool flush(copy *self, sl_error *error) {
  if (!sl_thread_block_reserve(self->block, error))
    return false;
  sl_access access = {self->pc, (uint32_t)sl_low_bits(self->count)};
  if (self->count)
    sl_thread_block_add_listed(self->block, self->inst, access, self->granules);
  else
    sl_thread_block_add(self->block, (sl_inst){.result = SL_NO_REGISTER,
                                               .sources = {SL_NO_REGISTER, SL_NO_REGISTER,
                                                           SL_NO_REGISTER, SL_NO_REGISTER}});
  self->count = 0;
  return true;
}

// An access ends between two lines, so that no sector is asked for twice.
static bool add_granule(copy *self, uint64_t address, sl_error *error) {
  uint64_t last = self->count ? self->granules[self->count - 1] : UINT64_MAX;
  if (address == last || !address)
    return true;
  bool is_full = self->count == SL_WARP_LANES || (self->count > SL_WARP_LANES - LINE_GRANULES &&
                                                  address / LINE_BYTES != last / LINE_BYTES);
  if (is_full && !flush(self, error))
    return false;
  self->granules[self->count++] = address;
  return true;
}

static bool read_head(uint64_t *mode, uint64_t *base, uint64_t *count, const char **at) {
  uint64_t ignored, multicast;
  return sl_scan_hex(at, UINT64_MAX, &ignored) && sl_scan_decimal(at, 1, &multicast) &&
         (!multicast || sl_scan_hex(at, UINT64_MAX, &ignored)) &&
         sl_scan_decimal(at, UINT64_MAX, &ignored) && sl_scan_decimal(at, UINT64_MAX, &ignored) &&
         sl_scan_decimal(at, MODE_DELTAS, mode) && *mode >= MODE_LIST &&
         (*mode == MODE_LIST || sl_scan_hex(at, UINT64_MAX, base)) &&
         sl_scan_decimal(at, UINT32_MAX, count);
}

bool sl_bulk_copy_read(const sl_trace_instruction *instruction, const sl_trace_lines *lines,
                       const char **at, sl_thread_block *block, sl_error *error) {
  copy self = {.inst = instruction->inst, .pc = instruction->access.pc, .block = block};
  self.inst.argument = GRANULE_BYTES;
  self.inst.result = SL_NO_REGISTER;
  self.inst.flags = SL_INST_BULK;
  uint64_t mode, address = 0, count, delta = 0, before = block->instructions;
  uint64_t last_byte = sl_min(sl_max(instruction->width, 1), MAX_ELEMENT_BYTES) - 1;
  if (!read_head(&mode, &address, &count, at))
    return sl_lines_expected(
        lines, *at,
        "a copy's mbarrier, multicast flag, two byte counts, mode 3 or 4, and count of addresses",
        error);
  for (uint64_t i = 0; i < count; i++) {
    if (mode == MODE_LIST ? !sl_scan_hex(at, UINT64_MAX, &address)
                          : i && !sl_scan_signed(at, &delta))
      return sl_lines_expected(lines, *at, "an address or a delta for each element of the copy",
                               error);
    address += delta;
    for (uint64_t part = 0; part <= (address % GRANULE_BYTES + last_byte) / GRANULE_BYTES; part++)
      if (!add_granule(&self, (address / GRANULE_BYTES + part) * GRANULE_BYTES, error))
        return sl_lines_blame(lines, error);
  }
  bool ok = flush(&self, error) || sl_lines_blame(lines, error);
  block->instructions = before + 1;
  return ok;
}
