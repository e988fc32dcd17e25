// The options for the channels, the address map, and DRAM's timing and scheduler.
#include "bridges/accelsim/config_import.h"

#include "tlm/payload.h"

#include <stdio.h>
#include <string.h>

enum { ADDRESS_BITS = 64 };

// The bits that an address map marks, numbered as if the channel's were taken out.
typedef struct marked_bits {
  sl_number_list bank, row;
  uint64_t channel; // a mask of the real positions
  unsigned columns;
} marked_bits;

static void mark(sl_import *in, sl_number_list *list, unsigned bit) {
  if (list->count < SL_LIST_MAX)
    list->values[list->count++] = bit;
  else
    sl_import_fail(in, "the limit is %d row bits, and as many bank bits", SL_LIST_MAX);
}

static marked_bits read_letters(sl_import *in, const char *letters) {
  marked_bits bits = {0};
  unsigned position = 0;
  for (size_t i = strlen(letters); i-- > 0;) {
    char letter = letters[i];
    if (letter == '.' || letter == '|')
      continue;
    if (letter == 'B' || letter == 'b' || letter == 'R' || letter == 'r')
      mark(in, letter == 'B' || letter == 'b' ? &bits.bank : &bits.row,
           position - sl_popcount(bits.channel));
    else if (strchr("CcSs", letter))
      bits.columns++;
    else if (letter == 'D' || letter == 'd')
      bits.channel |= UINT64_C(1) << position % ADDRESS_BITS;
    else if (letter != '0')
      sl_import_fail(in, "the letters are R, B, C, S, D and 0, and '%s' has another", letters);
    position++;
  }
  if (position != ADDRESS_BITS)
    sl_import_fail(in, "expected %d letters, not %u", ADDRESS_BITS, position);
  return bits;
}

// A run of D letters says the same as `dramid@` at the lowest of them.
static unsigned shift_of_channel_letters(sl_import *in, uint64_t mask) {
  uint32_t channels = in->config->dram.controllers;
  unsigned shift = mask ? sl_lowest_bit(mask) : 8; // with one channel any shift will do
  if (!sl_is_power_of_two(channels) || mask >> shift != channels - 1)
    sl_import_fail(in,
                   "the letters D must be neighbours, and just enough for %u channels; or start "
                   "with dramid@BIT; and have none",
                   channels);
  return shift;
}

static void import_address_map(sl_import *in, uint32_t slices_each) {
  static const char prefix[] = "dramid@";
  sl_import_text(in, "-gpgpu_mem_addr_mapping",
                 "dramid@8;00000000000000000000000000000000.0000RRRRRRRRRRRRRBBBCCCCBCCSSSSS");
  if (!in->current.line)
    sl_import_warn(in, "the map of the Ampere configs stands in for GPGPU-Sim's built-in ones");
  sl_import_fields fields;
  sl_import_cut(in, &fields);
  bool has_shift = !strncmp(fields.text[0], prefix, strlen(prefix));
  marked_bits bits = read_letters(in, fields.text[has_shift]);
  if (fields.count != 1U + has_shift || (has_shift && bits.channel))
    sl_import_fail(in, "expected dramid@BIT; and letters without D, or only letters");
  unsigned shift = has_shift ? sl_import_number(in, fields.text[0] + strlen(prefix), "dramid@", 0,
                                                ADDRESS_BITS - 1)
                             : shift_of_channel_letters(in, bits.channel);
  unsigned line_bits = sl_index_bits(in->config->memory.line_bytes);
  if (bits.bank.count < sl_index_bits(slices_each))
    sl_import_fail(in, "%u slices in a channel need %u letters B", slices_each,
                   sl_index_bits(slices_each));
  if (shift < line_bits || (slices_each > 1 && bits.bank.values[0] < line_bits))
    sl_import_fail(in, "a line must lie in one slice, so no bit below %u can choose it", line_bits);
  sl_import_set(in, "l2.slice_map", "gpgpusim");
  sl_import_set(in, "dram.map", "gpgpusim");
  sl_import_set_whole(in, "gpgpusim.channel_shift", shift);
  sl_import_set_list(in, "gpgpusim.bank_bits", &bits.bank);
  sl_import_set_list(in, "gpgpusim.row_bits", &bits.row);
  sl_import_set_whole(in, "dram.row_bytes", sl_low_bits(bits.columns) + 1);
}

