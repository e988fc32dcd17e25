#include "models/sm/coalescer.h"

#define LOCAL_BASE (UINT64_C(1) << 56) // above any pointer

enum {
  WORD_BYTES = 4,
  STACK_BYTES = 1 << 24,
  CHUNK_WORDS = 128, // of a thread's stack, which lie together with its warp's
};

typedef struct builder {
  sl_coalesced *out;
  uint64_t line_bytes;
  uint64_t lowest, highest; // of the lines so far
  uint64_t seen[4];         // a filter: a line whose bit is clear is new
} builder;

static inline sl_coalesced_line *line_at(builder *build, uint64_t address) {
  sl_coalesced *out = build->out;
  if (out->count && out->lines[out->count - 1].address == address)
    return &out->lines[out->count - 1];
  unsigned bit = (unsigned)(address * UINT64_C(0x9E3779B97F4A7C15) >> 56);
  if (build->seen[bit / 64] >> bit % 64 & 1 && address >= build->lowest &&
      address <= build->highest)
    for (uint32_t i = out->count; i-- > 0;)
      if (out->lines[i].address == address)
        return &out->lines[i];
  build->seen[bit / 64] |= UINT64_C(1) << bit % 64;
  build->lowest = sl_min(build->lowest, address);
  build->highest = sl_max(build->highest, address);
  out->lines[out->count] = (sl_coalesced_line){.address = address};
  return &out->lines[out->count++];
}

SL_NOINLINE static void touch_range(builder *build, uint64_t address, uint64_t bytes) {
  while (bytes) {
    uint64_t offset = address & (build->line_bytes - 1);
    sl_coalesced_line *line = line_at(build, address - offset);
    do {
      uint64_t here = sl_min(bytes, SL_SECTOR_BYTES - offset % SL_SECTOR_BYTES);
      line->bytes.sector[offset / SL_SECTOR_BYTES] |=
          (uint32_t)(((UINT64_C(1) << here) - 1) << offset % SL_SECTOR_BYTES);
      offset += here;
      address += here;
      bytes -= here;
    } while (bytes && offset < build->line_bytes);
  }
}

static inline uint32_t within_sector(uint64_t address, uint64_t bytes) {
  return (uint32_t)(((UINT64_C(1) << bytes) - 1) << address % SL_SECTOR_BYTES);
}

// The same for at most a sector's worth, which seldom leaves its sector.
static inline void touch(builder *build, uint64_t address, uint64_t bytes) {
  if (SL_UNLIKELY(address % SL_SECTOR_BYTES + bytes > SL_SECTOR_BYTES)) {
    touch_range(build, address, bytes);
    return;
  }
  uint64_t offset = address & (build->line_bytes - 1);
  line_at(build, address - offset)->bytes.sector[offset / SL_SECTOR_BYTES] |=
      within_sector(address, bytes);
}

// The bytes of a line before `end`, which is at most its length.
static inline sl_byte_mask bytes_before(uint64_t end) {
  uint64_t part = (UINT64_C(1) << end % 64) - 1;
  uint64_t halves[2] = {end < 64 ? part : UINT64_MAX, end < 64 ? 0 : end < 128 ? part : UINT64_MAX};
  sl_byte_mask mask;
  memcpy(&mask, halves, sizeof mask);
  return mask;
}

// Lanes that follow one another make a run of lines.
static void coalesce_run(sl_coalesced *out, uint64_t address, uint64_t bytes, uint64_t line_bytes) {
  uint64_t offset = address & (line_bytes - 1), left = offset + bytes;
  sl_byte_mask skipped = bytes_before(offset);
  uint32_t count = 0;
  for (address -= offset; left > line_bytes; address += line_bytes, left -= line_bytes) {
    out->lines[count++] =
        (sl_coalesced_line){address, sl_bytes_without(bytes_before(line_bytes), skipped), 0};
    skipped = (sl_byte_mask){0};
  }
  out->lines[count] =
      (sl_coalesced_line){address, sl_bytes_without(bytes_before(left), skipped), 0};
  out->count = count + 1;
}

// Aligned lanes that are a line or more apart have a line each.
static void coalesce_apart(sl_coalesced *out, uint64_t address, uint64_t stride, unsigned count,
                           unsigned width, uint64_t line_bytes) {
  for (unsigned lane = 0; lane < count; lane++, address += stride) {
    uint64_t offset = address & (line_bytes - 1);
    out->lines[lane] = (sl_coalesced_line){.address = address - offset};
    out->lines[lane].bytes.sector[offset / SL_SECTOR_BYTES] = within_sector(address, width);
  }
  out->count = count;
}

// Touches `bytes` of the stacks of `lanes` neighbouring threads, all at the same offset.
static void touch_stacks(builder *build, sl_stack_place stack, unsigned first_lane, unsigned lanes,
                         uint64_t offset, uint64_t bytes) {
  while (bytes) {
    uint64_t word = offset % STACK_BYTES / WORD_BYTES, within = offset % WORD_BYTES;
    uint64_t row =
        (word / CHUNK_WORDS * stack.slots + stack.slot) * CHUNK_WORDS + word % CHUNK_WORDS;
    uint64_t here = sl_min(bytes, WORD_BYTES - within);
    touch_range(build, LOCAL_BASE + (row * SL_WARP_LANES + first_lane) * WORD_BYTES + within,
                here * lanes);
    offset += here;
    bytes -= here;
  }
}

