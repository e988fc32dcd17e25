// sectorlab hash, through the whole program.
#include "tests/support/files.hpp"
#include "tests/support/json.hpp"
#include "tests/support/program.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <sstream>

namespace {

using Numbers = std::vector<uint64_t>;
using Random = std::mt19937_64;
using testing::ElementsAre;
using testing::HasSubstr;

// Measured by Fergus Finn (RTX 4090), and by Jain et al., "Fractional GPUs" (RTAS 2019).
// clang-format off
const std::map<std::string, Numbers> MEASURED = {
    {"4090 L1", {0xc3901e00, 0x119a80a00, 0x167041b00, 0xdbc21d80, 0x47810400, 0x1b4e09180,
                 0xb6405400, 0xdc202c80}},
    {"1070 bank", {0x64911400, 0x46b2b800, 0xce4c3000, 0x12510a000, 0x36e18000, 0x48890000,
                   0xb9d20000}},
    {"1070 set", {0x64911400, 0x46b2b800, 0xce4c3000, 0x84830180, 0xf231500, 0xe2040600, 0x70906000,
                  0x91b2c000, 0x177998000, 0x5aef0000}},
    {"1070 module", {0x64911400, 0x46b2b800, 0xce4c3000}},
    {"V100 bank", {0x252900c00, 0x366111800, 0x8e8b1000, 0x2dd002000, 0x1d81a8000, 0x2a8990000,
                   0xdb860000, 0x122240000, 0x2e7580000}},
    {"V100 set", {0x35d520400, 0x1f5041800, 0x2fc403000, 0x3c1406000, 0x3e4c48000, 0x113a08080,
                  0xb3a88300, 0x3cf688200, 0x3fb184000, 0x156690000}},
    {"V100 module", {0x3670a2400, 0xed80a800, 0x74b59000, 0x3a582000, 0x3e4c48000}}};
// clang-format on

constexpr uint64_t LINES_OF_16_GIB = 0x3ffffff80;

uint64_t index_of(const Numbers &masks, uint64_t address) {
  uint64_t index = 0;
  for (size_t i = 0; i < masks.size(); i++)
    index |= uint64_t{std::popcount(address & masks[i]) & 1U} << i;
  return index;
}

size_t rank_of(const Numbers &vectors) {
  Numbers basis;
  for (uint64_t vector : vectors) {
    for (uint64_t row : basis)
      vector = std::min(vector, vector ^ row);
    if (vector)
      basis.push_back(vector);
  }
  return basis.size();
}

Numbers masks_in(const Json &list) {
  Numbers masks;
  for (const Json &mask : list.items())
    masks.push_back(std::stoull(mask.text(), nullptr, 16));
  return masks;
}

uint64_t bits_in(const Json &list) {
  uint64_t bits = 0;
  for (const Json &bit : list.items())
    bits |= uint64_t{1} << bit.integer();
  return bits;
}

// Whether `found` is a basis of what the `wanted` masks say about those bits.
bool is_basis_of(const Numbers &found, Numbers wanted, uint64_t bits) {
  for (uint64_t &mask : wanted)
    mask &= bits;
  size_t rank = rank_of(wanted);
  wanted.insert(wanted.end(), found.begin(), found.end());
  return found.size() == rank && rank_of(found) == rank && rank_of(wanted) == rank;
}

Numbers random_addresses(Random &random, uint64_t bits, size_t count = 4000) {
  Numbers addresses(count);
  std::generate(addresses.begin(), addresses.end(), [&] { return random() & bits; });
  return addresses;
}

Numbers indices_of(const Numbers &masks, Numbers addresses) {
  for (uint64_t &address : addresses)
    address = index_of(masks, address);
  return addresses;
}

Numbers eval(Words options, const Numbers &addresses) {
  for (uint64_t address : addresses)
    options.push_back(std::to_string(address));
  Outcome outcome = sectorlab(Words{"hash", "eval"} + options);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream lines(outcome.out);
  return {std::istream_iterator<uint64_t>(lines), {}};
}

// The names tell nothing of the indices. Each 50th row gets another group that is in the file.
std::string csv_of(const Numbers &addresses, Numbers groups, bool noisy = true) {
  const Numbers right = groups;
  Random random(addresses[0]);
  for (size_t i = 0; noisy && i < groups.size(); i += 50)
    while (groups[i] == right[i])
      groups[i] = right[random() % right.size()];
  std::ostringstream csv;
  csv << "address,group\n" << std::hex;
  for (size_t i = 0; i < addresses.size(); i++)
    csv << "0x" << addresses[i] << ",set " << Random(groups[i])() << "\n";
  return csv.str();
}

Json recover(const std::string &csv, const Words &options = {}) {
  Scratch scratch;
  return sectorlab_json(Words{"hash", "recover", scratch.write("in.csv", csv)} + options);
}

TEST(HashEval, PrintsOneIndexALine) {
  Outcome outcome = sectorlab({"hash", "eval", "--gpu", "rtx4090", "--map", "l2-slice", "0",
                               "0x100", "1024", "0x8000", "0x200000", "0x38ca00000"});
  EXPECT_EQ(outcome.out, "7\n6\n25\n9\n14\n6\n");
  Random random(1);
  Numbers addresses = random_addresses(random, UINT64_MAX, 200);
  for (const char *mode : {"c", "rtl", "lockstep"})
    EXPECT_EQ(eval({"--gpu", "rtx4090", "--map", "l1-set", "--cosim", mode}, addresses),
              indices_of(MEASURED.at("4090 L1"), addresses));
}

TEST(HashEval, AnIndexCountsWithinItsSliceOrController) {
  const Words linear = {"--set", "l2.slice_map=linear", "--set", "l2.set_map=linear",
                        "--set", "dram.map=linear",     "--set", "dram.row_bytes=2048"};
  // 24 slices of 64 sets, and 12 controllers of 16 banks.
  EXPECT_THAT(eval(linear + Words{"--map", "l2-set"}, {0xb80, 0xc00, 0x2f400, 0x30000}),
              ElementsAre(0, 1, 63, 0));
  EXPECT_THAT(eval(linear + Words{"--map", "dram"}, {0x5fff, 0x6000, 0x5a000, 0x60000}),
              ElementsAre(0, 1, 15, 0));
}

TEST(Hash, BadUsageIsRefusedWithItsCause) {
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "eval, analyze or recover"},
      {{"evaluate"}, "'evaluate' is not"},
      {{"eval", "0"}, "give --map"},
      {{"eval", "--map", "l3", "0"}, "'l3' is not l1-set"},
      {{"eval", "--map", "dram", "0", "0x10000000000000000"}, "is not an address"},
      {{"eval", "--map", "dram", "--rtl", "hash=x.sv", "0"}, "does not use the block hash"},
      {{"analyze", "--map", "dram", "--stride", "64"}, "less than a line"},
      {{"analyze", "--map", "dram", "--stride", "128,"}, "not a whole number"},
      {{"analyze", "--map", "dram", "--base", "0xffffffffffffff00"}, "pass the end"},
      {{"analyze", "--map", "dram", "copy", "--lines", "5"}, "not both"},
      {{"analyze", "--map", "dram", "no_such_kernel"}, "no such file"},
      {{"recover", "missing.csv"}, "missing.csv: cannot open"}};
  for (const auto &[words, cause] : cases) {
    Outcome outcome = sectorlab(Words{"hash"} + words);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

Json analyze(const Words &options) {
  return sectorlab_json(Words{"hash", "analyze"} + options);
}

TEST(HashAnalyze, ALinearMapUsesItsSetsOverTheirGcdWithTheStride) {
  Json result = analyze({"--map", "l1-set", "--set", "l1.set_map=linear", "--set", "l1.sets=48",
                         "--set", "l1.ways=4", "--stride", "128,256,384,640,4096,6144"});
  ASSERT_EQ(result["strides"].items().size(), 6);
  for (const Json &row : result["strides"].items()) {
    int64_t crowding = std::gcd(48, row["stride_bytes"].integer() / 128);
    EXPECT_EQ(row["lines"].integer(), 192);
    EXPECT_EQ(row["places_used"].integer(), 48 / crowding);
    EXPECT_EQ(row["imbalance"].number(), crowding);
    EXPECT_EQ(row["conflicts"].integer(), 192 - 192 / crowding);
    for (int64_t set = 0; set < 48; set++)
      EXPECT_EQ(row["heat"][set].integer(), set % crowding ? 0 : 4 * crowding);
  }
}

TEST(HashAnalyze, SetsOfDifferentSlicesDoNotConflict) {
  Json result = analyze({"--gpu", "rtx4090", "--map", "l2-set", "--stride", "128"});
  EXPECT_EQ(result["places"].integer(), 36 * 1024);
  EXPECT_EQ(result["strides"][0]["lines"].integer(), 36 * 1024 * 16);
  EXPECT_EQ(result["strides"][0]["fullest"].integer(), 16);
  // A Poisson load with a mean of 16 has 9.9% above its mean.
  EXPECT_NEAR(result["random"]["conflicts"].number() / (36 * 1024 * 16), 0.099, 0.003);
}

TEST(HashAnalyze, NeighbouringSlicesShareAController) {
  Json result =
      analyze({"--map", "dram", "--set", "l2.slices=6", "--set", "dram.controllers=3", "--set",
               "l2.slice_map=linear", "--set", "dram.banks=1", "--stride", "128", "--lines", "9"});
  EXPECT_EQ(result["strides"][0]["heat"].dump(), Json("[4, 3, 2]").dump());
}

TEST(HashAnalyze, CountsAKernelsLinesAndForL1ThoseOfItsWorstBlock) {
  Scratch scratch;
  // Two blocks of 64 threads, each on a line of its own, 8 KiB from the next, and read twice.
  std::string kernel = scratch.write("column.kernel", "buffer a f32[128 * 2048] align 2MiB\n"
                                                      "launch column\n  grid 2\n  block 64\n"
                                                      "  load x = a[tid * 2048]\n"
                                                      "  load y = a[tid * 2048 + 1]\nend\n");
  Json l1 = analyze({kernel, "--map", "l1-set", "--set", "l1.set_map=linear"})["kernels"][0];
  EXPECT_EQ(l1["name"].text(), "column");
  EXPECT_EQ(l1["lines"].integer(), 64);
  EXPECT_EQ(l1["conflicts"].integer(), 64 - 4 * 4) << "they fall into 4 of 256 sets, of 4 ways";
  EXPECT_EQ(analyze({kernel, "--map", "l1-set"})["kernels"][0]["places_used"].integer(), 64);
  Json l2 = analyze({kernel, "--map", "l2-slice", "--set", "l2.slice_map=linear"})["kernels"][0];
  EXPECT_EQ(l2["lines"].integer(), 128);
  EXPECT_EQ(l2["requests"].integer(), 256);
  EXPECT_EQ(l2["places_used"].integer(), 24 / std::gcd(24, 64));
}

TEST(HashAnalyze, DrawsHeatMapsInTheTerminalAndOnAPage) {
  Scratch scratch;
  Outcome outcome =
      sectorlab({"hash", "analyze", "--map", "l1-set", "--set", "l1.set_map=linear", "--set",
                 "l1.sets=8", "--stride", "128,256,1024", "--report", scratch.path("page.html")});
  EXPECT_THAT(outcome.out, HasSubstr("128 B  |........|\n256 B  |+ + + + |\n1 KiB  |#       |\n"));
  EXPECT_THAT(read_file(scratch.path("page.html")), HasSubstr("<title>256 B, 6: 2</title>"));
}

struct Sampling {
  const char *name;
  uint64_t varying, fixed;
  uint64_t groups_in_five; // that appear
};

void expect_measured_maps(uint64_t first_seed, uint64_t seeds) {
  const Sampling samplings[] = {{"lines", LINES_OF_16_GIB, 0, 5},
                                {"bytes under fixed high bits", 0x3ffffffff, 0x7f3400000000, 5},
                                {"some groups", LINES_OF_16_GIB, 0, 3},
                                {"64 bits", UINT64_MAX, 0, 5}};
  for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++)
    for (const auto &[name, masks] : MEASURED)
      for (const Sampling &sampling : samplings) {
        SCOPED_TRACE(name + ", " + sampling.name + ", seed " + std::to_string(seed));
        Random random(seed);
        Numbers addresses;
        while (addresses.size() < 4000) {
          uint64_t address = (random() & sampling.varying) | sampling.fixed;
          if (index_of(masks, address) % 5 < sampling.groups_in_five)
            addresses.push_back(address);
        }
        Json result = recover(csv_of(addresses, indices_of(masks, addresses)));
        EXPECT_TRUE(is_basis_of(masks_in(result["masks"]), masks, sampling.varying));
        EXPECT_EQ(bits_in(result["open_bits"]), ~sampling.varying);
        EXPECT_NEAR(result["misfits"].number(), 80, 8); // small groups can be outvoted
      }
}