static void import_hashes(sl_import *in) {
  enum { PLAIN, XOR, IPOLY, CUSTOM, RANDOM, ALSO_PLAIN, IPOLY_MODULO };
  static const char *const hashes[] = {"none",   "xor",  "ipoly",       "",
                                       "random", "none", "ipoly-modulo"};
  uint32_t hash = sl_import_whole(in, "-gpgpu_memory_partition_indexing", "0", PLAIN, IPOLY_MODULO);
  if (hash == CUSTOM)
    sl_import_fail(
        in, "GPGPU-Sim has no hash 3; take 0, 1 (xor), 2 (IPOLY), 4 (random) or 6 (IPOLY-modulo)");
  if (hash == XOR && !sl_is_power_of_two(in->config->dram.controllers))
    sl_import_fail(in, "1 (xor) needs a power of two of channels, not %u",
                   in->config->dram.controllers);
  sl_import_set(in, "gpgpusim.slice_hash", hashes[hash]);
  sl_import_set(in, "gpgpusim.bank_hash",
                hashes[sl_import_whole(in, "-dram_bnk_indexing_policy", "0", PLAIN, IPOLY)]);
  sl_import_set(in, "gpgpusim.groups_from_high_bits",
                sl_import_whole(in, "-dram_bnkgrp_indexing_policy", "0", 0, 1) ? "no" : "yes");
}

// In the order of the form without names. Those from GROUPS on may be left out.
// clang-format off
enum { BANKS, CCD, RRD, RCD, RAS, RP, RC, CL, WL, CDLR, WR, GROUPS, CCDL, RTPL, TIMINGS };
static const char *const timing_names[TIMINGS] = {
    "nbk", "CCD", "RRD", "RCD", "RAS", "RP", "RC", "CL", "WL", "CDLR", "WR", "nbkgrp", "CCDL", "RTPL"};
// clang-format on

static unsigned timing_named(const char *name) {
  unsigned index = 0;
  while (index < TIMINGS && strcmp(timing_names[index], name) != 0)
    index++;
  return index;
}

static void read_timings(sl_import *in, uint32_t values[TIMINGS]) {
  bool named =
      strchr(sl_import_text(in, "-gpgpu_dram_timing_opt", "4:2:8:12:21:13:34:9:4:5:13:1:0:0"), '=');
  sl_import_fields fields;
  sl_import_cut(in, &fields);
  unsigned given = 0;
  for (unsigned i = 0; i < fields.count; i++) {
    char *field = fields.text[i], *equals = strchr(field, '=');
    if (equals)
      *equals = '\0';
    unsigned index = named ? timing_named(field) : i;
    if (index >= TIMINGS) {
      sl_import_fail(in, "'%s' is none of nbk:CCD:RRD:RCD:RAS:RP:RC:CL:WL:CDLR:WR:nbkgrp:CCDL:RTPL",
                     field);
      return;
    }
    values[index] =
        sl_import_number(in, equals ? equals + 1 : field, timing_names[index], 0, 1000000);
    given |= 1U << index;
  }
  if (sl_lowest_bit(~given) < GROUPS)
    sl_import_fail(in, "%s is missing", timing_names[sl_lowest_bit(~given)]);
}

