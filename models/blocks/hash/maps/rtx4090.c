// The RTX 4090's L2 slice and set, and which addresses share a DRAM row, as measured by Fergus
// Finn in "What happens when a GPU reads memory" (Doubleword, 2026). With 48 slices it is the L40S.
//
// The set function was measured for one slice and is used here for all. The channel and bank were
// not measured: a controller's successive rows take them in turn, from a scrambled start.
#include "models/blocks/hash/maps/map.h"

static unsigned parity(uint64_t address, uint64_t mask) {
  return sl_parity(address & mask);
}

uint32_t sl_rtx4090_slice(const void *map, uint64_t address) {
  static const unsigned offsets[3] = {5, 0, 1};
  static const uint8_t arcs[2][9] = {{2, 2, 2, 1, 1, 0, 0, 0, 0}, {2, 2, 2, 1, 0, 0, 0, 0, 0}};
  bool l40s = ((const sl_map *)map)->count == 48;
  unsigned bit35 = l40s && address >> 35 & 1;
  unsigned p1 = parity(address, 0x76A990400), p2 = parity(address, 0x2CCF7B000);
  unsigned r = parity(address, 0x2882B0800) ^ bit35;
  unsigned q0 = parity(address, 0x8000), q1 = parity(address, 0x5985E0500);
  unsigned q2 = parity(address, 0x2354E4400) ^ bit35, q3 = parity(address, 0x3C9041000);

  unsigned digit = (unsigned)(((address >> 15) + (2 * q3 + r + 2)) % 3), n = q0 + q1 + q2;
  unsigned controller = 6 * p1 + 3 * p2 + digit;
  unsigned behind = offsets[digit] + 5 + 7 * q0 + 5 * q1 + 2 * q2 + q3; // at most 25
  unsigned phase = (unsigned)((((address + 0x10000) >> 17) + (27 + n / 2 - behind)) % 9);
  if (l40s) {
    unsigned w = p1 ^ bit35, u = phase % 3 >= 2 - n % 2;
    return 4 * controller + 2 * (w ^ q2 ^ u) + (w ^ p2 ^ u);
  }
  unsigned arc = arcs[n % 2][phase];
  if (q2 && arc < 2)
    arc ^= 1;
  return 3 * controller + (arc + (digit == 0)) % 3;
}

// Each bit of the set is a parity of the address and of its quotient by 1,152. So the two are
// joined in one word, which the map's tables can hash.
enum { QUOTIENT_SHIFT = 40 };

void sl_rtx4090_set_masks(uint64_t masks[SL_HASH_BITS]) {
  static const struct {
    uint64_t of_address, of_quotient;
  } bits[10] = {{0x0bd654c80, 0x00e500}, {0x0bd654c80, 0x010000}, {0x07aed8b80, 0x027c00},
                {0x03e313180, 0x045500}, {0x03e313300, 0x080300}, {0x0bd654e80, 0x104200},
                {0x0bd654c00, 0x200b00}, {0x044dcb880, 0x401600}, {0x000000200, 0x804600},
                {0x13bc21180, 0x006400}};
  for (unsigned i = 0; i < SL_COUNT(bits); i++)
    masks[i] = bits[i].of_address | bits[i].of_quotient << QUOTIENT_SHIFT;
}

uint32_t sl_rtx4090_set(const void *map, uint64_t address) {
  uint64_t joined = (address & sl_low_bits(QUOTIENT_SHIFT)) | address / 1152 << QUOTIENT_SHIFT;
  uint64_t ninth = (address >> 15) % 9;
  return sl_map_hash(map, joined) ^ (uint32_t)(ninth == 2 || ninth == 6) << 9;
}

// A row is spanned by address bits 5, 6, 7 and 9, and by 8 together with 14.
uint64_t sl_rtx4090_row(uint64_t address) {
  if (address & 0x100)
    address ^= 0x4100;
  return address & ~UINT64_C(0x2FF);
}

// Of each 32 KiB a controller has two or four rows, which differ only in address bits 12 and 14.
uint32_t sl_rtx4090_bank(const void *map, uint64_t address) {
  uint64_t row = sl_rtx4090_row(address), turn = row >> 14 ^ (row >> 12 & 1) << 4;
  return (uint32_t)(turn + sl_mix(row >> 19)) % ((const sl_map *)map)->count;
}