TEST(HashRecover, FindsTheMeasuredMaps) {
  expect_measured_maps(0, 1);
}

TEST(SlowHashRecover, FindsTheMeasuredMapsFromManySeeds) {
  expect_measured_maps(1, 25);
}

TEST(HashRecover, NamesTheWrongRowsAndTheBitsThatDoNotMatter) {
  Random random(2);
  Numbers addresses = random_addresses(random, 0xfffff, 200);
  Json result = recover(csv_of(addresses, indices_of({0x1080, 0x2100}, addresses)));
  EXPECT_EQ(result["masks"].dump(), Json(R"(["0x1080", "0x2100"])").dump());
  EXPECT_EQ(result["misfit_lines"].dump(), Json("[2, 52, 102, 152]").dump());
  EXPECT_EQ(bits_in(result["unused_bits"]), 0xfffff & ~0x3180);
}

TEST(HashRecover, ABitNeedsSeveralSamplesOfItsOwn) {
  const Numbers &masks = MEASURED.at("1070 module");
  Random random(3);
  Numbers addresses = random_addresses(random, 0xfffff80);
  for (size_t i = 1; i < 20; i++)
    addresses[i] |= 1U << 30;
  addresses[20] |= 1U << 29;
  Json result = recover(csv_of(addresses, indices_of(masks, addresses)));
  EXPECT_EQ(bits_in(result["open_bits"]), ~uint64_t{0x4fffff80});
  EXPECT_TRUE(is_basis_of(masks_in(result["masks"]), masks, 0x4fffff80));
}