// GPGPU-Sim's column command moves a whole burst, and ours always a sector.
static void import_timing(sl_import *in) {
  uint64_t chips = sl_import_whole(in, "-gpgpu_n_mem_per_ctrlr", "1", 1, 1024);
  uint64_t beats = sl_import_whole(in, "-gpgpu_dram_burst_length", "4", 1, 1024);
  uint64_t beats_per_clock = sl_import_whole(in, "-dram_data_command_freq_ratio", "2", 1, 1024);
  uint64_t beat_bytes = chips * sl_import_whole(in, "-gpgpu_dram_buswidth", "4", 1, 1024);
  uint64_t clock_bytes = beat_bytes * beats_per_clock, burst_bytes = beat_bytes * beats;
  if (SL_SECTOR_BYTES % clock_bytes)
    sl_import_fail(in,
                   "a channel would move %llu bytes in a clock, and a sector of 32 must take whole "
                   "clocks; use more and narrower channels",
                   (unsigned long long)clock_bytes);
  sl_import_set_whole(in, "dram.timing.burst", SL_SECTOR_BYTES / clock_bytes);
  uint32_t t[TIMINGS] = {[GROUPS] = 1};
  read_timings(in, t);
  const struct {
    const char *key;
    uint64_t value;
  } keys[] = {
      {"dram.banks", t[BANKS]},
      {"dram.bank_groups", t[GROUPS]},
      {"dram.timing.cl", t[CL]},
      {"dram.timing.cwl", t[WL]},
      {"dram.timing.rcd_read", t[RCD]},
      {"dram.timing.rcd_write", sl_max(t[RCD], t[WL] + 2) - t[WL] - 1},
      {"dram.timing.rp", t[RP]},
      {"dram.timing.ras", t[RAS]},
      {"dram.timing.rc", t[RC]},
      {"dram.timing.wr", t[WR]},
      {"dram.timing.rtp", sl_max(t[RTPL], beats / beats_per_clock)},
      {"dram.timing.ccd_short", sl_divide_up((uint64_t)t[CCD] * SL_SECTOR_BYTES, burst_bytes)},
      {"dram.timing.ccd_long", sl_divide_up((uint64_t)t[CCDL] * SL_SECTOR_BYTES, burst_bytes)},
      {"dram.timing.rrd_short", t[RRD]},
      {"dram.timing.rrd_long", t[RRD]},
      {"dram.timing.wtr_short", t[CDLR]},
      {"dram.timing.wtr_long", t[CDLR]},
  };
  for (size_t i = 0; i < SL_COUNT(keys); i++)
    sl_import_set_whole(in, keys[i].key, keys[i].value);
}

static void import_scheduler(sl_import *in) {
  enum { MAX_DEPTH = 1024, NO_LIMIT = 1000000 };
  char nanoseconds[32];
  uint32_t core_cycles = sl_import_whole(in, "-dram_latency", "30", 0, UINT32_MAX);
  snprintf(nanoseconds, sizeof nanoseconds, "%.3f", core_cycles * 1e3 / in->config->clock.sm_mhz);
  sl_import_set(in, "dram.latency_ns", nanoseconds);
  sl_import_set_whole(in, "dram.row_hit_limit",
                      sl_import_whole(in, "-gpgpu_dram_scheduler", "1", 0, 1) ? NO_LIMIT : 0);
  const char *depth = sl_import_text(in, "-gpgpu_frfcfs_dram_sched_queue_size", "0");
  if (!strcmp(depth, "0")) // unlimited
    sl_import_set_whole(in, "dram.queue_depth", MAX_DEPTH);
  else
    sl_import_set_depth(in, "dram.queue_depth", depth);
  if (!sl_import_flag(in, "-dram_seperate_write_queue_enable", "0"))
    return;
  sl_import_fields marks;
  sl_import_text(in, "-dram_write_queue_size", "32:28:16");
  sl_import_cut(in, &marks);
  uint32_t size = sl_import_number(in, marks.text[0], "the size", 1, UINT16_MAX);
  uint32_t high = sl_import_number(in, marks.text[1], "the high mark", 1, size);
  uint32_t low = sl_import_number(in, marks.text[2], "the low mark", 0, high - 1);
  sl_import_set_whole(in, "dram.write_high_percent", sl_divide_up(100 * (uint64_t)high, size));
  sl_import_set_whole(in, "dram.write_low_percent", 100 * low / size);
}

void sl_import_dram(sl_import *in) {
  uint32_t channels = sl_import_whole(in, "-gpgpu_n_mem", "8", 1, SL_MAX_CHANNELS);
  sl_import_set_whole(in, "dram.controllers", channels);
  uint32_t slices_each =
      sl_import_whole(in, "-gpgpu_n_sub_partition_per_mchannel", "1", 1, SL_MAX_SLICES);
  sl_import_set_whole(in, "l2.slices", (uint64_t)channels * slices_each);
  import_address_map(in, slices_each);
  import_hashes(in);
  import_timing(in);
  import_scheduler(in);
}
