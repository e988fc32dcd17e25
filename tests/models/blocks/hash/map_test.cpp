// The address maps against published values, and against counts that any even map must give.
extern "C" {
#include "models/blocks/hash/maps/map.h"
}

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>

namespace {

using Settings = std::map<std::string, std::string>;
using Loads = std::vector<uint32_t>;
using testing::Each;

constexpr uint64_t LINE = 128, MIB = 1 << 20;

class Maps {
public:
  explicit Maps(const char *preset, const Settings &settings = {}) {
    sl_error error{};
    bool ok = sl_config_from_preset(&config, preset, &error);
    for (const auto &[key, value] : settings)
      ok = ok && sl_config_set(&config, key.c_str(), value.c_str(), "test", &error);
    if (!ok || !sl_config_validate(&config, &error))
      throw std::runtime_error(error.message);
    sl_map_init(&l1, &config, SL_ROLE_L1_SET);
    sl_map_init(&slice, &config, SL_ROLE_L2_SLICE);
    sl_map_init(&set, &config, SL_ROLE_L2_SET);
    sl_map_init(&dram, &config, SL_ROLE_DRAM);
  }
  Maps(const Maps &) = delete;
  Maps &operator=(const Maps &) = delete;

  Loads lines_in_each_l2_set(uint64_t base, uint64_t lines) const {
    Loads loads(size_t{slice.count} * set.count);
    for (uint64_t at = base; at < base + lines * LINE; at += LINE)
      loads.at(sl_map_index(&slice, at) * set.count + sl_map_index(&set, at))++;
    return loads;
  }

  sl_config config;
  sl_map l1, slice, set, dram;
};

Loads lines_at_each_index(const sl_map &map, uint64_t base, uint64_t lines, uint64_t step = LINE) {
  Loads loads(map.count);
  for (uint64_t i = 0; i < lines; i++)
    loads.at(sl_map_index(&map, base + i * step))++;
  return loads;
}

// One number, so that a failure does not print thousands.
uint32_t spread_of(const Loads &loads) {
  auto [least, most] = std::minmax_element(loads.begin(), loads.end());
  return *most - *least;
}

TEST(Rtx4090, SlicesAreThoseOfTheFormulas) {
  Maps maps("rtx4090");
  for (auto [address, slice] : std::map<uint64_t, uint32_t>{
           {0, 7}, {0x100, 6}, {0x400, 25}, {0x8000, 9}, {0x200000, 14}, {0x38ca00000, 6}})
    EXPECT_EQ(sl_map_index(&maps.slice, address), slice) << std::hex << address;
}

TEST(Rtx4090, L1IndexIsTheMeasuredParities) {
  const uint64_t masks[] = {0xc3901e00, 0x119a80a00, 0x167041b00, 0xdbc21d80,
                            0x47810400, 0x1b4e09180, 0xb6405400,  0xdc202c80};
  Maps maps("rtx4090");
  for (unsigned bit = 0; bit < 64; bit++)
    for (unsigned i = 0; i < 8; i++)
      EXPECT_EQ(sl_map_index(&maps.l1, uint64_t{1} << bit) >> i & 1, masks[i] >> bit & 1);
  EXPECT_THAT(lines_at_each_index(maps.l1, 0x200000000, 1024), Each(4));
}

TEST(Rtx4090, ItsCapacityFillsEverySetExactly) {
  Maps maps("rtx4090");
  for (uint64_t base : {uint64_t{0}, 72 * MIB}) {
    Loads loads = maps.lines_in_each_l2_set(base, 72 * MIB / LINE);
    EXPECT_EQ(std::count(loads.begin(), loads.end(), 16), 36 * 1024) << base;
  }
}

TEST(Rtx4090, ElsewhereOnlyTheSlicesAreExact) {
  Maps maps("rtx4090");
  EXPECT_THAT(lines_at_each_index(maps.slice, 0x38ca00000, 72 * MIB / LINE), Each(16384));
  Loads loads = maps.lines_in_each_l2_set(0x38ca00000, 72 * MIB / LINE), fullest;
  for (auto first = loads.begin(); first < loads.end(); first += 1024)
    fullest.push_back(*std::max_element(first, first + 1024));
  EXPECT_EQ(*std::min_element(fullest.begin(), fullest.end()), 17);
  EXPECT_EQ(*std::max_element(fullest.begin(), fullest.end()), 19);
}

TEST(Rtx4090, TheL40sIsEvenAndKeepsTheControllers) {
  Maps l40s("rtx4090", {{"l2.slices", "48"}}), rtx4090("rtx4090");
  for (uint64_t base : {uint64_t{0}, uint64_t{1} << 35})
    EXPECT_THAT(lines_at_each_index(l40s.slice, base, 72 * MIB / LINE), Each(12288)) << base;
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; i++) {
    uint64_t address = random() >> 29;
    ASSERT_EQ(sl_map_index(&l40s.slice, address) / 4, sl_map_index(&rtx4090.slice, address) / 3);
  }
}