TEST(HashRecover, BitsThatOnlyVaryTogetherAreOpen) {
  Numbers addresses; // across a carry, so that bits 18, 19 and 20 flip as one
  for (uint64_t address = 0xc0000; address < 0x140000; address += 128)
    addresses.push_back(address);
  Json result = recover(csv_of(addresses, indices_of({0x100080, 0x1100}, addresses)));
  EXPECT_THAT(masks_in(result["masks"]), ElementsAre(0x40080, 0x1100));
  EXPECT_EQ(bits_in(result["open_bits"]), ~uint64_t{0x7ff80});
  EXPECT_THAT(masks_in(result["constant_parities"]), ElementsAre(0xc0000, 0x140000));
}

TEST(HashRecover, TakesRepeatedAddressesAndMoreSamplesThanItSearches) {
  const Numbers &masks = MEASURED.at("V100 module");
  Random random(4);
  Numbers few = random_addresses(random, LINES_OF_16_GIB, 149), repeated;
  for (int i = 0; i < 20; i++)
    repeated.insert(repeated.end(), few.begin(), few.end());
  for (const Numbers &addresses : {repeated, random_addresses(random, LINES_OF_16_GIB, 20000)}) {
    Json result = recover(csv_of(addresses, indices_of(masks, addresses)));
    EXPECT_TRUE(is_basis_of(masks_in(result["masks"]), masks, UINT64_MAX));
  }
}