static void count_repeats(builder *build, const uint64_t *addresses, unsigned count) {
  for (unsigned lane = 0; lane < count; lane++) {
    unsigned earlier = 0;
    for (unsigned other = 0; other < lane; other++)
      earlier += addresses[other] == addresses[lane];
    if (!earlier)
      continue;
    sl_coalesced_line *line = line_at(build, addresses[lane] & -build->line_bytes);
    line->repeats = (uint8_t)sl_max(line->repeats, earlier);
  }
}

SL_NOINLINE static void coalesce_any(sl_coalesced *out, const uint64_t *words, uint32_t line_bytes,
                                     sl_stack_place stack) {
  sl_inst inst = sl_inst_at(words);
  uint32_t lanes = sl_access_at(words).lanes;
  unsigned count = sl_popcount(lanes), width = inst.argument;
  builder build = {.out = out, .line_bytes = line_bytes, .lowest = UINT64_MAX};
  out->count = 0;
  if (inst.kind == SL_INST_CONSTANT)
    return;

  const uint64_t *addresses = words + 2;
  uint64_t spread[SL_WARP_LANES];
  if (!(inst.flags & SL_INST_LISTED)) {
    uint64_t base = words[2], stride = words[3];
    if (inst.flags & SL_INST_LOCAL && !stride && count == SL_WARP_LANES &&
        (base | width) % WORD_BYTES == 0) {
      touch_stacks(&build, stack, 0, count, base, width);
      return;
    }
    for (unsigned i = 0; i < count; i++)
      spread[i] = base + i * stride;
    addresses = spread;
  }
  if (inst.flags & SL_INST_LOCAL) {
    for (unsigned i = 0; i < count; i++, lanes &= lanes - 1)
      touch_stacks(&build, stack, sl_lowest_bit(lanes), 1, addresses[i], width);
    return;
  }
  for (unsigned i = 0; i < count; i++)
    touch(&build, addresses[i], width);
  if (sl_inst_is_atomic(inst))
    count_repeats(&build, addresses, count);
}

void sl_coalesce(sl_coalesced *out, const uint64_t *words, uint32_t line_bytes,
                 sl_stack_place stack) {
  sl_inst inst = sl_inst_at(words);
  if (inst.flags & (SL_INST_LISTED | SL_INST_LOCAL)) {
    coalesce_any(out, words, line_bytes, stack);
    return;
  }
  uint64_t base = words[2], stride = words[3];
  unsigned count = sl_popcount(sl_access_at(words).lanes), width = inst.argument;
  if (stride == width || (!stride && !sl_inst_is_atomic(inst)))
    coalesce_run(out, base, stride ? stride * count : width, line_bytes);
  else if (stride >= line_bytes && stride <= UINT32_MAX && !((base | stride) & (width - 1)))
    coalesce_apart(out, base, stride, count, width, line_bytes);
  else
    coalesce_any(out, words, line_bytes, stack);
}

typedef uint8_t byte_counts __attribute__((vector_size(sizeof(sl_byte_mask))));

// A line's mask, as it lies in a row of the banks.
static sl_byte_mask in_row(const sl_coalesced_line *line) {
  unsigned first = line->address % SL_MAX_LINE_BYTES / SL_SECTOR_BYTES;
  if (!first)
    return line->bytes;
  sl_byte_mask row = {0};
  memcpy(row.sector + first, line->bytes.sector, (SL_MAX_SECTORS - first) * sizeof *row.sector);
  return row;
}

// The hash folds the line's number to two bits by XOR. That is a hypothesis, which gives the tag
// wavefronts that an A100 has at strides of 0 to 64 floats with a mean error of 2%.
sl_wavefronts sl_wavefronts_of(const sl_coalesced *lines, uint32_t line_bytes, uint32_t tag_banks) {
  const uint64_t even_bits = UINT64_C(0x5555555555555555);
  byte_counts even = {0}, odd = {0}; // a byte of a mask covers two banks
  uint32_t tags[4] = {0};
  unsigned shift = sl_lowest_bit(line_bytes);
  for (const sl_coalesced_line *line = lines->lines; line < lines->lines + lines->count; line++) {
    byte_counts bytes = (byte_counts)in_row(line).all;
    even -= (byte_counts)((bytes & 0x0F) != 0);
    odd -= (byte_counts)((bytes & 0xF0) != 0);
    uint64_t number = line->address >> shift;
    tags[sl_popcount(number & even_bits) % 2 + sl_popcount(number & ~even_bits) % 2 * 2]++;
  }
  for (unsigned hash = tag_banks; hash < SL_COUNT(tags); hash++)
    tags[hash % tag_banks] += tags[hash];
  uint8_t data = 0;
  for (unsigned i = 0; i < sizeof even; i++) {
    uint8_t larger = even[i] > odd[i] ? even[i] : odd[i];
    data = larger > data ? larger : data;
  }
  return (sl_wavefronts){data,
                         (uint32_t)sl_max(sl_max(tags[0], tags[1]), sl_max(tags[2], tags[3]))};
}