TEST(Rtx4090, ARowIsSpannedByTheMeasuredDifferences) {
  Maps maps("rtx4090");
  const uint64_t base = 0x38ca00000;
  std::set<uint64_t> expected = {0}, found;
  for (uint64_t difference : {0x20, 0x40, 0x80, 0x200, 0x4100})
    for (uint64_t known : std::set(expected))
      expected.insert(known ^ difference);
  for (uint64_t offset = 0; offset < MIB; offset += 32) {
    if (sl_dram_row(&maps.config, base + offset) != sl_dram_row(&maps.config, base))
      continue;
    found.insert(offset);
    EXPECT_EQ(sl_map_index(&maps.dram, base + offset), sl_map_index(&maps.dram, base));
    EXPECT_EQ(sl_map_index(&maps.slice, base + offset) / 3, sl_map_index(&maps.slice, base) / 3);
  }
  EXPECT_EQ(found, expected);
}

TEST(Ipoly, HasGpgpuSimsMasksAtItsThreeSizes) {
  struct Size {
    unsigned bits, bits_above;
    std::vector<uint64_t> masks; // of the bits above the index
  };
  for (const Size &size : {Size{4, 13, {0xf59, 0x11eb, 0x3d6, 0x7ac}},
                           Size{5, 15, {0x3e69, 0x7cd2, 0x47cd, 0xf9a, 0x1f34}},
                           Size{6, 19, {0x79461, 0xbca3, 0x17946, 0x2f28c, 0x5e518, 0x3ca30}}}) {
    Maps maps("a4000", {{"l1.set_map", "ipoly"}, {"l1.sets", std::to_string(1 << size.bits)}});
    for (unsigned i = 0; i < size.bits; i++)
      EXPECT_EQ(maps.l1.masks[i] & sl_low_bits(7 + size.bits + size.bits_above),
                (size.masks[i] << size.bits | 1U << i) << 7)
          << size.bits << " bits, mask " << i;
  }
}

// Multiplying by a power of x permutes the remainders, if the polynomial has no factor x.
TEST(Ipoly, NoPowerOfTwoStrideConflictsAtAnyPowerOfTwo) {
  for (unsigned bits = 0; bits <= 16; bits++) {
    Maps maps("a4000",
              {{"l1.set_map", "ipoly"}, {"l1.sets", std::to_string(1 << bits)}, {"l1.ways", "1"}});
    for (unsigned shift : {7, 8, 12, 19, 30, 47})
      EXPECT_EQ(spread_of(lines_at_each_index(maps.l1, 0, 1 << bits, uint64_t{1} << shift)), 0)
          << bits << " bits, stride 2^" << shift;
  }
}

// 0x11B is the polynomial of AES; degree 8 has no irreducible trinomial.
TEST(Ipoly, PolynomialsAreTheLowestIrreducibleOnes) {
  const uint64_t known[] = {0x3, 0x7, 0xB, 0x13, 0x25, 0x43, 0x83, 0x11B, 0x203, 0x409};
  for (unsigned degree = 1; degree <= std::size(known); degree++)
    EXPECT_EQ(sl_irreducible_polynomial(degree), known[degree - 1]);
}

TEST(OwnMaps, LinearAndXorAreTheirFormulas) {
  Maps linear("a4000", {{"l1.set_map", "linear"}, {"l1.sets", "48"}});
  Maps folded("a4000", {{"l1.set_map", "xor"}, {"l1.sets", "64"}});
  std::mt19937_64 random(2);
  for (int i = 0; i < 1000; i++) {
    uint64_t address = random() >> 25, line = address / LINE;
    ASSERT_EQ(sl_map_index(&linear.l1, address), line % 48);
    ASSERT_EQ(sl_map_index(&folded.l1, address), (line ^ line / 64) % 64);
  }
}