TEST(HashRecover, SaysWhenNoXorHashFits) {
  Random random(5);
  Numbers addresses = random_addresses(random, 0xfffff80, 1500);
  const std::map<std::string, std::function<uint64_t(uint64_t)>> maps = {
      {"random among 2", [&](uint64_t) { return random() % 2; }},
      {"random among 256", [&](uint64_t) { return random() % 256; }},
      {"modulo 3", [](uint64_t address) { return address / 128 % 3; }},
      {"32 folded into 31", [](uint64_t address) { return address / 128 % 32 % 31; }},
      {"one against the rest", [](uint64_t address) { return address / 128 % 16 == 0; }}};
  for (const auto &[name, map] : maps) {
    Numbers groups(addresses.size());
    std::transform(addresses.begin(), addresses.end(), groups.begin(), map);
    Json result = recover(csv_of(addresses, groups));
    EXPECT_EQ(result["verdict"].text(), "no-fit") << name;
    EXPECT_THAT(masks_in(result["masks"]), ElementsAre()) << name;
    EXPECT_THAT(masks_in(result["partial_masks"]), ElementsAre()) << name;
  }
}

TEST(HashRecover, FindsOnlyTheXorPartOfTheRtx4090sSlices) {
  Scratch scratch;
  Random random(6);
  Numbers addresses = random_addresses(random, LINES_OF_16_GIB);
  std::string csv = csv_of(addresses, eval({"--gpu", "rtx4090", "--map", "l2-slice"}, addresses));
  Json result = recover(csv, {"--save-config", scratch.path("none.gpu")});
  EXPECT_EQ(result["verdict"].text(), "no-fit");
  EXPECT_TRUE(
      is_basis_of(masks_in(result["partial_masks"]), {0x76A990400, 0x2CCF7B000}, LINES_OF_16_GIB));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("none.gpu")));
}

TEST(HashRecover, SaysWhenThereAreTooFewSamples) {
  Random random(7);
  Numbers many = random_addresses(random, LINES_OF_16_GIB, 500), few(&many[0], &many[80]);
  for (const std::string &csv :
       {csv_of(few, indices_of(MEASURED.at("4090 L1"), few), false), csv_of(many, many, false),
        csv_of(many, Numbers(500), false), csv_of({0}, {0}, false)})
    EXPECT_EQ(recover(csv)["verdict"].text(), "too-few-samples");
}

TEST(HashRecover, ItsConfigAndVerilogGiveTheSameGroups) {
  Scratch scratch;
  const std::string config = scratch.path("found.gpu"), rtl = scratch.path("found.sv");
  const Numbers &masks = MEASURED.at("1070 bank");
  Random random(8);
  Numbers addresses = random_addresses(random, LINES_OF_16_GIB);
  std::string csv = csv_of(addresses, indices_of(masks, addresses));
  Numbers fresh = random_addresses(random, LINES_OF_16_GIB, 300);
  for (const std::string map : {"l1-set", "l2-slice", "l2-set", "dram"}) {
    SCOPED_TRACE(map);
    Numbers found =
        masks_in(recover(csv, {"--map", map, "--save-config", config, "--save-rtl", rtl})["masks"]);
    ASSERT_TRUE(is_basis_of(found, masks, UINT64_MAX));
    EXPECT_EQ(eval({"--config", config, "--map", map}, fresh), indices_of(found, fresh));
    std::string block = "hash." + map + "=";
    Outcome run = sectorlab({"run", "copy", "--config", config, "--rtl", block + rtl, "--cosim",
                             block + "lockstep", "--failure-files", "none"});
    EXPECT_EQ(run.status, 0) << run.err;
    if (map != "l1-set")
      continue;
    // On a preset with another map, the module drives; in lockstep it is found out.
    const Words own = {"--map", map, "--set", "l1.sets=128", "--set", "l1.ways=8", "--rtl", rtl};
    EXPECT_EQ(eval(own, fresh), indices_of(found, fresh));
    EXPECT_EQ(analyze(own)["strides"].dump(),
              analyze({"--map", map, "--config", config})["strides"].dump());
    EXPECT_EQ(sectorlab(Words{"hash", "analyze", "--cosim", "lockstep"} + own).status, 1);
  }
}