Settings geometry(const std::string &slice_map, const std::string &set_map, uint32_t slices,
                  uint32_t sets) {
  return {{"l2.slice_map", slice_map},
          {"l2.set_map", set_map},
          {"l2.slices", std::to_string(slices)},
          {"l2.sets", std::to_string(sets)}};
}

TEST(OwnMaps, AContiguousRangeFillsEverySetOfEverySlice) {
  for (const char *kind : {"linear", "xor", "ipoly"})
    for (uint32_t slices : {1, 3, 24, 32, 36, 80, 144})
      for (uint32_t sets : {1, 7, 48, 64, 96}) {
        SCOPED_TRACE(testing::Message() << kind << ", " << slices << " slices of " << sets);
        Maps maps("a4000", geometry(kind, kind, slices, sets));
        // The hash permutes aligned runs of the places, rounded up to a power of two.
        uint64_t places = uint64_t{slices} * sets, whole = std::lcm(places, std::bit_ceil(places));
        EXPECT_EQ(spread_of(maps.lines_in_each_l2_set(0, whole)), 0);
        // Each end that cuts a run adds up to two lines to some sets.
        EXPECT_LE(spread_of(maps.lines_in_each_l2_set(0, 16 * places)), 2);
        EXPECT_LE(spread_of(maps.lines_in_each_l2_set(0x7f3412345680, 16 * places)), 4);
      }
}

TEST(OwnMaps, DifferentKindsAreEvenForAPowerOfTwoOfSlicesAndElseReachEverySet) {
  for (const char *slice_map : {"linear", "xor", "ipoly"})
    for (const char *set_map : {"linear", "xor", "ipoly"})
      for (uint32_t slices : {3, 24, 32, 36}) {
        SCOPED_TRACE(testing::Message() << slice_map << " and " << set_map << ", " << slices);
        Maps maps("a4000", geometry(slice_map, set_map, slices, 64));
        Loads loads = maps.lines_in_each_l2_set(0, uint64_t{16} * slices * 64);
        EXPECT_GE(*std::min_element(loads.begin(), loads.end()), slices == 32 ? 16 : 1);
      }
}

TEST(OwnMaps, ReduceAHashAsDivisionWould) {
  uint64_t random = 1;
  for (uint64_t divisor : {1, 3, 24, 48, 255})
    for (uint64_t count : {1, 2, 7, 1024, 65521}) {
      auto map = std::make_unique<sl_map>();
      map->count = count;
      map->reciprocal = sl_reciprocal_of(divisor * count);
      for (int i = 0; i < 3000; i++) {
        uint32_t any = i < 3 ? UINT32_MAX : sl_random(&random); // and the hashes round a step
        uint32_t hash = any - any % divisor + i % 3 - 1;
        ASSERT_EQ(sl_map_reduce(map.get(), hash), hash / divisor % count) << hash;
      }
    }
}

TEST(OwnMaps, TheTablesEqualTheTwinOfSetHash) {
  std::unique_ptr<sl_block, void (*)(sl_block *)> twin(sl_set_hash_create(nullptr),
                                                       sl_block_destroy);
  std::mt19937_64 random(3);
  for (const char *kind : {"linear", "xor", "ipoly", "masks"}) {
    Settings settings = geometry(kind, kind, 24, 96);
    settings["l1.set_map"] = settings["dram.map"] = kind;
    for (const char *key : {"l1.set_masks", "l2.slice_masks", "l2.set_masks", "dram.masks"})
      for (int i = 0; i < SL_HASH_BITS; i++)
        settings[key] += (i ? "," : "") + std::to_string(random());
    Maps maps("a4000", settings);
    for (const sl_map *map : {&maps.l1, &maps.slice, &maps.set, &maps.dram}) {
      sl_hash_pins pins{.divisor_i = map->divisor, .count_i = map->count};
      std::copy_n(map->masks, SL_HASH_BITS, pins.masks_i);
      for (int i = 0; i < 1000; i++) {
        sl_error error;
        pins.address_i = random() >> i % 40;
        ASSERT_TRUE(sl_block_evaluate(twin.get(), &pins, &error));
        ASSERT_EQ(sl_map_index(map, pins.address_i), pins.index_o) << kind;
      }
    }
  }
}

} // namespace