TEST(HashRecover, WritesNoConfigThatWouldBeRefusedAndSparesItsInput) {
  Scratch scratch;
  Random random(9);
  Numbers addresses = random_addresses(random, LINES_OF_16_GIB);
  std::string csv =
      scratch.write("in.csv", csv_of(addresses, indices_of(MEASURED.at("V100 set"), addresses)));
  Outcome outcome =
      sectorlab({"hash", "recover", csv, "--map", "l2-slice", "--save-config", scratch.path("x")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("l2.slices"));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("x")));
  EXPECT_EQ(sectorlab({"hash", "recover", csv, "--save-rtl", csv}).status, 2);
}

TEST(HashRecover, ReadsFilesAsSpreadsheetsSaveThem) {
  for (const char *csv :
       {"address,group\n0,a\n1024,b\n0x800,b\n0XC00,a",
        "\xEF\xBB\xBFsep=;\r\nAddress;Group\r\n0;a;\r\n1.024;b\r\n;;\r\n2048,00;b\r\n3 072;a",
        "My run\n\nnote\tgroup\taddress\n\"two\nlines\"\ta\t0\n\tb\t1024\n\tb\t2048\n\ta\t'3072\n",
        "group,address\n#1,0\n#2,1024\n#2,2048\n#1,3072\n",
        "# address, group\n0, a\n\"1,024\", b\n# more\naddress,group\n=\"2048\",\"b\"\n3072.0,a\n"})
    EXPECT_THAT(masks_in(recover(csv)["masks"]), ElementsAre(0xc00)) << csv;
}

TEST(HashRecover, ABadFileIsRefusedWithLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", ":1: the file is empty"},
      {"\n0x80,1,2\n", ":2: expected a header"},
      {"addr,slice,set\n0,1,2\n", ":1: it is not clear which column holds the groups"},
      {"vaddr,paddr,set\n0,1,2\n", ":1: it is not clear which column holds the addresses"},
      {"addr,slice\nn/a,1\n128,2\n256,3\n", ":2: 'n/a' is not an address"},
      {"0x0: 1\nlost: 2\n0x80: 2\n0x100: 2\n", ":2: 'lost' is not an address"},
      {"address,group,group\n", ":1: two columns are called group"},
      {"address,group\n", ":1: no samples"},
      {"address,group\n0,1\n128\n", ":3: this row has no group"},
      {"address,group\n,1\n", ":2: '' is not an address"},
      {"address,group\n-128,1\n", ":2: '-128' is not an address"},
      {"address,group\n12.5,1\n", ":2: '12.5' is not an address"},
      {"address,group\n####,1\n", ":2: '####' is not an address"},
      {"address,group\n18446744073709551616,1\n", ":2: '18446744073709551616' is not"},
      {"address,group\n0,1\n80,1\n100,2\n", ":3: '80' suggests hexadecimal"},
      {"address,group\n1.39E+14,1\n", ":2: '1.39E+14' is not an address: a spreadsheet"},
      {"address,group\n1,024,1\n", ":2: this row has 3 fields"},
      {"address,group\n0,\"a\n128,b\n", ":2: a quote is never closed"},
      {std::string("address,group\n0,\0", 17), ":2: found a NUL"}};
  Scratch scratch;
  for (const auto &[csv, message] : cases) {
    Outcome outcome = sectorlab({"hash", "recover", scratch.write("bad.csv", csv)});
    EXPECT_EQ(outcome.status, 2) << csv;
    EXPECT_THAT(outcome.err, HasSubstr("bad.csv" + message));
  }
}

} // namespace
